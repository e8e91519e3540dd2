// Loops to time on hardware. A kernel's name starts with its group, and its launch bound is its block size.
// Each runs one rolled loop `n` times and records when and where its warps ran.

struct Stamp { long long start, end, sm; };

#define UNROLL _Pragma("unroll")
#define KERNEL(name, threads, ...)                                                               \
  extern "C" __global__ __launch_bounds__(threads) void name(const float *in, float *out,        \
                                                             Stamp *stamps, int n) {             \
    __VA_ARGS__({in, out, stamps, n});                                                           \
  }

// `in` holds this many floats, all zero: few enough to stay in L2.
constexpr int INPUT_FLOATS = 1 << 18;

struct Bench {
  const float *in;
  float *out;
  Stamp *stamps;
  int n;

  __device__ float input(int index) const { return in[threadIdx.x + 256 * index]; }

  template <class Body> __device__ void time(Body body) const {
    __syncthreads();
    long long start = clock64();
    _Pragma("unroll 1") for (int i = 0; i < n; i++) body(i);
    long long end = clock64();
    unsigned sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    if (threadIdx.x % 32 == 0) stamps[(blockIdx.x * blockDim.x + threadIdx.x) / 32] = {start, end, sm};
  }

  template <class T, int N> __device__ void keep(const T (&values)[N]) const {
    UNROLL for (int j = 0; j < N; j++) out[threadIdx.x + 256 * j] = values[j];
  }
};

// Independent chains of dependent FMAs: latency with few, throughput with many.
template <class T, int CHAINS, int LENGTH> __device__ void chains(Bench bench) {
  T x[CHAINS], factor = bench.input(64), addend = bench.input(65);
  UNROLL for (int j = 0; j < CHAINS; j++) x[j] = bench.input(j);
  bench.time([&](int) {
    UNROLL for (int u = 0; u < LENGTH; u++) UNROLL for (int j = 0; j < CHAINS; j++) x[j] = fma(x[j], factor, addend);
  });
  bench.keep(x);
}
KERNEL(compute_chain_1, 128, chains<float, 1, 128>)
KERNEL(compute_chain_2, 128, chains<float, 2, 64>)
KERNEL(compute_chain_4, 128, chains<float, 4, 32>)
KERNEL(compute_chain_16, 128, chains<float, 16, 16>)
KERNEL(compute_chain_short_loop, 128, chains<float, 8, 1>)
KERNEL(compute_fp64_chain_1, 128, chains<double, 1, 64>)
KERNEL(compute_fp64_chain_8, 128, chains<double, 8, 8>)
KERNEL(fetch_32_kib, 128, chains<float, 16, 128>)
KERNEL(fetch_160_kib, 128, chains<float, 16, 640>)

// An outer product held in registers. Its shape decides how much ptxas can take from the reuse cache.
template <int ROWS, int COLUMNS> __device__ void outer_product(Bench bench) {
  float a[ROWS], b[COLUMNS], sum[ROWS * COLUMNS] = {};
  UNROLL for (int i = 0; i < ROWS; i++) a[i] = bench.input(i);
  UNROLL for (int j = 0; j < COLUMNS; j++) b[j] = bench.input(16 + j);
  bench.time([&](int) {
    UNROLL for (int u = 0; u < 256 / (ROWS * COLUMNS); u++)
      UNROLL for (int k = 0; k < ROWS * COLUMNS; k++) sum[k] = fmaf(a[k / COLUMNS], b[k % COLUMNS], sum[k]);
  });
  bench.keep(sum);
}
KERNEL(compute_outer_1x16, 128, outer_product<1, 16>)
KERNEL(compute_outer_2x4, 128, outer_product<2, 4>)
KERNEL(compute_outer_4x4, 128, outer_product<4, 4>)
KERNEL(compute_outer_8x8, 128, outer_product<8, 8>)

// No operand is shared between neighbours, so every read goes to a bank. SOURCES is 2 or 3 different registers.
template <int SOURCES> __device__ void no_reuse(Bench bench) {
  float a[16], b[16], sum[16] = {};
  UNROLL for (int j = 0; j < 16; j++) a[j] = bench.input(j), b[j] = SOURCES == 3 ? bench.input(16 + j) : a[j];
  bench.time([&](int) {
    UNROLL for (int u = 0; u < 16; u++) UNROLL for (int j = 0; j < 16; j++) sum[j] = fmaf(a[j], b[j], sum[j]);
  });
  bench.keep(sum);
}
KERNEL(compute_banks_2_sources, 128, no_reuse<2>)
KERNEL(compute_banks_3_sources, 128, no_reuse<3>)

