target: sm_62
parent: sm_53
description: NVIDIA Pascal (Tegra X2)
device: jetson-tx2

caches: {l2_mib: 0.5, source: recalled}
