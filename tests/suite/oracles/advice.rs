//! Checks advice by following it: the source is changed and compiled again.

use super::compiled;
use crate::support::*;

/// Each kernel is named after the advice that it should get. With one wave, no other hides a latency.
const CASES: [(&str, &str, Option<u32>); 9] = [
    ("sm_80", "remove_shared_conflicts", None),
    ("sm_80", "split_chain", Some(1)),
    ("sm_80", "cover_waits", Some(1)),
    ("sm_80", "fewer_shared_loads", None),
    ("gfx906", "remove_shared_conflicts", None),
    ("gfx1030", "split_chain", Some(1)),
    ("gfx1030", "cover_waits", Some(1)),
    ("gfx906", "fewer_shared_loads", None),
    ("gfx942", "pair_fmas", None),
];

#[test]
#[ignore = "needs CUDA and LLVM"]
fn following_advice_gains_what_it_promised() {
    let mut misses = Vec::new();
    for (target, name, waves) in CASES {
        let [before, after] = [0, 1].map(|mended| {
            let options =
                format!("-O3 -DMENDED={mended} {}", if target.starts_with("gfx") { "-fno-slp-vectorize" } else { "" });
            let listing = compiled(target, &read("tests/corpus/src/advice.cu"), &options).listing();
            kernel_with(target, &listing, |options| {
                (options.kernels, options.settings.waves, options.settings.advice) = (vec![name.into()], waves, true)
            })
        });
        let advice = &before.advice.unwrap()[0];
        assert_eq!(serde_json::json!(advice.kind), name, "{target}: {advice:?}");
        let [now, promised, reached] =
            [before.hot_region.fma_utilization, advice.fma_utilization, after.hot_region.fma_utilization]
                .map(|it| 100.0 * it.unwrap());
        println!("{target} {name}: {now:.1}% -> up to {promised:.1}%, reached {reached:.1}%");
        if !(now + 0.7 * (promised - now)..=1.1 * promised).contains(&reached) {
            misses.push((target, name));
        }
    }
    assert_eq!(misses, []);
}
