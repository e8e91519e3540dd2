target: sm_87
parent: sm_86
description: NVIDIA Ampere (Orin)
device: jetson-agx-orin

residency: {shared_bytes: 167936, max_group_shared_bytes: 166912, source: OC}
matrix_peak: {tf32: 256, fp16: 512, bf16: 512, int8: 1024, int4: 2048, source: recalled}
