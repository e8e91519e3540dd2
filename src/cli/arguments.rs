use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::Place;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use warpwave_analysis::{BlockSize, Percent};
use warpwave_reports::charts::Chart;

const EXAMPLES: &str = "Examples:
  warpwave analyze gemm.s
  cuobjdump -sass -res-usage a.out | warpwave analyze - --kernel 'sgemm*' --block-size 256
  warpwave compare gemm.sm_90.sass gemm.gfx942.s
  warpwave check gemm.s --min-fma-utilization 80

Exit status: 0 fine, 1 a gate failed, 2 cannot tell or bad input.";

/// How much of a GPU's multiply-add peak can a kernel's hot loop use? Reads NVIDIA SASS and AMD listings; needs no GPU.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// The verdict on each kernel, on one screen
    Analyze(Show),
    /// One column for each kernel, across vendors
    Compare(Show),
    /// The hot region line by line: lost cycles and their causes, live registers, chains and waits
    Annotate(Show),
    /// The gate: exit 1 where a kernel falls short, 2 where that cannot be told
    Check(Check),
    /// What changed between two listings or folders, or in one patch
    Diff(Diff),
    /// Draw a chart, as SVG or PNG
    Plot(Plot),
    /// Write one HTML page that works offline
    Report(Report),
    /// Where the waves of a umr dump stand
    Waves(Waves),
    /// List the targets and devices, or one model's numbers with their sources
    Models(Models),
    /// Print the JSON Schema of the policy, the baseline, or a command's JSON output
    Schema {
        #[arg(value_parser = warpwave_reports::schemas::names())]
        name: String,
    },
}

#[derive(Args)]
pub struct Show {
    /// Listings or folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Add advice to the JSON, as tables have it; this takes several more simulations
    #[arg(long)]
    pub advice: bool,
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
    /// Fail where a kernel has lost more than 2% of the utilization in this file, or is gone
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
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Diff {
    /// A listing or a folder; alone, a unified diff of listings
    pub old: PathBuf,
    pub new: Option<PathBuf>,
    /// Do not count the renaming of registers as a change
    #[arg(long)]
    pub ignore_registers: bool,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Plot {
    /// Listings or folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[arg(long, default_value = "cycles", value_parser = PossibleValuesParser::new(Chart::names()).try_map(|name| name.parse::<Chart>()))]
    pub chart: Chart,
    /// An .svg or .png file
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Also write the chart's data to this file, as CSV
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
    /// In pixels: a width, or a width and a height such as 1200x600. A PNG has twice as many each way
    #[arg(long, value_name = "WIDTH[xHEIGHT]", value_parser = size)]
    pub size: Option<(u32, Option<u32>)>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub theme: ThemeName,
    #[command(flatten)]
    pub captions: Captions,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Report {
    /// Listings or folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The HTML file; `-` is standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub captions: Captions,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Captions {
    #[arg(long)]
    pub title: Option<String>,
    /// A name to show for a kernel; give one for each, in the order of `analyze`
    #[arg(long, value_name = "TEXT")]
    pub label: Vec<String>,
    /// Chart at most this many kernels, those with the highest utilization [default: 12; 3 for a timeline]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=48))]
    pub top: Option<u32>,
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

#[derive(Args, Clone)]
#[command(next_help_heading = "What to analyze, and how")]
pub struct Shared {
    /// Such as sm_90 or gfx942: for listings that name no target, or to pick one from a fat binary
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
    /// Simulate this many waves per SIMD, whatever the occupancy
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64))]
    pub waves: Option<u32>,
    /// Lanes per wave, for RDNA listings that do not say
    #[arg(long, value_name = "LANES", value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|text| text.parse::<u32>()))]
    pub wave_size: Option<u32>,
    /// Also look here for the files that AMD assembly includes; may be repeated
    #[arg(short = 'I', value_name = "FOLDER")]
    pub include: Vec<PathBuf>,
    /// Define a symbol for AMD assembly; may be repeated
    #[arg(short = 'D', value_name = "NAME[=N]", value_parser = symbol)]
    pub define: Vec<(String, i64)>,
    /// Where global loads find their data [default: l2]
    #[arg(long, value_enum, ignore_case = true)]
    pub memory: Option<Memory>,
    /// Add a model file; see docs/models.md
    #[arg(long, value_name = "FILE")]
    pub model: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Table,
    /// For a pull-request comment or a job summary
    #[value(alias = "md")]
    Markdown,
    Csv,
    Json,
    /// Annotations for GitHub Actions
    Github,
    Sarif,
    Junit,
}

#[derive(Clone, Copy, ValueEnum)]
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

fn format_and_file(text: &str) -> Result<(CheckFormat, PathBuf), String> {
    let (format, file) = text
        .split_once('=')
        .filter(|(_, file)| !matches!(*file, "" | "-"))
        .ok_or("expected a format and a file, such as sarif=out.sarif")?;
    Ok((CheckFormat::from_str(format, true)?, file.into()))
}

fn line_range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once("..").or(text.split_once(['-', ':'])).unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected two line numbers in rising order, such as 120-380".into()),
    }
}

fn trip_count(text: &str) -> Result<(Place, u32), String> {
    let parsed = text.rsplit_once('=').and_then(|(place, count)| Some((place.parse().ok()?, count.parse().ok()?)));
    parsed
        .filter(|(_, count)| *count > 0)
        .ok_or_else(|| "expected a label or line number and a count, such as .LBB0_2=8".into())
}

fn size(text: &str) -> Result<(u32, Option<u32>), String> {
    let pixels = |text: &str, least| text.trim().parse().ok().filter(|pixels| (least..=4000).contains(pixels));
    let size = match text.split_once(['x', 'X']) {
        Some((width, height)) => pixels(width, 480).zip(pixels(height, 200).map(Some)),
        None => pixels(text, 480).map(|width| (width, None)),
    };
    size.ok_or_else(|| {
        "expected a width from 480 to 4000 and perhaps a height from 200 to 4000, such as 1200x600".into()
    })
}

fn symbol(text: &str) -> Result<(String, i64), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let value = value.strip_prefix("0x").map_or(value.parse(), |hex| i64::from_str_radix(hex, 16));
    value
        .ok()
        .filter(|_| !name.is_empty())
        .map(|value| (name.into(), value))
        .ok_or_else(|| "expected a name and a whole number, such as UNROLL=8".into())
}
