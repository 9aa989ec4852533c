#include "../attention.h"

WORKLOAD(attention_specialised) {
  set_up_attention(w, {"attention_tma", 12, 82616, 640});
}
