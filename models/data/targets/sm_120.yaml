target: sm_120
parent: sm_89
description: NVIDIA Blackwell (GB20x)
device: rtx-5090
instruction_set: blackwell

residency:
  listed_shared_includes_reserved: {value: true, source: ptxas}
  barriers: {value: 24, source: OC}

issue: {memory_barrier: 30, cluster_barrier: 370, source: "assumed, as on GB100"}

pipes:
  copy_issue: {shared_by: 4, queue: 2, source: assumed}

classes:
  source: "assumed, as on Hopper"
  handshake: {uses: {memory_port: 4}, latency: 12, release: 9}
  bulk_copy: {uses: {copy_issue: 56}, latency: 170, release: 56}

matrix_peak: {fp6: 512, fp4: 1024, int4: null, source: recalled}
matrix: {accumulate_latency: 29, source: ptxas}

caches: {l2_mib: 96, l2_rate: {value: 18, source: "derived, CC"}, source: recalled}
memory:
  bulk_rate: {value: 64, source: "assumed, as the unit's port"}
  dram_efficiency: {value: 0.88, source: assumed}
launch:
  write_efficiency: {value: 0.9, source: assumed}
