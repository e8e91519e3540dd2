// What ordinary kernels pull in from the toolkit's headers and maths library. Only the oracle tests compile it.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>
#define ENTRY extern "C" __global__ void
#define AT(p, k) p[threadIdx.x + 64 * (k)]

ENTRY single_maths(float *p) {
  float x = AT(p, 0), y = AT(p, 1);
  AT(p, 2) = powf(x, y) + erff(x) + atan2f(x, y) + tanhf(y) + log1pf(x) + fmodf(x, y) + sinf(y) + __expf(x) + __saturatef(y);
}

ENTRY double_maths(double *p) {
  double x = AT(p, 0), y = AT(p, 1);
  AT(p, 2) = exp(x) + log(y) + erf(x) + rint(y) + fmax(x, y) + (x > y) + copysign(x, y);
}

ENTRY wide_integers(long long *p, unsigned *q, short *s) {
  long long x = AT(p, 0), y = AT(p, 1);
  unsigned a = AT(q, 0), b = AT(q, 1);
  AT(p, 2) = __mul64hi(x, y) + (x << (a & 63)) + max(x, y) + __popcll(x) + __clzll(y) + llabs(x) + (x < y ? a : b);
  AT(q, 2) = __funnelshift_l(a, b, q[0]) + __vmaxs2(a, b) + __vabsdiffu4(a, b) + __mul24(a, b) + __ffs(a) + __hadd((int)a, (int)b);
  AT(s, 0) = AT(s, 1) * AT(s, 2) + __ldg(s + a);
}

ENTRY narrow_floats(__nv_bfloat162 *b, __half *h, __nv_fp8x2_e4m3 *e, float2 *f) {
  AT(f, 0) = (float2)AT(e, 0);
  AT(e, 1) = __nv_fp8x2_e4m3(AT(f, 1));
  AT(b, 0) = __floats2bfloat162_rn(AT(f, 2).x, __half2float(AT(h, 0)));
  AT(h, 1) = __int2half_rn(__half2int_rz(AT(h, 2)));
#if __CUDA_ARCH__ >= 800
  AT(b, 1) = __hmax2(__hfma2(AT(b, 2), AT(b, 3), AT(b, 4)), AT(b, 5));
  AT(h, 3) = hexp(__hmin(AT(h, 4), AT(h, 5)));
#endif
}

ENTRY more_textures(cudaTextureObject_t t, cudaSurfaceObject_t s, float4 *p) {
  float4 c = AT(p, 0);
  AT(p, 1) = tex2DLayered<float4>(t, c.x, c.y, threadIdx.x);
  AT(p, 2) = texCubemap<float4>(t, c.x, c.y, c.z);
  AT(p, 3).x = tex3DLod<float>(t, c.x, c.y, c.z, c.w) + tex1D<float>(t, c.w) + tex1DLayered<float>(t, c.z, 3);
  AT(p, 4) = tex2DGrad<float4>(t, c.x, c.y, make_float2(c.z, c.w), make_float2(c.w, c.x));
  surf3Dwrite(surf1Dread<float2>(s, threadIdx.x * 8), s, threadIdx.x * 8, blockIdx.x, blockIdx.y);
}

ENTRY more_atomics(unsigned long long *p, unsigned *q, double *d, float **far) {
  __shared__ float sums[64];
  sums[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(sums + (AT(q, 0) & 63), 2.f);
  AT(p, 0) = atomicMin(p + AT(q, 1), AT(p, 1)) + atomicInc(q, 9) + atomicExch(p + 1, AT(p, 2)) + atomicCAS(q + 1, AT(q, 2), 1);
  float *either = AT(q, 3) ? sums : AT(far, 0);
  either[1] = either[2] + __shfl_up_sync(~0u, AT(d, 1), 1);
#if __CUDA_ARCH__ >= 600
  AT(d, 0) = atomicAdd(d + AT(q, 4), 1.5);
#endif
}

ENTRY prints(int *p) {
  if (AT(p, 0) > 3) printf("%d\n", AT(p, 1));
}

#if __CUDA_ARCH__ >= 700
ENTRY fragments(const half *a, const half *b, float *c, int n) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.f);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(left, a + k, n);
    load_matrix_sync(right, b + k, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c, sum, 16, mem_row_major);
}
#endif
