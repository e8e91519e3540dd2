//! What a launch runs and moves, held to what follows from its source, and to a run of every trip of every block.

use std::path::Path;

use warpwave::findings::{Bottleneck, LaunchReport};
use warpwave::{CacheState, Code, LaunchSettings, Options, Session, SessionError};

use crate::support::*;

const LISTINGS: [&str; 2] = ["tests/corpus/launches/sm_86.sass", "tests/corpus/launches/gfx942.s"];
const MIB: f64 = 1048576.0;

/// One of the kernels of `launches.cu`.
pub fn try_launch(
    listing: impl AsRef<Path>,
    (kernel, grid, n): (&str, &str, u64),
    set: impl FnOnce(&mut Options, &mut LaunchSettings),
) -> Result<LaunchReport, SessionError> {
    let mut options = Options::default();
    (options.kernels, options.settings.block_size) = (vec![kernel.into()], block(128));
    let mut launch = LaunchSettings::new(grid.parse().unwrap(), format!("ptr,ptr,{n}").parse().unwrap());
    set(&mut options, &mut launch);
    Ok(Session::new().predict(&[root().join(listing)], options, &launch)?.remove(0))
}

fn launch(listing: impl AsRef<Path>, which: (&str, &str, u64)) -> LaunchReport {
    try_launch(listing, which, |_, _| {}).unwrap()
}

