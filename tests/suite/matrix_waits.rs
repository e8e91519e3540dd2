//! Checks the wait states after an MFMA against the tables in the CDNA ISA guides.

use crate::waits::alarms;

#[test]
fn each_use_needs_just_its_wait_states() {
    let (read, write, store) = ("v_add_f32 v40, v0, v0", "v_mov_b32 v0, 0", "global_store_dword v[42:43], v0, off");
    let product = |name: &str, sum: &str, factor: &str| format!("v_mfma_{name} {sum}, {factor}, {factor}, {sum}");
    let (one, pair) = ("v32", "v[32:33]");
    let on_mi100 = product("f32_32x32x2f32", "a[0:15]", one);
    let (wide, narrow) = (product("f64_16x16x4f64", "v[0:7]", pair), product("f64_4x4x4f64", "v[0:1]", pair));
    let (long, short) = (product("f32_32x32x8_f16", "v[0:15]", pair), product("f32_4x4x4_16b_f16", "v[0:3]", pair));
    let single = product("f32_16x16x4_f32", "v[0:3]", one);
    for (target, producer, consumer, states) in [
        ("gfx908", &on_mi100, &*product("f32_32x32x2f32", "a[16:31]", "a0"), 4),
        ("gfx908", &on_mi100, "v_accvgpr_read_b32 v2, a0", 18),
        ("gfx908", &on_mi100, "v_accvgpr_write_b32 a0, v2", 15),
        ("gfx908", &on_mi100, &on_mi100, 0),
        ("gfx90a", &product("f32_16x16x16f16", "v[0:3]", pair), read, 11),
        ("gfx90a", &wide, read, 11),
        ("gfx90a", &wide, store, 18),
        ("gfx90a", &narrow, write, 6),
        ("gfx90a", &narrow, store, 9),
        ("gfx90a", &narrow, &narrow, 4),
        ("gfx942", &long, write, 11),
        ("gfx942", &long, &product("f32_16x16x4_f32", "v[16:19]", "v0"), 11),
        ("gfx942", &long, &long, 0),
        ("gfx942", &short, &short, 2),
        ("gfx942", &single, read, 10),
        ("gfx950", &single, store, 10),
        ("gfx950", &long, read, 12),
        ("gfx950", &short, read, 5),
        ("gfx950", &wide, read, 19),
        ("gfx950", &wide, store, 18),
        ("gfx950", &wide, write, 11),
        ("gfx942", &long, "ds_read_b32 v0, v40", 11),
    ] {
        let is_short = |states| {
            !alarms(target, &format!("{producer} / {}{consumer} / s_endpgm", "s_nop 0 / ".repeat(states))).is_empty()
        };
        assert!(!is_short(states) && (states == 0 || is_short(states - 1)), "{target}: {producer}; {consumer}");
    }
}

#[test]
fn wait_states_are_counted_along_every_path() {
    let code = |nop: u32| {
        format!(
            "k: / v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3] / s_branch A / B: / s_nop {nop} / v_mov_b32 v8, v0 / s_endpgm / \
             A: / s_cbranch_scc1 B / s_endpgm"
        )
    };
    assert_eq!((alarms("gfx942", &code(4)), alarms("gfx942", &code(3))), (Vec::<u32>::new(), vec![6]));
}

#[test]
fn a_taken_branch_makes_up_a_few_wait_states_where_ways_meet() {
    let code = |other_way: &str, nop: u32| {
        format!(
            "k: / v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[0:15] / s_cbranch_scc1 A / {other_way} / \
             A: / s_nop {nop} / v_mov_b32 v30, v0 / s_endpgm"
        )
    };
    // It takes 11, of which the branch is one and the time to take it four more.
    assert!(alarms("gfx942", &code("s_nop 7", 5)).is_empty());
    assert!(!alarms("gfx942", &code("s_nop 7", 4)).is_empty());
    assert!(!alarms("gfx942", &code("s_endpgm", 8)).is_empty());
}
