target: sm_86
parent: sm_80
description: NVIDIA Ampere (GA10x)
device: rtx-3090

residency: {max_waves: 12, max_groups: 16, shared_bytes: 102400, max_group_shared_bytes: 101376, source: OC}

pipes:
  # The half of the FMA pipe that also multiplies integers.
  fma_heavy: {source: NC}
  fp64: {shared_by: 4, queue: 4, source: "HU; queue assumed"}

# The load and store unit takes one instruction every 2 cycles.
classes:
  source: "HU, SM"
  fp32: {uses: {fma: 1}, latency: 4, source: "PG, NAK"}
  multiply: &heavy {uses: {fma: 1, fma_heavy: 2}, latency: 4, source: "NC, NAK"}
  dot: *heavy
  wide_multiply: {uses: {fma: 1, fma_heavy: 4}, latency: 5, source: "PG, NAK"}
  fp16: {uses: {fma: 1, fp16: 2}, latency: 4, source: "NC, NAK"}
  bf16: null
  fp64: &fp64 {uses: {fp64: 16}, latency: 48, release: 20, source: "PG; latency recalled"}
  convert64: *fp64
  shared_load: {uses: {memory_port: 4, shared_and_l1: 2}, latency: [24, 24, 26], release: 9}
  shared_matrix_load: {uses: {memory_port: 4, shared_and_l1: [2, 2, 4]}, latency: [24, 26, 33], release: 9, source: recalled}
  shared_store: {uses: {memory_port: 4, shared_and_l1: [2, 2, 4]}, latency: 24, release: 14}
  global_load: {uses: {memory_port: 4, shared_and_l1: [2, 4, 8]}, latency: [0, 2, 6], release: 11}
  global_store: {uses: {memory_port: 4, shared_and_l1: [2, 4, 8]}, release: 16}
  async_copy: {uses: {memory_port: 4, shared_and_l1: [2, 4, 8]}, latency: 7, release: 13}

memory:
  source: GB
  l1: 33
  l2: 250
  dram: {value: 511, source: "fitted, GB"}
  dram_efficiency: {value: 0.935, source: "fitted, GB"}

vector_peak: {fp32: 64, fp64: 1, fp16: {value: 64, source: recalled}, bf16: {value: 64, source: recalled}, source: PG}
matrix_peak: {fp64: 1, tf32: 128, fp16: 256, bf16: 256, int8: 512, int4: 1024, source: recalled}

banks: {reads_without_conflict: 1, source: HU}

caches:
  l1_kib: 128
  l2_mib: {value: 6, source: recalled}
  l2_usable: {value: 0.9, source: assumed}
  l2_rate: 17
  source: "derived, GB"
launch:
  microseconds: 2.0
  read_efficiency: 0.98
  vector_clock: {value: 0.9, source: assumed}
  matrix_clock: {value: 0.85, source: assumed}
  source: "derived, GB"
  write_efficiency: {value: 0.977, source: "fitted, GB"}
  queue_cycles: {value: 103, source: "fitted, GB"}
  block_cycles: {value: 283, source: "fitted, GB"}
  wave_cycles: {value: 8, source: assumed}
