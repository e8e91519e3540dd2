# warpwave plot --launches examples/ladder.yaml --chart speedup -o speedup.svg
version: 1
n: 4096
sizes: {from: 128, to: 2560, step: 128}
launches:
  - {label: Naive, listing: sgemm.sm_86.sass, kernel: sgemm_naive, grid: n/32 x n/8, block_size: 256, args: "ptr,ptr,ptr,n"}
  - {label: Shared tiles, listing: sgemm.sm_86.sass, kernel: sgemm_tiled, grid: n/16 x n/16, block_size: 256, args: "ptr,ptr,ptr,n"}
  - {label: 8x8 per thread, listing: sgemm.sm_86.sass, kernel: sgemm_8x8, grid: n/128 x n/128, block_size: 256, args: "ptr,ptr,ptr,n"}
  - {label: Naive, listing: sgemm.gfx1100.s, kernel: sgemm_naive, grid: n/32 x n/8, block_size: 256, args: "ptr,ptr,ptr,n"}
  - {label: Shared tiles, listing: sgemm.gfx1100.s, kernel: sgemm_tiled, grid: n/16 x n/16, block_size: 256, args: "ptr,ptr,ptr,n"}
  - {label: 8x8 per thread, listing: sgemm.gfx1100.s, kernel: sgemm_8x8, grid: n/128 x n/128, block_size: 256, args: "ptr,ptr,ptr,n"}
