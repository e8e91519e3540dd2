//! Tests code that has to be gathered first: from included files, FileCheck lines, wave dumps and binaries.

use serde_json::json;
use warpwave::Code;

use crate::support::*;

#[test]
fn an_include_leaves_the_current_folder_only_where_that_is_allowed() {
    let scratch = Scratch::new();
    scratch.write("src/k.s", looped("gfx906", ".include \"../step.inc\"")).write("step.inc", "v_fmac_f32 v0, v1, v2");
    assert_eq!(scratch.run("analyze src/k.s").status, 0);
    assert!(run_in(&scratch.path("src"), "analyze k.s").err.contains("is outside the listing's folder"));
    assert_eq!(run_in(&scratch.path("src"), "analyze k.s -I ..").status, 0);
}

#[test]
fn includes_and_symbols_come_from_the_command_line() {
    let scratch = Scratch::new();
    scratch.write("src/k.s", ".include \"steps.inc\"\nk:\nL:\nsteps UNROLL\ns_cbranch_scc1 L\ns_endpgm\n");
    scratch.write("lib/steps.inc", ".macro steps n\n.rept \\n\nv_fmac_f32 v0, v1, v2\n.endr\n.endm\n");
    let run = |options: &str| scratch.run(&format!("analyze src/k.s --target gfx906 --format json {options}"));
    assert_eq!(run("-I lib -D UNROLL=0x10").json()["kernels"][0]["hot_region"]["fma_instructions"], 16);
    assert!(run("-D UNROLL=2").err.contains("k.s:1: cannot include `steps.inc`"));
    assert!(run("-I lib").err.contains("k.s:4: cannot work out `UNROLL`"));
    assert!(
        scratch.write("src/steps.inc", ".include \"steps.inc\"").run("analyze src/k.s").err.contains("include itself")
    );
    assert!(
        try_analyze(".include \"Cargo.toml\"\ns_endpgm", |_| {})
            .unwrap_err()
            .to_string()
            .contains("no include folders")
    );
}

#[test]
fn each_run_line_gives_its_own_kernel() {
    let test = "; RUN: llc -mcpu=gfx906 < %s | FileCheck -check-prefixes=GCN,VEGA %s\n; RUN: llc -mcpu=gfx1100 < %s \\\n; RUN:  | FileCheck --check-prefix GCN --check-prefix=NAVI %s\n\
        define void @k() {\n; GCN-LABEL: k:\n; GCN: ; %bb.0:\n; VEGA-NEXT: v_fmac_f32 v0, v1, v2\n; NAVI-NEXT: v_mov_b32 v0, 0\n; NAVI-NEXT: v_mov_b32 v1, 0\n; GCN-NEXT: s_endpgm\n}\n";
    let kernels = analyze(test);
    let summary: Vec<_> = kernels
        .iter()
        .map(|it| (it.name.as_str(), it.target.as_str(), it.instructions, it.hot_region.last_line, it.doubts().count()))
        .collect();
    assert_eq!(summary, [("k", "gfx906", 2, 10, 0), ("k", "gfx1100", 3, 10, 0)]);
    assert!(codes(&analyze(&test.replace("VEGA-NEXT", "VEGA-DAG"))[0]).contains(&Code::Fragment));
}

/// A loop of three instructions at 0x1004. The second window starts in the middle of the first of them.
const WINDOWS: [&str; 2] = [
    "   pgm[1@0x1000 + 0x0 ] = 0x7e000280  v_mov_b32_e32 v0, 0\n * pgm[1@0x1000 + 0x4 ] = 0xd1cb0000  v_fma_f32 v0, v1, v2, v0\n   pgm[1@0x1000 + 0x8 ] = 0x04020501 ;;\n",
    "   pgm[1@0x1008 + 0x0 ] = 0x04020501  v_sub_f32_e32 v1, v1, v2\n * pgm[1@0x1008 + 0x4 ] = 0xbf8a0000  s_barrier\n   pgm[1@0x1008 + 0x8 ] = 0xbf85fffc  s_cbranch_scc1 65532\n\
        pgm[1@0x1008 + 0xc ] = 0xbf810000  s_endpgm\n   pgm[1@0x1008 + 0x10 ] = 0x00000000  v_cndmask_b32_e32 v0, s0, v0, vcc\n",
];

