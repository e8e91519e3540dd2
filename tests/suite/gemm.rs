//! What kind of GEMM a loop is, held to its source; and how its code and its conflicts are shown.

use warpwave::Code;
use warpwave::findings::{Gemm, OperandSource, OperandSource::*, TrickKind};

use crate::support::*;

fn shape(gemm: &Gemm) -> ([u32; 2], u32, [OperandSource; 2]) {
    (gemm.tile, gemm.k, gemm.operand_sources)
}

#[test]
fn compiled_sgemms_have_the_tiles_of_their_source() {
    let listings = std::fs::read_dir(corpus("")).unwrap().map(|entry| entry.unwrap().path());
    for path in
        listings.filter(|path| path.to_string_lossy().contains("/sgemm.") && !path.to_string_lossy().contains("dump"))
    {
        let kernels = analyze(&read(&path));
        let gemm = |name: &str| kernels.iter().find(|it| it.name == name).unwrap().hot_region.gemm.clone().unwrap();
        let [blocked, tiled, naive] = ["sgemm_8x8", "sgemm_tiled", "sgemm_naive"].map(gemm);
        assert_eq!(
            (shape(&blocked), blocked.double_buffers_shared_memory),
            (([8, 8], 8, [Shared; 2]), Some(true)),
            "{path:?}"
        );
        assert_eq!(
            (shape(&tiled), tiled.double_buffers_shared_memory),
            (([1, 1], 16, [Shared; 2]), Some(false)),
            "{path:?}"
        );
        assert_eq!((naive.tile, naive.operand_sources, naive.staging_loads), ([1, 1], [Global; 2], None), "{path:?}");
    }
}

#[test]
fn scalar_operands_are_counted_apart() {
    let products = numbered("v_fmac_f32 v#, s#, v1", 16..32);
    let body =
        format!("s_load_dwordx16 s[16:31], s[0:1], 0\nglobal_load_dword v1, v[2:3], off\ns_waitcnt 0\n{products}");
    let gemm = hot("gfx906", &body, 4).gemm.unwrap();
    assert_eq!((shape(&gemm), gemm.fmas_per_loaded_vector_register), (([16, 1], 1, [Scalar, Global]), Some(16.0)));
    assert_eq!(
        gemm.operand_loads.map(|loads| loads.map(|it| (it.bytes, it.instructions_ahead))),
        [Some((64, Some(3))), Some((4, Some(2)))]
    );
}

#[test]
fn matrix_instructions_give_the_tile_of_a_wave() {
    let product = |index: u32| {
        let (sum, a, b) = (4 * index, 2 * (index % 3), 8 + 2 * (index / 3));
        format!("v_mfma_f32_16x16x16_f16 a[{sum}:{0}], v[{a}:{1}], v[{b}:{2}], a[{sum}:{0}]\n", sum + 3, a + 1, b + 1)
    };
    let loads = "ds_read_b128 v[0:3], v20\nds_read_b64 v[4:5], v21\nds_read_b128 v[8:11], v22\ns_waitcnt lgkmcnt(0)\n";
    let gemm = hot("gfx942", &(loads.to_owned() + &String::from_iter((0..6).map(product))), 1).gemm.unwrap();
    assert_eq!((shape(&gemm), gemm.is_per_wave), (([48, 32], 16, [Shared; 2]), true));
}

#[test]
fn a_complex_product_counts_once() {
    let element = |index: u32| {
        let (sum, a, b) = (16 + 2 * index, 2 * (index % 2), 4 + 2 * (index / 2));
        let parts = [(sum, "", a, b), (sum, "-", a + 1, b + 1), (sum + 1, "", a, b + 1), (sum + 1, "", a + 1, b)];
        parts.map(|(sum, sign, a, b)| format!("v_fma_f32 v{sum}, {sign}v{a}, v{b}, v{sum}\n")).concat()
    };
    let loads = "ds_read_b128 v[0:3], v8\nds_read_b128 v[4:7], v9\ns_waitcnt 0\n";
    let gemm = hot("gfx906", &(loads.to_owned() + &String::from_iter((0..4).map(element))), 1).gemm.unwrap();
    assert_eq!((gemm.tile, gemm.k, gemm.is_complex), ([2, 2], 1, true));
}

