target: gfx1010
description: AMD RDNA1
instruction_set: rdna1
device: rx-5700-xt

residency:
  source: LLVM
  simds: 4
  simds_per_core: 2
  wave_size: 32
  max_waves: 20
  max_groups: 32
  counts_single_wave_groups: false
  max_block_size: 1024
  registers: 1024
  register_granule: 8
  max_registers: 256
  shared_bytes: 131072
  max_group_shared_bytes: 65536
  shared_granule: {value: 512, source: ISA}

issue:
  source: assumed
  turn: {value: 1, source: ACO}
  taken_branch: 12
  barrier: 16
  condition_latency: 4

pipes:
  source: ACO
  valu: {holds_wave: true}
  transcendental: {}
  fp64: {}
  salu: {per_wave: true}
  branch: {per_wave: true}
  lds: {shared_by: 2, queue: 8, source: "ISA; queue assumed"}
  l0: {shared_by: 2, queue: 8, source: "recalled; queue assumed"}
  scalar_cache: {per_wave: true, queue: 8, source: "recalled; queue assumed"}

classes:
  source: "LLVM, ACO"
  fp32: &full {uses: {valu: 1}, latency: 5}
  fp16: *full
  integer: *full
  shift: *full
  compare: *full
  min_max: *full
  move: *full
  lane: *full
  convert: *full
  wide_integer: &half {uses: {valu: 2}, latency: 6}
  swap: *half
  multiply: &quarter {uses: {valu: 4}, latency: 8}
  wide_multiply: *quarter
  transcendental: {uses: {valu: 1, transcendental: 4}, latency: 10}
  fp64: &fp64 {uses: {valu: 1, fp64: 16}, latency: 22}
  convert64: *fp64
  transcendental64: {uses: {valu: 1, fp64: 16}, latency: 24}
  scalar: &scalar {uses: {salu: 1}, latency: 2}
  special_read: *scalar
  constant_load: {uses: {salu: 1, scalar_cache: [1, 1, 1, 2, 4]}, latency: 40, source: recalled}
  shuffle: {uses: {lds: 1}, latency: 31, source: EMU}
  shared_load: {uses: {lds: [1, 2, 4]}, latency: [31, 33, 36], source: "derived, ISA, EMU"}
  shared_store: {uses: {lds: [1, 2, 4]}, latency: 33, source: "derived, ISA, EMU"}
  global_load: &global {uses: {l0: [1, 2, 4]}, source: recalled}
  global_store: *global
  async_copy: *global
  branch: {uses: {branch: 3}, source: ACO}
  barrier: {}
  wait: {}
  nop: {}
  hint: {}
  unknown: {uses: {valu: 1}, latency: 5, source: assumed}

memory: {l1: 90, l2: 250, dram: 575, source: recalled}

vector_peak: {fp32: 64, fp16: 128, fp64: 4, source: "derived, ACO"}

# The depth and replacement of the operand cache are not published.
banks:
  source: "assumed, in line with SEB"
  count: {value: 4, source: ISA}
  window: 3
  reads_without_conflict: 2
  cache: {automatic: true, per_bank: true, entries: 1}

instruction_cache:
  source: assumed
  bytes: {value: 32768, source: SPEC}
  ways: 4
  line_bytes: {value: 64, source: recalled}
  miss_cycles: 32
