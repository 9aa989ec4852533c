#include "../matmul.h"

WORKLOAD(matmul_f16) { set_up_matmul(w, {"matmul_f16", 4, 32768}); }
