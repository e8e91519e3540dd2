// Kernels with one fault each. With MENDED=1, each has taken the advice that warpwave gives on it.
#include "portable.h"

KERNEL(256) remove_shared_conflicts(float *out, int n) {
  SHARED float tile[64 * 33 + 64];
  tile[TID] = out[TID];
  SYNC();
  float sum[8];
  UNROLL for (int j = 0; j < 8; j++) sum[j] = out[TID + 256 * j];
  ROLLED for (int i = 0; i < n; i++) {
    const float *row = tile + TID % 64 * (MENDED ? 33 : 32) + (i & 1);
    UNROLL for (int u = 0; u < 8; u++) UNROLL for (int j = 0; j < 8; j++) sum[j] = FMA(row[u * 3], sum[j], 2.f);
  }
  UNROLL for (int j = 0; j < 8; j++) out[TID + 256 * j] = sum[j];
}

KERNEL(256) split_chain(float *out, float m, int n) {
  enum { CHAINS = MENDED ? 8 : 1 };
  float x[CHAINS];
  UNROLL for (int j = 0; j < CHAINS; j++) x[j] = out[TID + 256 * j];
  ROLLED for (int i = 0; i < n; i++) UNROLL for (int u = 0; u < 256; u++) x[u % CHAINS] = FMA(x[u % CHAINS], m, 0.5f);
  UNROLL for (int j = 0; j < CHAINS; j++) out[TID + 256 * j] = x[j];
}

KERNEL(256) cover_waits(float *out, const float *in, int n) {
  float sum[16], next = in[TID];
  UNROLL for (int j = 0; j < 16; j++) sum[j] = out[TID + 256 * j];
  ROLLED for (int i = 0; i < n; i++) {
    float value = MENDED ? next : in[TID + 256 * i];
    if (MENDED) next = in[TID + 256 * (i + 1)];
    asm volatile("" ::: "memory");
    UNROLL for (int u = 0; u < 512; u++) sum[u % 16] = FMA(sum[u % 16], value, 0.5f);
  }
  UNROLL for (int j = 0; j < 16; j++) out[TID + 256 * j] = sum[j] + next;
}

// Each thread has one sum, or a tile of 2 x 2, for which it loads half as much for each FMA.
KERNEL(256) fewer_shared_loads(float *out, int n) {
  enum { SIDE = MENDED ? 2 : 1 };
  SHARED float tile[8192];
  tile[TID] = out[TID];
  SYNC();
  const float *left = tile + TID % 16, *right = tile + 4096 + TID / 16;
  float sum[SIDE][SIDE] = {};
  ROLLED for (int i = 0; i < n; i++) UNROLL for (int k = 0; k < 32 / SIDE; k++) {
    const int at = k * SIDE * 65 + (i & 1);
    float a[SIDE], b[SIDE];
    UNROLL for (int j = 0; j < SIDE; j++) a[j] = left[at + j * 65], b[j] = right[at + j * 65];
    UNROLL for (int j = 0; j < SIDE * SIDE; j++) sum[j / SIDE][j % SIDE] = FMA(a[j / SIDE], b[j % SIDE], sum[j / SIDE][j % SIDE]);
  }
  UNROLL for (int j = 0; j < SIDE * SIDE; j++) out[TID + 256 * j] = sum[j / SIDE][j % SIDE];
}

#ifdef __HIP__
// Compiled with -fno-slp-vectorize, so that the compiler packs only what the source does.
KERNEL(256) pair_fmas(float *out, float m, int n) {
  typedef float Pair __attribute__((ext_vector_type(2)));
  Pair x[8];
  UNROLL for (int j = 0; j < 8; j++) x[j] = ((Pair *)out)[TID + 256 * j];
  ROLLED for (int i = 0; i < n; i++) UNROLL for (int u = 0; u < 128; u++) {
    Pair &own = x[u % 8];
    if (MENDED) own = __builtin_elementwise_fma(own, (Pair)m, (Pair)0.5f);
    else {
      float low = own.x, high = own.y;
      asm("" : "+v"(low), "+v"(high));
      own = {FMA(low, m, 0.5f), FMA(high, m, 0.5f)};
    }
  }
  UNROLL for (int j = 0; j < 8; j++) ((Pair *)out)[TID + 256 * j] = x[j];
}
#endif
