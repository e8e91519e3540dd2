target: sm_62
parent: sm_53
description: NVIDIA Pascal (Tegra X2)
device: jetson-tx2
