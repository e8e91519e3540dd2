//! Tests what AMD instructions read, write and count as, and the headers and macros around them.

use warpwave::{Category, Code, DataType};

use crate::support::*;

#[test]
fn implicit_operands_carry_dependences() {
    // Each body is a chain only by way of a register that one of its instructions does not name as a source.
    for (body, cycles) in [
        ("v_fmac_f32 v0, v1, v2", 4.0),
        ("s_mulk_i32 s3, 12", 4.0),
        ("s_cmp_lg_u32 s1, 0 / s_cselect_b32 s1, 1, 2", 8.0),
        ("v_cmp_lt_f32_e32 vcc, v0, v1 / v_div_fmas_f32 v0, v2, v3, v4", 8.0),
        ("v_cmpx_lt_f32_e64 s[2:3], 0, 1", 4.0),
        ("s_mov_b32 m0, s1 / s_movrels_b32 s1, s2", 8.0),
        ("v_mov_b32 v0, v1", 0.0),
    ] {
        assert_eq!(hot("gfx906", body, 1).chains.recurrence_cycles, cycles, "{body}");
    }
}

/// FLOPs and cycles as AMD's matrix instruction calculator and ISA guides give them.
#[test]
fn matrix_shapes_give_flops_and_cycles() {
    for (target, mnemonic, modifiers, flops, cycles) in [
        ("gfx908", "v_mfma_f32_32x32x1f32", "", 4096, 64.0),
        ("gfx908", "v_mfma_f32_16x16x2bf16", "", 4096, 32.0),
        ("gfx90a", "v_mfma_f32_32x32x4bf16", "", 8192, 64.0),
        ("gfx90a", "v_mfma_f32_32x32x4bf16_1k", "", 16384, 64.0),
        ("gfx90a", "v_mfma_f32_4x4x4f16", "", 2048, 8.0),
        ("gfx90a", "v_mfma_f32_16x16x4f32", "", 2048, 32.0),
        ("gfx90a", "v_mfma_f64_4x4x4f64", "", 512, 16.0),
        ("gfx942", "v_mfma_f32_16x16x4_4b_f16", "", 8192, 32.0),
        ("gfx942", "v_mfma_f32_32x32x4_xf32", "", 8192, 32.0),
        ("gfx942", "v_mfma_f32_32x32x16_fp8_bf8", "", 32768, 32.0),
        ("gfx942", "v_smfmac_f32_16x16x32_f16", "", 16384, 16.0),
        ("gfx950", "v_mfma_f32_16x16x16_f16", "", 8192, 16.0),
        ("gfx950", "v_smfmac_f32_16x16x64_f16", "", 32768, 16.0),
        ("gfx950", "v_smfmac_f32_32x32x64_fp8_fp8", "", 131072, 32.0),
        ("gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4", "", 131072, 64.0),
        ("gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4", "cbsz:4 blgp:4", 131072, 32.0),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4", "cbsz:4", 65536, 32.0),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4", "cbsz:4 blgp:2", 65536, 16.0),
        ("gfx1201", "v_wmma_i32_16x16x16_iu4", "", 8192, 8.0),
    ] {
        let region = hot(target, &format!("{mnemonic} v[0:3], v[8:9], v[10:11], v[0:3] {modifiers}"), 8);
        assert_eq!(region.flops, flops, "{mnemonic}");
        assert_near(region.cycles, cycles, 0.01);
    }
}

#[test]
fn packed_dual_and_dot_work_is_counted() {
    for (target, instruction, work) in [
        ("gfx942", "v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[0:1] op_sel_hi:[1,0,1]", Some((DataType::Fp32, 256))),
        ("gfx1100", "v_dual_fmac_f32 v0, v1, v2 :: v_dual_fmac_f32 v3, v4, v7", Some((DataType::Fp32, 128))),
        ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_fmac_f32 v3, v4, v7", Some((DataType::Fp32, 64))),
        ("gfx906", "v_dot4_i32_i8 v0, v1, v2, v0", Some((DataType::Int8, 512))),
        ("gfx906", "v_fma_mix_f32 v0, v1, v2, v0", Some((DataType::Fp32, 128))),
        ("gfx803", "v_mac_f32_e32 v0, v1, v2", Some((DataType::Fp32, 128))),
        ("gfx906", "v_mad_u32_u24 v0, v1, v2, v0", None),
        ("gfx942", "v_accvgpr_read_b32 v7, a0", None),
    ] {
        let region = hot(target, instruction, 1);
        assert_eq!(
            (region.instructions, region.work.first().map(|it| (it.data_type, it.flops))),
            (2, work),
            "{instruction}"
        );
    }
}

