target: gfx908
parent: gfx906
description: AMD CDNA1
device: mi100
instruction_set: cdna1

pipes:
  matrix: {source: CALC}

classes:
  source: "MT4G, CLRX, ASM"
  matrix: {uses: {valu: 4}, latency: 8, source: LLVM}
  constant_load: {uses: {salu: 4, scalar_cache: [1, 1, 1, 2, 4]}, latency: 50, source: "MT4G; rate recalled"}
  shared_load: {uses: {lds_issue: 4, lds: [2, 4, 8]}, latency: [50, 56, 64]}
  shared_store: {uses: {lds_issue: 4, lds: [4, 6, 10]}, latency: [50, 56, 68]}

memory: {l1: 136, l2: 344, dram: 703, source: MT4G}

matrix_peak: {fp32: 64, fp16: 256, bf16: 128, int8: 256, source: CALC}
matrix:
  source: CALC
  pipe: matrix
  floors: [{rows: 4, cycles: 8}, {rows: 16, cycles: 32}, {rows: 32, cycles: 64}]
  shadows: [{blocks_pipe: valu, cycles: 8}]

# N wait states between two instructions are 4 (N + 1) cycles from issue to issue.
hazards:
  source: "ISA, LLVM"
  after_matrix: 12
  matrix_uses:
    - {uses: [factor], cycles: 20}
    - {uses: [overlapping_sum], cycles: 12}
    - {uses: [write], cycles: 0, from_end: true}

caches: {l2_mib: {value: 8, source: SPEC}, l2_rate: 14, source: "derived, GB"}
launch: {read_efficiency: 0.8, source: GB}
