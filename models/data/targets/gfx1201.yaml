target: gfx1201
parent: gfx1100
description: AMD RDNA4 (Navi 48)
device: rx-9070-xt
instruction_set: rdna4

vector_peak: {fp8: 256, source: assumed}
matrix_peak: {fp16: 512, bf16: 512, fp8: 1024, int8: 1024, int4: 2048, source: CALC}
matrix:
  source: CALC
  overhead: 0
  floors: [{rows: 16, cycles: 8}]
  delayed_by: null

shared_memory:
  loads: {banks: 32, lanes: [32, 16, 8], source: SHARK}

caches: {l2_mib: 8, last_level_mib: 64, source: recalled}
