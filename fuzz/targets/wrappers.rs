//! Fuzzes the peeling of what surrounds a listing, with code of either vendor inside.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| warpwave_fuzz::read_and_analyze(text, None));
