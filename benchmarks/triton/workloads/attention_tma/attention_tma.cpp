#include "../attention.h"

WORKLOAD(attention_tma) {
  set_up_attention(w, {"attention_tma", 4, 65592, 512});
}
