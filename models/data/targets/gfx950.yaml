target: gfx950
parent: gfx942
description: AMD CDNA4
device: mi355x
instruction_set: cdna4

residency: {shared_bytes: 163840, max_group_shared_bytes: 163840, shared_granule: 1280, source: ISA}

classes:
  shared_load: {uses: {lds_issue: 4, lds: [2, 2, 4]}, latency: [50, 56, 64], source: GLUON}

vector_peak: {bf16: 64, source: assumed}
matrix_peak: {fp64: 32, tf32: null, fp16: 1024, bf16: 1024, fp8: 2048, fp6: 4096, fp4: 4096, int8: 2048, source: ISA}

shared_memory:
  loads: {banks: 64, lanes: [64, 32, 16], wide_groups: [0, 1, 1, 0, 1, 0, 0, 1], source: SHARK}

hazards:
  source: "ISA, LLVM"
  after_matrix: 20
  matrix_uses:
    - {uses: [memory], data_type: fp64, rows: 16, cycles: 76}
    - {uses: [factor, read], data_type: fp64, rows: 16, cycles: 80}
    - {uses: [write], data_type: fp64, rows: 16, cycles: 48}
    - {uses: [overlapping_sum], data_type: fp64, rows: 16, cycles: 72}
    - {uses: [memory], data_type: fp64, rows: 4, cycles: 40}
    - {uses: [factor, read, write], data_type: fp64, rows: 4, cycles: 28}
    - {uses: [same_sum, overlapping_sum], data_type: fp64, rows: 4, cycles: 20}
    - {uses: [same_sum], in_pipe: 8, cycles: 12}
    - {uses: [factor, read, write, memory], data_type: fp32, cycles: 12, from_end: true}
    - {uses: [overlapping_sum], data_type: fp32, cycles: 4, from_end: true}
    - {uses: [factor, read, write, memory], in_pipe: 8, cycles: 24}
    - {uses: [overlapping_sum], cycles: 12, from_end: true}

caches: {last_level_rate: 14, source: "assumed, to keep up with its DRAM"}
