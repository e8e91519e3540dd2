target: gfx90a
parent: gfx908
description: AMD CDNA2
device: mi210
instruction_set: cdna2

residency: {max_waves: 8, registers: 512, register_granule: 8, max_registers: 512, accumulator_alignment: 4, source: LLVM}

classes:
  source: LLVM
  fp32_packed: &full {uses: {valu: 4}, latency: 4}
  fp64: *full
  convert64: *full
  multiply: *full
  wide_integer: *full
  wide_multiply: {uses: {valu: 8}, latency: 8, source: assumed}
  transcendental64: {uses: {valu: 16}, latency: 16}
  matrix: {uses: {valu: 4}, latency: 12}

memory:
  source: MT4G
  l1: 124
  l2: 302
  dram: {value: 676, source: "fitted, GB"}
  dram_efficiency: {value: 0.823, source: "fitted, GB"}

vector_peak: {fp32: 64, fp64: 32, source: SPEC}
matrix_peak: {fp64: 64, bf16: 256, source: CALC}
matrix:
  source: CALC
  floors: [{rows: 4, data_type: fp64, cycles: 16}, {rows: 4, cycles: 8}, {rows: 16, cycles: 32}, {rows: 32, cycles: 64}]
  shadows: [{types: [fp64], blocks_pipe: valu, from_end: true}]

hazards:
  source: "ISA, LLVM"
  after_matrix: 16
  matrix_uses:
    - {uses: [memory], data_type: fp64, rows: 16, cycles: 76}
    - {uses: [factor, read, write], data_type: fp64, rows: 16, cycles: 48}
    - {uses: [overlapping_sum], data_type: fp64, rows: 16, cycles: 40}
    - {uses: [memory], data_type: fp64, rows: 4, cycles: 40}
    - {uses: [factor, read, write], data_type: fp64, rows: 4, cycles: 28}
    - {uses: [same_sum, overlapping_sum], data_type: fp64, rows: 4, cycles: 20}
    - {uses: [overlapping_sum], cycles: 4, from_end: true}

caches: {l2_rate: 25, source: "derived, GB"}
launch:
  source: "derived, GB"
  microseconds: 2.1
  read_efficiency: 0.85
  write_efficiency: {value: 0.91, source: "fitted, GB"}
  block_cycles: {value: 509, source: "fitted, GB"}
  wave_cycles: {value: 30.2, source: "fitted, GB"}
