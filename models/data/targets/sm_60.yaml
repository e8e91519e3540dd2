target: sm_60
parent: sm_50
description: NVIDIA Pascal (GP100)
device: p100

residency: {simds: 2, max_waves: 32, registers: 1024, source: OC}
pipes:
  source: "derived, PG; queues as on Maxwell"
  fp64: {}
  shared: {shared_by: 2, queue: 12}
classes:
  source: "PG, JV"
  fp16: {uses: {core: 1}, latency: 6}
  fp64: {uses: {fp64: 2}, latency: 8}
  convert64: {uses: {special: 4}, latency: 14, release: 10}
memory: {l1: 82, l2: 234, source: JV}
vector_peak: {fp64: 32, fp16: 128, source: PG}

caches: {l2_mib: 4, l2_rate: 19, source: recalled}
