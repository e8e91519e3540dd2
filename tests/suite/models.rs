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
    for device in Catalog::devices() {
        assert_eq!(catalog.machine(&device.target, Some(&device)).unwrap().device.id, device.id);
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
        let device = Catalog::device(name).unwrap();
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
    let model = "target: gfx999\nparent: gfx906\nclasses:\n  fp32: {uses: {valu: 8}, latency: 8, source: assumed}\n";
    let kernel = kernel_with("gfx999", &looped("gfx999", &numbered("v_fmac_f32 v#, v1, v2", 8..40)), |options| {
        options.models = vec![("my.yaml".into(), model.into())]
    });
    assert_near(kernel.hot_region.fma_utilization.unwrap(), 0.5, 0.01);
    assert_eq!(kernel.checked_against, None);
}

#[test]
fn a_faulty_model_file_is_refused_with_the_place() {
    for (body, expected) in [
        ("issue: {turn: 2}", "issue.turn needs a `source`"),
        ("issue: {turn: 0, source: assumed}", "issue.turn"),
        ("issue: {tunr: 2, source: assumed}", "unknown field `tunr`"),
        ("classes: {fp32: {uses: {nope: 1}}, source: assumed}", "`nope` is not among the pipes"),
        ("memory: {l2: 4000000000, source: assumed}", "at most"),
        ("device: nope", "no device `nope`"),
    ] {
        let model = format!("target: mine\nparent: gfx906\n{body}\n");
        let message = try_analyze("s_endpgm", |options| options.models = vec![("my.yaml".into(), model)])
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}
