// One double for each thread, as in McCalpin's STREAM. The listings are of -DNAME=fill -DREADS=0 and -DNAME=scale
// -DREADS=1, from CUDA 12.9 and LLVM 22.
extern "C" __global__ void NAME(double *out, const double *__restrict__ x, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = READS ? 3 * x[i] : 3;
}