// One instruction for another pipe after every FMAS multiply-adds.
enum Other { LOGIC, MULTIPLY, TRANSCENDENTAL };
template <Other OTHER, int FMAS> __device__ void mixed(Bench bench) {
  float x[16], y[8], factor = bench.input(64);
  UNROLL for (int j = 0; j < 16; j++) x[j] = bench.input(j);
  UNROLL for (int j = 0; j < 8; j++) y[j] = bench.input(16 + j);
  bench.time([&](int) {
    UNROLL for (int k = 0; k < 128; k++) {
      x[k % 16] = fmaf(x[k % 16], factor, 1.0f);
      if (k % FMAS) continue;
      float &own = y[k / FMAS % 8];
      unsigned bits = __float_as_uint(own);
      if (OTHER == LOGIC) own = __uint_as_float(__funnelshift_l(bits, bits, __float_as_uint(factor)));
      if (OTHER == MULTIPLY) own = __uint_as_float(bits * bits + 1);
      if (OTHER == TRANSCENDENTAL) asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(own));
    }
  });
  UNROLL for (int j = 0; j < 8; j++) x[j] += y[j];
  bench.keep(x);
}
KERNEL(compute_mixed_logic, 128, mixed<LOGIC, 1>)
KERNEL(compute_mixed_multiply, 128, mixed<MULTIPLY, 2>)
KERNEL(compute_mixed_transcendental, 128, mixed<TRANSCENDENTAL, 4>)

template <int N> struct alignas(4 * N) Floats { float v[N]; };

// Loads of WIDTH floats. Groups of SHARING lanes read one address, and the groups are STRIDE elements apart.
template <int WIDTH, int SHARING, int STRIDE> __device__ void shared_loads(Bench bench) {
  __shared__ Floats<WIDTH> tile[2048 / WIDTH];
  UNROLL for (int j = 0; j < 16; j++) ((float *)tile)[threadIdx.x + 128 * j] = bench.input(j);
  float sum[WIDTH * 2] = {};
  const Floats<WIDTH> *own = tile + threadIdx.x % 32 / SHARING * STRIDE;
  bench.time([&](int i) {
    UNROLL for (int u = 0; u < 8; u++) {
      Floats<WIDTH> loaded = own[(i & 1) * 32 + u * 33];
      UNROLL for (int j = 0; j < WIDTH; j++) sum[u % 2 * WIDTH + j] = fmaf(loaded.v[j], 0.5f, sum[u % 2 * WIDTH + j]);
    }
  });
  bench.keep(sum);
}
KERNEL(shared_32, 128, shared_loads<1, 1, 1>)
KERNEL(shared_64_paired, 128, shared_loads<2, 2, 1>)
KERNEL(shared_128_paired, 128, shared_loads<4, 2, 1>)
KERNEL(conflict_64_distinct, 128, shared_loads<2, 1, 1>)
KERNEL(conflict_128_distinct, 128, shared_loads<4, 1, 1>)
KERNEL(conflict_2_way, 128, shared_loads<1, 1, 2>)
KERNEL(conflict_8_way, 128, shared_loads<1, 1, 8>)
KERNEL(conflict_32_way, 128, shared_loads<1, 1, 32>)

// Each load's address is the last load's result.
template <bool SHARED> __device__ void chase(Bench bench) {
  __shared__ int next[128];
  next[threadIdx.x] = __float_as_int(bench.input(0));
  int at = threadIdx.x;
  float sum[1] = {};
  bench.time([&](int) {
    at = SHARED ? next[at] : __ldcg((const int *)bench.in + at);
    sum[0] = fmaf(sum[0], 0.5f, __int_as_float(at));
  });
  bench.keep(sum);
}
KERNEL(latency_shared, 128, chase<true>)
KERNEL(latency_l2, 128, chase<false>)

__device__ void barrier_loop(Bench bench) {
  float x[1] = {bench.input(0)};
  bench.time([&](int) { x[0] = fmaf(x[0], x[0], 1.0f), __syncthreads(); });
  bench.keep(x);
}
KERNEL(latency_barrier, 256, barrier_loop)

