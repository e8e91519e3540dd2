//! Tests listings as people save them, and input that is no listing.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warpwave::Code;

use crate::support::*;

const SAMPLES: [&str; 4] =
    ["matrix.gfx942.s", "matrix.gfx1100.objdump.txt", "matrix.sm_90.nvdisasm.txt", "sgemm.sm_52.cuobjdump.txt"];

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(index, line)| change(index + 1, line) + "\n").collect()
}

fn squeezed(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn wrappers_change_nothing_but_line_numbers() {
    type Form = (&'static str, u32, fn(&str) -> String);
    let forms: [Form; 10] = [
        ("CRLF", 0, |text| text.replace('\n', "\r\n")),
        ("CR", 0, |text| text.replace('\n', "\r")),
        ("no-break spaces", 0, |text| text.replace([' ', '\t'], "\u{a0}")),
        ("tabs", 0, |text| text.replace(", ", ",\t").replace("] ", "]\t").replace(" offset", "\toffset")),
        ("mail quote", 1, |text| format!("On Monday you wrote:\n{}", each_line(text, |_, line| format!("> > {line}")))),
        ("fence", 3, |text| format!("Question:\n\n```asm\n{text}```\nThanks, v1 was faster.\n")),
        ("cat -n", 0, |text| each_line(text, |number, line| format!("{number:6}\t{line}"))),
        ("grep -n", 0, |text| each_line(text, |number, line| format!("{number}:{line}"))),
        ("page paste", 302, |text| {
            format!(
                "Raw\n300 lines (290 loc)\n{}\n{}",
                numbered("#", 1..=300),
                each_line(text, |_, line| squeezed(line))
            )
        }),
        ("archived patch", 8, |text| {
            let other = "diff --git a/a.cpp b/a.cpp\n@@ -1,2 +1,2 @@\n-s_old = 1;\n+s_new = 1;\n";
            let added = each_line(text, |_, line| format!("+{}", squeezed(line).replace('@', " at ")));
            format!(
                "Subject: [PATCH] k\n{other}diff --git a/k b/k\n+++ b/k\n@@ -0,0 +1,9 @@\n{added}More about the list\n"
            )
        }),
    ];
    for sample in SAMPLES {
        let text = read(corpus(sample));
        let summary = |text: &str, shift: u32| {
            let each = analyze(text).into_iter().map(|it| {
                (
                    it.name,
                    it.target,
                    it.occupancy,
                    it.instructions,
                    it.hot_region.cycles,
                    it.hot_region.last_line - shift,
                )
            });
            each.collect::<Vec<_>>()
        };
        for (name, shift, form) in forms {
            assert_eq!(summary(&form(&text), shift), summary(&text, 0), "{sample}: {name}");
        }
    }
}

#[test]
fn case_does_not_matter() {
    assert_eq!(hot("gfx906", "V_FMAC_F32 V0, V1, V2", 1).chains.recurrence_cycles, 4.0);
    assert_eq!(hot("sm_52", "--:-:-:y:1 ffma r0, r1, r2, r0;", 1).chains.recurrence_cycles, 6.0);
}

#[test]
fn joined_files_keep_their_own_targets_and_resources() {
    let files = [
        "sgemm.gfx906.s",
        "sgemm.sm_52.cuobjdump.txt",
        "sgemm.gfx1100.s",
        "sgemm.sm_90.cuobjdump.txt",
        "sgemm.sm_75.nvdisasm.txt",
    ]
    .map(|name| read(corpus(name)));
    let summary = |text: &str| {
        analyze(text)
            .into_iter()
            .map(|it| (it.name, it.target, it.instructions, it.occupancy, it.unknown_instructions))
            .collect::<Vec<_>>()
    };
    assert_eq!(summary(&files.concat()), files.iter().flat_map(|text| summary(text)).collect::<Vec<_>>());
    let picked =
        try_analyze(&[&*files[1], &*files[3]].concat(), |options| options.target = Some("sm_90a".into())).unwrap();
    assert_eq!(picked.iter().map(|it| it.target.as_str()).collect::<Vec<_>>(), ["sm_90"; 3]);
}

#[test]
fn joined_disassemblies_keep_their_own_metadata_and_addresses() {
    let with_metadata = |target: &str| {
        let assembly = read(corpus(&format!("sgemm.{target}.s")));
        read(corpus(&format!("sgemm.{target}.objdump.txt"))) + &assembly[assembly.find(".amdgpu_metadata").unwrap()..]
    };
    let files =
        [with_metadata("gfx942"), with_metadata("gfx1100"), read(corpus("sgemm.gfx906.s")), with_metadata("gfx1030")];
    let summary = |text: &str| {
        Vec::from_iter(analyze(text).into_iter().map(|it| (it.name, it.target, it.wave_size, it.occupancy)))
    };
    assert_eq!(summary(&files.concat()), files.iter().flat_map(|text| summary(text)).collect::<Vec<_>>());

    // The first file branches to the address at which the second has a kernel.
    let head = "k.co: file format elf64-amdgpu\n0000000000000000 <a>:\n";
    let end = "s_endpgm // 000000000100: BF810000\n";
    let first = format!("{head}s_branch 63 // 000000000000: BF82003F\n{end}");
    let second = format!("{head}s_endpgm // 000000000000: BF810000\n0000000000000100 <b>:\n{end}");
    assert_eq!(Vec::from_iter(analyze(&(first + &second)).into_iter().map(|it| it.name)), ["a", "a", "b"]);
}

#[test]
fn a_note_beside_a_disassemblers_comment_changes_nothing() {
    let clean = read(corpus("sgemm.gfx906.objdump.txt"));
    let regions = |text: &str| Vec::from_iter(analyze(text).into_iter().map(|it| it.hot_region));
    for noted in ["; note // #", "// note // #", "// #; note", "// ## note"] {
        let note = |_, row: &str| match row.split_once("// ") {
            Some((code, encoding)) => code.to_owned() + &noted.replacen('#', encoding, 1),
            None => row.into(),
        };
        assert!(regions(&each_line(&clean, note)) == regions(&clean), "{noted}");
    }
}

#[test]
fn a_header_that_is_cut_short_hides_no_dump_after_it() {
    let (amd, sass) = (read(corpus("sgemm.gfx906.s")), read(corpus("sgemm.sm_86.cuobjdump.txt")));
    let bare = "code for sm_86\nFunction : k\nFFMA R0, R1, R2, R0;\nEXIT;\n";
    for end in [".amdhsa_next_free_sgpr", ".sgpr_count"] {
        for (above, dump, count) in [("", &*sass, 3), ("v_offset = 3\n", &*sass, 3), ("", bare, 1)] {
            let kernels = analyze(&format!("{above}{}\n{dump}{amd}", &amd[..amd.find(end).unwrap()]));
            assert_eq!(kernels.iter().filter(|it| it.target == "sm_86").count(), count, "{end} {above}");
        }
    }
}

#[test]
fn ptx_and_relocations_in_a_dump_are_not_code() {
    let with_ptx =
        read(corpus("matrix.sm_86.cuobjdump.txt")) + "Fatbin ptx code:\nmov.u32 %r1, 0;\n@%p1 bra L;\nret;\n";
    assert_eq!(analyze(&with_ptx)[0].diagnostics, []);
    assert_eq!(hot("gfx906", "v_mov_b32 v0, 0 / R_AMDGPU_REL32_LO helper+0x4", 1).instructions, 2);
}

#[test]
fn a_hunk_of_a_changed_file_is_not_taken_for_a_kernel() {
    let kernel =
        kernel("gfx906", "@@ -10,3 +10,3 @@\n L:\n-v_mul_f32 v0, v1, v2\n+v_fmac_f32 v0, v1, v2\n s_cbranch_scc1 L");
    assert_eq!(counts(&kernel.hot_region), (2, 1, 128));
    assert!(kernel.doubts().any(|it| it.code == Code::Fragment));
}

#[test]
fn bad_input_gets_a_message_that_says_what_to_do() {
    for (text, expected) in [
        ("", "test: the file is empty"),
        ("Nothing to see.\nEXIT\n", "no SASS or AMD GPU instructions found"),
        ("\x7fELF\0\0", "disassemble it first"),
        (".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k()\n{\nret;\n}", "this is PTX"),
        ("code for sm_35\nFunction : k\n/*0008*/ MOV R1, R2;", "test:2: Kepler"),
        ("<SCHEDULE_BLOCK>\n--:-:-:-:1 MOV R0, R1;\n</SCHEDULE_BLOCK>", "test:1: this is assembler source"),
        ("--:-:-:-:1 MOV R0, R1;\n[+\n  return 'NOP;';\n+]", "test:2: this is assembler source"),
        (
            "<REGISTER_MAPPING>\n0-0 : a, b\n</REGISTER_MAPPING>\n--:-:-:-:1 MOV a, b;",
            "test:2: `0-0 : a, b` is no list",
        ),
        (".amdgcn_target \"amdgcn-amd-amdhsa--gfx1399\"\nk:\ns_endpgm", "test:2: no model for target `gfx1399`"),
        ("k:\n.rept 2000000000\nv_mov_b32 v0, v1\n.endr", "test:2: this expands past the limit"),
        (".macro m\nv_mov_b32 v0, v1\nm\n.endm\nm", "test:5: macros and blocks nest"),
        ("k:\n.if unset\nv_mov_b32 v0, v1\n.endif", "test:2: cannot work out `unset`"),
        ("k:\n.rept 2\nv_mov_b32 v0, v1\n", "test:2: this `.rept` has no `.endr`"),
        (&format!("k:\nv_mov_b32 v0, {}", "(".repeat(2 << 20)), "test:2: this line is longer"),
    ] {
        let message = try_analyze(text, |_| {}).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_prefix_or_a_lost_line_never_gives_more_work(sample in 0..3usize, place in any::<prop::sample::Index>(), is_cut: bool) {
        let text = read(corpus(SAMPLES[sample]));
        let lost = place.index(text.lines().count()) + 1;
        let damaged = match is_cut {
            true => text[..place.index(text.len())].to_owned(),
            false => each_line(&text, |number, line| if number == lost { String::new() } else { line.into() }),
        };
        // Each sample's one kernel has 8 matrix instructions in its loop.
        for kernel in try_analyze(&damaged, |_| {}).unwrap_or_default() {
            let fmas = kernel.hot_region.fma_instructions;
            prop_assert!(fmas == 8 || fmas < 8 && (!is_cut || kernel.doubts().next().is_some()) || kernel.hot_region.kind != warpwave::findings::RegionKind::Loop);
        }
    }

    #[test]
    fn every_notation_of_a_kernel_gives_the_same_findings(
        steps in prop::collection::vec((0..4usize, [0..8u32, 0..8, 0..8], 0..64u32, 0..6u32, 1..12u32), 1..12),
    ) {
        let written = |code: &dyn Fn(u32, Option<u32>, u32) -> String| {
            let line = |&(kind, [a, b, c], mask, barrier, stall): &(usize, [u32; 3], u32, u32, u32)| {
                let text = ["FFMA R#, R$, R%, R#;", "FMUL R#, R$.reuse, R%;", "LDS R#, [R$];", "MUFU.RCP R#, R$;"][kind];
                let text = text.replace('#', &a.to_string()).replace('$', &b.to_string()).replace('%', &c.to_string());
                format!("{} {text}\n", code(mask, (kind > 1).then_some(barrier), stall))
            };
            let (body, plain) = (steps.iter().map(line).collect::<String>(), code(0, None, 5));
            let found = kernel("sm_75", &format!("L:\n{body}{plain} @P0 BRA L;\n{plain} EXIT;"));
            (found.hot_region, found.wait_check)
        };
        let or_dash = |number: Option<u32>| number.map_or("-".into(), |it| it.to_string());
        let turingas = written(&|mask, barrier, stall| format!("{mask:02}:-:{}:-:{stall:x}", or_dash(barrier)));
        for reuse_field in ["", "----:"] {
            prop_assert_eq!(&turingas, &written(&|mask, barrier, stall| {
                let waits: String = (0..6).map(|bit| or_dash((mask >> bit & 1 == 1).then_some(bit))).collect();
                format!("[{reuse_field}B{waits}:R-:W{}:-:S{stall:02}]", or_dash(barrier))
            }));
        }
    }

    /// Overflow checks are on in tests, so arithmetic on damaged numbers counts too.
    #[test]
    fn damage_gives_a_message_or_a_consistent_result(
        sample in 0..3usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..40usize, "[-0-9a-fRvs,:;.\\[\\]{}()@!é\n ]{0,6}|4294967295"), 1..40),
        kept in any::<prop::sample::Index>(),
    ) {
        let mut letters: Vec<char> = each_line(&read(corpus(SAMPLES[sample])), |_, line| squeezed(line)).chars().collect();
        for (at, length, replacement) in edits {
            let start = at.index(letters.len());
            letters.splice(start..(start + length * length / 60).min(letters.len()), replacement.chars());
        }
        let text: String = letters[..letters.len() - kept.index(letters.len()) / 2].iter().collect();
        match try_analyze(&text, |options| options.settings.detail = true) {
            Err(error) => prop_assert!(error.to_string().starts_with("test")),
            Ok(kernels) => for kernel in kernels {
                prop_assert!(kernel.hot_region.cycles.is_finite() && kernel.hot_region.fma_utilization.is_none_or(|it| it <= 1.0));
                prop_assert!(kernel.unknown_instructions == 0 || !kernel.diagnostics.is_empty());
            },
        }
    }
}

#[test]
fn a_line_that_may_hide_code_is_a_doubt() {
    for (target, fma) in [
        ("gfx906", "v_fmac_f32 v0, v1, v2"),
        ("sm_86", "FFMA R0, R1, R2, R0;"),
        ("sm_50", "--:-:-:-:6 FFMA R0, R1, R2, R0;"),
    ] {
        let doubts = |between: &str| {
            let kernel = kernel(target, &looped(target, &format!("{fma}\n{between}\n{fma}")));
            kernel.doubts().map(|doubt| (doubt.code, doubt.line)).collect::<Vec<_>>()
        };
        for text in ["FMA(0,1)", "mainloop", "LoadTile acc, ptr", "...", "[... 200 more lines ...]", "<snip>"] {
            assert_eq!(doubts(text), [(Code::SkippedText, 4)], "{target}: {text}");
        }
        assert_eq!(doubts("#ifdef FAST\n#else\n#endif"), [(Code::NeedsPreprocessor, 4)]);
        for text in ["Why is this here, and not above?", "# if it fits", "// FMA(0,1)", ""] {
            assert_eq!(doubts(text), [], "{target}: {text}");
        }
    }
}

#[test]
fn colours_change_nothing() {
    let plain = read(corpus("sgemm.gfx906.s"));
    let coloured = plain.replace("v_", "\x1b[01;31m\x1b[Kv_\x1b[m\x1b[K");
    assert_eq!(analyze(&coloured), analyze(&plain));
}
