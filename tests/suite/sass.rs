//! Tests what SASS instructions read, write and count as.

use warpwave::{Category, Code, DataType};

use crate::support::*;

#[test]
fn operands_are_as_wide_as_their_opcode_says() {
    for (target, instruction, registers) in [
        ("sm_52", "LDS.U.128 R40, [R1];", 44),
        ("sm_52", "LDG.E R0, [R40];", 42),
        ("sm_52", "LDG R0, [R40];", 41),
        ("sm_52", "TLD.B.LZ.P R40, R1, R2, 0x0, 1D, 0x7;", 43),
        ("sm_86", "STG.E.64 [R2.64], R40;", 42),
        ("sm_86", "LDGSTS.E.128 [R40], [R2.64];", 41),
        ("sm_86", "DFMA R0, R2, -|R40|, R4;", 42),
        ("sm_86", "IMAD.WIDE R0, R40, 0x4, R2;", 41),
        ("sm_86", "IMAD.WIDE R0, R2, 0x4, R40;", 42),
        ("sm_86", "F2F.F64.F32 R0, R40;", 41),
        ("sm_86", "F2F.F32.F64 R0, R40;", 42),
        ("sm_86", "CS2R R40, SRZ;", 42),
        ("sm_86", "LDSM.16.M88.4 R40, [R1];", 44),
        ("sm_86", "HMMA.16816.F32 R0, R40, R8, R0;", 44),
        ("sm_86", "HMMA.16816.F32 R0, R8, R40, R0;", 42),
        ("sm_86", "HMMA.16816.F16 R40, R8, R4, R40;", 42),
        ("sm_86", "IMMA.8816.S8.S8 R0, R40.ROW, R8.COL, R0;", 41),
        ("sm_90", "HGMMA.64x128x16.F32 R24, gdesc[UR4], R24;", 88),
        ("sm_100", "FFMA2 R0, R40.F32x2.HI_LO, R4.F32, R0.F32x2.HI_LO;", 42),
    ] {
        assert_eq!(kernel(target, &looped(target, instruction)).resources.vector_registers, registers, "{instruction}");
    }
}

#[test]
fn flops_follow_from_type_and_shape() {
    for (target, instruction, work) in [
        ("sm_86", "FFMA.FTZ R0, R1, 0.5, R0;", Some((DataType::Fp32, 64))),
        ("sm_86", "HFMA2.BF16_V2 R0, R1, R2, R0;", Some((DataType::Bf16, 128))),
        ("sm_86", "IDP.4A.S8.S8 R0, R1, R2, R0;", Some((DataType::Int8, 256))),
        ("sm_86", "HMMA.1688.F32.TF32 R0, R4, R8, R0;", Some((DataType::Tf32, 2048))),
        ("sm_80", "DMMA.884 R0, R4, R8, R0;", Some((DataType::Fp64, 512))),
        ("sm_70", "HMMA.884.F32.F32.STEP0 R0, R4.ROW, R8.COL, R0;", Some((DataType::Fp16, 512))),
        ("sm_90", "QGMMA.64x16x32.F32.E4M3.E4M3 R24, gdesc[UR4], R24, gsb0;", Some((DataType::Fp8, 16384))),
        ("sm_86", "HFMA2.MMA R0, -RZ, RZ, 0, 0;", None),
        ("sm_86", "IMAD R0, R1, R2, R0;", None),
        ("sm_52", "XMAD R0, R1, R2, R0;", None),
    ] {
        assert_eq!(hot(target, instruction, 1).work.first().map(|it| (it.data_type, it.flops)), work, "{instruction}");
    }
}

#[test]
fn a_shape_that_is_not_in_the_text_is_unknown_and_not_zero() {
    let kernel =
        kernel("sm_100", &looped("sm_100", "UTCHMMA gdesc[UR6], gdesc[UR8], tmem[UR10], tmem[UR4], idesc[UR5], UP0;"));
    assert_eq!(kernel.hot_region.fma_utilization, None);
    assert!(codes(&kernel).contains(&Code::UnknownMatrixShape));
}