// The K loop of an SGEMM on 16 x 16 threads with TILE x TILE results each, 8 steps of K an iteration.
// PREFETCH loads the next tiles while these are multiplied.
template <int TILE, bool PREFETCH> __device__ void sgemm(Bench bench) {
  constexpr int VECTOR = TILE < 4 ? TILE : 4, SIDE = 16 * TILE, LOADS = (8 * SIDE + 255) / 256;
  __shared__ alignas(16) float tiles[2][2][256 * LOADS];
  float sum[TILE * TILE] = {}, next[2][LOADS] = {};
  auto fetch = [&](int i) {
    const float *from = bench.in + (blockIdx.x + i) * 2048 % INPUT_FLOATS + threadIdx.x;
    UNROLL for (int j = 0; j < 2 * LOADS; j++) next[j / LOADS][j % LOADS] = __ldcg(from + 256 * j);
  };
  bench.time([&](int i) {
    auto &own = tiles[i & 1];
    if (!PREFETCH) fetch(i);
    UNROLL for (int j = 0; j < 2 * LOADS; j++) own[j / LOADS][threadIdx.x + j % LOADS * 256] = next[j / LOADS][j % LOADS];
    __syncthreads();
    if (PREFETCH) fetch(i);
    UNROLL for (int k = 0; k < 8; k++) {
      Floats<VECTOR> a[TILE / VECTOR], b[TILE / VECTOR];
      UNROLL for (int j = 0; j < TILE / VECTOR; j++) {
        a[j] = ((Floats<VECTOR> *)&own[0][k * SIDE])[j * 16 + threadIdx.x % 2 + threadIdx.x / 32 * 2];
        b[j] = ((Floats<VECTOR> *)&own[1][k * SIDE])[j * 16 + threadIdx.x / 2 % 16];
      }
      UNROLL for (int r = 0; r < TILE; r++) UNROLL for (int c = 0; c < TILE; c++)
        sum[r * TILE + c] = fmaf(a[r / VECTOR].v[r % VECTOR], b[c / VECTOR].v[c % VECTOR], sum[r * TILE + c]);
    }
  });
  bench.keep(sum);
}
KERNEL(sgemm_1x1, 256, sgemm<1, false>)
KERNEL(sgemm_2x2, 256, sgemm<2, false>)
KERNEL(sgemm_4x4, 256, sgemm<4, false>)
KERNEL(sgemm_8x8, 256, sgemm<8, false>)
KERNEL(sgemm_8x8_prefetch, 256, sgemm<8, true>)

#if __CUDA_ARCH__ >= 800
template <int CHAINS> __device__ void hmma(Bench bench) {
  unsigned a[4], b[2];
  UNROLL for (int j = 0; j < 4; j++) a[j] = __float_as_uint(bench.input(j)), b[j / 2] = __float_as_uint(bench.input(4 + j));
  float sum[4 * CHAINS];
  UNROLL for (int j = 0; j < 4 * CHAINS; j++) sum[j] = bench.input(8 + j);
  bench.time([&](int) {
    UNROLL for (int u = 0; u < 32; u++) {
      float *c = sum + u % CHAINS * 4;
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
                   : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                   : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    }
  });
  bench.keep(sum);
}
KERNEL(matrix_hmma_chain_1, 128, hmma<1>)
KERNEL(matrix_hmma_chain_2, 128, hmma<2>)
KERNEL(matrix_hmma_chain_8, 128, hmma<8>)
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define EIGHT(c, at) "+f"(c[at]), "+f"(c[at + 1]), "+f"(c[at + 2]), "+f"(c[at + 3]), "+f"(c[at + 4]), "+f"(c[at + 5]), "+f"(c[at + 6]), "+f"(c[at + 7])

// Groups of four m64nNk16 products from shared memory, with PENDING groups left in flight.
template <int N, int PENDING> __device__ void hgmma(Bench bench) {
  __shared__ alignas(128) float tile[2048];
  UNROLL for (int j = 0; j < 16; j++) tile[threadIdx.x + 128 * j] = bench.input(j);
  asm volatile("fence.proxy.async;");
  // The address, and the strides between 8 x 8 core matrices, all in units of 16 bytes.
  unsigned long long matrix = (__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32;
  float c[N / 2] = {};
  bench.time([&](int) {
    asm volatile("wgmma.fence.sync.aligned;");
    UNROLL for (int u = 0; u < 4; u++) {
      if constexpr (N == 16)
        asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7},%8,%8,1,1,1,0,0;"
                     : EIGHT(c, 0) : "l"(matrix));
      else
        asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
                     "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31},%32,%32,1,1,1,0,0;"
                     : EIGHT(c, 0), EIGHT(c, 8), EIGHT(c, 16), EIGHT(c, 24) : "l"(matrix));
    }
    asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned %0;" ::"n"(PENDING));
  });
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  bench.keep(c);
}
KERNEL(matrix_hgmma_n16, 128, hgmma<16, 1>)
KERNEL(matrix_hgmma_n64, 128, hgmma<64, 1>)
KERNEL(matrix_hgmma_n64_drained, 128, hgmma<64, 0>)
#endif
