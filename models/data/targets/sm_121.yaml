target: sm_121
parent: sm_120
description: NVIDIA Blackwell (GB10)
device: gb10

caches: {l2_mib: 24, source: recalled}
launch: {read_efficiency: 0.88, source: assumed}
