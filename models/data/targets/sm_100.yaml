target: sm_100
parent: sm_90
description: NVIDIA Blackwell (GB100)
device: b200
instruction_set: blackwell

classes:
  fp32_packed: {uses: {fma: 2}, latency: 4, source: recalled}
  fp16: {uses: {fp16: 2}, latency: 6, source: ptxas}

vector_peak: {fp16: 64, bf16: 64, source: "derived, ptxas"}
matrix_peak: {fp64: 32, tf32: 1024, fp16: 2048, bf16: 2048, fp8: 4096, fp6: 4096, fp4: 8192, int8: 4096, source: recalled}
matrix: {overhead: 0, floors: [{cycles: 8}], accumulate_latency: 20, source: "derived, ptxas"}

caches: {l2_mib: 126, l2_rate: 66, port_rate: 120, source: "derived, QR"}
launch: {microseconds: 1.85, dispatch_nanoseconds: 0.54, read_efficiency: 0.95, source: QR}
memory:
  dram: {value: 950, source: "derived, SA"}
