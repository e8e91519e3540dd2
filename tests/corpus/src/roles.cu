// Tiles of A[M,K] * B[N,K]^T. One warpgroup feeds the others through the copy engine and mbarriers. Only a sample of each
// tile's sums is stored, to keep the listing short.
struct alignas(64) Map { char bytes[128]; };
constexpr int BN = 256, BK = 64;

#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
#define TEN(t) "d" #t "0,d" #t "1,d" #t "2,d" #t "3,d" #t "4,d" #t "5,d" #t "6,d" #t "7,d" #t "8,d" #t "9,"
#define SUMS TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) "d120,d121,d122,d123,d124,d125,d126,d127"

__device__ void wait(unsigned barrier, int parity) {
  PTX("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; }", "r"(barrier), "r"(parity));
}
__device__ void load(unsigned to, const Map &map, int x, int y, unsigned barrier) {
  PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];",
      "r"(to), "l"(&map), "r"(x), "r"(y), "r"(barrier));
}
__device__ unsigned long long describe(unsigned at) { return 1ull << 62 | 64ull << 32 | 1 << 16 | (at >> 4 & 0x3fff); }

// LAG keeps one group of products in flight. The producer follows CHASE pointers before each stage.
template <int STAGES, int CONSUMERS, int LAG, int CHASE>
__device__ void gemm(const Map &A, const Map &B, int *C, int M, int N, int K) {
  constexpr int BM = 64 * CONSUMERS, STAGE = (BM + BN) * BK * 2;
  extern __shared__ __align__(1024) char memory[];
  unsigned base = __cvta_generic_to_shared(memory), full = base + STAGES * STAGE, empty = full + 8 * STAGES;
  int group = threadIdx.x / 128, id = threadIdx.x % 128, stage = 0, parity = 0, last = 0;
  if (threadIdx.x == 0)
    for (int s = 0; s < STAGES; s++) {
      PTX("mbarrier.init.shared.b64 [%0], 1;", "r"(full + 8 * s));
      PTX("mbarrier.init.shared.b64 [%0], %1;", "r"(empty + 8 * s), "n"(CONSUMERS));
    }
  __syncthreads();
  auto advance = [&] { if (++stage == STAGES) stage = 0, parity ^= 1; };
  auto release = [&](int s) { if (id == 0) PTX("mbarrier.arrive.shared.b64 _, [%0];", "r"(empty + 8 * s)); };
  if (group == 0) {
    PTX("setmaxnreg.dec.sync.aligned.u32 40;");
    if (id != 0) return;
#pragma unroll 1
    for (int k = 0, at = 0; k < K; k += BK, advance()) {
      for (int j = 0; j < CHASE; j++) at = ((volatile int *)C)[at];
      wait(empty + 8 * stage, parity ^ 1);
      PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(full + 8 * stage), "n"(STAGE));
      load(base + stage * STAGE, A, k, blockIdx.y * BM, full + 8 * stage);
      load(base + stage * STAGE + BM * 128, B, k, blockIdx.x * BN, full + 8 * stage);
    }
    return;
  }
  PTX("setmaxnreg.inc.sync.aligned.u32 232; .reg .f32 d<128>;");
#pragma unroll 1
  for (int k = 0; k < K; k += BK, last = stage, advance()) {
    wait(full + 8 * stage, parity);
    PTX("wgmma.fence.sync.aligned;");
    for (int j = 0; j < 4; j++)
      PTX("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" SUMS "}, %0, %1, 1, 1, 1, 0, 0;",
          "l"(describe(base + stage * STAGE + (group - 1) * 8192 + 32 * j)), "l"(describe(base + stage * STAGE + BM * 128 + 32 * j)));
    PTX("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;", "n"(LAG));
    if (!LAG) release(stage); else if (k) release(last);
  }
  PTX("wgmma.wait_group.sync.aligned 0; st.global.f32 [%0], d0;", "l"(C + (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x));
}

#define KERNEL(name, ...)                                                                                     \
  extern "C" __global__ __launch_bounds__(384, 1) void name(const __grid_constant__ Map A,                    \
      const __grid_constant__ Map B, int *C, int M, int N, int K) { gemm<__VA_ARGS__>(A, B, C, M, N, K); }

KERNEL(four_stages, 4, 2, 1, 0)
KERNEL(one_stage, 1, 2, 0, 0)
KERNEL(one_consumer, 4, 1, 0, 0)
KERNEL(slow_producer, 4, 2, 1, 12)
