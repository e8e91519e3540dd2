// What the kernels need beyond tests/corpus/src/portable.h.
#include "portable.h"
#define IN const float *__restrict__
#define OUT float *__restrict__
#define PRAGMA(text) _Pragma(#text)
#ifdef __HIP__
#define BLOCKS (*(const int *)__builtin_amdgcn_implicitarg_ptr())
#define FAST_DIVIDE(a, b) ((a) * __builtin_amdgcn_rcpf(b))
#define FAST_EXP(x) __builtin_amdgcn_exp2f((x) * 1.44269504f)
#define EXP __builtin_expf
#define SQRT __builtin_sqrtf
#define MAX __builtin_fmaxf
#define SLEEP() __builtin_amdgcn_s_sleep(100)
#define SYSTEM_FENCE() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "")
#else
#define BLOCKS ((int)gridDim.x)
#define FAST_DIVIDE __fdividef
#define FAST_EXP __expf
#define EXP expf
#define SQRT sqrtf
#define MAX fmaxf
#define SLEEP() __nanosleep(1000)
#define SYSTEM_FENCE __threadfence_system
#endif
