target: gfx1100
parent: gfx1030
description: AMD RDNA3 (Navi 31)
device: rx-7900-xtx
instruction_set: rdna3

residency: {registers: 1536, register_granule: 24, source: LLVM}

issue: {needs_delay_hints: true, single_pass_classes: [fp32, fp16, dot, move, min_max], source: ACO}

classes:
  source: "derived, LLVM"
  fp64: &fp64 {uses: {valu: 1, fp64: 32}, latency: 38}
  convert64: *fp64
  transcendental64: {uses: {valu: 1, fp64: 32}, latency: 40}
  matrix: {latency: 4, source: ACO}

vector_peak: {fp32: 128, fp16: 256, bf16: 256, fp64: 2, source: "derived, ISA"}
matrix_peak: {fp16: 256, bf16: 256, int8: 256, int4: 512, source: CALC}
matrix:
  pipe: {value: valu, source: CALC}
  overhead: {value: 2, source: "fitted, HALO"}
