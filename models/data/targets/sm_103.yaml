target: sm_103
parent: sm_100
description: NVIDIA Blackwell Ultra
device: b300

pipes:
  fp64: {shared_by: 4, queue: 4, source: assumed}
classes:
  fp64: {uses: {fp64: 16}, latency: 48, release: 20, source: recalled}
vector_peak: {fp64: 1, source: recalled}
matrix_peak: {fp64: 1, source: recalled}
