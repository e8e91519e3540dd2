target: sm_87
parent: sm_86
description: NVIDIA Ampere (Orin)
device: jetson-agx-orin

residency: {shared_bytes: 167936, max_group_shared_bytes: 166912, source: OC}
classes:
  source: ptxas
  fp16: {uses: {fp16: 1}, latency: 4}
  bf16: {uses: {fma: 1, fp16: 2}, latency: 4}
vector_peak: {fp16: 128, source: "derived, ptxas"}
matrix_peak: {tf32: 256, fp16: 512, bf16: 512, int8: 1024, int4: 2048, source: recalled}

caches: {l1_kib: 192, l2_mib: 4, source: recalled}
launch:
  source: assumed
  read_efficiency: 0.88
  vector_clock: 1.0
  matrix_clock: 1.0
  write_efficiency: {value: 0.9, source: assumed}
memory:
  dram_efficiency: {value: 0.88, source: assumed}
