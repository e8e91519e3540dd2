# Named products. `cores` counts SMs or CUs; `differences` is laid over the target's model.
- {id: gtx-750-ti, name: GTX 750 Ti, target: sm_50, cores: 5, boost_mhz: 1085, memory_gb_per_s: 86.4, source: recalled}
- {id: gtx-980, name: GTX 980, target: sm_52, cores: 16, boost_mhz: 1216, memory_gb_per_s: 224, source: "recalled, MS"}
- {id: gtx-titan-x, name: GTX Titan X, target: sm_52, cores: 24, boost_mhz: 1075, memory_gb_per_s: 336, source: recalled,
   differences: {caches: {l2_mib: 3, source: recalled}}}
- {id: jetson-nano, name: Jetson Nano, target: sm_53, cores: 1, boost_mhz: 921.6, memory_gb_per_s: 25.6, source: recalled}
- {id: p100, name: P100 SXM2, target: sm_60, cores: 56, boost_mhz: 1480, memory_gb_per_s: 732, source: recalled}
- {id: gtx-1080-ti, name: GTX 1080 Ti, target: sm_61, cores: 28, boost_mhz: 1582, memory_gb_per_s: 484, source: recalled}
- {id: jetson-tx2, name: Jetson TX2, target: sm_62, cores: 2, boost_mhz: 1300, memory_gb_per_s: 59.7, source: recalled}
- {id: v100, name: V100 SXM2, target: sm_70, cores: 80, boost_mhz: 1530, memory_gb_per_s: 900, source: recalled,
   differences: {launch: {timed_with: 18 timed streams, source: GB}}}
- {id: v100-pcie, name: V100 PCIe, target: sm_70, cores: 80, boost_mhz: 1380, memory_gb_per_s: 900, source: "recalled, JV"}
- {id: jetson-agx-xavier, name: Jetson AGX Xavier, target: sm_72, cores: 8, boost_mhz: 1377, memory_gb_per_s: 136.5, source: recalled}
- {id: t4, name: T4, target: sm_75, cores: 40, boost_mhz: 1590, memory_gb_per_s: 320, source: recalled}
- {id: rtx-2080-ti, name: RTX 2080 Ti, target: sm_75, cores: 68, boost_mhz: 1545, memory_gb_per_s: 616, source: recalled,
   differences: {matrix: &geforce {halves_fp32_accumulation: true, source: recalled},
                 launch: &above_boost {light_clock: 1.05, vector_clock: 0.95, matrix_clock: 0.95, source: assumed},
                 caches: {l2_mib: 5.5, source: recalled}}}
- {id: a100, name: A100 SXM 80 GB, target: sm_80, cores: 108, boost_mhz: 1410, memory_gb_per_s: 2039, source: recalled,
   differences: {launch: {timed_with: 18 timed streams, source: GB}}}
- {id: a100-40gb, name: A100 SXM 40 GB, target: sm_80, cores: 108, boost_mhz: 1410, memory_gb_per_s: 1555, source: recalled}
- {id: rtx-3050, name: RTX 3050, target: sm_86, cores: 20, boost_mhz: 1777, memory_gb_per_s: 224, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 2, source: recalled}}}
- {id: rtx-3060, name: RTX 3060, target: sm_86, cores: 28, boost_mhz: 1777, memory_gb_per_s: 360, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 3, source: recalled}}}
- {id: rtx-3060-ti, name: RTX 3060 Ti, target: sm_86, cores: 38, boost_mhz: 1665, memory_gb_per_s: 448, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 4, source: recalled}}}
- {id: rtx-3070, name: RTX 3070, target: sm_86, cores: 46, boost_mhz: 1725, memory_gb_per_s: 448, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 4, source: recalled}}}
- {id: rtx-3070-ti, name: RTX 3070 Ti, target: sm_86, cores: 48, boost_mhz: 1770, memory_gb_per_s: 608, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 4, source: recalled}}}
- {id: rtx-3080, name: RTX 3080, target: sm_86, cores: 68, boost_mhz: 1710, memory_gb_per_s: 760, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 5, source: recalled}}}
- {id: rtx-3080-ti, name: RTX 3080 Ti, target: sm_86, cores: 80, boost_mhz: 1665, memory_gb_per_s: 912, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost}}
- {id: rtx-3090, name: RTX 3090, target: sm_86, cores: 82, boost_mhz: 1695, memory_gb_per_s: 936, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost}}
- {id: rtx-3090-ti, name: RTX 3090 Ti, target: sm_86, cores: 84, boost_mhz: 1860, memory_gb_per_s: 1008, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost}}
- {id: a40, name: A40, target: sm_86, cores: 84, boost_mhz: 1740, memory_gb_per_s: 696, source: recalled,
   differences: {launch: {timed_with: 16 timed streams, source: GB}}}
