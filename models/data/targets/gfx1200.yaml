target: gfx1200
parent: gfx1201
description: AMD RDNA4 (Navi 44)
device: rx-9060-xt

caches: {l2_mib: 4, last_level_mib: 32, source: recalled}
