target: sm_53
parent: sm_50
description: NVIDIA Maxwell (Tegra X1)
device: jetson-nano

residency: {max_group_registers: 1024, source: OC}
classes:
  fp16: {uses: {core: 1}, latency: 6, source: "PG; latency assumed"}
vector_peak: {fp16: 128, source: PG}

caches: {l2_mib: 0.25, source: recalled}
