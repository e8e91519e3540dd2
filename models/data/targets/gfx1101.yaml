target: gfx1101
parent: gfx1100
description: AMD RDNA3 (Navi 32)
device: rx-7800-xt

caches: {l2_mib: 4, last_level_mib: 64, source: SPEC}
