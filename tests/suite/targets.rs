//! Tests targets with no model of their own, and the numbers of single chips and products.

use warpwave::findings::AdviceKind;
use warpwave::{Code, Options};
use warpwave_models::Catalog;

use crate::support::*;

fn listing(target: &str) -> String {
    match target.starts_with("sm_") {
        true => format!("code for {target}\nFunction : k\n--:-:-:-:1 FFMA R2, R3, R4, R2;\n--:-:-:-:5 EXIT;\n"),
        false => format!(".amdgcn_target \"amdgcn-amd-amdhsa--{target}\"\nk:\nv_fma_f32 v2, v0, v1, v2\ns_endpgm\n"),
    }
}

#[test]
fn a_target_with_no_model_gets_exact_counts_and_a_doubt() {
    for (target, _) in Catalog::relatives() {
        let kernel = analyze(&listing(&target)).remove(0);
        assert_eq!((&kernel.target, kernel.instructions, kernel.hot_region.fma_instructions), (&target, 2, 1));
        assert_eq!(Vec::from_iter(kernel.doubts().map(|it| it.code)), [Code::BorrowedModel], "{target}");
    }
    let scratch = Scratch::new();
    scratch.write("k.s", listing("gfx1036")).write("own.yaml", "target: gfx1036\nparent: gfx1036");
    let check = |options: &str| scratch.run(&format!("check k.s --min-fma-utilization 0 {options}")).status;
    assert_eq!([check(""), check("--model own.yaml"), check("--target gfx1030")], [2, 0, 0]);
    let device = &scratch.run("analyze k.s --device rx-6900-xt --format json").json()["kernels"][0]["device"];
    assert_eq!(device["id"], "rx-6900-xt");
    assert_eq!(analyze(&listing("sm_110a"))[0].occupancy.max_waves_per_simd, 12);
}

#[test]
fn an_unknown_target_hides_no_other_kernel() {
    for (known, unknown) in [("sm_90", "sm_999"), ("gfx942", "gfx1399")] {
        let text = listing(unknown) + &listing(known);
        let scratch = Scratch::new();
        let run = scratch.write("k.s", &text).run("analyze k.s --format json");
        assert_eq!((run.status, &run.json()["kernels"][0]["target"]), (2, &known.into()));
        assert!(run.err.contains(unknown), "{}", run.err);
        assert_eq!(scratch.run("check k.s --min-fma-utilization 0").status, 2);
        assert_eq!(scratch.run(&format!("check k.s --min-fma-utilization 0 --target {known}")).status, 0);
        assert!(analyze(&text)[0].doubts().any(|it| it.code == Code::UnknownTarget));
    }
}

/// A wave takes its registers in sixteens, and 16 more for the trap handler, out of 800.
#[test]
fn scalar_registers_limit_gcn_with_those_that_the_assembler_adds() {
    let no_reserves = ".amdhsa_reserve_vcc 0 / .amdhsa_reserve_xnack_mask 0 / .amdhsa_reserve_flat_scratch 0";
    for (count, reserves, waves) in
        [(58, "", 10.0), (59, "", 8.0), (64, no_reserves, 10.0), (88, "", 7.0), (98, "", 6.0)]
    {
        let code = format!(
            "k: / s_endpgm / .amdhsa_kernel k / .amdhsa_next_free_sgpr {count} / {reserves} / .end_amdhsa_kernel"
        );
        let kernel = kernel_with("gfx906", &code, |it| it.settings.block_size = block(256));
        assert_eq!(kernel.occupancy.waves_per_simd, waves, "{count} {reserves}");
    }
}

fn eight(target: &str, line: &str, set: impl FnOnce(&mut Options)) -> warpwave::findings::KernelReport {
    kernel_with(target, &looped(target, &numbered(line, (2..10).map(|it| 8 * it))), set)
}

#[test]
fn instructions_take_their_published_cycles() {
    for (target, line, cycles) in [
        ("gfx803", "v_fma_f32 v#, v0, v1, v#", 16.0),
        ("gfx803", "v_mad_f32 v#, v0, v1, v#", 4.0),
        ("gfx900", "v_fma_f32 v#, v0, v1, v#", 4.0),
        ("sm_80", "HFMA2.BF16_V2 R#, R2, R3, R#;", 2.0),
        ("sm_100", "HMMA.1688.F32 R#, R4, R2, R#;", 8.0),
        ("sm_100", "HMMA.16816.F32 R#, R4, R2, R#;", 8.0),
        ("sm_103", "IMMA.16832.S8.S8 R#, R4.ROW, R2.COL, R#;", 64.0),
        ("sm_103", "MUFU.EX2 R#, R2;", 4.0),
        ("sm_103", "MUFU.RSQ R#, R2;", 8.0),
        ("sm_120", "QMMA.16832.F32.E4M3.E4M3 R#, R4, R2, R#;", 32.0),
        ("sm_120", "QMMA.SF.16832.F32.E4M3.E4M3.E8 R#, R4, R2, R#, R0, R1, URZ;", 16.0),
    ] {
        let each = eight(target, line, |_| {}).hot_region.cycles / 8.0;
        assert!((each / cycles - 1.0).abs() < 0.05, "{target}: {line} takes {each}");
    }
}

#[test]
fn devices_reach_their_data_sheets_peaks() {
    let (single, half) = ("FFMA R#, R2, R3, R#;", "HFMA2 R#, R2, R3, R#;");
    let (tensor, packed) = ("HMMA.16816.F32 R#, R4, R2, R#;", "v_fma_f32 v#, v0, v1, v#");
    for (device, line, tflops) in [
        ("a100-40gb", "HFMA2.BF16_V2 R#, R2, R3, R#;", 39.0),
        ("h100", "HFMA2.BF16_V2 R#, R2, R3, R#;", 133.8),
        ("jetson-agx-orin", half, 10.6),
        ("a40", single, 37.4),
        ("l40", tensor, 181.0),
        ("gh200", single, 66.9),
        ("rtx-3080", single, 29.8),
        ("rtx-4070", single, 29.1),
        ("rtx-5080", single, 56.3),
        ("b300", single, 77.0),
        ("gb10", single, 29.7),
        ("mi250x", packed, 47.9),
        ("mi300a", packed, 122.6),
        ("mi325x", packed, 163.4),
    ] {
        let target = Catalog::default().device(device).unwrap().target;
        assert_near(
            eight(&target, line, |it| it.devices = vec![device.into()]).hot_region.peak_tflops.unwrap(),
            tflops,
            0.01,
        );
    }
}

#[test]
fn what_is_packed_already_is_not_to_be_paired() {
    let pairs = |line| {
        let advice = eight("gfx1100", line, |it| it.settings.advice = true).advice.unwrap();
        advice.iter().any(|it| it.kind == AdviceKind::PairFmas)
    };
    assert_eq!([pairs("v_fmac_f32 v#, v1, v2"), pairs("v_pk_fma_f16 v#, v1, v2, v#")], [true, false]);
}

#[test]
fn waves_that_trade_registers_start_with_an_even_share() {
    let code = "Function : k / USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xf0; / MOV R239, RZ; / EXIT;";
    let kernel = kernel_with("sm_90", code, |it| it.settings.block_size = block(384));
    assert_eq!((kernel.resources.vector_registers, kernel.occupancy.waves_per_simd), (168, 3.0));
}