/// A kernel, its blocks and its `n`, and the multiply-adds of a thread by block, thread and `n`.
type Loop = (&'static str, u64, u64, fn(u64, u64, u64) -> u64);

pub const LOOPS: [Loop; 16] = [
    ("counted", 10, 100_000, |_, _, n| n),
    ("down_to_zero", 10, 100_001, |_, _, n| n),
    ("wide", 2, 100_000, |_, thread, n| (n * n - thread).div_ceil(128)),
    ("by_lane", 10, 50_000, |_, thread, n| (n - thread).div_ceil(7)),
    ("by_block", 300, 50, |block, _, n| n * (block + 1)),
    ("triangle", 4, 2000, |_, _, n| n * (n + 1) / 2),
    ("square_root", 4, 3000, |_, _, n| (n * 1000 - 1).isqrt() + 1),
    ("coarse_exit", 4, 100, |_, _, n| (n * 128).div_ceil(3)),
    ("second_half", 4, 10_000, |_, _, n| n + 3 * (n - n / 2)),
    ("ring", 4, 30_000, |_, _, n| 2 * n),
    ("ragged", 1000, 77_777, |block, thread, n| 100 * u64::from(block * 128 + thread < n)),
    ("divided", 100, 97, |block, thread, n| (block * 128 + thread + 5000) / n),
    ("periodic", 4, 6400, |_, _, n| n + n / 64 * 500),
    ("capped", 4, 6400, |_, _, n| 64 * n - 64 * 65 / 2),
    ("by_float", 4, 6400, |_, _, n| n),
    ("by_depth", 4, 6400, |_, _, n| n),
];

#[track_caller]
pub fn assert_does_its_work(listing: &Path, (kernel, blocks, n, multiply_adds): Loop) {
    let report = launch(listing, (kernel, &blocks.to_string(), n));
    let threads = (0..blocks).flat_map(|block| (0..128).map(move |thread| (block, thread)));
    let flops = 2.0 * threads.map(|(block, thread)| multiply_adds(block, thread, n) as f64).sum::<f64>();
    assert!((report.flops / flops - 1.0).abs() < 0.01, "{kernel} of {listing:?}: {} for {flops}", report.flops);
    assert_eq!(report.diagnostics, [], "{kernel} of {listing:?}");
}

#[test]
fn loops_do_the_work_of_their_source() {
    LISTINGS
        .into_iter()
        .for_each(|listing| LOOPS.into_iter().for_each(|own| assert_does_its_work(listing.as_ref(), own)));
}

#[test]
fn blocks_that_differ_between_the_grids_corners_are_found() {
    for listing in LISTINGS {
        for (kernel, working_blocks) in [("interior", 800.0), ("odd_blocks", 2048.0)] {
            assert_near(launch(listing, (kernel, "4096", 1000)).flops, working_blocks * 128.0 * 2000.0, 0.05);
        }
    }
}

#[test]
fn a_counted_loop_that_data_may_end_runs_to_its_count() {
    for listing in LISTINGS {
        let report = launch(listing, ("counted_or_large", "4", 5000));
        assert_near(report.flops, 4.0 * 128.0 * 2.0 * 5000.0, 0.01);
        assert_eq!(Vec::from_iter(report.diagnostics.iter().map(|it| it.code)), [Code::DataDependent]);
    }
}

#[test]
fn each_byte_crosses_to_dram_once_where_the_caches_allow() {
    for listing in LISTINGS {
        for (which, read, written) in [
            (("copy", "8192", 0), 4.0, 4.0),
            (("transposed", "32x4096", 4096), 64.0, 64.0),
            (("rows_above", "32x4096", 4096), 64.0, 64.0),
            (("shuffled", "8192", 1024), 1.0, 4.0),
            (("handed_on", "8192", 128), 4.0, 4.0),
            (("two_passes", "4096", 512), 8.0, 8.0),
            // Each row is gone from the caches before its second pass.
            (("two_passes", "1024", 1 << 20), 8192.0, 4096.0),
        ] {
            let report = launch(listing, which);
            let shares = [report.dram_read_bytes / MIB / read, report.dram_write_bytes / MIB / written];
            assert!(shares.iter().all(|share| (share - 1.0).abs() < 0.05), "{which:?} of {listing}: {shares:?}");
            assert_eq!(report.diagnostics, [], "{which:?} of {listing}");
        }
    }
}

#[test]
fn a_strided_load_fetches_a_sector_for_each_lane() {
    for (listing, sector) in LISTINGS.into_iter().zip([32.0, 128.0]) {
        let [dense, strided] = [1, 64].map(|stride| launch(listing, ("strided", "65536", stride)));
        assert_near(strided.dram_read_bytes, 65536.0 * 128.0 * sector, 0.01);
        let advice = &strided.advice[0];
        assert!(advice.action.contains(&format!("loads use 4 of each {sector} bytes")), "{advice:?}");
        assert_near(advice.microseconds, dense.microseconds, 0.1);
    }
}

#[test]
fn sampling_gives_what_a_full_execution_does() {
    let loops = [
        ("counted", "20", 600),
        ("by_lane", "6", 3000),
        ("by_block", "40", 10),
        ("triangle", "3", 60),
        ("ragged", "50", 5000),
    ];
    let memory = [
        ("rows_above", "4x512", 512),
        ("transposed", "4x512", 512),
        ("shuffled", "2048", 64),
        ("two_passes", "48", 16384),
    ];
    for (listing, which) in
        LISTINGS.into_iter().flat_map(|it| loops.into_iter().chain(memory).map(move |own| (it, own)))
    {
        let (sampled, full) =
            (launch(listing, which), try_launch(listing, which, |_, it| it.is_exhaustive = true).unwrap());
        let figures = |it: &LaunchReport| [it.flops, it.dram_read_bytes, it.dram_write_bytes, it.microseconds];
        for ((own, whole), tolerance) in figures(&sampled).into_iter().zip(figures(&full)).zip([0.02, 0.05, 0.05, 0.08])
        {
            assert!((own - whole).abs() <= tolerance * whole, "{which:?} of {listing}: {own} for {whole}");
        }
    }
}

#[test]
fn what_data_decides_is_named_with_its_line() {
    for listing in LISTINGS {
        let gather = launch(listing, ("gathered", "65536", 0));
        assert_eq!(Vec::from_iter(gather.diagnostics.iter().map(|it| it.code)), [Code::DataDependent]);
        assert!(gather.most_microseconds > 3.0 * gather.microseconds, "the range covers a scattered gather");

        let open = launch(listing, ("until_small", "4", 0));
        let exit = open.diagnostics.iter().find(|it| it.message.contains("--trips")).unwrap().line;
        let trips =
            |options: &mut Options, _: &mut _| options.settings.trips = vec![(warpwave::Place::Line(exit), 5000)];
        let given = try_launch(listing, ("until_small", "4", 0), trips).unwrap();
        assert_eq!([open.flops, given.flops], [1.0, 5000.0].map(|trips| trips * 2.0 * 512.0));

        assert_eq!(launch(listing, ("quotient", "4", 0)).diagnostics, [], "a division skips its slow path");
    }
}

#[test]
fn one_block_too_many_costs_a_round() {
    let time = |blocks: u32| launch(LISTINGS[0], ("counted", &blocks.to_string(), 100_000));
    let rounds = time(1).rounds;
    let full = (rounds.units * rounds.resident_blocks) as u32;
    let [one, exact, over] = [1, full, full + 1].map(time);
    assert_eq!(one.bottleneck, Bottleneck::Grid);
    // The lone block runs at the light clock in one launch, and at the loaded clock in the other.
    assert_near(over.microseconds, exact.microseconds + one.microseconds, 0.05);
    assert!(over.advice[0].action.contains(&format!("{} blocks on 82 SMs leave 1", full + 1)), "{:?}", over.advice);
    assert_near(over.phases.iter().map(|phase| phase.microseconds).sum(), over.microseconds, 0.001);
}

#[test]
fn the_clock_sets_the_time_of_arithmetic_and_not_of_a_stream() {
    let ratio = |which| {
        let at = |clock| try_launch(LISTINGS[0], which, |_, it| it.clock_mhz = Some(clock)).unwrap().microseconds;
        at(1200.0) / at(2400.0)
    };
    assert_near(ratio(("counted", "984", 100_000)), 2.0, 0.01);
    assert_near(ratio(("two_passes", "8192", 65536)), 1.0, 0.03);
}

#[test]
fn warm_caches_hold_only_what_fits() {
    let read =
        |grid| try_launch(LISTINGS[0], ("copy", grid, 0), |_, it| it.cache = CacheState::Warm).unwrap().dram_read_bytes;
    assert_eq!([read("2048"), read("65536")], [0.0, 32.0 * MIB]);
}

#[test]
fn atomics_on_one_address_take_turns() {
    let [one, apart] = [128, 1].map(|lanes| launch(LISTINGS[0], ("one_counter", "65536", lanes)));
    assert_eq!(one.bottleneck, Bottleneck::Atomics);
    assert!(one.microseconds > 20.0 * apart.microseconds, "{} and {}", one.microseconds, apart.microseconds);
}

#[test]
fn lanes_past_a_buffer_descriptors_size_touch_nothing() {
    let listing = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\nk:\ns_load_dwordx2 s[4:5], s[0:1], 0\n\
        s_load_dword s6, s[0:1], 16\nv_lshlrev_b32 v0, 2, v0\ns_waitcnt lgkmcnt(0)\n\
        buffer_load_dword v1, v0, s[4:7], 0 offen\ns_waitcnt vmcnt(0)\ns_endpgm\n\
        .amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel\n";
    let scratch = Scratch::new();
    let read = |size| launch(scratch.write("k.s", listing).path("k.s"), ("k", "1", size)).dram_read_bytes;
    assert_eq!([read(0), read(192), read(4096)], [0.0, 192.0, 512.0]);
}

#[test]
fn the_streams_that_were_fitted_stay_close() {
    let file = root().join("validation/launches/streams.yaml");
    let reports = Session::new().predict_launches(&file, Options::default(), Default::default()).unwrap();
    let errors = reports.iter().map(|it| (it.microseconds / it.launch.measured_microseconds.unwrap() - 1.0).abs());
    let mean = errors.sum::<f64>() / reports.len() as f64;
    assert!(reports.len() == 122 && mean < 0.025, "{mean}");
}

#[test]
fn a_counter_that_is_spilled_still_gives_the_trips() {
    let code = "code for sm_86 / Function : k / MOV R1, c[0x0][0x28] ; / STL [R1], RZ ; / .L: / LDL R2, [R1] ; / \
                FFMA R4, R5, R6, R4 ; / IADD3 R2, R2, 0x1, RZ ; / STL [R1], R2 ; / \
                ISETP.LT.AND P0, PT, R2, c[0x0][0x170], PT ; / MOV R2, RZ ; / @P0 BRA `(.L) ; / EXIT ;";
    let scratch = Scratch::new();
    let report = launch(scratch.write("k.sass", code.replace(" / ", "\n")).path("k.sass"), ("k", "10", 1000));
    assert_eq!(report.flops, 2.0 * 1000.0 * 128.0 * 10.0);
}
