//! Waves with roles, the copy engine and tcgen05. Expected values follow from `roles.cu` and the descriptors' layout.

use warpwave::findings::{AdviceKind, Awaited, KernelReport, Limiter};
use warpwave::{Code, DataType};

use crate::support::*;

const STAGE_BYTES: f64 = (128.0 + 256.0) * 64.0 * 2.0;
const DESCRIPTOR: &str = "0x8400010";
const LAUNCH: &str = "--grid 8x16 --block-size 384 --shared-bytes 196672 \
    --args tensor:fp16:2048x4096:128x64,tensor:fp16:2048x4096:256x64,ptr,2048,2048,4096";

fn hopper() -> String {
    read("tests/corpus/roles/sm_90.sass")
}

fn blackwell() -> String {
    read("tests/corpus/roles/triton.sm_100.sass")
}

fn judged(text: &str, name: &str, threads: u32) -> KernelReport {
    let kernels = try_analyze(text, |options| {
        options.settings.block_size = block(threads);
        options.settings.advice = true;
    });
    kernels.unwrap().into_iter().find(|kernel| kernel.name == name).unwrap()
}

fn utilization(kernel: &KernelReport) -> f64 {
    kernel.hot_region.fma_utilization.unwrap()
}

fn advice(kernel: &KernelReport) -> Vec<AdviceKind> {
    kernel.advice.iter().flatten().map(|it| it.kind).collect()
}

fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.sass", hopper()).write("t.sass", blackwell());
    scratch
}

#[test]
fn each_role_has_its_waves_registers_and_waits() {
    let kernel = judged(&hopper(), "one_stage", 384);
    let roles = &kernel.hot_region.roles;
    let cast =
        Vec::from_iter(roles.iter().map(|it| (it.name.as_str(), it.waves.len(), it.registers, it.runs_hot_region)));
    assert_eq!(
        cast,
        [("producer", 1, Some(40), false), ("idle", 3, Some(40), false), ("consumer", 8, Some(232), true)]
    );
    assert_eq!(roles[0].copied_bytes, STAGE_BYTES);
    let first_wait = |role: usize| (roles[role].waits[0].role.as_str(), roles[role].waits[0].awaited);
    assert_eq!([first_wait(0), first_wait(2)], [("consumer", Awaited::Waves), ("producer", Awaited::Copies)]);
}

#[test]
fn one_stage_cannot_overlap_its_copies_and_products() {
    let [deep, shallow] = ["four_stages", "one_stage"].map(|name| judged(&hopper(), name, 384));
    assert!(utilization(&deep) > 0.95 && advice(&deep).is_empty(), "{:?}", deep.hot_region);
    // Two warpgroups take 1,024 cycles for a stage, and its copies at least 768 more.
    assert!(utilization(&shallow) < 1024.0 / (1024.0 + 768.0), "{:?}", shallow.hot_region);
    assert_eq!(advice(&shallow)[0], AdviceKind::AddStage);
}

#[test]
fn a_stage_that_does_not_fit_is_not_advised() {
    let run = folder().run("analyze k.sass --kernel one_stage --block-size 384 --shared-bytes 196672");
    assert!(run.status == 0 && !run.out.contains("add a stage"), "{}", run.out);
}

#[test]
fn a_lone_consumer_is_told_how_to_fill_its_gaps() {
    let scratch = folder();
    scratch.write("fast.yaml", "target: sm_90\nparent: sm_90\nmemory:\n  bulk_rate: {value: 1000, source: assumed}\n");
    let run = scratch.run("analyze k.sass --kernel one_consumer --block-size 256 --model fast.yaml");
    assert_says(&run, 0, &["lag by one group", "a second consumer"]);
}

#[test]
fn a_slow_producer_fails_the_gate() {
    let check = |name| {
        let launch = "--block-size 384 --shared-bytes 196672 --device h100";
        folder().run(&format!("check k.sass --kernel {name} {launch} --min-fma-utilization 95"))
    };
    assert_says(&check("four_stages"), 0, &[]);
    assert_says(&check("slow_producer"), 1, &["the producer's own work"]);
}

#[test]
fn a_wait_that_cannot_end_is_a_deadlock() {
    // With no consumers, nothing releases a stage; with one of two, half of each release is missing.
    let scratch = folder();
    assert!(codes(&judged(&hopper(), "four_stages", 256)).contains(&Code::Deadlock));
    for threads in ["128", "256"] {
        let run = scratch.run(&format!("predict k.sass --kernel four_stages {}", LAUNCH.replace("384", threads)));
        assert_says(&run, 2, &["deadlock", "the mbarrier at shared address 0x30420"]);
    }
    let run =
        scratch.run("check k.sass --kernel four_stages --block-size 256 --shared-bytes 196672 --min-fma-utilization 1");
    assert_says(&run, 2, &["deadlock"]);
}

#[test]
fn a_launch_counts_the_bytes_of_its_tensor_maps() {
    let predict = |name| folder().run(&format!("predict k.sass --kernel {name} {LAUNCH} --format json")).json();
    let [deep, shallow] = ["four_stages", "one_stage"].map(|name| predict(name)["launches"][0].clone());
    let figure = |launch: &serde_json::Value, path| launch.pointer(path).and_then(|it| it.as_f64()).expect(path);
    assert_eq!(figure(&deep, "/flops"), 2.0 * 2048.0 * 2048.0 * 4096.0);
    assert_near(figure(&deep, "/dram_read_bytes"), 2.0 * 2048.0 * 4096.0 * 2.0, 0.05);
    assert!(figure(&shallow, "/microseconds") > 1.4 * figure(&deep, "/microseconds"), "{shallow} {deep}");
}

