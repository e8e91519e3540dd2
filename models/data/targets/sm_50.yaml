target: sm_50
description: NVIDIA Maxwell (GM10x)
instruction_set: maxwell
device: gtx-750-ti
checked_against: published FFMA bank, reuse and stall timings, on which the model was fitted

residency:
  source: OC
  simds: 4
  wave_size: 32
  max_waves: {value: 16, source: recalled}
  max_groups: 32
  counts_single_wave_groups: true
  max_block_size: 1024
  registers: 512
  register_granule: 8
  max_registers: 255
  max_group_registers: 2048
  shared_bytes: {value: 65536, source: recalled}
  max_group_shared_bytes: {value: 49152, source: recalled}
  shared_granule: 256

issue:
  source: MC
  turn: 1
  slot: issue
  greedy: true
  dual_issue: true
  stall_counters: {value: 4, source: "derived, RB"}
  stalls_without_yield: {value: [[12, 16], [13, 6], [14, 8], [15, 13]], source: "MX, RB"}
  taken_branch: {value: 5, source: "assumed, as on Hopper"}
  barrier: {value: 20, source: recalled}
  condition_latency: {value: 13, source: "MX, ptxas"}

pipes:
  source: MX
  issue: {}
  core: {}
  half_rate: {}
  special: {queue: 4, source: assumed}
  fp64: {shared_by: 4, queue: 4, source: "PG; queue assumed"}
  shared: {shared_by: 4, queue: 12, source: "derived, MC"}
  global: {shared_by: 2, queue: 8, source: "MC, recalled"}

classes:
  source: MX
  fp32: &core {uses: {core: 1}, latency: 6}
  integer: *core
  move: *core
  multiply: *core
  shift: &half {uses: {half_rate: 2}, latency: 6}
  compare: *half
  min_max: *half
  lane: *half
  wide_multiply: {uses: {special: 4}, latency: 86, source: "JV; rate assumed"}
  convert: &special {uses: {special: 4}, latency: 14, release: 10, source: "PG, JV"}
  transcendental: *special
  transcendental64: *special
  fp64: &fp64 {uses: {fp64: 8}, latency: 48, release: 20, source: "PG; latency recalled"}
  convert64: *fp64
  special_read: {latency: 25, source: MC}
  constant_load: {uses: {shared: 1}, latency: 30, release: 20, source: assumed}
  shuffle: {uses: {shared: 1}, latency: 30, release: 20}
  shared_load: {uses: {shared: [1, 1, 2]}, latency: [26, 26, 30], release: 20, source: "SM, MC; latency recalled"}
  shared_store: {uses: {shared: [1, 2, 4]}, latency: 26, release: 20, source: "SM, MC; latency recalled"}
  global_load: &global {uses: {global: [2, 4, 8]}, release: 20, source: "MC; rate assumed"}
  global_store: *global
  branch: {}
  barrier: {}
  wait: {}
  nop: {}
  unknown: {uses: {core: 1}, latency: 6, source: assumed}

memory: {l1: 82, l2: 207, dram: 375, source: recalled}

vector_peak: {fp32: 64, fp64: 2, source: PG}

banks:
  source: "fitted, RB"
  count: {value: 4, source: MS}
  window: 3
  collectors: 2
  reads_without_conflict: {value: 1, source: MX}
  cache: {automatic: false, per_bank: false, entries: 2, source: "MS, RB"}

instruction_cache:
  source: assumed
  bytes: {value: 8192, source: recalled}
  ways: 4
  line_bytes: 128
  miss_cycles: 12
