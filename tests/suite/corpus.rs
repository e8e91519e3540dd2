//! Checks the reading of real compiler output against what the vendors' tools say of it.

use serde_json::Value;
use warpwave::Code;
use warpwave::findings::KernelReport;

use crate::support::*;

fn expected() -> serde_json::Map<String, Value> {
    serde_json::from_str::<Value>(&read("tests/corpus/expected.json")).unwrap()["files"].as_object().unwrap().clone()
}

fn at_256_threads(file: &str, target: Option<&str>) -> Vec<KernelReport> {
    try_analyze(&read(corpus(file)), |options| {
        options.settings.block_size = block(256);
        options.target = target.map(str::to_owned);
    })
    .unwrap()
}

#[test]
fn counts_registers_and_waves_match_the_vendors_tools() {
    for (file, entry) in expected() {
        let kernels = at_256_threads(&file, entry.get("needs_target").and(entry["target"].as_str()));
        assert_eq!(kernels.len(), entry["kernels"].as_object().unwrap().len(), "{file}");
        for kernel in kernels {
            let (want, place) = (&entry["kernels"][&kernel.name], format!("{file} {}", kernel.name));
            let number = |key: &str| want[key].as_u64().unwrap();
            assert_eq!(kernel.target, entry["target"], "{place}");
            // LLVM moves a private array into shared memory, and finds a thread's part by all three of its indices.
            let is_expected = |code| match code {
                Code::AssumedBlockShape => kernel.name == "sgemm_8x8" && file.contains("gfx"),
                _ => code == Code::AssumedWaveSize && file.contains("objdump"),
            };
            assert!(codes(&kernel).into_iter().all(is_expected), "{place}");
            assert_eq!(
                counts(&kernel.hot_region),
                (number("instructions"), number("fma_instructions"), number("flops")),
                "{place}"
            );
            assert!(kernel.resources.peak_live_registers <= kernel.resources.vector_registers, "{place}");
            assert_near(kernel.hot_region.budget.values().sum(), kernel.hot_region.cycles, 0.002);
            if let Some(waves) = want["waves_per_simd"].as_f64() {
                assert_eq!(u64::from(kernel.resources.vector_registers), number("vector_registers"), "{place}");
                assert_eq!(kernel.occupancy.waves_per_simd.ceil(), waves.ceil(), "{place}");
            }
        }
    }
}

#[test]
fn two_dialects_of_one_binary_get_the_same_timing() {
    for (file, entry) in expected() {
        let twin = file.replace(".objdump.txt", ".s").replace("nvdisasm", "cuobjdump");
        let timings = |file: &str| {
            let options = |options: &mut warpwave::Options| {
                (options.settings.block_size, options.settings.waves) = (block(256), Some(2));
                options.target = entry["target"].as_str().map(str::to_owned);
            };
            let kernels = try_analyze(&read(corpus(file)), options).unwrap().into_iter();
            kernels
                .map(|it| (it.name, (it.hot_region.cycles, it.hot_region.reuse)))
                .collect::<std::collections::BTreeMap<_, _>>()
        };
        if twin != file {
            assert_eq!(timings(&file), timings(&twin), "{file}");
        }
    }
}

#[test]
fn a_disassembly_with_no_target_gets_a_guess_from_its_family() {
    for (file, guess) in [
        ("sgemm.gfx906", "gfx906"),
        ("sgemm.gfx1030", "gfx1030"),
        ("sgemm.gfx1100", "gfx1100"),
        ("sgemm.gfx1201", "gfx1201"),
        ("matrix.gfx90a", "gfx90a"),
        ("matrix.gfx942", "gfx942"),
    ] {
        let kernel = &at_256_threads(&format!("{file}.objdump.txt"), None)[0];
        assert_eq!(
            (kernel.target.as_str(), kernel.doubts().map(|it| it.code).collect()),
            (guess, vec![Code::GuessedTarget])
        );
    }
}

#[test]
fn a_wide_set_of_opcodes_is_known() {
    for name in ["sm_52", "sm_90a"] {
        for kernel in analyze(&read(format!("tests/corpus/opcodes/{name}.cuobjdump.txt"))) {
            assert!(codes(&kernel).iter().all(|&code| code == Code::AssumedRoles), "{name} {:?}", kernel.diagnostics);
        }
    }
}

/// nvdisasm says where each SYNC and BRK goes. Written as plain branches, they must give the same loops.
#[test]
fn maxwell_reconvergence_goes_where_nvdisasm_says() {
    let listing = read("tests/corpus/opcodes/sm_52.nvdisasm.txt");
    let as_branch = |line: &str| match line.split_once("(*\"BRANCH_TARGETS ").filter(|_| !line.contains("BRX")) {
        Some((code, target)) => {
            let code = ["SYNC", "BRK", "CONT"].iter().fold(code.to_owned(), |code, opcode| code.replace(opcode, "BRA"));
            format!("{code} `({});\n", target.split('"').next().unwrap())
        }
        None => format!("{line}\n"),
    };
    let explicit: String = listing.lines().map(as_branch).collect();
    assert_ne!(explicit, listing);
    let loops = |text: &str| analyze(text).into_iter().map(|kernel| kernel.loops).collect::<Vec<_>>();
    assert_eq!(loops(&listing), loops(&explicit));
}
