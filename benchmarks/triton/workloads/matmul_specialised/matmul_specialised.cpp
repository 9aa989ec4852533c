#include "../matmul.h"

WORKLOAD(matmul_specialised) {
  set_up_matmul(w, {"matmul_tma", 12, 131672, 512});
}
