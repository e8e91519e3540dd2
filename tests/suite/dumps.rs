//! What is made of a umr dump, and of a patch that has lost its line breaks.

use crate::support::*;

fn dump(counters: [u32; 2]) -> String {
    let code = ["s_mov_b32 s2, 0", "s_add_i32 s2, s2, 1", "s_cmp_lt_u32 s2, s3", "s_cbranch_scc1 65533", "s_endpgm"];
    let wave = |(place, counter): (u32, u32)| {
        let word = |(text, index): (&str, u32)| format!("    pgm[1@0x1000 + {:#x} ] = 0xbf85fffd\t{text}\n", 4 * index);
        let window = String::from_iter(code.into_iter().zip(0..).map(word));
        format!(
            "0 0 1 0 00002000 00000000 {:08x} 00100000\n>SGPRS[0..3] = {{ 0, 0, {counter:08x}, ffffffff }}\n{window}",
            0x1000 + 4 * place
        )
    };
    let errors = ["7000", "9000", "9010"].map(|place| format!("[ERROR]: No valid mapping for 1@{place}\n")).concat();
    errors + "SE SH CU SIMD WAVE_STATUS PC_HI PC_LO HW_ID\n" + &String::from_iter((1..).zip(counters).map(wave))
}

#[test]
fn a_runaway_loop_is_named_with_its_counter() {
    let scratch = Scratch::new();
    let run =
        |counters, options: &str| scratch.write("dump.txt", dump(counters)).run(&format!("waves dump.txt {options}"));
    let census = run([3_000_000_000, 3_100_000_000], "--format json").json();
    assert_eq!(census["loops"][0]["counter"]["values"], serde_json::json!([3_000_000_000u32, 3_100_000_000u32]));
    assert_eq!((&census["unmapped_reads"], &census["unmapped_pages"][0]["address"]), (&3.into(), &"0x9000".into()));
    let said = |counters| run(counters, "").out.split_whitespace().collect::<Vec<_>>().join(" ");
    let hung = said([3_000_000_000; 2]);
    assert!(
        ["All 2 waves are in one loop of 3", "s2", "3.00 billion", "hang"].iter().all(|it| hung.contains(it)),
        "{hung}"
    );
    assert!(said([5, 9]).contains("It stands at 5 to 9.") && !said([5, 9]).contains("hang"));
}

#[test]
fn a_patchs_alternatives_are_counted_apart_and_its_repair_can_be_printed() {
    let load = "+ global_load_dword v1, v[2:3], off";
    let lines = ["s_nop 0", "+ s_cbranch_scc0 3", load, "+ s_branch 4", load, load, "s_nop 1"]
        .map(|it| format!("{it} // ADDR: BF800000"));
    let scratch = Scratch::new();
    scratch.write("k.diff", format!("--- a +++ b @@ -1,2 +1,7 @@ {}", lines.join(" ")));
    let run = scratch.run("diff k.diff --target gfx906");
    assert_says(&run, 0, &["added 1 x global_load_dword: line 5", "added 2 x global_load_dword: lines 7, 8"]);
    let stretches = &scratch.run("diff k.diff --format json").json()["patch"]["stretches"];
    assert_eq!([0, 1].map(|index| stretches[index]["instructions"]["added"].clone()), [3, 2]);
    let repaired = scratch.run("diff k.diff --print-repaired").out;
    assert_eq!(Vec::from_iter(repaired.lines().skip(2)), lines);
    assert_eq!(stretches[1]["first_line"], 7);
}