#[test]
fn a_tcgen05_product_has_the_shape_of_its_descriptor() {
    let with = |descriptor| analyze(&blackwell().replace(DESCRIPTOR, descriptor)).remove(0);
    for (descriptor, data, [m, n, k]) in [
        (DESCRIPTOR, DataType::Fp16, [128, 256, 16]),
        ("0x8400490", DataType::Bf16, [128, 256, 16]),
        ("0x8400910", DataType::Tf32, [128, 256, 8]),
        ("0x8400014", DataType::Fp16, [128, 256, 32]),
        ("0x4200010", DataType::Fp16, [64, 128, 16]),
    ] {
        let region = with(descriptor).hot_region;
        assert_eq!((region.work[0].data_type, region.flops), (data, 4 * 2 * m * n * k), "{descriptor}");
    }
    assert!(utilization(&with(DESCRIPTOR)) > 0.95);
    assert_near(utilization(&with("0x4400010")), 0.5, 0.02);
    assert!(codes(&with("UR0")).contains(&Code::UnknownMatrixShape));
}

#[test]
fn tensor_memory_limits_occupancy() {
    let kernel = |chunks: u32| {
        let code =
            format!("Function : k / UMOV UR4, {chunks:#x}; / UTCATOMSWS.FIND_AND_SET.ALIGN UP0, UR4, UR4; / EXIT;");
        kernel_with("sm_100", &code, |options| options.settings.block_size = block(128)).occupancy
    };
    for (chunks, blocks) in [(16, 1.0), (8, 2.0), (2, 8.0)] {
        assert_eq!((kernel(chunks).waves_per_simd, kernel(chunks).limiter), (blocks, Limiter::TensorMemory));
    }
}

#[test]
fn a_listing_without_its_jump_table_says_how_to_get_one() {
    let without = |line: &str| match line.split_once("(*\"BRANCH_TARGETS") {
        Some((start, rest)) => format!("{start}{}\n", rest.split_once("*)").unwrap().1),
        None => format!("{line}\n"),
    };
    let scratch = folder();
    scratch.write("bare.sass", String::from_iter(blackwell().lines().map(without)));
    assert_says(&scratch.run("analyze t.sass"), 0, &["issuer: wave 6", "producer: waves 4-5"]);
    assert_says(&scratch.run("analyze bare.sass"), 0, &["at most ~", "nvdisasm"]);
    assert_says(&scratch.run("check bare.sass --min-fma-utilization 1"), 2, &["nvdisasm"]);
}

#[test]
fn tune_leaves_roles_alone() {
    assert_says(&folder().run("tune k.sass --kernel four_stages --block-size 384"), 2, &["roles"]);
}

#[test]
fn the_timeline_has_a_lane_for_each_role_and_engine() {
    let scratch = folder();
    assert_says(&scratch.run("plot k.sass --kernel one_stage --block-size 384 --chart timeline -o t.svg"), 0, &[]);
    let svg = read(scratch.path("t.svg"));
    assert!(["matrix pipe", "copy engine", "producer", "consumer"].iter().all(|lane| svg.contains(lane)));
}

/// Eight waves load and then multiply, with a barrier after each. `lead` runs before the loop in waves 4 to 7.
fn ping_pong(lead: &str) -> f64 {
    let loads = numbered("ds_read_b128 v[#0:#3], v1", 1..=9);
    let products = "v_mfma_f32_32x32x8_f16 a[0:15], v[10:11], v[20:21], a[0:15]\n".repeat(8);
    let code = format!(
        "k: / v_lshlrev_b32 v1, 4, v0 / v_readfirstlane_b32 s0, v0 / s_cmpk_lt_u32 s0, 0x100 / s_cbranch_scc1 L / {lead} / \
         L: / {loads} / s_waitcnt lgkmcnt(0) / s_barrier / {products}s_barrier / s_cmp_lg_u32 s20, s21 / s_cbranch_scc1 L / s_endpgm / \
         .amdhsa_kernel k / .amdhsa_group_segment_fixed_size 65536 / .end_amdhsa_kernel"
    );
    utilization(&kernel_with("gfx942", &code, |options| options.settings.block_size = block(512)))
}

#[test]
fn waves_that_are_held_half_an_iteration_apart_hide_each_other() {
    let (together, apart) = (ping_pong("s_nop 0"), ping_pong("s_barrier"));
    assert!(together < 0.55 && apart > 1.4 * together, "{together} {apart}");
}

#[test]
fn work_between_a_barriers_signal_and_its_wait_hides_it() {
    let cycles = |body: String| hot("gfx1201", &body, 1).cycles;
    let work = products(64);
    let split = cycles(format!("s_barrier_signal -1 / {work} / s_barrier_wait -1"));
    let whole = cycles(format!("{work} / s_barrier_signal -1 / s_barrier_wait -1"));
    assert!(split < cycles(work) + 5.0 && whole > split + 5.0, "{split} {whole}");
}

#[test]
fn loads_straight_to_lds_count_as_traffic() {
    for (load, bytes) in
        [("global_load_lds_dwordx4 v[2:3], off", 1024), ("buffer_load_dword v1, s[0:3], 0 offen lds", 256)]
    {
        let region = hot("gfx950", &format!("{load} / s_waitcnt vmcnt(0)"), 1);
        assert_eq!(region.global_memory.traffic.bytes, Some(bytes), "{load}");
        assert!(region.cycles > 100.0, "{load}");
    }
}
