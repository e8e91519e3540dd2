//! Follows barriers as nvcc compiles them from libcu++.

use super::compiled;
use crate::support::*;

#[test]
#[ignore = "needs CUDA"]
fn sound_handshakes_are_timed_and_faulty_ones_named() {
    for target in ["sm_90", "sm_100"] {
        let scratch = Scratch::new();
        scratch.write("k.sass", compiled(target, &read("tests/corpus/src/barriers.cu"), "-O3 -std=c++17").listing());
        let predict = |name| {
            scratch.run(&format!(
                "predict k.sass --kernel {name} --grid 4096 --block-size 256 --args ptr,ptr,16 --format json"
            ))
        };
        let tiles = 4096.0 * 16.0 * 4096.0;
        for (name, written) in [("sound_halves", 4096.0 * 512.0), ("sound_relay", tiles)] {
            let launch = &predict(name).json()["launches"][0];
            assert_near(launch["dram_read_bytes"].as_f64().unwrap(), tiles, 0.02);
            assert_near(launch["dram_write_bytes"].as_f64().unwrap(), written, 0.02);
            let run = scratch.run(&format!("analyze k.sass --kernel {name} --block-size 256"));
            assert!(run.out.contains("Roles") && !run.out.contains("warning"), "{}", run.out);
        }
        assert_says(&predict("too_many_arrivals"), 2, &["deadlock", "256 of its 288 arrivals"]);
        assert_says(&predict("too_many_bytes"), 2, &["deadlock", "4096 of its 8192 bytes"]);
        assert_says(&predict("too_few_bytes"), 2, &["4096 bytes where it expects 2048"]);
    }
}
