target: sm_120
parent: sm_89
description: NVIDIA Blackwell (GB20x)
device: rtx-5090
instruction_set: blackwell

residency:
  listed_shared_includes_reserved: {value: true, source: ptxas}
  barriers: {value: 24, source: OC}

matrix_peak: {fp6: 512, fp4: 1024, int4: null, source: recalled}
matrix: {accumulate_latency: 29, source: ptxas}

caches: {l2_mib: 96, l2_rate: {value: 18, source: "derived, CC"}, source: recalled}
memory:
  dram_efficiency: {value: 0.88, source: assumed}
launch:
  write_efficiency: {value: 0.9, source: assumed}