#[test]
fn both_layouts_of_a_wave_dump_give_the_same_waves_and_code() {
    let waves = [("00001004", "00012000", 0), ("0000100c", "00013000", 1), ("0000100c", "00012000", 1)];
    let row = |(pc, status, window): (&str, &str, usize)| {
        format!(">0 0 1 0 0 {status} 00000000 {pc} 00100000 01000300 00004000\n{}", WINDOWS[window])
    };
    let block = |(pc, status, window): (&str, &str, usize)| {
        format!(
            "------\n\x1b[31mse0.sh0.cu1.simd0.wave0\x1b[0m\nMain Registers:\n ixSQ_WAVE_STATUS: {status} | ixSQ_WAVE_PC_LO: {pc} | ixSQ_WAVE_PC_HI: 00000000 |\n \
             ixSQ_WAVE_GPR_ALLOC: 01000300 | ixSQ_WAVE_LDS_ALLOC: 00004000 | ixSQ_WAVE_HW_ID: 00100000 |\n{}",
            WINDOWS[window]
        )
    };
    let table =
        format!(">SE SH CU SIMD WAVE# WAVE_STATUS PC_HI PC_LO HW_ID GPRALLOC LDSALLOC\n{}", waves.map(row).concat());
    for dump in [&table, &waves.map(block).concat()] {
        let found = Scratch::new().write("d.txt", dump).run("waves d.txt --format json").json();
        let expected = json!({
            "address": "0x100c", "waves": 2, "instruction": "s_barrier", "states": {"at a barrier": 1, "halted": 2},
            "vector_registers": [16], "scalar_registers": [32], "shared_bytes": [1024],
        });
        assert_eq!((&found["waves"], &found["positions"][0]), (&json!(3), &expected));
        let kernel = kernel("gfx900", dump);
        assert_eq!((kernel.instructions, counts(&kernel.hot_region)), (5, (3, 1, 128)));
    }
    let run = Scratch::new().write("d.txt", table + ">0 0 1 0 0 00012000 0000").run("waves d.txt");
    assert!(run.status == 2 && run.err.contains("cut off"), "{}", run.err);
}

#[test]
fn a_missing_disassembler_is_named_with_its_package() {
    let scratch = Scratch::new();
    for (machine, package) in [(190, "cuda-cuobjdump"), (224, "`llvm`")] {
        scratch.write("k.bin", [&b"\x7fELF"[..], &[0; 14], &[machine, 0]].concat());
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_warpwave"))
            .arg("analyze")
            .arg(scratch.path("k.bin"))
            .env("PATH", "")
            .output()
            .unwrap();
        assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(package));
    }
}

