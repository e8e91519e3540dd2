target: gfx1200
parent: gfx1201
description: AMD RDNA4 (Navi 44)
device: rx-9060-xt
