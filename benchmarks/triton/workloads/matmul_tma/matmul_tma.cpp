#include "../matmul.h"

WORKLOAD(matmul_tma) { set_up_matmul(w, {"matmul_tma", 4, 98328, 384}); }