- {id: rtx-a6000, name: RTX A6000, target: sm_86, cores: 84, boost_mhz: 1800, memory_gb_per_s: 768, source: recalled}
- {id: jetson-agx-orin, name: Jetson AGX Orin, target: sm_87, cores: 16, boost_mhz: 1300, memory_gb_per_s: 204.8, source: recalled}
- {id: rtx-4060, name: RTX 4060, target: sm_89, cores: 24, boost_mhz: 2460, memory_gb_per_s: 272, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 24, source: recalled}}}
- {id: rtx-4060-ti, name: RTX 4060 Ti, target: sm_89, cores: 34, boost_mhz: 2535, memory_gb_per_s: 288, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 32, source: recalled}}}
- {id: rtx-4070, name: RTX 4070, target: sm_89, cores: 46, boost_mhz: 2475, memory_gb_per_s: 504, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 36, source: recalled}}}
- {id: rtx-4070-super, name: RTX 4070 Super, target: sm_89, cores: 56, boost_mhz: 2475, memory_gb_per_s: 504, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 48, source: recalled}}}
- {id: rtx-4070-ti, name: RTX 4070 Ti, target: sm_89, cores: 60, boost_mhz: 2610, memory_gb_per_s: 504, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 48, source: recalled}}}
- {id: rtx-4070-ti-super, name: RTX 4070 Ti Super, target: sm_89, cores: 66, boost_mhz: 2610, memory_gb_per_s: 672, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 48, source: recalled}}}
- {id: rtx-4080, name: RTX 4080, target: sm_89, cores: 76, boost_mhz: 2505, memory_gb_per_s: 717, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 64, source: recalled}}}
- {id: rtx-4080-super, name: RTX 4080 Super, target: sm_89, cores: 80, boost_mhz: 2550, memory_gb_per_s: 736, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 64, source: recalled}}}
- {id: rtx-4090, name: RTX 4090, target: sm_89, cores: 128, boost_mhz: 2520, memory_gb_per_s: 1008, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost}}
- {id: l40, name: L40, target: sm_89, cores: 142, boost_mhz: 2490, memory_gb_per_s: 864, source: recalled,
   differences: {matrix_peak: {tf32: 64, fp16: 128, bf16: 128, fp8: 256, int8: 256, int4: 512, source: recalled},
                 caches: &full_l2 {l2_mib: 96, source: GB},
                 launch: {timed_with: 16 timed streams, source: GB}}}
- {id: l40s, name: L40S, target: sm_89, cores: 142, boost_mhz: 2520, memory_gb_per_s: 864, source: recalled,
   differences: {caches: *full_l2}}
- {id: h100, name: H100 SXM5, target: sm_90, cores: 132, boost_mhz: 1980, memory_gb_per_s: 3350, source: "recalled, CS"}
- {id: h100-pcie, name: H100 PCIe, target: sm_90, cores: 114, boost_mhz: 1755, memory_gb_per_s: 2000, source: recalled}
- {id: h200, name: H200, target: sm_90, cores: 132, boost_mhz: 1980, memory_gb_per_s: 4800, source: recalled}
- {id: gh200, name: GH200, target: sm_90, cores: 132, boost_mhz: 1980, memory_gb_per_s: 4022, source: recalled,
   differences: {caches: {l2_mib: 60, source: recalled},
                 launch: {timed_with: 18 timed streams, source: GB}}}
- {id: b200, name: B200, target: sm_100, cores: 148, boost_mhz: 1965, memory_gb_per_s: 7672, source: "recalled, DS, QR"}
- {id: b300, name: B300, target: sm_103, cores: 148, boost_mhz: 2032, memory_gb_per_s: 7672, source: "QR, FX, DS"}
- {id: rtx-5060, name: RTX 5060, target: sm_120, cores: 30, boost_mhz: 2497, memory_gb_per_s: 448, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 32, source: recalled}}}
- {id: rtx-5060-ti, name: RTX 5060 Ti, target: sm_120, cores: 36, boost_mhz: 2572, memory_gb_per_s: 448, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 32, source: recalled}}}
- {id: rtx-5070, name: RTX 5070, target: sm_120, cores: 48, boost_mhz: 2512, memory_gb_per_s: 672, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 48, source: recalled}}}
- {id: rtx-5070-ti, name: RTX 5070 Ti, target: sm_120, cores: 70, boost_mhz: 2452, memory_gb_per_s: 896, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 48, source: recalled}}}
- {id: rtx-5080, name: RTX 5080, target: sm_120, cores: 84, boost_mhz: 2617, memory_gb_per_s: 960, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost, caches: {l2_mib: 64, source: recalled}}}
- {id: rtx-5090, name: RTX 5090, target: sm_120, cores: 170, boost_mhz: 2407, memory_gb_per_s: 1792, source: recalled,
   differences: {matrix: *geforce, launch: *above_boost}}
- {id: gb10, name: GB10, target: sm_121, cores: 48, boost_mhz: 2418, memory_gb_per_s: 273, source: "FX, recalled"}
- {id: rx-580, name: RX 580, target: gfx803, cores: 36, boost_mhz: 1340, memory_gb_per_s: 256, source: recalled,
   differences: {residency: {max_waves: 8, source: MESA}, classes: &slow_fma {fp32_fused: {uses: {valu: 16}, latency: 16, source: CLRX}}}}
