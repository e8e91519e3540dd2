target: gfx803
description: AMD GCN3 and GCN4
instruction_set: gcn3
device: rx-580

residency:
  source: LLVM
  simds: 4
  wave_size: 64
  max_waves: 10
  max_groups: 16
  counts_single_wave_groups: false
  max_block_size: 1024
  registers: 256
  register_granule: 4
  max_registers: 256
  scalar_register_steps: [[80, 9], [88, 8], [100, 7]]
  shared_bytes: 65536
  max_group_shared_bytes: 65536
  shared_granule: {value: 512, source: ISA}

issue:
  source: CLRX
  turn: {value: 4, source: PROF}
  taken_branch: 16
  barrier: {value: 16, source: assumed}
  condition_latency: 8

# In one turn a SIMD issues one instruction to each of the first five.
pipes:
  source: PROF
  valu: {holds_wave: true}
  salu: {}
  branch: {}
  lds_issue: {}
  vmem_issue: {}
  lds: {shared_by: 4, queue: 4, source: "PROF; queue assumed, as on CDNA4"}
  l1: {shared_by: 4, queue: 2, source: "PROF; queue assumed short, since GLUON has to space its loads"}
  scalar_cache: {shared_by: 4, queue: 8, source: "recalled; queue assumed"}

classes:
  source: CLRX
  fp32: &full {uses: {valu: 4}, latency: 4}
  fp16: *full
  integer: *full
  shift: *full
  compare: *full
  min_max: *full
  move: *full
  lane: *full
  convert: *full
  multiply: &quarter {uses: {valu: 16}, latency: 16}
  wide_multiply: *quarter
  transcendental: *quarter
  wide_integer: {uses: {valu: 8}, latency: 8, source: "LLVM, ACO"}
  fp64: &fp64 {uses: {valu: 64}, latency: 64}
  transcendental64: *fp64
  convert64: {uses: {valu: 32}, latency: 32, source: assumed}
  scalar: {uses: {salu: 4}, latency: 4}
  special_read: {uses: {salu: 8}, latency: 8}
  constant_load: {uses: {salu: 4, scalar_cache: [1, 1, 1, 2, 4]}, latency: 45, source: recalled}
  shuffle: {uses: {lds_issue: 4, lds: 2}, latency: 44, source: "CLRX, VEGA"}
  shared_load: {uses: {lds_issue: 4, lds: [2, 4, 8]}, latency: [44, 52, 60], source: "CLRX, VEGA, ASM"}
  shared_store: {uses: {lds_issue: 4, lds: [4, 6, 10]}, latency: [44, 52, 64], source: "CLRX, VEGA, ASM"}
  global_load: &global {uses: {vmem_issue: 4, l1: [4, 16, 16]}, source: "derived, PROF"}
  global_store: *global
  async_copy: *global
  branch: {uses: {branch: 4}}
  barrier: {}
  wait: {}
  nop: {}
  unknown: {uses: {valu: 4}, latency: 4, source: assumed}

memory: {l1: 115, l2: 285, dram: 610, source: "assumed, as on Vega"}

vector_peak: {fp32: 32, fp16: 32, fp64: 2, source: CLRX}

instruction_cache:
  source: assumed
  bytes: {value: 32768, source: SPEC}
  ways: 4
  line_bytes: {value: 64, source: recalled}
  miss_cycles: 32
