//! Tests the ways in which tools of this kind have misread listings, each with the report that it was seen in.

use warpwave::Code;
use warpwave_ir::{InstructionId, Role};

use crate::support::*;
use crate::waits::findings;

/// GPUOpen-Tools/radeon_gpu_analyzer#124
#[test]
fn an_instruction_that_updates_its_result_reads_it_too() {
    let updates =
        ["s_mulk_i32 s3, 12", "s_addk_i32 s3, 1", "s_cmovk_i32 s3, 1", "s_cmov_b32 s3, s4", "s_bitset1_b32 s3, 2"];
    let partial = [
        "v_writelane_b32 v3, s0, 1",
        "v_mac_f16 v3, v1, v2",
        "ds_read_u16_d16_hi v3, v1",
        "v_fma_mixhi_f16 v3, v1, v1, v1",
    ];
    let through_modifiers =
        ["v_mov_b32_dpp v3, v1 row_shr:1", "v_add_f16_sdwa v3, v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE"];
    for code in updates.into_iter().chain(partial).chain(through_modifiers) {
        let kernel = &decode(&format!("{code}\ns_endpgm"), "gfx906")[0];
        let roles: Vec<_> = kernel[InstructionId(0)]
            .operands()
            .filter(|it| it.first().index == 3)
            .map(|it| it.role == Role::Result)
            .collect();
        assert!(roles.contains(&true) && roles.contains(&false), "{code}");
    }
}

/// RRZE-HPC/OSACA#81
#[test]
fn an_implicit_addend_carries_a_chain() {
    for code in
        ["v_fmac_f32 v0, v1, v2", "v_mac_f32 v0, v1, v2", "v_dot2c_f32_f16 v0, v1, v2", "v_pk_fmac_f16 v0, v1, v2"]
    {
        assert_eq!(hot("gfx908", code, 1).chains.recurrence.unwrap().register.unwrap(), "v0", "{code}");
    }
}

/// RRZE-HPC/OSACA#104
#[test]
fn a_read_depends_on_a_guarded_write_and_on_the_one_before_it() {
    // Whichever write is the slow one sets the length of the path.
    for code in ["MUFU.RCP R4, R1; / @P0 MOV R4, R5;", "MOV R4, RZ; / @P0 MUFU.RCP R4, R5;"] {
        assert_eq!(
            kernel("sm_52", &format!("{code} / FADD R6, R4, R4;")).hot_region.chains.critical_path_cycles,
            14 + 6
        );
    }
}

/// openxla/xla#47468 and ROCm/rocm-libraries#9708
#[test]
fn occupancy_goes_by_each_chips_register_file() {
    for (target, code, waves) in [
        ("gfx942", "v_accvgpr_write_b32 a159, v9", 2.0),
        ("gfx908", "v_accvgpr_write_b32 a127, v99", 2.0),
        ("gfx1100", "v_mov_b32 v119, 0", 12.0),
        ("gfx1102", "v_mov_b32 v119, 0", 8.0),
        ("gfx1100", "v_cndmask_b32 v119, v0, v1, vcc", 6.0),
    ] {
        assert_eq!(kernel(target, &format!("{code} / s_endpgm")).occupancy.waves_per_simd, waves, "{target} {code}");
    }
}

/// ROCm/FlyDSL#1015
#[test]
fn matrix_work_is_not_told_by_a_part_of_its_name() {
    let code =
        "v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[2:5], v6 / v_accvgpr_read_b32 v7, a0 / v_accvgpr_mov_b32 a4, a0";
    assert_eq!(counts(&hot("gfx942", code, 1)), (4, 1, 2 * 16 * 16 * 32));
}

/// NervanaSystems/maxas#10
#[test]
fn a_braced_pair_is_two_instructions_with_their_own_control_codes() {
    // Stalls of 0, 3 and 5, with the closing brace where each version of the tools puts it.
    let control = "/* 0x001fd400fe6007f0 */";
    let (first, word) = ("/*0008*/ { FFMA R0, R1, R2, R0;", "/* 0x5980000000270100 */");
    for second in [format!("/*0010*/ LDS R8, [R9]; }} {word}"), format!("/*0010*/ LDS R8, [R9] }}\n{word}")] {
        let kernel = &decode(&format!("{control}\n{first} {word}\n{second}\n/*0018*/ EXIT; {word}"), "sm_52")[0];
        assert_eq!(kernel.code.iter().map(|it| it.control.unwrap().stall).collect::<Vec<_>>(), [0, 3, 5]);
    }
    let slots =
        |stall| hot("sm_52", &format!("--:-:-:-:{stall} FFMA R0, R1, R2, R0; / --:-:-:-:1 LDS R8, [R9];"), 1).bounds;
    assert_eq!([0, 1].map(|stall| slots(stall).iter().find(|it| it.name == "issue").unwrap().cycles), [2.0, 3.0]);
}

/// NVIDIA/cccl#10780
#[test]
fn a_changed_constant_is_a_change_and_nothing_read_is_not_the_same() {
    let scratch = Scratch::new();
    for (old, new) in [("2", "5"), ("2.5", "2.25"), ("c[0x0][0x160]", "c[0x0][0x164]"), ("R1", "-R1")] {
        let [old, new] = [old, new].map(|operand| format!("Function : k\nFMUL R0, R0, {operand} ;"));
        let found = scratch.write("a", old).write("b", new).run("diff a b --format json").json();
        assert_eq!([&found["instructions"]["added"], &found["instructions"]["removed"]], [1, 1]);
    }
    assert_eq!(scratch.write("a", "Function : k\n").write("b", "Function : k\n").run("diff a b").status, 2);
}

