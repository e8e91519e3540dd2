target: sm_70
description: NVIDIA Volta
instruction_set: volta
device: v100

residency:
  source: OC
  simds: 4
  wave_size: 32
  max_waves: 16
  max_groups: 32
  counts_single_wave_groups: true
  max_block_size: 1024
  registers: 512
  register_granule: 8
  max_registers: 255
  max_group_registers: 2048
  shared_bytes: 98304
  max_group_shared_bytes: 98304
  shared_granule: 256

issue:
  source: HU
  turn: 1
  slot: issue
  greedy: true
  stalls_without_yield: [[12, 2], [13, 2], [14, 2], [15, 2]]
  taken_branch: {value: 5, source: "assumed, as on Hopper"}
  barrier: {value: 20, source: recalled}
  condition_latency: {value: 12, source: recalled}

pipes:
  source: NC
  issue: {}
  fma: {}
  alu: {}
  fp16: {}
  fp64: {}
  uniform: {}
  tensor: {}
  special: {queue: 4, source: "NC; queue assumed"}
  memory_port: {queue: 5, source: HU}
  # Shared memory and L1 are one array.
  shared_and_l1: {shared_by: 4, queue: 8, source: "HU; queue assumed"}

classes:
  source: "PG, JV"
  fp32: &fma {uses: {fma: 2}, latency: 4}
  multiply: *fma
  dot: *fma
  wide_multiply: {uses: {fma: 4}, latency: 5, source: "PG, NAK"}
  integer: &alu {uses: {alu: 2}, latency: 4}
  move: *alu
  shift: *alu
  compare: *alu
  min_max: *alu
  lane: *alu
  fast_convert: *alu
  wide_integer: {uses: {alu: 4}, latency: 6, source: assumed}
  fp16: {uses: {fp16: 2}, latency: 6}
  fp64: {uses: {fp64: 4}, latency: 8}
  convert: &special {uses: {special: 8}, latency: 14, release: 10}
  convert64: *special
  transcendental: *special
  transcendental64: *special
  matrix: {latency: 4, source: assumed}
  special_read: {latency: 25, source: recalled}
  constant_load: {uses: {memory_port: 4}, latency: 26, release: 10, source: "assumed, as on Ampere"}
  shuffle: {uses: {memory_port: 4, shared_and_l1: 1}, latency: 24, release: 9, source: "PG; latency recalled"}
  shared_load: {uses: {memory_port: 4, shared_and_l1: [1, 1, 2]}, latency: [19, 19, 21], release: 9, source: "JV, SM, HU"}
  shared_store: {uses: {memory_port: 4, shared_and_l1: [1, 2, 4]}, latency: 19, release: 14, source: "JV, SM, HU"}
  global_load: {uses: {memory_port: 4, shared_and_l1: [1, 2, 4]}, latency: [0, 2, 6], release: 11, source: "HU, recalled"}
  global_store: {uses: {memory_port: 4, shared_and_l1: [1, 2, 4]}, release: 16, source: "HU, recalled"}
  branch: {}
  barrier: {}
  wait: {}
  nop: {}
  unknown: {uses: {alu: 2}, latency: 4, source: assumed}

memory: {l1: 28, l2: 193, dram: 375, source: JV}

vector_peak: {fp32: 32, fp16: 64, fp64: 16, int8: {value: 128, source: recalled}, source: PG}
matrix_peak: {fp16: 256, source: recalled}
matrix: {pipe: tensor, accumulate_latency: 8, source: ptxas}

banks:
  source: "JV, HU"
  count: 2
  window: 3
  reads_without_conflict: 2
  cache: {automatic: false, per_bank: true, entries: 1}

instruction_cache:
  source: "fitted, GAS"
  bytes: {value: 12288, source: JV}
  ways: 4
  line_bytes: {value: 128, source: assumed}
  miss_cycles: 18
