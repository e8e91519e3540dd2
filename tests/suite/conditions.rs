//! Tests that wait checking follows only the paths that the code's conditions allow.

use crate::waits::alarms;

const NONE: [u32; 0] = [];

/// The load is skipped where the first test holds, and its wait where the second does.
fn skips(first: &str, between: &str, second: &str) -> bool {
    let code = format!(
        "k: / {first} A / global_load_dword v1, v[2:3], off / A: / {between} / {second} B / s_waitcnt vmcnt(0) / B: / v_mov_b32 v1, 0 / s_endpgm"
    );
    !alarms("gfx906", &code).is_empty()
}

#[test]
fn repeated_compares_go_the_same_way() {
    let test = |text: &str| format!("s_cmp_{text} / s_cbranch_scc1");
    for (first, between, second, is_missing) in [
        ("eq_u32 s5, 1", "s_nop 0", "eq_u32 s5, 1", false),
        ("eq_u32 s5, 1", "s_cmp_eq_u32 s6, 0", "eq_i32 1, s5", false),
        ("eq_u32 s5, 1", "s_mov_b32 s6, s5", "eq_u32 s6, 1", false),
        ("le_u32 s5, 2", "s_nop 0", "eq_u32 s5, 1", false),
        ("lt_i32 s5, s6", "s_nop 0", "gt_i32 s6, s5", false),
        ("eq_u32 s5, 1", "s_nop 0", "le_u32 s5, 2", true),
        ("eq_u32 s5, 1", "s_nop 0", "lg_u32 s5, 1", true),
        ("eq_u32 s5, 1", "s_add_u32 s5, s5, 1", "eq_u32 s5, 1", true),
        ("lt_i32 s5, s6", "s_mov_b32 s6, s7", "lt_i32 s5, s6", true),
        ("lt_u32 s5, 4", "s_nop 0", "lt_i32 s5, 4", true),
    ] {
        assert_eq!(skips(&test(first), between, &test(second)), is_missing, "{first}; {between}; {second}");
    }
}

#[test]
fn repeated_tests_of_bits_and_of_the_lane_mask_go_the_same_way() {
    let bit = "s_bitcmp1_b32 s4, 2 / s_cbranch_scc1";
    assert!(!skips(bit, "s_nop 0", bit));
    assert!(!skips(bit, "s_nop 0", "s_bitcmp0_b32 s4, 2 / s_cbranch_scc0"));
    assert!(!skips(bit, "s_nop 0", "s_and_b32 s5, s4, 4 / s_cbranch_scc1"));
    assert!(skips(bit, "s_nop 0", "s_and_b32 s5, s4, 2 / s_cbranch_scc1"));
    assert!(!skips("s_cbranch_execz", "s_nop 0", "s_cbranch_execz"));
    assert!(skips("s_cbranch_execz", "s_xor_b64 exec, exec, s[0:1]", "s_cbranch_execz"));
}

#[test]
fn conditions_are_followed_through_masks() {
    let first = "s_cmp_eq_u32 s5, 0 / s_cselect_b64 s[8:9], -1, 0 / s_cbranch_scc1";
    assert!(!skips(first, "s_and_b64 vcc, exec, s[8:9]", "s_cbranch_vccnz"));
    assert!(!skips(first, "s_andn2_b64 vcc, exec, s[8:9]", "s_cbranch_vccz"));
    assert!(skips(first, "s_andn2_b64 vcc, exec, s[8:9]", "s_cbranch_vccnz"));
    let any = |kind: &str, branch: &str| format!("v_cmp_{kind}_u32 vcc, 0, v0 / s_cbranch_{branch}");
    assert!(!skips(&any("eq", "vccz"), "s_nop 0", &any("eq", "vccz")));
    assert!(skips(&any("eq", "vccz"), "s_mov_b64 exec, s[8:9]", &any("eq", "vccz")));
    // Some lanes can be equal while others are not.
    assert!(skips(&any("eq", "vccz"), "s_nop 0", &any("ne", "vccnz")));
}

#[test]
fn a_count_can_depend_on_a_condition() {
    let code = |looser: u32| {
        format!(
            "k: / global_load_dword v1, v[2:3], off / s_cbranch_scc1 A / global_load_dword v4, v[2:3], off / A: / s_cbranch_scc{looser} B / \
             s_waitcnt vmcnt(0) / B: / s_waitcnt vmcnt(1) / v_mov_b32 v5, v1 / s_endpgm"
        )
    };
    assert_eq!((alarms("gfx906", &code(0)), alarms("gfx906", &code(1))), (Vec::<u32>::new(), vec![10]));
}

/// Lines are `wait:write instruction`, with barriers from 0.
fn sass(lines: &str) -> Vec<u32> {
    let line = |line: &str| match line.split_once(' ').and_then(|(code, text)| Some((code.split_once(':')?, text))) {
        Some(((wait, write), text)) => format!("[B{wait:-<6}:R-:W{write:-<1}:-:S13] {text} ;"),
        None if line.ends_with(':') => line.into(),
        None => format!("[B------:R-:W-:-:S13] {line} ;"),
    };
    alarms("sm_90", &Vec::from_iter(lines.split(" / ").chain(["EXIT"]).map(line)).join("\n"))
}

