# The numbers that the fit starts from, in place of the fitted ones, so that a launch which it leaves out is really unseen.
version: 1
devices:
  - id: v100
    source: assumed
    differences:
      memory: {dram: 375, dram_efficiency: 0.88, source: JV}
      launch: {block_cycles: 300, wave_cycles: 8, queue_cycles: 100, read_efficiency: 0.96, write_efficiency: 0.95,
               source: assumed}
  - id: a100
    source: assumed
    differences:
      memory: {dram: 552, dram_efficiency: 0.88, source: "GB, MT4G"}
      launch: {block_cycles: 300, wave_cycles: 8, queue_cycles: 100, read_efficiency: 0.87, write_efficiency: 0.95,
               source: assumed}
  - id: a40
    source: assumed
    differences:
      memory: {dram: 557, dram_efficiency: 0.88, source: "GB, MT4G"}
      launch: {block_cycles: 300, wave_cycles: 8, queue_cycles: 100, read_efficiency: 0.98, write_efficiency: 0.95,
               source: assumed}
  - id: l40
    source: assumed
    differences:
      memory: {dram: 625, dram_efficiency: 0.88, source: "GB, MT4G"}
      launch: {block_cycles: 300, wave_cycles: 8, queue_cycles: 100, read_efficiency: 0.98, write_efficiency: 0.95,
               source: assumed}
  - id: gh200
    source: assumed
    differences:
      memory: {dram: 570, dram_efficiency: 0.88, source: "GB, MT4G"}
      launch: {block_cycles: 300, wave_cycles: 8, queue_cycles: 100, read_efficiency: 0.97, write_efficiency: 0.95,
               source: assumed}
  - id: mi210
    source: assumed
    differences:
      memory: {dram: 741, dram_efficiency: 0.8, source: "GB, MT4G"}
      launch: {block_cycles: 400, wave_cycles: 16, queue_cycles: 100, read_efficiency: 0.85, write_efficiency: 0.8,
               source: assumed}
  - id: mi300x
    source: assumed
    differences:
      memory: {dram: 900, dram_efficiency: 0.77, source: "GB, MT4G"}
      launch: {block_cycles: 400, wave_cycles: 16, queue_cycles: 100, read_efficiency: 0.79, write_efficiency: 0.8,
               source: assumed}
