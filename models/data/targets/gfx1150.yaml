target: gfx1150
parent: gfx1151
description: AMD RDNA3.5 (Strix Point)
device: radeon-890m

residency: {registers: 1024, register_granule: 16, source: LLVM}

caches: {last_level_mib: 0, source: recalled}
