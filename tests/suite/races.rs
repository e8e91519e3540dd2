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
