target: gfx1030
parent: gfx1010
description: AMD RDNA2 (Navi 21)
device: rx-6900-xt
instruction_set: rdna2

residency: {max_waves: 16, register_granule: 16, shared_granule: {value: 1024, source: ISA}, source: LLVM}
classes:
  dot: {uses: {valu: 1}, latency: 5, source: "LLVM, ACO"}
vector_peak: {int8: 256, int4: 512, source: "derived, ACO"}
