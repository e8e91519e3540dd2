//! Declares the commands and their options.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgGroup, Args, Parser, Subcommand, ValueEnum, value_parser};
use warpwave_findings::{Arguments, BlockSize, Grid, Percent};
use warpwave_reports::charts::{Chart, ChartOptions};

use super::values::{format_and_file, line_range, order, symbol, trip_count};
use crate::render::{CheckFormat, Format};
use crate::{Order, Place};

const EXAMPLES: &str = "Examples:
  warpwave analyze gemm.s
  cuobjdump -sass -res-usage a.out | warpwave analyze - --kernel 'sgemm*' --block-size 256
  warpwave predict gemm.s --kernel sgemm_8x8 --grid 8x8 --block-size 256 --args ptr,ptr,ptr,1024
  warpwave compare gemm.sass gemm.s
  warpwave check gemm.s --kernel sgemm_8x8 --block-size 256 --min-fma-utilization 70

Exit status: 0 fine, 1 a gate failed, 2 cannot tell or bad input.";

/// How much of a GPU's multiply-add peak can a kernel's hot loop use, and how long does a launch take? Reads NVIDIA SASS and AMD listings; needs no GPU.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// The verdict on each kernel, on one screen; for many kernels, one row each
    #[command(after_help = examples(&["analyze gemm.s", "analyze gemm.sass --kernel sgemm_8x8 --block-size 256 --memory dram", "analyze build --summary --sort utilization", "analyze gemm.s --format json --advice"]))]
    Analyze(Analyze),
    /// The time of a whole launch, what bounds it, and where it goes
    #[command(after_help = examples(&["predict gemm.s --kernel sgemm_8x8 --grid 8x8 --block-size 256 --args ptr,ptr,ptr,1024", "predict --launches launches.yaml --format csv"]))]
    Predict(Predict),
    /// Predicted against measured times, and a model file that fits them
    #[command(after_help = examples(&["calibrate --launches launches.yaml -o my-card.yaml --plot fit.svg"]))]
    Calibrate(Calibrate),
    /// One column for each kernel, across vendors
    #[command(after_help = examples(&["compare gemm.sass gemm.s --kernel sgemm_8x8", "compare build --format markdown --sort utilization --reverse"]))]
    Compare(Compare),
    /// The hot region line by line: lost cycles and their causes, live registers, chains and waits. With a launch, the whole kernel
    #[command(after_help = examples(&["annotate gemm.s --kernel sgemm_tiled", "annotate gemm.sass --kernel sgemm_8x8 --format csv"]))]
    Annotate(Annotate),
    /// The gate: exit 1 where a kernel falls short, 2 where that cannot be told
    #[command(after_help = examples(&["check gemm.s --kernel sgemm_8x8 --min-fma-utilization 70", "check build --baseline baseline.json --update-baseline", "check build --baseline baseline.json -o sarif=gate.sarif"]))]
    Check(Check),
    /// What changed between two listings or folders, and whether the results stay the same; or what one patch changes
    #[command(after_help = examples(&["diff old.s new.s", "diff old.s new.s --ignore-registers --format markdown"]))]
    Diff(Diff),
    /// Reschedule the hot loop, with edits that are shown to change no result
    #[command(after_help = examples(&["tune gemm.sass --kernel sgemm_8x8 --block-size 256 -o tuned.sass", "tune gemm.s --kernel sgemm_8x8"]))]
    Tune(Tune),
    /// Draw a chart, as SVG or PNG
    #[command(after_help = examples(&["plot gemm.sass gemm.s --chart cycles -o cycles.svg", "plot --launches launches.yaml --chart speedup -o speedup.png", "plot gemm.s --kernel sgemm_8x8 --chart timeline --theme dark -o timeline.png"]))]
    Plot(Plot),
    /// Write one HTML page that works offline
    #[command(after_help = examples(&["report gemm.sass gemm.s -o report.html", "report --launches launches.yaml --sort time -o report.html"]))]
    Report(Report),
    /// Where the waves of a umr dump stand, and the loops that they are in
    #[command(after_help = examples(&["waves dump.txt"]))]
    Waves(Waves),
    /// List the targets and devices, or one model's numbers with their sources
    #[command(after_help = examples(&["models", "models gfx942"]))]
    Models(Models),
    /// Print the JSON Schema of the policy, the baseline, a model or launches file, or a command's JSON output
    #[command(after_help = examples(&["schema policy"]))]
    Schema {
        #[arg(value_parser = warpwave_reports::schemas::names())]
        name: String,
    },
    /// Print the script that makes a shell complete warpwave's commands
    #[command(after_help = examples(&["completions bash"]))]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = examples(&["man -o man/man1"]))]
    Man {
        /// Write it to this folder instead, with a page for each command
        #[arg(short, long, value_name = "FOLDER")]
        output: Option<PathBuf>,
    },
}