#[test]
fn each_generation_waits_on_its_own_counters() {
    for (target, body, producer) in [
        (
            "gfx942",
            "buffer_load_dword v1, v0, s[4:7], 0 offen / global_load_dword v2, v[4:5], off / s_waitcnt vmcnt(1)",
            Some(3),
        ),
        ("gfx906", "global_store_dword v[4:5], v1, off / s_waitcnt vmcnt(0)", Some(3)),
        ("gfx1030", "global_store_dword v[4:5], v1, off / s_waitcnt vmcnt(0)", None),
        ("gfx1030", "global_store_dword v[4:5], v1, off / s_waitcnt_vscnt null, 0x0", Some(3)),
        ("gfx1100", "ds_load_b32 v1, v0 / s_waitcnt 0xfc07", Some(3)),
        ("gfx1201", "s_load_b32 s4, s[0:1], 0x0 / s_wait_dscnt 0x0", None),
        ("gfx1201", "s_load_b32 s4, s[0:1], 0x0 / s_wait_kmcnt 0x0", Some(3)),
        ("gfx1201", "ds_load_b32 v1, v0 / ds_load_b32 v2, v0 / s_wait_loadcnt_dscnt 0x1", Some(3)),
    ] {
        assert_eq!(
            hot(target, body, 1).chains.waits.first().map(|wait| wait.producer_line),
            producer,
            "{target}: {body}"
        );
    }
}

#[test]
fn an_old_header_gives_target_and_resources() {
    let kernel = &analyze(
        ".hsa_code_object_isa 8,0,3,\"AMD\",\"AMDGPU\"\n.amdgpu_hsa_kernel gemm\ngemm:\n.amd_kernel_code_t\n\
         workitem_vgpr_count = 84\nworkgroup_group_segment_byte_size = 4096\n.end_amd_kernel_code_t\n\
         start:\nv_mac_f32 v0, v1, v2\ns_endpgm\n",
    )[0];
    assert_eq!((kernel.name.as_str(), kernel.target.as_str()), ("gemm", "gfx803"));
    assert_eq!((kernel.resources.vector_registers, kernel.resources.shared_bytes), (84, Some(4096)));
}

#[test]
fn wave64_on_rdna_is_seen_from_its_lane_masks() {
    assert_eq!(hot("gfx1100", "v_fmac_f32 v0, v1, v2 / v_cmp_lt_f32 vcc, v0, v1", 1).flops, 128);
    assert_eq!(hot("gfx1100", "v_fmac_f32 v0, v1, v2 / v_cmp_lt_f32 vcc_lo, v0, v1", 1).flops, 64);
}

#[test]
fn macros_expand_and_point_to_their_call() {
    let source = "acc = 8 / .macro step c, a=1 /   v_fmac_f32 v[acc+\\c], v[\\a], v2 / .endm / k: / 1: / .set i, 0 / .rept 4 / \
        .if i % 2 == 0 / step i / .else / s_nop i / .endif / .set i, i+1 / .endr / .irp r, 3, 4 / step a=\\r, c=20 + \\r / .endr / \
        s_cbranch_scc1 1b / s_endpgm";
    let kernel = kernel("gfx906", source);
    assert_eq!((counts(&kernel.hot_region), kernel.resources.vector_registers), ((7, 4, 512), 33));
    assert_eq!(kernel.detail.unwrap().lines.iter().map(|it| it.line).collect::<Vec<_>>(), [10, 12, 10, 12, 17, 17, 19]);
}

#[test]
fn lines_that_are_not_understood_are_reported_where_they_stand() {
    for (line, code) in [
        ("v_frob_f32 v0, v1", Code::UnknownInstruction),
        ("v_fma_f32 v0, v1", Code::UnreadableLine),
        ("v_fma_f32 v[9:3], v1, v2, v3", Code::UnreadableLine),
        ("v_fma_f32 v0, v[undefined], v2, v3", Code::UnreadableLine),
        ("v_mov_b32 v256, 0", Code::UnreadableLine),
        ("s_waitcnt vmcnt(", Code::UnreadableLine),
        ("MAC_8x8 1", Code::UnreadableLine),
        ("vfma v0, v1, v2", Code::UnreadableLine),
        (".long 0xd1cb0004", Code::UnreadableLine),
    ] {
        let kernel = kernel("gfx906", &looped("gfx906", &format!("v_mov_b32 v9, 0 / {line}")));
        assert_eq!(kernel.doubts().map(|it| (it.code, it.line)).collect::<Vec<_>>(), [(code, 4)], "{line}");
        assert_eq!(kernel.hot_region.mix[&Category::Unknown], 1);
    }
}

#[test]
fn raw_words_at_the_start_of_a_loop_are_not_dropped() {
    let kernel =
        kernel("gfx942", "k: / L: / inner: / .long 0xd3cd0000 / v_fmac_f32 v0, v1, v2 / s_cbranch_scc1 L / s_endpgm");
    assert_eq!((kernel.name.as_str(), kernel.hot_region.instructions, kernel.doubts().count()), ("k", 3, 1));
}

#[test]
fn a_wave_size_that_nothing_shows_is_announced_and_can_be_given() {
    let code = looped("gfx1100", "v_dot4_u32_u8 v0, v1, v2, v3");
    assert_eq!(codes(&kernel("gfx1100", &code)), [Code::AssumedWaveSize]);
    let wide = kernel_with("gfx1100", &code, |options| options.settings.wave_size = Some(64));
    assert_eq!((wide.hot_region.flops, codes(&wide)), (512, vec![]));
    assert_eq!(wide.hot_region.spent_on(warpwave::findings::Cause::FmaAtPeak), 2.0);
}
