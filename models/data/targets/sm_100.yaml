target: sm_100
parent: sm_90
description: NVIDIA Blackwell (GB100)
device: b200
instruction_set: blackwell

residency: {tensor_columns: 512, source: CUT}

issue: {memory_barrier: 30, cluster_barrier: 370, source: "derived, QR"}

pipes:
  source: assumed
  unit_matrix: {shared_by: 4, queue: 16}
  tensor_memory: {queue: 2}

classes:
  unit_matrix: {latency: 104, source: "derived, SA"}
  tensor_memory: {uses: {tensor_memory: [3, 5, 10, 19, 39, 77, 155, 309]}, latency: 20, release: 10, source: "derived, QR; latency assumed"}
  handshake: {uses: {memory_port: 4}, latency: 12, release: 9, source: "derived, QR"}
  bulk_copy: {uses: {copy_issue: 56}, latency: 0, release: 56, source: "derived, QR, SA"}
  fp32_packed: {uses: {fma: 2}, latency: 4, source: recalled}
  fp16: {uses: {fp16: 2}, latency: 6, source: ptxas}

vector_peak: {fp16: 64, bf16: 64, source: "derived, ptxas"}
matrix_peak: {fp64: 32, tf32: 1024, fp16: 2048, bf16: 2048, fp8: 4096, fp6: 4096, fp4: 8192, int8: 4096, source: recalled}
matrix:
  source: "derived, ptxas"
  overhead: 0
  floors: [{cycles: 8}]
  accumulate_latency: 20
  unit: {pipe: unit_matrix, sums_per_cycle: 256, least_rows: 128, source: "derived, SA"}

caches: {l2_mib: 126, l2_rate: 66, port_rate: 120, source: "derived, QR"}
launch: {microseconds: 1.85, dispatch_nanoseconds: 0.54, read_efficiency: 0.95, source: QR}
memory:
  dram: {value: 950, source: "derived, SA"}
  bulk_rate: {value: 120, source: QR}
