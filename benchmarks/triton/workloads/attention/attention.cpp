#include "../attention.h"

WORKLOAD(attention) { set_up_attention(w, {"attention", 4, 49152}); }
