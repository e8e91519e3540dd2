# warpwave predict --launches examples/launches.yaml
version: 1
launches:
  - {listing: sgemm.sm_86.sass, kernel: sgemm_naive, grid: 128x512, block_size: 256, args: "ptr,ptr,ptr,4096"}
  - {listing: sgemm.sm_86.sass, kernel: sgemm_tiled, grid: 256x256, block_size: 256, args: "ptr,ptr,ptr,4096"}
  - {listing: sgemm.sm_86.sass, kernel: sgemm_8x8, grid: 32x32, block_size: 256, args: "ptr,ptr,ptr,4096"}
  - {listing: sgemm.gfx1100.s, kernel: sgemm_8x8, grid: 32x32, block_size: 256, args: "ptr,ptr,ptr,4096"}