/// triton-lang/triton#1756 and ROCm/composable_kernel#3221
#[test]
fn spills_are_counted_where_they_stand_and_however_they_are_spelt() {
    for (target, spill) in [
        ("sm_86", "STL [R1], R4;"),
        ("gfx906", "buffer_store_dword v3, off, s[0:3], 0 ; 4-byte Folded Spill"),
        ("gfx906", "buffer_store_dword v3, off, s[0:3], 0"),
        ("gfx906", "buffer_store_dword v3, off, s[8:11], s32 ; 4-byte Folded Spill"),
        ("gfx1100", "scratch_store_b32 off, v3, off"),
    ] {
        let code = looped(target, if target == "sm_86" { "FFMA R0, R2, R3, R0;" } else { "v_fmac_f32 v0, v1, v2" });
        let found = kernel(target, &code.replace("L:", &format!("{spill}\nL:")));
        assert_eq!((found.resources.spills.stores, found.hot_region.spills.total()), (1, 0), "{spill}");
    }
    assert_eq!(hot("gfx906", "buffer_store_dword v3, v0, s[0:3], 0 offen", 1).spills.total(), 0);
}

/// triton-lang/triton#6310
#[test]
fn buffer_and_global_loads_are_one_queue() {
    let code = "buffer_load_dword v1, v0, s[0:3], 0 offen / global_load_dword v2, v[4:5], off / s_waitcnt vmcnt(0) / v_mov_b32 v3, v1";
    assert!(kernel("gfx942", code).wait_check.unwrap().remarks[0].message.contains("vmcnt(1) would do"));
    assert_eq!(findings("gfx942", &code.replace("vmcnt(0)", "vmcnt(1)")), []);
}

#[test]
fn one_text_waits_as_triton_counts_and_not_as_maxas_does() {
    let code = "--:-:4:-:1 LDG.E R2, [R4]; / 16:-:-:-:1 FADD R3, R2, R2; / --:-:-:-:5 EXIT;";
    assert_eq!(codes(&kernel("sm_80", code)), [Code::Dialect]);
    assert_eq!(codes(&kernel("sm_52", code)), [Code::MissingWait]);
}

/// Triton's kernels on AMD declare no shared memory, and get it at launch.
#[test]
fn undeclared_shared_memory_makes_occupancy_an_upper_bound() {
    for (access, least) in [
        ("ds_read_b128 v[0:3], v4 offset:40000", 40_016),
        ("ds_write2st64_b32 v4, v0, v1 offset0:2 offset1:200", 51_204),
    ] {
        let code = format!(
            "k: / {access} / s_endpgm / .amdhsa_kernel k / .amdhsa_group_segment_fixed_size 0 / .end_amdhsa_kernel"
        );
        let found = kernel_with("gfx942", &code, |options| options.settings.block_size = block(256));
        let occupancy = found.occupancy;
        assert_eq!((found.resources.shared_bytes, occupancy.shared_bytes_counted), (None, least));
        assert_eq!((occupancy.waves_per_simd, occupancy.is_upper_bound), (1.0, true));
    }
}

#[test]
fn a_rolled_nest_is_judged_per_flop_like_its_unrolled_form() {
    let fmas = numbered("v_fmac_f32 v#, v40, v41", 0..16);
    let other_work = numbered("v_mov_b32 v#, 0", 20..36);
    let inner = format!("s_mov_b32 s0, 0\nI:\n{fmas}\ns_add_i32 s0, s0, 1\ns_cmp_lt_i32 s0, 8\ns_cbranch_scc1 I");
    let [rolled, unrolled] = [inner, [fmas.as_str(); 8].join("\n")]
        .map(|work| hot("gfx1030", &format!("{work}\n{other_work}\ns_cmp_lt_i32 s1, s2"), 1));
    assert_eq!((rolled.flops, unrolled.flops), (8 * 16 * 64, 8 * 16 * 64));
    assert!(rolled.fma_utilization < unrolled.fma_utilization);
}

#[test]
fn a_load_did_not_run_where_its_guard_is_known_to_be_false() {
    let code = "L: / 01:-:-:-:1 NOP; / --:-:1:-:2 @P0 LDS R72, [R1]; / --:-:-:-:5 @P0 BRA L; / --:-:-:-:1 MOV R72, RZ; / --:-:-:-:5 EXIT;";
    assert_eq!(findings("sm_52", code), []);
    for other in ["@!P0 BRA", "@P1 BRA"] {
        assert_eq!(findings("sm_52", &code.replace("@P0 BRA", other)), [(Code::MissingWait, 5)]);
    }
}

/// cuxray 0.6 passes all three.
#[test]
fn a_gate_does_not_pass_what_it_did_not_check() {
    let scratch = Scratch::new();
    let body = numbered("v_fmac_f32 v#, v40, v41", 0..16);
    let check = |options: &str| scratch.run(&format!("check k.s --target gfx906 {options}")).status;
    scratch.write("k.s", looped("gfx906", &body));
    assert_eq!((check("--baseline b.json --update-baseline"), check("--baseline b.json --kernel other")), (0, 2));
    scratch.write("k.s", looped("gfx906", &format!("{body}\n{}", numbered("v_mov_b32 v#, 0", 20..36))));
    assert_eq!(check("--baseline b.json"), 1);
    scratch.write("k.s", looped("gfx906", "ds_read_b32 v1, v9")).write("p.yaml", "rules: [{max_shared_conflict: 1}]");
    assert_eq!(check("--policy p.yaml"), 2);
}
