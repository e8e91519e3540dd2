target: gfx1103
parent: gfx1102
description: AMD RDNA3 (Phoenix)
device: radeon-780m
