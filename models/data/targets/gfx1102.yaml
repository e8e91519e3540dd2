target: gfx1102
parent: gfx1100
description: AMD RDNA3 (Navi 33)
device: rx-7600

residency: {registers: 1024, register_granule: 16, source: LLVM}

caches: {l2_mib: 2, last_level_mib: 32, source: SPEC}
