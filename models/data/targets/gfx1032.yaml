target: gfx1032
parent: gfx1030
description: AMD RDNA2 (Navi 23)
device: rx-6600-xt

caches: {l2_mib: 2, last_level_mib: 32, source: SPEC}
