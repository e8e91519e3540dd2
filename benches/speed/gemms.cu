// 108 SGEMMs, by tile, depth, block and the way that operands come in. The benchmark puts portable.h before this.

enum Feed { STAGED, PREFETCHED, DIRECT };

template <int COUNT, int FROM_STEP, int TO_STEP>
__attribute__((device, always_inline)) void copy(const float *from, float *to) {
  UNROLL for (int i = 0; i < COUNT; i++) to[i * TO_STEP] = from[i * FROM_STEP];
}

template <int M, int N, int DEPTH, int SIDE, Feed FEED>
__attribute__((device, always_inline)) void gemm(const float *a, const float *b, float *c, int n) {
  constexpr int THREADS = SIDE * SIDE, A = (M * DEPTH + SIDE - 1) / SIDE, B = (N * DEPTH + SIDE - 1) / SIDE;
  SHARED float a_tile[A * THREADS], b_tile[B * THREADS];
  float a_next[A] = {}, b_next[B] = {}, sums[M][N] = {};
  ROLLED for (int k = 0; k < n; k++, a += n, b += n) {
    auto load = [&] { copy<A, THREADS, 1>(a + TID, a_next), copy<B, THREADS, 1>(b + TID, b_next); };
    if (FEED == STAGED) load();
    if (FEED != DIRECT) {
      copy<A, 1, THREADS>(a_next, a_tile + TID), copy<B, 1, THREADS>(b_next, b_tile + TID);
      SYNC();
    }
    if (FEED == PREFETCHED) load();
    const float *left = (FEED == DIRECT ? a : a_tile) + TID / SIDE * M;
    const float *right = (FEED == DIRECT ? b : b_tile) + TID % SIDE * N;
    UNROLL for (int d = 0; d < DEPTH; d++)
      UNROLL for (int i = 0; i < M * N; i++)
        sums[i / N][i % N] += left[d * M * SIDE + i / N] * right[d * N * SIDE + i % N];
    if (FEED != DIRECT) SYNC();
  }
  UNROLL for (int i = 0; i < M * N; i++) c[i * n + TID] = sums[i / N][i % N];
}

#define ONE(M, N, DEPTH, SIDE, FEED)                                                                        \
  KERNEL(SIDE * SIDE) sgemm_##M##x##N##x##DEPTH##_##SIDE##_##FEED(float *a, float *b, float *c, int n) { \
    gemm<M, N, DEPTH, SIDE, FEED>(a, b, c, n);                                                              \
  }
#define FEEDS(...) ONE(__VA_ARGS__, STAGED) ONE(__VA_ARGS__, PREFETCHED) ONE(__VA_ARGS__, DIRECT)
#define SIDES(...) FEEDS(__VA_ARGS__, 8) FEEDS(__VA_ARGS__, 16)
#define DEPTHS(...) SIDES(__VA_ARGS__, 4) SIDES(__VA_ARGS__, 8) SIDES(__VA_ARGS__, 16)
DEPTHS(2, 4) DEPTHS(2, 8) DEPTHS(4, 4) DEPTHS(4, 8) DEPTHS(8, 4) DEPTHS(8, 8)
