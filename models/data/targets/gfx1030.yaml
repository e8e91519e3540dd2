target: gfx1030
parent: gfx1010
description: AMD RDNA2 (Navi 21)
device: rx-6900-xt
instruction_set: rdna2

residency: {max_waves: 16, register_granule: 16, shared_granule: {value: 1024, source: ISA}, source: LLVM}
classes:
  dot: {uses: {valu: 1}, latency: 5, source: "LLVM, ACO"}
vector_peak: {int8: 256, int4: 512, source: "derived, ACO"}

caches:
  l2_rate: 25
  last_level_mib: {value: 128, source: SPEC}
  last_level_rate: 11
  last_level_latency: 420
  source: "derived, GB"
launch: {read_efficiency: 0.99, source: GB}
