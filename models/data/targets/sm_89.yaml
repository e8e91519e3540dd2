target: sm_89
parent: sm_86
description: NVIDIA Ada
device: rtx-4090

residency: {max_groups: 24, source: OC}
memory:
  source: GB
  l1: 34
  l2: 274
  dram: {value: 528, source: "fitted, GB"}
  dram_efficiency: {value: 0.909, source: "fitted, GB"}
matrix_peak: {fp8: 512, source: recalled}

caches: {l2_mib: {value: 72, source: recalled}, l2_rate: 15, source: "derived, GB"}
launch:
  source: "derived, GB"
  microseconds: 1.6
  write_efficiency: {value: 0.981, source: "fitted, GB"}
  queue_cycles: {value: 99, source: "fitted, GB"}
  block_cycles: {value: 475, source: "fitted, GB"}