#[test]
fn a_triton_cache_gives_the_launch_facts() {
    let scratch = Scratch::new();
    scratch
        .write("cache/A/k.amdgcn", ".amdgcn_target \"gfx942\"\nk:\nds_read_b32 v0, v1\ns_endpgm")
        .write("cache/A/k.hsaco", "\x7fELF");
    scratch.write("cache/A/k.json", r#"{"name": "k", "num_warps": 8, "warp_size": 64, "shared": 32768}"#);
    // Two blocks of 8 waves fit in 64 KiB.
    let occupancy = |options: &str| {
        scratch.run(&format!("analyze cache --format json {options}")).json()["kernels"][0]["occupancy"].clone()
    };
    assert_eq!([&occupancy("")["waves_per_simd"], &occupancy("")["is_upper_bound"]], [&json!(4.0), &json!(false)]);
    assert_eq!(occupancy("--shared-bytes 65536")["waves_per_simd"], 2.0);
}

#[test]
fn nsight_compute_csv_is_read_by_its_header() {
    let table = r#""Kernel Name","gemm(float *, int)",
"Address","Source","Samples","Samples"
"0x7f1200000000","      MOV R0, RZ","1","1"
"0x7f1200000010","      FFMA R0, R1, R2, R0","1,200","9"
"0x7f1200000020","@P0   BRA 0x7f1200000010","3","3"
"0x7f1200000030","      EXIT","0","0""#;
    let kernel = kernel("sm_86", table);
    assert_eq!(
        (kernel.name.as_str(), counts(&kernel.hot_region), kernel.hot_region.first_line),
        ("gemm(float *, int)", (2, 1, 64), 4)
    );
    assert_eq!(codes(&kernel), [Code::NoControlCodes]);
}

#[test]
fn named_registers_give_the_same_findings_as_numbered_ones() {
    let mapping = "<REGISTER_MAPPING>\n 1, 0 : c<08-09> // sums\n 4-7 : a<0-1>, b<0|4>\n 8-11 ~ spare, read[2]\n</REGISTER_MAPPING>\n";
    let named = "--:-:1:-:2 LDS.64 a0, [read + 4x<8*64 + 08>];\n01:-:-:-:1 FFMA c08, a0, b0, c08;\n--:-:-:-:5 FFMA c09, a0, b4, c09;";
    let numbered =
        "--:-:1:-:2 LDS.64 R4, [R10+0x820];\n01:-:-:-:1 FFMA R1, R4.reuse, R6, R1;\n--:-:-:-:5 FFMA R0, R4, R7, R0;";
    let [named, numbered] =
        [format!("{mapping}{}", looped("sm_52", named)), "\n".repeat(5) + &looped("sm_52", numbered)]
            .map(|text| kernel("sm_52", &text));
    assert_eq!((named.hot_region.reuse.cache_hits, named.occupancy.shared_bytes_counted), (Some(1), 0x828));
    assert_eq!((&named.hot_region, &named.resources), (&numbered.hot_region, &numbered.resources));
    assert_eq!(codes(&named), [Code::Dialect; 2]);
}

#[test]
fn driver_dumps_are_read_with_their_headers() {
    let analyzer = "shader main\n  asic(GFX10)\n  type(CS)\n  sgpr_count(14)\n  vgpr_count(40)\n  wave_size(64)\n\
        s_version     UC_VERSION_GFX10 | UC_VERSION_W64_BIT   // 000000000000: B0802004\nlabel_0004:\n\
        tbuffer_load_format_x  v1, v0, s[4:7], 0 idxen format:[BUF_FMT_32_FLOAT] // 000000000004: E8B02000 80010100\n\
        s_waitcnt     vmcnt(0) & lgkmcnt(0)                   // 00000000000C: BF8C0070\n\
        v_fma_f32     v2, neg(v1), lit(0x3f800000), v2        // 000000000010: D54B0002 2409FF01 3F800000\n\
        s_cbranch_scc1  label_0004                            // 00000000001C: BF85FFF9\n\
        s_endpgm                                              // 000000000020: BF810000\n\
        s_code_end                                            // 000000000024: BF9F0000\nend\n";
    let found = kernel("gfx1030", analyzer);
    assert_eq!((found.name.as_str(), found.resources.vector_registers, codes(&found)), ("main", 40, vec![]));
    assert_eq!(counts(&found.hot_region), (4, 1, 128));

    let mesa = "Compute Shader:\nShader main disassembly:\nmain:\nBB0_0:\n\tv_mov_b32_e32 v0, 0 ; 7E000280\nBB0_1:\n\
        \tv_mac_f32_e32 v0, v1, v2 ; 2C000501\n\ts_cbranch_scc1 BB0_1 ; BF85FFFE\n\ts_endpgm ; BF810000\n\n\
        *** SHADER STATS ***\nSGPRS: 16\nVGPRS: 4\n";
    let found = kernel("gfx900", mesa);
    assert_eq!((found.name.as_str(), counts(&found.hot_region), codes(&found)), ("main", (2, 1, 128), vec![]));
}

#[test]
fn findings_name_the_source_line() {
    let forms = [
        (
            "gfx906",
            ".file 2 \"/src\" \"gemm.hip\" md5 0x1f / k: / L: / .loc 2 7 3 / global_load_dword v1, v[4:5], off / .loc 2 9 1 is_stmt 0 / s_waitcnt vmcnt(0) / v_fmac_f32 v0, v1, v1 / .loc 2 0 1 / s_cbranch_scc1 L / s_endpgm",
            "gemm.hip",
        ),
        (
            "gfx906",
            "k: / L: / ; /src/gemm.py:7 / global_load_dword v1, v[4:5], off / ; /src/gemm.py:9 / s_waitcnt vmcnt(0) / v_fmac_f32 v0, v1, v1 / s_cbranch_scc1 L / s_endpgm",
            "gemm.py",
        ),
        (
            "sm_86",
            "//## File \"/src/gemm.cu\", line 7 / L: / LDG.E R1, [R4.64]; / //## File \"/a.h\", line 1 inlined at \"/src/gemm.cu\", line 9 / //## File \"/src/gemm.cu\", line 9 / FFMA R0, R1, R1, R0; / @P0 BRA L; / EXIT;",
            "gemm.cu",
        ),
    ];
    for (target, code, file) in forms {
        let region = kernel(target, code).hot_region;
        let places =
            [&region.source, &region.chains.waits[0].producer_source].map(|it| it.as_ref().unwrap().to_string());
        assert_eq!(places, [format!("{file}:9"), format!("{file}:7")]);
        let run =
            Scratch::new().write("k.s", code.replace(" / ", "\n")).run(&format!("annotate k.s --target {target}"));
        assert!(run.out.contains(&format!("from {file}:7")), "{}", run.out);
    }
}
