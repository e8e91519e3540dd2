#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(patch) = warpwave_frontends::read_patch(text, None) {
        warpwave_gate::diff::of_patch("fuzz", &patch.hunks, patch.diagnostics, text.len().is_multiple_of(2));
    }
});
