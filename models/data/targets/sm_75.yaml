target: sm_75
parent: sm_70
description: NVIDIA Turing
device: t4
instruction_set: turing

residency: {max_waves: 8, max_groups: 16, shared_bytes: 65536, max_group_shared_bytes: 65536, source: OC}

pipes:
  fp64: {shared_by: 4, queue: 4, source: "HU; queue assumed"}

# The load and store unit takes one instruction every 2 cycles.
classes:
  source: "HU, SM"
  scalar: {uses: {uniform: 2}, latency: 4, source: "NAK; rate assumed"}
  fp64: &fp64 {uses: {fp64: 16}, latency: 48, release: 20, source: recalled}
  convert64: *fp64
  shuffle: {uses: {memory_port: 4, shared_and_l1: 2}, latency: 24, release: 9, source: recalled}
  shared_load: {uses: {memory_port: 4, shared_and_l1: 2}, latency: [24, 24, 26], release: 9}
  shared_matrix_load: {uses: {memory_port: 4, shared_and_l1: [2, 2, 4]}, latency: [24, 26, 33], release: 9, source: recalled}
  shared_store: {uses: {memory_port: 4, shared_and_l1: [2, 2, 4]}, latency: 24, release: 14}
  global_load: {uses: {memory_port: 4, shared_and_l1: [2, 4, 8]}, latency: [0, 2, 6], release: 11}
  global_store: {uses: {memory_port: 4, shared_and_l1: [2, 4, 8]}, release: 16}

memory:
  source: SJ
  l1: 32
  l2: 236
  dram: 472
  dram_efficiency: {value: 0.88, source: assumed}

vector_peak: {fp64: 1, source: recalled}
matrix_peak: {int8: 512, int4: 1024, source: recalled}
matrix: {accumulate_latency: 14, source: ptxas}

instruction_cache: {bytes: 16384, source: GAS}

caches: {l1_kib: 96, l2_mib: 4, l2_rate: {value: 16, source: "assumed, above MT4G's 12"}, source: recalled}
launch:
  read_efficiency: {value: 0.82, source: CP}
  vector_clock: 0.75
  matrix_clock: 0.65
  source: "assumed, for a T4 at 70 W"
  write_efficiency: {value: 0.9, source: assumed}
