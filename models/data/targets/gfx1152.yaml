target: gfx1152
parent: gfx1150
description: AMD RDNA3.5 (Krackan Point)
device: radeon-860m
