target: gfx1103
parent: gfx1102
description: AMD RDNA3 (Phoenix)
device: radeon-780m

caches: {last_level_mib: 0, source: recalled}