#[test]
fn reuse_cache_rules_differ_by_generation() {
    let hits = |target, sources: [&str; 3]| {
        let body = sources.map(|source| format!("FMUL R20, {source}, 2;")).join("\n");
        kernel(target, &format!("{body}\nEXIT;")).hot_region.reuse.cache_hits.unwrap()
    };
    // Huerta et al., MICRO 2025.
    assert_eq!(hits("sm_86", ["R2.reuse", "R2", "R2"]), 1);
    assert_eq!(hits("sm_86", ["R2.reuse", "R2.reuse", "R2"]), 2);
    assert_eq!(hits("sm_86", ["R2.reuse", "R7", "R2"]), 1);
    assert_eq!(hits("sm_86", ["R2.reuse", "R4", "R2"]), 0);
    // On Maxwell an unflagged read of another register displaces nothing.
    assert_eq!(hits("sm_52", ["R2.reuse", "R6", "R2"]), 1);
}

#[test]
fn bank_conflicts_follow_each_chips_rule() {
    let conflicts =
        |target, sources: &str| hot(target, &format!("FFMA R21, {sources};"), 1).reuse.bank_conflicts.unwrap();
    assert_eq!(
        ["R0, R1, R2", "R0, R1, R4", "R0, R0, R1", "R0.reuse, R1, R4"].map(|it| conflicts("sm_52", it)),
        [0, 1, 0, 0]
    );
    assert_eq!(["R0, R1, R2", "R0, R2, R4"].map(|it| conflicts("sm_70", it)), [0, 1]);
}

#[test]
fn barriers_count_from_one_for_maxas_and_from_zero_for_triton() {
    let waits = |target, code| hot(target, code, 1).chains.waits.len();
    assert_eq!(waits("sm_86", "--:-:4:-:1 LDG.E R2, [R4]; / 16:-:-:-:1 FADD R3, R2, R2;"), 1);
    assert_eq!(waits("sm_52", "--:-:4:-:1 LDG.E R2, [R4]; / 16:-:-:-:1 FADD R3, R2, R2;"), 0);
    assert_eq!(waits("sm_52", "--:-:5:-:1 LDG.E R2, [R4]; / 16:-:-:-:1 FADD R3, R2, R2;"), 1);
}

#[test]
fn without_control_codes_waits_come_from_dependences() {
    let code = looped("sm_86", "LDG.E R2, [R4.64]; / FFMA R3, R2, R2, R3;");
    let kernel = kernel_with("sm_86", &code, |options| options.settings.waves = Some(1));
    assert_eq!(codes(&kernel), [Code::NoControlCodes]);
    assert_eq!((kernel.hot_region.chains.waits[0].line, kernel.hot_region.chains.waits[0].producer_line), (4, 3));
    assert_near(kernel.hot_region.cycles, 250.0, 0.05);
}

#[test]
fn a_call_that_never_returns_is_a_branch() {
    let kernel = kernel("sm_86", "L: / FFMA R0, R1, R2, R0; / @P0 CALL.REL.NOINC `(OUT); / BRA `(L); / OUT: / EXIT;");
    assert_eq!((counts(&kernel.hot_region), codes(&kernel)), ((3, 1, 64), vec![Code::NoControlCodes]));
}

#[test]
fn lines_that_are_not_understood_are_reported_where_they_stand() {
    for (line, code) in [
        ("FROB R0, R1;", Code::UnknownInstruction),
        ("FFMA R0, R1, ;", Code::UnreadableLine),
        ("FFMA R0, R1, R2;", Code::UnreadableLine),
        ("FFMA R300, R1, R2, R3;", Code::UnreadableLine),
        ("FFMA R0, alpha, R2, R3;", Code::UnreadableLine),
        ("LDS.128 R254, [R1];", Code::UnreadableLine),
    ] {
        let kernel = kernel("sm_86", &looped("sm_86", &format!("MOV R9, RZ; / {line}")));
        assert_eq!(kernel.doubts().map(|it| (it.code, it.line)).collect::<Vec<_>>(), [(code, 4)], "{line}");
        assert_eq!(kernel.hot_region.mix[&Category::Unknown], 1);
    }
}
