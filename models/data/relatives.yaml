# Targets with no model of their own. Each gets its relative's, with `differences` laid over it, and a doubt.
# The NVIDIA families are from NVIDIA/cccl arch_traits.h. From gfx801 on, llc 22 gives each AMD target the occupancy
# of its relative; gfx1250 and gfx1251 are new designs, for which gfx1201 is only the closest.
- {relative: sm_86, targets: [sm_88]}
- {relative: sm_100, targets: [sm_107]}
- {relative: sm_100, targets: [sm_101, sm_110], differences: {residency: {max_waves: 12, max_groups: 24, source: OC}}}
- {relative: gfx803, targets: [gfx600, gfx601, gfx602, gfx700, gfx701, gfx702, gfx703, gfx704, gfx705]}
- {relative: gfx803, targets: [gfx801, gfx802, gfx805, gfx810]}
- {relative: gfx900, targets: [gfx902, gfx904, gfx909, gfx9-generic]}
- {relative: gfx942, targets: [gfx940, gfx941, gfx9-4-generic]}
- {relative: gfx1010, targets: [gfx1011, gfx1012, gfx1013, gfx10-1-generic], differences: {
    classes: {dot: {uses: {valu: 1}, latency: 5, source: "LLVM, ACO"}}, vector_peak: {int8: 256, int4: 512, source: "derived, ACO"}}}
- {relative: gfx1030, targets: [gfx1033, gfx1034, gfx1035, gfx1036, gfx10-3-generic]}
- {relative: gfx1102, targets: [gfx11-generic]}
- {relative: gfx1152, targets: [gfx1153]}
- {relative: gfx1201, targets: [gfx12-generic]}
- {relative: gfx1201, targets: [gfx1250, gfx1251], differences: {
    residency: {registers: 1024, register_granule: 16, max_registers: 1024, shared_bytes: 327680, max_group_shared_bytes: 327680, source: LLVM},
    classes: {fp32_packed: {uses: {valu: 1}, latency: 5, source: assumed}}}}
