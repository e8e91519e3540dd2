target: gfx900
parent: gfx803
description: AMD GCN5 (Vega 10)
device: rx-vega-64
instruction_set: gcn5

classes:
  swap: {uses: {valu: 8}, latency: 8, source: CLRX}
memory: {l1: 115, l2: 285, dram: 610, source: VEGA}
vector_peak: {fp16: 64, source: CLRX}

caches: {l2_mib: 4, source: recalled}
