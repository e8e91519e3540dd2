target: sm_61
parent: sm_52
description: NVIDIA Pascal (GP10x)
device: gtx-1080-ti

classes:
  fp16: {uses: {fp64: 32}, latency: 48, release: 20, source: "PG; latency assumed"}
  dot: {uses: {core: 1}, latency: 6, source: recalled}
vector_peak:
  fp16: {value: 1, source: PG}
  int8: {value: 256, source: recalled}

caches: {l2_mib: 2.75, l2_rate: {value: 17, source: "derived, MT4G"}, source: recalled}
launch: {light_clock: 1.05, vector_clock: 1.0, source: "assumed, as on later GeForce cards"}
