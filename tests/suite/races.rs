//! Races in shared memory.

use warpwave::Code;
use warpwave::findings::KernelReport;

use crate::support::*;

const WAIT: &str = "s_waitcnt lgkmcnt(0)";
const USE: &str = "s_waitcnt lgkmcnt(0) / global_store_dword v[8:9], v3, off";

/// In a block of four waves, v0 is 4 times the thread and v4 the same of the thread a wave further on.
fn listing(code: &str) -> String {
    let header =
        ["group_segment_fixed_size 4096", "next_free_vgpr 16", "next_free_sgpr 16", "user_sgpr_kernarg_segment_ptr 1"];
    let code = format!("v_xor_b32 v4, 0x100, v0 / {code} / s_cmp_lg_u32 0, 0");
    whole_kernel("k", &code.replace(" / ", "\n"), &header)
}

fn checked(code: &str) -> KernelReport {
    try_analyze(&listing(code), |options| options.settings.block_size = block(256)).unwrap().remove(0)
}

fn races(code: &str) -> u64 {
    checked(code).race_check.unwrap().races
}

#[test]
fn a_race_names_both_lines_and_threads() {
    let kernel = checked(&format!("ds_write_b32 v0, v1 / ds_read_b32 v3, v4 / {USE}"));
    let race = kernel.diagnostics.iter().find(|it| it.code == Code::SharedRace).unwrap();
    let words = ["thread 64 writes shared address 0x100", "thread 0 of another wave reads", "at line 7"];
    assert!(race.line == 6 && words.iter().all(|it| race.message.contains(it)), "{race:?}");
}

#[test]
fn only_another_waves_bytes_race() {
    for (expected, code) in [
        (0, format!("ds_write_b32 v0, v1 / {WAIT} / s_barrier / ds_read_b32 v3, v4 / {USE}")),
        (1, format!("ds_read_b32 v3, v4 / {USE} / ds_write_b32 v0, v1")),
        (1, "ds_write_b32 v0, v1 / ds_write_b32 v4, v2".into()),
        (0, format!("v_xor_b32 v4, 4, v0 / ds_write_b32 v0, v1 / ds_read_b32 v3, v4 / {USE}")),
        (0, format!("ds_write_b16 v0, v1 / ds_read_u16 v3, v4 offset:2 / {USE}")),
        (1, format!("ds_write_b16 v0, v1 / ds_read_u8 v3, v4 offset:1 / {USE}")),
        (1, format!("ds_write_b32 v0, v1 / ds_read2st64_b32 v[2:3], v4 offset1:8 / {USE}")),
        (0, format!("ds_write_b32 v0, v1 / ds_read2st64_b32 v[2:3], v4 offset0:4 offset1:8 / {USE}")),
        (0, "ds_write_b32 v0, v1 offset:1024 / ds_add_u32 v0, v1 / ds_add_u32 v4, v1".into()),
        // An atomic races with a plain access, and so do waves that each add to a word with a load and a store.
        (1, "ds_write_b32 v0, v1 / ds_add_u32 v4, v1".into()),
        (1, format!("v_mov_b32 v4, 0 / ds_add_u32 v4, v1 / ds_read_b32 v3, v4 / {USE}")),
        (1, format!("v_mov_b32 v4, 0 / ds_read_b32 v3, v4 / {WAIT} / v_add_u32 v3, v3, v1 / ds_write_b32 v4, v3")),
        // Nothing reads what was loaded.
        (0, format!("ds_write_b32 v0, v1 / ds_read_b32 v3, v4 / {WAIT}")),
        // Each wave stores the same, and reads its own.
        (0, format!("v_mov_b32 v4, 0 / ds_write_b32 v4, v1 / ds_read_b32 v3, v4 / {USE}")),
    ] {
        assert_eq!(races(&code), expected, "{code}");
    }
}

