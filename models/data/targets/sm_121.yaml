target: sm_121
parent: sm_120
description: NVIDIA Blackwell (GB10)
device: gb10
