//! The built-in models and devices, and model files from users.

use warpwave_ir::DataType;
use warpwave_models::Catalog;

use crate::support::*;

#[test]
fn every_target_and_device_loads_and_cites_known_sources() {
    let (catalog, sources) = (Catalog::default(), Catalog::sources());
    for target in catalog.targets() {
        let machine = catalog.machine(&target, None).unwrap();
        assert_eq!((&machine.model.target, &machine.device.target), (&target, &target));
        assert!(machine.model.instruction_set.parse::<warpwave_frontends::InstructionSet>().is_ok());
        for fact in machine.facts {
            assert!(sources.contains_key(fact.source.split([',', ';']).next().unwrap()), "{target}: {fact:?}");
        }
    }
    for device in catalog.devices() {
        assert_eq!(catalog.machine(&device.target, Some(device)).unwrap().device.id, device.id);
    }
    for set in warpwave_frontends::InstructionSet::ALL {
        let target = Catalog::likeliest_target(&set.name()).unwrap();
        assert_eq!(catalog.machine(&target, None).unwrap().model.instruction_set, set.name());
    }
}

#[test]
fn fp32_peaks_match_the_data_sheets() {
    for (name, tflops) in [
        ("GTX 980", 4.98),
        ("p100", 10.6),
        ("v100", 15.7),
        ("a100", 19.5),
        ("RTX4090", 82.6),
        ("h100", 66.9),
        ("mi100", 23.1),
        ("MI300X", 163.4),
        ("rx-6900-xt", 23.0),
        ("rx-7900-xtx", 61.4),
    ] {
        let device = Catalog::default().device(name).unwrap();
        let model = Catalog::default().machine(&device.target, Some(&device)).unwrap().model;
        assert_near(model.tflops(&device, model.vector_peak[&DataType::Fp32].get().into()), tflops, 0.005);
    }
}

#[test]
fn geforce_halves_the_tensor_peak_with_fp32_accumulation() {
    let code = looped("sm_86", "HMMA.16816.F32 R0, R8, R12, R0;");
    let peak = |device: &str| {
        kernel_with("sm_86", &code, |options| options.devices = vec![device.into()]).hot_region.peak_tflops.unwrap()
    };
    assert_near(peak("rtx-3090"), 71.0, 0.01);
    assert_near(peak("rtx-a6000"), 154.8, 0.01);
}

#[test]
fn a_target_can_be_added_by_a_model_file_alone() {
    // Half of gfx906's FP32 rate, under a name that the program has never seen.
    let model = "target: gfx999\nparent: gfx906\nclasses:\n  fp32: {uses: {valu: 8}, latency: 8, source: assumed}\n";
    let code = looped("gfx999", &numbered("v_fmac_f32 v#, v1, v2", 8..40));
    let scratch = Scratch::new();
    scratch.write("my.yaml", model).write("k.s", format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx999\"\n{code}"));
    assert!(scratch.run("analyze k.s").err.contains("no model for target `gfx999`"));

    let kernel = &scratch.run("analyze k.s --model my.yaml --format json").json()["kernels"][0];
    assert_near(kernel["hot_region"]["fma_utilization"].as_f64().unwrap(), 0.5, 0.01);
    assert!(kernel["target"] == "gfx999" && kernel["checked_against"].is_null());
    for (command, status) in [
        ("check k.s --min-fma-utilization 49", 0),
        ("check k.s --min-fma-utilization 51", 1),
        ("annotate k.s", 0),
        ("diff k.s k.s", 0),
        ("report k.s -o k.html", 0),
        ("models gfx999", 0),
    ] {
        assert_eq!(scratch.run(&format!("{command} --model my.yaml")).status, status, "{command}");
    }
}

#[test]
fn a_faulty_model_file_is_refused_with_the_place() {
    for (body, expected) in [
        ("issue: {turn: 2}", "issue.turn needs a `source`"),
        ("issue: {turn: 0, source: assumed}", "issue.turn"),
        ("issue: {tunr: 2, source: assumed}", "unknown field `tunr`"),
        ("classes: {fp32: {uses: {nope: 1}}, source: assumed}", "`nope` is not among the pipes"),
        ("memory: {l2: 4000000000, source: assumed}", "at most"),
        ("residency: {max_registers: 0, source: assumed}", "residency.max_registers"),
        ("version: 2", "only version 1"),
        ("device: nope", "no device `nope`"),
    ] {
        let model = format!("target: mine\nparent: gfx906\n{body}\n");
        let message = try_analyze("s_endpgm", |options| options.models = vec![("my.yaml".into(), model)])
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}
