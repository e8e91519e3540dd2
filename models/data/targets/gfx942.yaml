target: gfx942
parent: gfx90a
description: AMD CDNA3
device: mi300x
instruction_set: cdna3
checked_against: published one-wave timings of VALU work beside MFMAs, whose rules the model takes as its own

memory: {l1: 116, l2: 288, dram: 900, source: MT4G}

matrix_peak: {tf32: 256, fp16: 512, bf16: 512, fp8: 1024, int8: 1024, source: CALC}
matrix:
  floors:
    source: CALC
    value:
      - {rows: 4, data_type: fp64, cycles: 16}
      - {rows: 4, cycles: 8}
      - {rows: 16, multi_block: true, cycles: 32}
      - {rows: 32, multi_block: true, cycles: 64}
      - {rows: 16, cycles: 16}
      - {rows: 32, cycles: 32}
  shadows:
    source: "PR, PYHIP"
    value:
      - {types: [fp32, fp64], blocks_pipe: valu, cycles: 8, from_end: true}
      - {blocks_classes: [fp32_packed, dot], cycles: 8, from_end: true}
      - {factor_registers: 4, blocks_pipe: valu, cycles: 8}
      - {factor_registers: 8, blocks_pipe: valu, cycles: 12}

instruction_cache: {bytes: 65536, source: SPEC}
