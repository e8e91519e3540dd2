//! Tests the built-in models and devices, and model files from users.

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
        ("devices: [{id: x, cores: 4, source: assumed}]", "device `x` is new, so it needs `boost_mhz`"),
        ("devices: [{id: mi50, cores: 0, source: assumed}]", "`cores` must be positive"),
        ("devices: [{id: mi50, boost_mhz: .nan, source: assumed}]", "`boost_mhz` must be positive"),
        ("devices: [{id: mi50, core: 4, source: assumed}]", "devices[0].core"),
        ("devices: [{id: mi50, cores: 4}]", "missing field `source`"),
        ("devices: [{id: 'a]b', source: assumed}]", "no usable `id`"),
        ("devices: [{id: mi50, target: sm_90, source: assumed}]", "is a gfx906"),
        ("devices: [{id: mi50, differences: {target: sm_90}, source: assumed}]", "`target` is not a section"),
        ("devices: [{id: mi50, differences: {issue: {turn: 0, source: assumed}}, source: assumed}]", "issue.turn"),
    ] {
        let model = format!("target: mine\nparent: gfx906\n{body}\n");
        let message = try_analyze("s_endpgm", |options| options.models = vec![("my.yaml".into(), model)])
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}

const DEVICES: &str = "devices:
- {id: ours, target: gfx906, cores: 10, boost_mhz: 1000, memory_gb_per_s: 100, source: our rack}
- {id: MI50, boost_mhz: 1000, source: our power cap}";

#[test]
fn a_model_file_adds_and_amends_devices() {
    let scratch = Scratch::new();
    scratch.write("d.yaml", DEVICES).write("k.s", whole_kernel("k", &products(64), &["next_free_vgpr 32"]));
    let peak = |options: &str| {
        let run = scratch.run(&format!("analyze k.s --model d.yaml --format json {options}"));
        run.json()["kernels"][0]["hot_region"]["peak_tflops"].as_f64().unwrap()
    };
    assert_near(peak("--device ours"), 1.28, 0.01);
    assert_near(peak(""), 7.68, 0.01);
    assert_says(&scratch.run("models gfx906 --model d.yaml"), 0, &["our rack", "our power cap"]);
    scratch.write("warpwave.yaml", "models: [d.yaml]\ndevices: [ours]");
    assert_says(&scratch.run("check k.s --min-fma-utilization 50"), 0, &["ours"]);
    scratch.write("d.yaml", "devices: [{id: h100, cores: 100, source: assumed}]");
    assert_says(&scratch.run("analyze k.s --model d.yaml"), 2, &["d.yaml has no device for gfx906"]);
}

#[test]
fn a_baseline_notices_an_amended_device_and_a_sibling() {
    let scratch = Scratch::new();
    let kernel = |count| whole_kernel("k", &products(count), &["next_free_vgpr 32"]);
    scratch.write("d.yaml", DEVICES).write("k.s", kernel(64));
    scratch.write("same.yaml", "devices: [{id: mi50, name: Ours, cores: 60, source: assumed}]");
    let check = |options: &str| scratch.run(&format!("check k.s --block-size 256 --baseline b.json {options}"));
    assert_says(&check("--device mi50 --update-baseline"), 0, &[]);
    scratch.write("k.s", kernel(65));
    assert_says(&check("--device mi50 --model same.yaml"), 0, &[]);
    assert_says(&check("--device mi50 --model d.yaml"), 2, &["the baseline was made with model"]);
    assert_says(&check("--device mi60"), 2, &["the baseline was made with device mi50"]);
}

#[test]
fn the_plausible_devices_span_the_bandwidths_of_each_kind() {
    let catalog = Catalog::default();
    let others = |target| {
        let machines = catalog.other_machines(&catalog.machine(target, None).unwrap()).unwrap();
        Vec::from_iter(machines.into_iter().map(|machine| machine.device.id))
    };
    assert_eq!(others("sm_90"), ["h100-pcie", "h200"]);
    assert_eq!(others("sm_86"), ["rtx-3070", "rtx-3060", "a40", "rtx-a6000"]);
    assert!(others("gfx908").is_empty());
}
