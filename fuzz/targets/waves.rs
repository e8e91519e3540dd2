//! Fuzzes the reading of wave dumps, both for their waves and for their code.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = warpwave_frontends::read_waves(text).map(|waves| warpwave_analysis::waves::census(&waves));
    warpwave_fuzz::read_and_analyze(text, None);
});
