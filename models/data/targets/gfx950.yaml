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
