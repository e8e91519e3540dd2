target: gfx1151
parent: gfx1100
description: AMD RDNA3.5 (Strix Halo)
device: radeon-8060s
checked_against: published timings of WMMA beside VALU work, on which the WMMA overhead was fitted

issue: {single_pass_classes: [fp32, fp16, dot, move, min_max, compare], source: ACO}

pipes:
  lds: {shared_by: 4, queue: 8, source: "HALO; queue assumed"}

caches: {l2_mib: {value: 2, source: recalled}, last_level_mib: 32, source: HALO}
launch: {microseconds: 3.6, read_efficiency: 0.94, source: HALO}
