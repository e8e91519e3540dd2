// Kernels whose work and traffic follow from their source, for whole launches. 128 threads each.
#include "portable.h"

#define LAUNCHED(name) KERNEL(128) name(const float *__restrict__ x, float *__restrict__ y, int n)
#define ID (BID_X * 128 + TID)
#define STEP sum = FMA(sum, m, 1)
#define SUMS(name, loops) LAUNCHED(name) { float sum = x[ID], m = x[0]; loops; y[ID] = sum; }

SUMS(counted, ROLLED for (int i = 0; i < n; i++) STEP)
SUMS(down_to_zero, ROLLED for (long i = n; i != 0; i--) STEP)
SUMS(wide, ROLLED for (long i = TID; i < 1L * n * n; i += 128) STEP)
SUMS(by_lane, ROLLED for (int i = TID; i < n; i += 7) STEP)
SUMS(by_block, ROLLED for (int i = 0; i < n * (BID_X + 1); i++) STEP)
SUMS(triangle, ROLLED for (int i = 0; i < n; i++) ROLLED for (int j = 0; j <= i; j++) STEP)
SUMS(square_root, ROLLED for (int i = 0; i * i < n * 1000; i++) STEP)
SUMS(coarse_exit, ROLLED for (int i = 0; (i * 3 >> 7) != n; i++) STEP)
SUMS(second_half, ROLLED for (int i = 0; i < n; i++) { STEP; if (i >= n / 2) ROLLED for (int j = 0; j < 3; j++) STEP; })
SUMS(ring, int at = 0; ROLLED for (int i = 0; i < n; i++) { ROLLED for (int j = 0; j <= at; j++) STEP; at = at == 2 ? 0 : at + 1; })
SUMS(ragged, if (ID >= n) return; ROLLED for (int i = 0; i < 100; i++) STEP)
SUMS(divided, ROLLED for (int i = 0; i < (ID + 5000) / n; i++) STEP)
SUMS(periodic, ROLLED for (int i = 0; i < n; i++) { STEP; if (i % 64 == 63) ROLLED for (int j = 0; j < 500; j++) STEP; })
SUMS(capped, ROLLED for (int i = 0; i < n; i++) ROLLED for (int j = 0; j < (i < 64 ? i : 64); j++) STEP)
SUMS(by_float, ROLLED for (float t = 0; t < n; t += 1.0f) STEP)
SUMS(interior, if (BID_X < 1000 || BID_X >= 1800) return; ROLLED for (int i = 0; i < n; i++) STEP)
SUMS(odd_blocks, if (BID_X % 2 == 0) return; ROLLED for (int i = 0; i < n; i++) STEP)
SUMS(by_depth, ROLLED for (int i = 0; i < n * BLOCK_Z; i++) STEP)
SUMS(counted_or_large, ROLLED for (int i = 0; i < n; i++) { STEP; if (sum > 100) break; })
SUMS(quotient, sum /= m)
SUMS(until_small, ROLLED while (sum > 1) STEP)
SUMS(endless, ROLLED for (unsigned i = 0; i != n; i += 2) STEP)

LAUNCHED(copy) { y[ID] = x[ID]; }

LAUNCHED(strided) { y[ID] = x[ID * n]; }

// Grids of (n / 128) x n.
LAUNCHED(transposed) { y[ID * n + BID_Y] = x[BID_Y * n + ID]; }

LAUNCHED(rows_above) { y[BID_Y * n + ID] = x[BID_Y * n + ID] + x[(BID_Y + 1) * n + ID] + x[(BID_Y + 2) * n + ID]; }

// The blocks take their rows in another order than their own.
LAUNCHED(shuffled) {
  int row = BID_X % n * 2 + BID_X / n % 2;
  y[ID] = x[row * 128 + TID];
}

LAUNCHED(two_passes) {
  const float *row = x + BID_X * n;
  float sum = 0;
  ROLLED for (int i = TID; i < n; i += 128) sum += row[i];
  ROLLED for (int i = TID; i < n; i += 128) y[BID_X * n + i] = row[i] * sum;
}

LAUNCHED(gathered) { y[ID] = x[((const int *)x)[ID]]; }

LAUNCHED(one_counter) { ATOMIC_ADD((int *)y + TID / n, ((const int *)x)[ID]); }

// The first wave tells the others where to read.
LAUNCHED(handed_on) {
  SHARED int start;
  if (TID == 0) start = BID_X * n;
  SYNC();
  y[ID] = x[start + TID];
}
