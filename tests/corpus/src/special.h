// Operations with wait rules of their own, for the seeded random kernels. Each macro is a statement on floats x and y.
typedef float Floats4 __attribute__((vector_size(16)));
#ifdef __HIP__
#define FENCE(scope) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope);
#define CACHE_0(x, y) FENCE("agent")
#define CACHE_1(x, y) FENCE("")
#define CACHE_2(x, y) x += __atomic_load_n(counts + (int)y, __ATOMIC_ACQUIRE);
#define MESSAGE_0(x, y) __builtin_amdgcn_s_sendmsg(1, n);
#define MESSAGE_1(x, y) x += (int)__builtin_readcyclecounter();
#define MESSAGE_2(x, y) x += __builtin_amdgcn_ds_bpermute(TID * 4, (int)y);
#else
#define CACHE_0(x, y) __threadfence();
#define CACHE_1(x, y) __threadfence_system();
#define CACHE_2(x, y) x += *(volatile int *)(counts + (int)y);
#define MESSAGE_0(x, y) x += BID_Y * blockIdx.z + BID_X;
#define MESSAGE_1(x, y) x += clock();
#define MESSAGE_2(x, y) x += __shfl_xor_sync(~0u, y, 1);
#endif

#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
typedef float Floats16 __attribute__((vector_size(64)));
typedef double Doubles4 __attribute__((vector_size(32)));
typedef _Float16 Halves4 __attribute__((vector_size(8)));
#define PRODUCT(Sum, name, a, x, y)                                         \
  {                                                                         \
    Sum sum = __builtin_amdgcn_mfma_##name(a, a, *(Sum *)floats, 0, 0, 0);  \
    if (__LINE__ % 3 == 0) sum = __builtin_amdgcn_mfma_##name(a, a, sum, 0, 0, 0); \
    if (__LINE__ % 2 == 0) x += sum[0]; else ((Sum *)floats)[TID] = sum;    \
  }
#define HALVES(y) (Halves4{(_Float16)y, 1, 2, 3})
#define MATRIX_0(x, y) PRODUCT(Floats16, f32_32x32x8f16, HALVES(y), x, y)
#define MATRIX_1(x, y) PRODUCT(Floats4, f32_16x16x4f32, y, x, y)
#define MATRIX_2(x, y) PRODUCT(Floats4, f32_4x4x4f16, HALVES(y), x, y)
#ifdef __gfx908__
#define MATRIX_3(x, y) PRODUCT(Floats16, f32_32x32x2f32, y, x, y)
#else
#define MATRIX_3(x, y) PRODUCT(Doubles4, f64_16x16x4f64, y, x, y)
#endif
#else
#if __CUDA_ARCH__ >= 750
#define MATRIX_0(x, y)                                                                                   \
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};" \
               : "+f"(x0), "+f"(x1), "+f"(x2), "+f"(x3) : "r"(__float_as_int(y)));
#else
#define MATRIX_0(x, y) x *= y;
#endif
#define MATRIX_1 MATRIX_0
#define MATRIX_2 MATRIX_0
#define MATRIX_3 MATRIX_0
#endif
