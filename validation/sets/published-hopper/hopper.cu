// Loops of N independent FADDs or FFMAs, the same work as was timed on an H100 (see set.json).
// nvcc -cubin -O3 -arch=sm_90 hopper.cu && cuobjdump -sass -res-usage hopper.cubin > hopper.cuobjdump.txt
#define LOOP(name, N, STEP)                                           \
  extern "C" __global__ void name(int steps, float *out) {            \
    float x[N], total = 0;                                            \
    _Pragma("unroll") for (int i = 0; i < N; i++) x[i] = threadIdx.x + 32 * i + 1; \
    _Pragma("unroll 1") for (int s = 0; s < steps; s++)               \
      _Pragma("unroll") for (int i = 0; i < N; i++) x[i] = STEP;      \
    _Pragma("unroll") for (int i = 0; i < N; i++) total += x[i];      \
    *out = total;                                                     \
  }
#define BOTH(N) LOOP(add_##N, N, x[i] + 1.0f) LOOP(fma_##N, N, fmaf(x[i], 1.0000001f, 0.0001f))
BOTH(1) BOTH(4) BOTH(16) BOTH(32) BOTH(64)