#[test]
fn a_race_is_followed_round_a_loop() {
    let with = |last: &str| {
        races(&format!(
            "s_mov_b32 s4, 0 / again: / ds_write_b32 v0, v1 / {WAIT} / s_barrier / ds_read_b32 v3, v4 / {USE} / {last} / \
             s_add_i32 s4, s4, 1 / s_cmp_lt_i32 s4, 100 / s_cbranch_scc1 again"
        ))
    };
    assert_eq!([with("s_barrier"), with("s_nop 0")], [0, 1]);
}

#[test]
fn what_data_decides_is_counted_as_unchecked() {
    let data = "global_load_dword v5, v[8:9], off / s_waitcnt vmcnt(0)";
    for code in [
        format!("{data} / ds_write_b32 v0, v1 / v_add_u32 v5, v5, v7 / ds_read_b32 v3, v5 / {USE}"),
        format!(
            "ds_write_b32 v0, v1 / v_cmp_eq_u32 vcc, 0, v7 / s_and_saveexec_b64 s[4:5], vcc / ds_read_b32 v3, v4 / {USE}"
        ),
    ] {
        let check = checked(&code).race_check.unwrap();
        assert_eq!((check.races, check.checked_accesses, check.unchecked_accesses), (0, 1, 1), "{code}");
    }
}

#[test]
fn a_race_fails_any_gate_unless_a_rule_accepts_it() {
    let scratch = Scratch::new();
    scratch.write("k.s", listing(&format!("ds_write_b32 v0, v1 / ds_read_b32 v3, v4 / {USE}")));
    let run = scratch.run("check k.s --block-size 256 --baseline b.json --update-baseline");
    assert_says(&run, 1, &["races in shared memory is 1", "code that is wrong is not recorded"]);
    scratch.write("warpwave.yaml", "rules: [{max_races: 1}]");
    assert_says(&scratch.run("check k.s --block-size 256"), 0, &[]);
}

/// Prints the figure that the docs quote.
#[test]
fn most_removed_barriers_are_found() {
    let (mut found, mut removed) = (0, 0);
    for name in ["sm_52.cuobjdump.txt", "sm_86.cuobjdump.txt", "gfx942.s", "gfx1100.s"] {
        let text = read(corpus(&format!("sgemm.{name}")));
        let with_races = |text: &str| {
            let kernels = try_analyze(text, |options| options.settings.block_size = block(256)).unwrap();
            kernels.iter().filter(|it| codes(it).contains(&Code::SharedRace)).count()
        };
        assert_eq!(with_races(&text), 0, "{name}");
        for (start, barrier) in text.match_indices("BAR.SYNC").chain(text.match_indices("s_barrier")) {
            let is_sass = barrier.starts_with('B');
            let end = start + text[start..].find(if is_sass { ';' } else { '\n' }).unwrap();
            found +=
                with_races(&format!("{}{}{}", &text[..start], if is_sass { "NOP" } else { "s_nop 0" }, &text[end..]));
            removed += 1;
        }
    }
    println!("{found} of {removed} removed barriers are found");
    assert!(removed == 12 && 4 * found >= 3 * removed, "{found} of {removed}");
}

#[test]
fn with_no_block_size_a_race_is_a_doubt() {
    let check = |barrier: &str| {
        let code = listing(&format!("ds_write_b32 v0, v1 / {WAIT} / {barrier} / ds_read_b32 v3, v4 / {USE}"));
        Scratch::new().write("k.s", code).run("check k.s --baseline b.json --update-baseline")
    };
    assert_says(&check("s_nop 0"), 2, &["in a block of several waves, thread 64 writes", "--block-size"]);
    assert_says(&check("s_barrier"), 0, &[]);
}

