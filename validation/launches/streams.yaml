# 122 launches of `fill` and `scale`, with one or two blocks on a unit. The times are worked out from the bandwidths in
# RRZE-HPC/gpu-benches, gpu-stream (commit 1038c5d), which timed its own kernels for the same operations and shapes.
version: 1
launches:
  - {listing: listings/fill.sm_70.sass, label: fill/1x64, device: v100, grid: 4194304, block_size: 64,
     shared_bytes: 60000, args: "ptr,ptr,268435456", measured_microseconds: 13854.7}
  - {listing: listings/scale.sm_70.sass, label: scale/1x64, device: v100, grid: 4194304, block_size: 64,
     shared_bytes: 60000, args: "ptr,ptr,268435456", measured_microseconds: 33038.2}
  - {listing: listings/fill.sm_70.sass, label: fill/2x64, device: v100, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 7017.9}
  - {listing: listings/scale.sm_70.sass, label: scale/2x64, device: v100, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 17459.2}
  - {listing: listings/fill.sm_70.sass, label: fill/2x128, device: v100, grid: 2097152, block_size: 128,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 3585.1}
  - {listing: listings/scale.sm_70.sass, label: scale/2x128, device: v100, grid: 2097152, block_size: 128,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 10082.1}
  - {listing: listings/fill.sm_70.sass, label: fill/2x192, device: v100, grid: 1398102, block_size: 192,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2526.5}
  - {listing: listings/scale.sm_70.sass, label: scale/2x192, device: v100, grid: 1398102, block_size: 192,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 7738.7}
  - {listing: listings/fill.sm_70.sass, label: fill/2x256, device: v100, grid: 1048576, block_size: 256,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2394.1}
  - {listing: listings/scale.sm_70.sass, label: scale/2x256, device: v100, grid: 1048576, block_size: 256,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 6362.9}
  - {listing: listings/fill.sm_70.sass, label: fill/2x384, device: v100, grid: 699051, block_size: 384,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2394.1}
  - {listing: listings/scale.sm_70.sass, label: scale/2x384, device: v100, grid: 699051, block_size: 384,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5614.3}
  - {listing: listings/fill.sm_70.sass, label: fill/2x512, device: v100, grid: 524288, block_size: 512,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2394.1}
  - {listing: listings/scale.sm_70.sass, label: scale/2x512, device: v100, grid: 524288, block_size: 512,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5478.3}
  - {listing: listings/fill.sm_70.sass, label: fill/2x768, device: v100, grid: 349526, block_size: 768,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2394.1}
  - {listing: listings/scale.sm_70.sass, label: scale/2x768, device: v100, grid: 349526, block_size: 768,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5362.0}
  - {listing: listings/fill.sm_70.sass, label: fill/2x1024, device: v100, grid: 262144, block_size: 1024,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2394.1}
  - {listing: listings/scale.sm_70.sass, label: scale/2x1024, device: v100, grid: 262144, block_size: 1024,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5309.0}
  - {listing: listings/fill.sm_80.sass, label: fill/1x64, device: a100, grid: 4194304, block_size: 64,
     shared_bytes: 100000, args: "ptr,ptr,268435456", measured_microseconds: 10226.1}
  - {listing: listings/scale.sm_80.sass, label: scale/1x64, device: a100, grid: 4194304, block_size: 64,
     shared_bytes: 100000, args: "ptr,ptr,268435456", measured_microseconds: 27012.4}
  - {listing: listings/fill.sm_80.sass, label: fill/2x64, device: a100, grid: 4194304, block_size: 64,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 5289.4}
  - {listing: listings/scale.sm_80.sass, label: scale/2x64, device: a100, grid: 4194304, block_size: 64,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 14174.8}
  - {listing: listings/fill.sm_80.sass, label: fill/2x128, device: a100, grid: 2097152, block_size: 128,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 2711.5}
  - {listing: listings/scale.sm_80.sass, label: scale/2x128, device: a100, grid: 2097152, block_size: 128,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 7417.9}
  - {listing: listings/fill.sm_80.sass, label: fill/2x192, device: a100, grid: 1398102, block_size: 192,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 1870.6}
  - {listing: listings/scale.sm_80.sass, label: scale/2x192, device: a100, grid: 1398102, block_size: 192,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 5429.8}
  - {listing: listings/fill.sm_80.sass, label: fill/2x256, device: a100, grid: 1048576, block_size: 256,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 1443.2}
  - {listing: listings/scale.sm_80.sass, label: scale/2x256, device: a100, grid: 1048576, block_size: 256,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 4190.2}
  - {listing: listings/fill.sm_80.sass, label: fill/2x384, device: a100, grid: 699051, block_size: 384,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 1129.7}
  - {listing: listings/scale.sm_80.sass, label: scale/2x384, device: a100, grid: 699051, block_size: 384,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 3114.6}
  - {listing: listings/fill.sm_80.sass, label: fill/2x512, device: a100, grid: 524288, block_size: 512,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 1125.5}
  - {listing: listings/scale.sm_80.sass, label: scale/2x512, device: a100, grid: 524288, block_size: 512,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 2723.5}
  - {listing: listings/fill.sm_80.sass, label: fill/2x768, device: a100, grid: 349526, block_size: 768,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 1129.7}
  - {listing: listings/scale.sm_80.sass, label: scale/2x768, device: a100, grid: 349526, block_size: 768,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 2553.5}
  - {listing: listings/fill.sm_80.sass, label: fill/2x1024, device: a100, grid: 262144, block_size: 1024,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 1133.8}
  - {listing: listings/scale.sm_80.sass, label: scale/2x1024, device: a100, grid: 262144, block_size: 1024,
     shared_bytes: 64000, args: "ptr,ptr,268435456", measured_microseconds: 2472.6}
  - {listing: listings/fill.sm_86.sass, label: fill/1x64, device: a40, grid: 4194304, block_size: 64,
     shared_bytes: 60000, args: "ptr,ptr,268435456", measured_microseconds: 10475.5}
  - {listing: listings/scale.sm_86.sass, label: scale/1x64, device: a40, grid: 4194304, block_size: 64,
     shared_bytes: 60000, args: "ptr,ptr,268435456", measured_microseconds: 28633.1}
  - {listing: listings/fill.sm_86.sass, label: fill/2x64, device: a40, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5368.7}
  - {listing: listings/scale.sm_86.sass, label: scale/2x64, device: a40, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 14759.3}
  - {listing: listings/fill.sm_86.sass, label: fill/2x128, device: a40, grid: 2097152, block_size: 128,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 3158.1}
  - {listing: listings/scale.sm_86.sass, label: scale/2x128, device: a40, grid: 2097152, block_size: 128,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 8339.7}
  - {listing: listings/fill.sm_86.sass, label: fill/2x192, device: a40, grid: 1398102, block_size: 192,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 3158.1}
  - {listing: listings/scale.sm_86.sass, label: scale/2x192, device: a40, grid: 1398102, block_size: 192,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 6995.1}
  - {listing: listings/fill.sm_86.sass, label: fill/2x256, device: a40, grid: 1048576, block_size: 256,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 3158.1}
  - {listing: listings/scale.sm_86.sass, label: scale/2x256, device: a40, grid: 1048576, block_size: 256,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 6669.2}
  - {listing: listings/fill.sm_86.sass, label: fill/2x384, device: a40, grid: 699051, block_size: 384,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 3158.1}
  - {listing: listings/scale.sm_86.sass, label: scale/2x384, device: a40, grid: 699051, block_size: 384,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 6527.3}
  - {listing: listings/fill.sm_86.sass, label: fill/2x512, device: a40, grid: 524288, block_size: 512,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 3158.1}
  - {listing: listings/scale.sm_86.sass, label: scale/2x512, device: a40, grid: 524288, block_size: 512,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 6537.2}
  - {listing: listings/fill.sm_86.sass, label: fill/2x768, device: a40, grid: 349526, block_size: 768,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 3158.1}
  - {listing: listings/scale.sm_86.sass, label: scale/2x768, device: a40, grid: 349526, block_size: 768,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 6577.3}
  - {listing: listings/fill.sm_89.sass, label: fill/1x64, device: l40, grid: 4194304, block_size: 64,
     shared_bytes: 60000, args: "ptr,ptr,268435456", measured_microseconds: 6669.2}
  - {listing: listings/scale.sm_89.sass, label: scale/1x64, device: l40, grid: 4194304, block_size: 64,
     shared_bytes: 60000, args: "ptr,ptr,268435456", measured_microseconds: 14461.2}
  - {listing: listings/fill.sm_89.sass, label: fill/2x64, device: l40, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 3334.6}
  - {listing: listings/scale.sm_89.sass, label: scale/2x64, device: l40, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 7794.9}
  - {listing: listings/fill.sm_89.sass, label: fill/2x128, device: l40, grid: 2097152, block_size: 128,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2535.4}
  - {listing: listings/scale.sm_89.sass, label: scale/2x128, device: l40, grid: 2097152, block_size: 128,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5549.1}
  - {listing: listings/fill.sm_89.sass, label: fill/2x192, device: l40, grid: 1398102, block_size: 192,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2535.4}
  - {listing: listings/scale.sm_89.sass, label: scale/2x192, device: l40, grid: 1398102, block_size: 192,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5556.2}
  - {listing: listings/fill.sm_89.sass, label: fill/2x256, device: l40, grid: 1048576, block_size: 256,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2535.4}
  - {listing: listings/scale.sm_89.sass, label: scale/2x256, device: l40, grid: 1048576, block_size: 256,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5402.5}
  - {listing: listings/fill.sm_89.sass, label: fill/2x384, device: l40, grid: 699051, block_size: 384,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2535.4}
  - {listing: listings/scale.sm_89.sass, label: scale/2x384, device: l40, grid: 699051, block_size: 384,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5388.9}
  - {listing: listings/fill.sm_89.sass, label: fill/2x512, device: l40, grid: 524288, block_size: 512,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2535.4}
  - {listing: listings/scale.sm_89.sass, label: scale/2x512, device: l40, grid: 524288, block_size: 512,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5388.9}
  - {listing: listings/fill.sm_89.sass, label: fill/2x768, device: l40, grid: 349526, block_size: 768,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 2535.4}
  - {listing: listings/scale.sm_89.sass, label: scale/2x768, device: l40, grid: 349526, block_size: 768,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 5534.8}
  - {listing: listings/fill.sm_90.sass, label: fill/1x64, device: gh200, grid: 4194304, block_size: 64,
     shared_bytes: 140000, args: "ptr,ptr,268435456", measured_microseconds: 7087.4}
  - {listing: listings/scale.sm_90.sass, label: scale/1x64, device: gh200, grid: 4194304, block_size: 64,
     shared_bytes: 140000, args: "ptr,ptr,268435456", measured_microseconds: 18122.2}
  - {listing: listings/fill.sm_90.sass, label: fill/2x64, device: gh200, grid: 4194304, block_size: 64,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 3633.6}
  - {listing: listings/scale.sm_90.sass, label: scale/2x64, device: gh200, grid: 4194304, block_size: 64,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 9256.4}
  - {listing: listings/fill.sm_90.sass, label: fill/2x128, device: gh200, grid: 2097152, block_size: 128,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 1840.2}
  - {listing: listings/scale.sm_90.sass, label: scale/2x128, device: gh200, grid: 2097152, block_size: 128,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 5029.2}
  - {listing: listings/fill.sm_90.sass, label: fill/2x192, device: gh200, grid: 1398102, block_size: 192,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 1261.0}
  - {listing: listings/scale.sm_90.sass, label: scale/2x192, device: gh200, grid: 1398102, block_size: 192,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 3828.0}
  - {listing: listings/fill.sm_90.sass, label: fill/2x256, device: gh200, grid: 1048576, block_size: 256,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 982.4}
  - {listing: listings/scale.sm_90.sass, label: scale/2x256, device: gh200, grid: 1048576, block_size: 256,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 3074.4}
  - {listing: listings/fill.sm_90.sass, label: fill/2x384, device: gh200, grid: 699051, block_size: 384,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 703.6}
  - {listing: listings/scale.sm_90.sass, label: scale/2x384, device: gh200, grid: 699051, block_size: 384,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 2299.2}
  - {listing: listings/fill.sm_90.sass, label: fill/2x512, device: gh200, grid: 524288, block_size: 512,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 577.6}
  - {listing: listings/scale.sm_90.sass, label: scale/2x512, device: gh200, grid: 524288, block_size: 512,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 1892.9}
  - {listing: listings/fill.sm_90.sass, label: fill/2x768, device: gh200, grid: 349526, block_size: 768,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 544.9}
  - {listing: listings/scale.sm_90.sass, label: scale/2x768, device: gh200, grid: 349526, block_size: 768,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 1504.9}
  - {listing: listings/fill.sm_90.sass, label: fill/2x1024, device: gh200, grid: 262144, block_size: 1024,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 544.8}
  - {listing: listings/scale.sm_90.sass, label: scale/2x1024, device: gh200, grid: 262144, block_size: 1024,
     shared_bytes: 90000, args: "ptr,ptr,268435456", measured_microseconds: 1353.2}
  - {listing: listings/fill.gfx90a.s, label: fill/1x64, device: mi210, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 16777.2}
  - {listing: listings/scale.gfx90a.s, label: scale/1x64, device: mi210, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 32293.0}
  - {listing: listings/fill.gfx90a.s, label: fill/2x64, device: mi210, grid: 4194304, block_size: 64,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 8488.1}
  - {listing: listings/scale.gfx90a.s, label: scale/2x64, device: mi210, grid: 4194304, block_size: 64,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 16711.9}
  - {listing: listings/fill.gfx90a.s, label: fill/2x128, device: mi210, grid: 2097152, block_size: 128,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 4409.6}
  - {listing: listings/scale.gfx90a.s, label: scale/2x128, device: mi210, grid: 2097152, block_size: 128,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 9276.4}
  - {listing: listings/fill.gfx90a.s, label: fill/2x192, device: mi210, grid: 1398102, block_size: 192,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 3050.4}
  - {listing: listings/scale.gfx90a.s, label: scale/2x192, device: mi210, grid: 1398102, block_size: 192,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 6279.2}
  - {listing: listings/fill.gfx90a.s, label: fill/2x256, device: mi210, grid: 1048576, block_size: 256,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 2367.7}
  - {listing: listings/scale.gfx90a.s, label: scale/2x256, device: mi210, grid: 1048576, block_size: 256,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 5088.8}
  - {listing: listings/fill.gfx90a.s, label: fill/2x384, device: mi210, grid: 699051, block_size: 384,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1729.1}
  - {listing: listings/scale.gfx90a.s, label: scale/2x384, device: mi210, grid: 699051, block_size: 384,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 3922.3}
  - {listing: listings/fill.gfx90a.s, label: fill/2x512, device: mi210, grid: 524288, block_size: 512,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1485.1}
  - {listing: listings/scale.gfx90a.s, label: scale/2x512, device: mi210, grid: 524288, block_size: 512,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 3491.8}
  - {listing: listings/fill.gfx90a.s, label: fill/2x768, device: mi210, grid: 349526, block_size: 768,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1414.7}
  - {listing: listings/scale.gfx90a.s, label: scale/2x768, device: mi210, grid: 349526, block_size: 768,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 3167.4}
  - {listing: listings/fill.gfx90a.s, label: fill/2x1024, device: mi210, grid: 262144, block_size: 1024,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1421.2}
  - {listing: listings/scale.gfx90a.s, label: scale/2x1024, device: mi210, grid: 262144, block_size: 1024,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 3153.4}
  - {listing: listings/fill.gfx942.s, label: fill/1x64, device: mi300x, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 4098.3}
  - {listing: listings/scale.gfx942.s, label: scale/1x64, device: mi300x, grid: 4194304, block_size: 64,
     shared_bytes: 40000, args: "ptr,ptr,268435456", measured_microseconds: 9357.2}
  - {listing: listings/fill.gfx942.s, label: fill/2x64, device: mi300x, grid: 4194304, block_size: 64,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 2084.9}
  - {listing: listings/scale.gfx942.s, label: scale/2x64, device: mi300x, grid: 4194304, block_size: 64,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 5023.4}
  - {listing: listings/fill.gfx942.s, label: fill/2x128, device: mi300x, grid: 2097152, block_size: 128,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1102.4}
  - {listing: listings/scale.gfx942.s, label: scale/2x128, device: mi300x, grid: 2097152, block_size: 128,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 2799.8}
  - {listing: listings/fill.gfx942.s, label: fill/2x192, device: mi300x, grid: 1398102, block_size: 192,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 785.2}
  - {listing: listings/scale.gfx942.s, label: scale/2x192, device: mi300x, grid: 1398102, block_size: 192,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 2219.6}
  - {listing: listings/fill.gfx942.s, label: fill/2x256, device: mi300x, grid: 1048576, block_size: 256,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 635.9}
  - {listing: listings/scale.gfx942.s, label: scale/2x256, device: mi300x, grid: 1048576, block_size: 256,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1573.8}
  - {listing: listings/fill.gfx942.s, label: fill/2x384, device: mi300x, grid: 699051, block_size: 384,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 548.4}
  - {listing: listings/scale.gfx942.s, label: scale/2x384, device: mi300x, grid: 699051, block_size: 384,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1390.9}
  - {listing: listings/fill.gfx942.s, label: fill/2x512, device: mi300x, grid: 524288, block_size: 512,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 497.2}
  - {listing: listings/scale.gfx942.s, label: scale/2x512, device: mi300x, grid: 524288, block_size: 512,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1253.3}
  - {listing: listings/fill.gfx942.s, label: fill/2x768, device: mi300x, grid: 349526, block_size: 768,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 442.9}
  - {listing: listings/scale.gfx942.s, label: scale/2x768, device: mi300x, grid: 349526, block_size: 768,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1094.5}
  - {listing: listings/fill.gfx942.s, label: fill/2x1024, device: mi300x, grid: 262144, block_size: 1024,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 447.3}
  - {listing: listings/scale.gfx942.s, label: scale/2x1024, device: mi300x, grid: 262144, block_size: 1024,
     shared_bytes: 26000, args: "ptr,ptr,268435456", measured_microseconds: 1074.5}