- {id: r9-fury-x, name: R9 Fury X, target: gfx803, cores: 64, boost_mhz: 1050, memory_gb_per_s: 512, source: recalled,
   differences: {classes: *slow_fma}}
- {id: rx-vega-64, name: RX Vega 64, target: gfx900, cores: 64, boost_mhz: 1546, memory_gb_per_s: 484, source: recalled}
- {id: radeon-vega-8, name: Radeon Vega 8 (Cezanne), target: gfx90c, cores: 8, boost_mhz: 2000, memory_gb_per_s: 51.2, source: recalled}
- {id: mi50, name: MI50, target: gfx906, cores: 60, boost_mhz: 1725, memory_gb_per_s: 1024, source: recalled}
- {id: mi60, name: MI60, target: gfx906, cores: 64, boost_mhz: 1800, memory_gb_per_s: 1024, source: recalled}
- {id: radeon-vii, name: Radeon VII, target: gfx906, cores: 60, boost_mhz: 1750, memory_gb_per_s: 1024, source: recalled,
   differences: {vector_peak: {fp64: 8, source: recalled}, classes: {fp64: {uses: {valu: 16}, latency: 16, source: recalled}}}}
- {id: mi100, name: MI100, target: gfx908, cores: 120, boost_mhz: 1502, memory_gb_per_s: 1228, source: SPEC}
- {id: mi210, name: MI210, target: gfx90a, cores: 104, boost_mhz: 1700, memory_gb_per_s: 1638, source: recalled,
   differences: {launch: {timed_with: 18 timed streams, source: GB}}}
# One of its two dies, which is what a launch gets.
- {id: mi250x, name: MI250X, target: gfx90a, cores: 110, boost_mhz: 1700, memory_gb_per_s: 1638, source: SPEC}
- {id: mi300a, name: MI300A, target: gfx942, cores: 228, boost_mhz: 2100, memory_gb_per_s: 5300, source: recalled,
   differences: {caches: {l2_mib: 24, l2_parts: 6, last_level_rate: 12, source: "derived, ISA"}}}
- {id: mi300x, name: MI300X, target: gfx942, cores: 304, boost_mhz: 2100, memory_gb_per_s: 5300, source: SPEC,
   differences: {launch: {timed_with: 18 timed streams, source: GB}}}
- {id: mi325x, name: MI325X, target: gfx942, cores: 304, boost_mhz: 2100, memory_gb_per_s: 6000, source: recalled}
- {id: mi350x, name: MI350X, target: gfx950, cores: 256, boost_mhz: 2200, memory_gb_per_s: 8000, source: ISA}
- {id: mi355x, name: MI355X, target: gfx950, cores: 256, boost_mhz: 2400, memory_gb_per_s: 8000, source: ISA}
- {id: rx-5700-xt, name: RX 5700 XT, target: gfx1010, cores: 40, boost_mhz: 1905, memory_gb_per_s: 448, source: recalled}
- {id: rx-6900-xt, name: RX 6900 XT, target: gfx1030, cores: 80, boost_mhz: 2250, memory_gb_per_s: 512, source: recalled}
- {id: rx-6700-xt, name: RX 6700 XT, target: gfx1031, cores: 40, boost_mhz: 2581, memory_gb_per_s: 384, source: recalled}
- {id: rx-6600-xt, name: RX 6600 XT, target: gfx1032, cores: 32, boost_mhz: 2589, memory_gb_per_s: 256, source: recalled}
- {id: rx-7900-xtx, name: RX 7900 XTX, target: gfx1100, cores: 96, boost_mhz: 2500, memory_gb_per_s: 960, source: "SEB, recalled"}
- {id: rx-7800-xt, name: RX 7800 XT, target: gfx1101, cores: 60, boost_mhz: 2430, memory_gb_per_s: 624, source: recalled}
- {id: rx-7600, name: RX 7600, target: gfx1102, cores: 32, boost_mhz: 2655, memory_gb_per_s: 288, source: recalled}
- {id: radeon-780m, name: Radeon 780M, target: gfx1103, cores: 12, boost_mhz: 2700, memory_gb_per_s: 89.6, source: recalled}
- {id: radeon-890m, name: Radeon 890M, target: gfx1150, cores: 16, boost_mhz: 2900, memory_gb_per_s: 120, source: recalled}
- {id: radeon-8060s, name: Radeon 8060S, target: gfx1151, cores: 40, boost_mhz: 2900, memory_gb_per_s: 256, source: HALO}
- {id: radeon-860m, name: Radeon 860M, target: gfx1152, cores: 8, boost_mhz: 3000, memory_gb_per_s: 120, source: recalled}
- {id: rx-9060-xt, name: RX 9060 XT, target: gfx1200, cores: 32, boost_mhz: 3130, memory_gb_per_s: 320, source: recalled}
- {id: rx-9070-xt, name: RX 9070 XT, target: gfx1201, cores: 64, boost_mhz: 2970, memory_gb_per_s: 640, source: recalled}