#[test]
fn a_copy_races_until_it_is_waited_for() {
    let copy = "v_readfirstlane_b32 s4, v0 / s_mov_b32 m0, s4 / s_nop 0 / buffer_load_dword v0, s[8:11], 0 offen lds";
    for (expected, between) in [
        (0, "s_waitcnt vmcnt(0) / s_barrier"),
        (1, "s_barrier / s_waitcnt vmcnt(0)"),
        (1, "s_waitcnt vmcnt(0)"),
        (0, "global_load_dword v5, v[8:9], off / s_waitcnt vmcnt(1) / s_barrier"),
        (1, "global_load_dword v5, v[8:9], off / s_waitcnt vmcnt(2) / s_barrier"),
    ] {
        assert_eq!(races(&format!("{copy} / {between} / ds_read_b32 v3, v4 / {USE}")), expected, "{between}");
    }
}

/// For two warps. R0 is 4 times the thread, R4 the same of the other warp's, and P0 holds in the first warp.
fn races_in_sass(code: &str) -> u64 {
    let code = format!(
        "S2R R0, SR_TID.X / ISETP.LT.U32.AND P0, PT, R0, 0x20, PT / SHF.L.U32 R0, R0, 0x2, RZ / \
         LOP3.LUT R4, R0, 0x80, RZ, 0x3c, !PT / {code} / STG.E [R8.64], R3 / EXIT"
    );
    let line = |text: &str| match text {
        _ if text.ends_with(':') => format!("{text}\n"),
        "LDGDEPBAR" => "[B------:R-:W0:-:S15] LDGDEPBAR ;\n".into(),
        _ => format!(
            "[B-1----:R-:W{}:-:S15] {text} ;\n",
            if ["S2R", "LDS", "SYNCS"].iter().any(|it| text.contains(it)) { "1" } else { "-" }
        ),
    };
    let text = format!(".text.k:\n{}", String::from_iter(code.split(" / ").map(line)));
    let kernel = kernel_with("sm_90", &text, |options| options.settings.block_size = block(64));
    let check = kernel.race_check.unwrap();
    assert_eq!(check.unchecked_accesses, 0, "{:?}", kernel.diagnostics);
    check.races
}

#[test]
fn a_group_of_copies_races_until_it_is_waited_for() {
    let with = |left: u32| {
        races_in_sass(&format!(
            "LDGSTS.E [R0+0x800], [R8.64] / LDGDEPBAR / LDGSTS.E [R0+0xc00], [R8.64] / LDGDEPBAR / \
             DEPBAR.LE SB0, {left:#x} / BAR.SYNC 0x0 / LDS R3, [R4+0x800]"
        ))
    };
    assert_eq!([0, 1, 2].map(with), [0, 0, 1]);
}

#[test]
fn named_barriers_and_mbarriers_put_waves_in_order() {
    let (store, load) = ("@P0 STS [R0+0x800], R1", "@!P0 LDS R3, [R4+0x800]");
    let (arrive, meet) = ("@P0 BAR.ARV 0x1, 0x40", "@!P0 BAR.SYNC 0x1, 0x40");
    let set_up = "UMOV UR4, 0x400 / UMOV UR6, 0x1fffc0 / UMOV UR7, 0x7fff0000 / @P0 SYNCS.EXCH.64 URZ, [UR4], UR6 / BAR.SYNC 0x0";
    let signal = "@P0 SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR4], RZ";
    let wait =
        "@P0 BRA `(.L_x_1) / .L_x_0: / SYNCS.PHASECHK.TRANS64.TRYWAIT P1, [UR4], RZ / @!P1 BRA `(.L_x_0) / .L_x_1:";
    for (expected, code) in [
        (0, [store, arrive, meet, load].join(" / ")),
        (1, [arrive, store, meet, load].join(" / ")),
        (1, [store, arrive, load, meet].join(" / ")),
        (0, [set_up, store, signal, wait, load].join(" / ")),
        (1, [set_up, signal, store, wait, load].join(" / ")),
        (1, [set_up, store, signal, load, wait].join(" / ")),
    ] {
        assert_eq!(races_in_sass(&code), expected, "{code}");
    }
}
