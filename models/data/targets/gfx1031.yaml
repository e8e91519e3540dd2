target: gfx1031
parent: gfx1030
description: AMD RDNA2 (Navi 22)
device: rx-6700-xt

caches: {l2_mib: 3, last_level_mib: 96, source: SPEC}