fn examples(commands: &[&str]) -> String {
    commands.iter().fold("Examples:".into(), |text, command| text + "\n  warpwave " + command)
}

#[derive(Args)]
pub struct Analyze {
    /// One row for each kernel, as a table of more than 8 has by default
    #[arg(long, conflicts_with = "full")]
    pub summary: bool,
    /// One screen for each kernel, however many there are
    #[arg(long)]
    pub full: bool,
    /// Add advice to the JSON, as screens have it; this takes several more simulations
    #[arg(long, conflicts_with = "summary")]
    pub advice: bool,
    #[command(flatten)]
    pub sorting: Sorting,
    #[command(flatten)]
    pub show: Show,
}

#[derive(Args)]
#[command(group = ArgGroup::new("launched").args(["grid", "launches"]).required(true))]
#[command(mut_args = for_launches)]
pub struct Predict {
    /// Listings or binaries; `-` is standard input
    #[arg(value_name = "PATH", required_unless_present = "launches", conflicts_with = "launches")]
    pub paths: Vec<PathBuf>,
    /// Many launches at once; see docs/predict.md
    #[arg(long, value_name = "FILE", conflicts_with = "args")]
    pub launches: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub launch: Launch,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(mut_args = for_launches)]
pub struct Calibrate {
    /// Launches with their `measured_microseconds`; see docs/predict.md
    #[arg(long, value_name = "FILE")]
    pub launches: PathBuf,
    /// The model file to write, for --model
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace a model file that exists
    #[arg(long, requires = "output")]
    pub force: bool,
    /// Leave a number as it is, such as launch.light_clock or h100:memory.dram; may be repeated
    #[arg(long, value_name = "NUMBER")]
    pub keep: Vec<String>,
    /// Also draw predicted against measured times, in an .svg or .png file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub conditions: Conditions,
    #[command(flatten)]
    pub shared: Shared,
}

/// A launch runs the whole kernel and works out where its data is, so the options on one loop do not apply.
fn for_launches(argument: Arg) -> Arg {
    match argument.get_id().as_str() {
        "chosen_loop" | "lines" | "waves" | "memory" => argument.hide(true),
        "device" => argument.help("Such as h100 or mi300x, in place of the target's default device; may be repeated"),
        "trips" => argument.help("The trips of a loop that data ends, named by label or line number; may be repeated"),
        _ => argument,
    }
}

#[derive(Args)]
pub struct Annotate {
    #[command(flatten)]
    pub show: Show,
    #[command(flatten)]
    pub launch: Launch,
}

#[derive(Args)]
#[command(next_help_heading = "The launch")]
pub struct Launch {
    /// Blocks, such as 1024 or 32x32
    #[arg(long, value_name = "BLOCKS")]
    pub grid: Option<Grid>,
    /// The kernel's arguments in order, such as ptr,ptr,4096,0.5,i64:1
    #[arg(long, value_name = "LIST", requires = "grid", allow_hyphen_values = true)]
    pub args: Option<Arguments>,
    #[command(flatten)]
    pub conditions: Conditions,
}

