//! Fuzzes the reading and comparing of unified diffs.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(patch) = warpwave_frontends::read_patch(text, None) {
        let lines = |side| warpwave_analysis::comparable_lines(side, &[]);
        let hunks = Vec::from_iter(patch.hunks.iter().map(|sides| sides.each_ref().map(lines)));
        warpwave_gate::diff::of_patch("fuzz", &hunks, patch.diagnostics, text.len().is_multiple_of(2));
    }
});
