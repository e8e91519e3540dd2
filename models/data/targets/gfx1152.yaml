target: gfx1152
parent: gfx1150
description: AMD RDNA3.5 (Krackan Point)
device: radeon-860m

caches: {l2_mib: 1, source: recalled}