#[test]
fn other_multiply_adds_are_no_gemm() {
    let load = "global_load_dwordx2 v[2:3], v[8:9], off\ns_waitcnt vmcnt(0)\n";
    for (what, code) in [
        ("a sum of squares", "v_fmac_f32 v0, v2, v2"),
        ("a scaled sum", "v_fmac_f32 v0, v1, v2"),
        ("a product that is not accumulated", "v_fma_f32 v0, v2, v3, v1"),
    ] {
        assert_eq!(hot("gfx906", &format!("{load}{code}"), 1).gemm, None, "{what}");
    }
}

#[test]
fn a_trick_is_priced_by_taking_it_away() {
    let products = (0..64).map(|it| {
        format!("--:-:-:-:{} FFMA R{it}, R{}, R{}, R{it};\n", u32::from(it % 8 != 0), 64 + it % 8, 72 + it / 8)
    });
    let load = |index: usize| format!("--:-:-:-:1 LDS R{}, [R100];\n", 80 + index / 8);
    let body =
        String::from_iter(products.enumerate().map(|(it, line)| if it % 8 == 0 { line + &load(it) } else { line }));
    let operands = numbered("--:-:1:-:2 LDS.128 R#, [R100];", [64, 68, 72, 76]) + "\n01:-:-:-:1 NOP;\n";
    let code = format!("L:\n{operands}{body}--:-:-:-:5 @P0 BRA L;\n--:-:-:-:5 EXIT;");
    let report = kernel_with("sm_50", &code, |it| (it.settings.advice, it.settings.waves) = (true, Some(8)));
    let trick = report.tricks.unwrap().into_iter().find(|it| it.kind == TrickKind::DualIssue).unwrap();
    let cost = trick.cycles_without - report.hot_region.cycles;
    assert!((2.0..=9.0).contains(&cost), "8 loads need issue slots of their own, some of which were idle: {cost}");
}

#[test]
fn annotate_has_control_codes_and_the_registers_of_a_conflict() {
    let scratch = Scratch::new();
    scratch.write("k.sass", "L:\n11:2:3:Y:c FFMA R0, R5, R9, R0;\n--:-:-:-:5 @P0 BRA L;\n--:-:-:-:5 EXIT;");
    assert_says(&scratch.run("annotate k.sass --target sm_50"), 0, &["11:2:3:Y:c FFMA R0", "R5, R9 in bank 1"]);
    let later = run_in(root(), "annotate examples/sgemm.sm_86.sass --kernel sgemm_8x8");
    assert_says(&later, 0, &["[B------:R-:W-:-:S01] FFMA"]);
}

#[test]
fn a_reuse_flag_on_a_register_that_is_overwritten_is_stale() {
    let faults = |between: &str| {
        let code = format!(
            "--:-:-:-:6 FFMA R0, R4.reuse, R5, R0;\n--:-:-:-:6 {between};\n--:-:-:-:6 FFMA R1, R4, R6, R1;\n--:-:-:-:5 EXIT;"
        );
        Vec::from_iter(
            kernel("sm_50", &code).diagnostics.iter().filter(|it| it.code == Code::StaleReuse).map(|it| it.line),
        )
    };
    assert_eq!([faults("MOV32I R4, 0x1").len(), faults("MOV32I R7, 0x1").len()], [1, 0]);
    assert_eq!(faults("FADD R4, R4, R7"), [0; 0], "that read ends the copy");
}

#[test]
fn the_tile_chart_has_each_accumulator_once() {
    let scratch = Scratch::new();
    scratch.write("k.sass", read("examples/sgemm.sm_86.sass")).write("p.s", read(corpus("probes.gfx906.s")));
    assert_says(&scratch.run("plot k.sass --kernel sgemm_8x8 --chart tile -o t.svg --data t.csv"), 0, &[]);
    let data = read(scratch.path("t.csv"));
    let cells = std::collections::BTreeSet::from_iter(
        data.lines().skip(1).map(|row| Vec::from_iter(row.split(',').skip(3).take(2))),
    );
    assert_eq!(cells.len(), 64);
    assert!(cells.iter().flatten().all(|index| index.parse::<u32>().unwrap() < 8));
    assert_says(&scratch.run("plot p.s --kernel fma_chain --chart tile -o p.svg"), 2, &["no hot loop is a GEMM"]);
}
