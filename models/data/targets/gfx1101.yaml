target: gfx1101
parent: gfx1100
description: AMD RDNA3 (Navi 32)
device: rx-7800-xt
