//! Fuzzes the AMD reader, and the analyses of what it reads.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| warpwave_fuzz::read_and_analyze(text, Some(warpwave_frontends::Vendor::Amd)));
