target: sm_89
parent: sm_86
description: NVIDIA Ada
device: rtx-4090

residency: {max_groups: 24, source: OC}
memory: {l1: 34, l2: 274, dram: 625, source: GB}
matrix_peak: {fp8: 512, source: recalled}
