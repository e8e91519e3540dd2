target: sm_72
parent: sm_70
description: NVIDIA Volta (Xavier)
device: jetson-agx-xavier

pipes:
  fp64: {shared_by: 4, queue: 4, source: assumed}
classes:
  fp64: {uses: {fp64: 16}, latency: 48, release: 20, source: "assumed, as on Turing"}
vector_peak: {fp64: 1, source: assumed}
matrix_peak: {int8: 512, source: recalled}

caches: {l2_mib: 0.5, source: recalled}
memory:
  dram_efficiency: {value: 0.88, source: assumed}
launch:
  write_efficiency: {value: 0.9, source: assumed}