#[derive(Args, Clone, Copy)]
pub struct Conditions {
    /// In place of the clock that the device sustains on such work
    #[arg(long, value_name = "MHZ")]
    pub clock: Option<f64>,
    /// What the caches hold at the start [default: cold]
    #[arg(long, value_enum, ignore_case = true)]
    pub cache: Option<Cache>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Cache {
    Cold,
    /// The launch's data, if it all fits
    Warm,
}

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub sorting: Sorting,
    #[command(flatten)]
    pub show: Show,
}

#[derive(Args)]
pub struct Sorting {
    /// The order of the kernels, the worst first
    #[arg(long, default_value = "file", value_parser = order(), ignore_case = true, value_name = "KEY")]
    pub sort: Order,
    /// Turn that order round
    #[arg(long)]
    pub reverse: bool,
}

#[derive(Args)]
pub struct Show {
    /// Listings or folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Check {
    /// Listings or folders, in place of the policy's inputs; `-` is standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The least FMA utilization for every kernel, from 0 to 100
    #[arg(long, value_name = "PERCENT")]
    pub min_fma_utilization: Option<Percent>,
    /// Inputs, launch facts and rules; see docs/gate.md [default: warpwave.yaml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Fail where a kernel is slower than in this file, or is gone
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write this run's results to the baseline
    #[arg(long)]
    pub update_baseline: bool,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: CheckFormat,
    /// Also write a format to a file, such as sarif=out.sarif; may be repeated
    #[arg(short, long, value_name = "FORMAT=FILE", value_parser = format_and_file)]
    pub output: Vec<(CheckFormat, PathBuf)>,
    /// Blocks, such as 1024 or 32x32. The baseline then compares the time of this launch
    #[arg(long, value_name = "BLOCKS")]
    pub grid: Option<Grid>,
    /// The kernel's arguments in order, such as ptr,ptr,4096,0.5,i64:1
    #[arg(long, value_name = "LIST", requires = "grid", allow_hyphen_values = true)]
    pub args: Option<Arguments>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Diff {
    /// A listing or a folder; alone, a unified diff of listings
    pub old: PathBuf,
    /// A listing or a folder
    pub new: Option<PathBuf>,
    /// Do not count the renaming of registers as a change
    #[arg(long)]
    pub ignore_registers: bool,
    /// Print a patch as it is read, with any lost line breaks put back
    #[arg(long, conflicts_with_all = ["new", "format", "ignore_registers"])]
    pub print_repaired: bool,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Tune {
    /// A listing; `-` is standard input
    pub path: PathBuf,
    /// Write the tuned listing here, in place of printing a patch; `-` is standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace a listing that exists
    #[arg(long, requires = "output")]
    pub force: bool,
    /// Of the summary. JSON holds the patch too
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Plot {
    #[command(flatten)]
    pub exhibits: Exhibits,
    #[arg(long, default_value = "cycles", value_parser = PossibleValuesParser::new(Chart::names()).try_map(|name| name.parse::<Chart>()))]
    pub chart: Chart,
    /// An .svg or .png file
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Also write the chart's data to this file, as CSV
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
    /// In pixels: a width, or a width and a height such as 1200x600. A PNG has twice as many each way
    #[arg(long, value_name = "WIDTH[xHEIGHT]", value_parser = ChartOptions::size)]
    pub size: Option<(u32, Option<u32>)>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub theme: ThemeName,
    #[command(flatten)]
    pub captions: Captions,
    #[command(flatten)]
    pub launch: Launch,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    pub exhibits: Exhibits,
    /// The HTML file; `-` is standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub captions: Captions,
    #[command(flatten)]
    pub launch: Launch,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Exhibits {
    /// Listings or folders; `-` is standard input
    #[arg(value_name = "PATH", required_unless_present_any = ["launches", "policy"])]
    pub paths: Vec<PathBuf>,
    /// Whole launches, each with its own listing, label, block and device; see docs/predict.md
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "grid", "chosen_loop", "lines", "waves", "memory"])]
    pub launches: Option<PathBuf>,
    /// Take the inputs, the devices and each kernel's block and launches from a policy; see docs/gate.md
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
}

#[derive(Args)]
pub struct Captions {
    /// In place of the default title
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// A name to show for a kernel; give one for each, in the order of `analyze`
    #[arg(long, value_name = "TEXT")]
    pub label: Vec<String>,
    /// Chart at most this many: the first by --sort, or else the worst [default: all launches; 12 kernels; 3 for a timeline or a tile]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=ChartOptions::MOST as i64))]
    pub top: Option<u32>,
    #[command(flatten)]
    pub sorting: Sorting,
}

#[derive(Args)]
pub struct Waves {
    /// The output of `umr -O halt_waves -wa`; `-` is standard input
    pub dump: PathBuf,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

#[derive(Args)]
pub struct Models {
    /// A target or a device
    pub target: Option<String>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Add a model file; see docs/models.md
    #[arg(long, value_name = "FILE")]
    pub model: Vec<PathBuf>,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "What to analyze, and how")]
pub struct Shared {
    /// Such as sm_90 or gfx942: for listings that name no target, or to pick one from a fat binary or a folder
    #[arg(long)]
    pub target: Option<String>,
    /// Such as h100 or mi300x, in place of the target's default device; one for each target
    #[arg(long)]
    pub device: Vec<String>,
    /// Only kernels with this name or glob; may be repeated
    #[arg(long, value_name = "NAME")]
    pub kernel: Vec<String>,
    /// Take this loop as the hot region: a label, or a line number inside the loop
    #[arg(long = "loop", value_name = "LABEL", conflicts_with = "lines")]
    pub chosen_loop: Option<Place>,
    /// Take these lines of the file as a loop body
    #[arg(long, value_name = "FIRST-LAST", value_parser = line_range)]
    pub lines: Option<RangeInclusive<u32>>,
    /// The trip count of an inner loop, named by label or line number; may be repeated
    #[arg(long, value_name = "LABEL=N", value_parser = trip_count)]
    pub trips: Vec<(Place, u32)>,
    /// Threads per block, such as 256 or 16x16
    #[arg(long, value_name = "THREADS")]
    pub block_size: Option<BlockSize>,
    /// Dynamic shared memory per block, on top of what the listing declares
    #[arg(long, value_name = "BYTES")]
    pub shared_bytes: Option<u32>,
    /// Vector registers per lane, for listings that do not declare them
    #[arg(long, value_name = "N")]
    pub registers: Option<u32>,
    /// Simulate this many waves per SIMD, whatever the occupancy
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64))]
    pub waves: Option<u32>,
    /// Lanes per wave, for RDNA listings that do not say
    #[arg(long, value_name = "LANES", value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|text| text.parse::<u32>()))]
    pub wave_size: Option<u32>,
    /// Also look here for the files that AMD assembly includes; may be repeated
    #[arg(short = 'I', long, value_name = "FOLDER")]
    pub include: Vec<PathBuf>,
    /// Define a symbol for AMD assembly; may be repeated
    #[arg(short = 'D', long, value_name = "NAME[=N]", value_parser = symbol)]
    pub define: Vec<(String, i64)>,
    /// Where all global loads find their data [default: DRAM for what no other wave reads, else L2]
    #[arg(long, value_enum, ignore_case = true)]
    pub memory: Option<Memory>,
    /// Add a model file; see docs/models.md
    #[arg(long, value_name = "FILE")]
    pub model: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Memory {
    L1,
    L2,
    Dram,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ThemeName {
    #[default]
    Light,
    Dark,
}
