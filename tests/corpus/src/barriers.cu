// Blocks of 256 threads that hand tiles of 4 KiB round through libcu++'s barriers and bulk copies.
#include <cuda/barrier>
#include <cuda/ptx>
using Barrier = cuda::barrier<cuda::thread_scope_block>;
namespace ptx = cuda::ptx;
#pragma nv_diag_suppress static_var_with_dynamic_init

// Four lanes each set up a barrier. Half of the block then feeds the other half.
template <int ARRIVALS> __device__ void halves(const float *in, float *out, int n) {
  __shared__ float tile[2][1024];
  __shared__ Barrier barriers[4];
  int t = threadIdx.x;
  if (t < 4) init(barriers + t, ARRIVALS);
  __syncthreads();
  if (t >= 128) {
    for (int i = 0; i < n; i++) {
      barriers[i & 1].arrive_and_wait();
      for (int j = 0; j < 8; j++) tile[i & 1][t % 128 + 128 * j] = in[(blockIdx.x * n + i) * 1024 + t % 128 + 128 * j];
      (void)barriers[2 + (i & 1)].arrive();
    }
    return;
  }
  float sum = 0;
  (void)barriers[0].arrive(), (void)barriers[1].arrive();
  for (int i = 0; i < n; i++) {
    barriers[2 + (i & 1)].arrive_and_wait();
    for (int j = 0; j < 8; j++) sum += tile[i & 1][t + 128 * j] * sum;
    (void)barriers[i & 1].arrive();
  }
  out[blockIdx.x * 128 + t] = sum;
}

template <int EXPECTED> __device__ void relay(const float *in, float *out, int n) {
  __shared__ alignas(128) float tile[1024];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) ptx::mbarrier_init(&full, 1);
  __syncthreads();
  for (int i = 0; i < n; i++) {
    int at = (blockIdx.x * n + i) * 1024;
    if (threadIdx.x == 0) {
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, EXPECTED);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in + at, 4096, &full);
    }
    while (!ptx::mbarrier_try_wait_parity(&full, i & 1)) {}
    if (threadIdx.x == 0) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + at, tile, 4096);
      ptx::cp_async_bulk_commit_group();
      ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
    }
    __syncthreads();
  }
}

#define KERNEL_OF(name, body) extern "C" __global__ void name(const float *in, float *out, int n) { body(in, out, n); }
KERNEL_OF(sound_halves, halves<256>)
KERNEL_OF(too_many_arrivals, halves<288>)
KERNEL_OF(sound_relay, relay<4096>)
KERNEL_OF(too_few_bytes, relay<2048>)
KERNEL_OF(too_many_bytes, relay<8192>)