#[test]
fn predicates_show_what_they_were_made_from() {
    for (before, between, is_missing) in [
        ("@!P1 R2P PR, RZ, 0x78 / @P1 R2P PR, R8, 0x78", "NOP", false),
        ("@P1 R2P PR, R8, 0x78", "NOP", true),
        ("@!P1 R2P PR, RZ, 0x70 / @P1 R2P PR, R8, 0x78", "NOP", true),
        ("ISETP.LT.AND P3, PT, R8, R9, P1", "NOP", false),
        ("ISETP.LT.OR P3, PT, R8, R9, P1", "NOP", true),
        ("FSETP.GT.AND P3, PT, |R8|, 0.5, P1", "NOP", false),
        ("PLOP3.LUT P3, PT, P1, P2, PT, 0x80, 0x0", "NOP", false),
        ("ISETP.NE.AND P3, PT, RZ, c[0x0][0x200], PT", "ISETP.NE.AND P1, PT, RZ, c[0x0][0x200], PT", false),
        ("ISETP.NE.AND P3, PT, RZ, c[0x0][0x200], PT", "ISETP.NE.AND P1, PT, RZ, c[0x0][0x204], PT", true),
        ("FSETP.NE.AND P3, PT, R8, RZ, PT", "FSETP.NE.AND P1, PT, R8, RZ, PT", false),
        ("R2P PR, R8.B1, 0x8", "LOP3.LUT P1, RZ, R8, 0x800, RZ, 0xc0, !PT", false),
        ("R2P PR, R8.B1, 0x8", "LOP3.LUT P1, RZ, R8, 0x8, RZ, 0xc0, !PT", true),
    ] {
        let code = format!("{before} / :2 @P3 LDG.E R4, [R6.64] / {between} / @!P1 BRA L / 2: NOP / L: / MOV R4, RZ");
        assert_eq!(!sass(&code).is_empty(), is_missing, "{before}; {between}");
    }
}

#[test]
fn finishing_in_order_covers_what_has_no_scoreboard() {
    assert_eq!(sass("S2UR UR4, SR_CTAID.X / :1 S2UR UR5, SR_CTAID.Y / 1: UIADD3 UR6, UR4, UR5, URZ"), NONE);
    assert_eq!(sass(":1 S2UR UR5, SR_CTAID.Y / S2UR UR4, SR_CTAID.X / 1: UIADD3 UR6, UR4, UR5, URZ"), [3]);
}

#[test]
fn a_barrier_excuses_only_a_side_path_from_waiting_for_a_shared_load() {
    let code = |load: &str, barrier: &str, wait: &str| {
        sass(&format!(":0 {load} R4, [R6] / {barrier} / @P0 BRA L / {wait}: NOP / L: / MOV R5, R4 / 0: NOP"))
    };
    assert_eq!(code("LDS", "BAR.SYNC 0x0", "0"), NONE);
    assert_eq!(
        [code("LDS", "BAR.SYNC 0x0", ""), code("LDS", "NOP", "0"), code("LDG", "BAR.SYNC 0x0", "0")],
        [[6], [6], [6]]
    );
}

#[test]
fn a_tensor_memory_product_reads_two_registers_for_each_descriptor() {
    let product = "UTCHMMA gdesc[UR4], gdesc[UR8], tmem[UR12], tmem[UR14], idesc[UR15], UPT";
    assert_eq!(sass(&format!(":1 LDCU UR6, c[0x0][0x380] / {product}")), NONE);
    assert_eq!(sass(&format!(":1 LDCU UR5, c[0x0][0x380] / {product}")), [2]);
}

#[test]
fn the_parity_of_a_loops_trips_tells_which_buffer_is_in_flight() {
    let half = |buffer| {
        format!(
            "s_waitcnt vmcnt(0) / global_load_dword {buffer}, v[4:5], off / s_sub_u32 s5, s5, 1 / s_cmp_eq_i32 s5, 2"
        )
    };
    let is_safe = |if_odd: &str, if_even: &str| {
        let code = format!(
            "k: / s_mov_b32 s6, s5 / s_cmp_eq_u32 s5, 0 / s_cbranch_scc1 End / s_cmp_eq_u32 s5, 1 / s_cbranch_scc1 End / \
             global_load_dword v2, v[4:5], off / s_cmp_le_u32 s5, 2 / s_cbranch_scc1 Out / L: / {} / s_cbranch_scc1 Out / {} / s_cbranch_scc0 L / Out: / s_and_b32 s7, s6, 1 / \
             s_cbranch_scc0 Even / v_mov_b32 v3, {if_odd} / s_endpgm / Even: / v_mov_b32 v3, {if_even} / End: / s_endpgm",
            half("v1"),
            half("v2")
        );
        alarms("gfx906", &code).is_empty()
    };
    assert!(is_safe("v2", "v1"));
    assert!(!is_safe("v1", "v1") && !is_safe("v2", "v2"));
}
