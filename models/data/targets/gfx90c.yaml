target: gfx90c
parent: gfx900
description: AMD GCN5 (Ryzen APUs)
device: radeon-vega-8

caches: {l2_mib: 1, source: recalled}
