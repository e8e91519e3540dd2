target: sm_103
parent: sm_100
description: NVIDIA Blackwell Ultra
device: b300

pipes:
  fp64: {shared_by: 4, queue: 4, source: assumed}
classes:
  fp64: {uses: {fp64: 16}, latency: 48, release: 20, source: recalled}
  exponential: {uses: {special: 4}, latency: 18, release: 10, source: "ptxas, DS; latency recalled"}
vector_peak: {fp64: 1, source: recalled}
matrix_peak: {fp64: {value: 1, source: recalled}, int8: 128, fp4: 12288, source: "ptxas, DS"}
