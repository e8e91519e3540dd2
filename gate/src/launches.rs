//! Reads a file that lists launches.

use std::num::NonZeroU64;

use schemars::JsonSchema;
use serde::Deserialize;
use warpwave_findings::{Arguments, BlockSize, CacheState, Formula, Grid};
use warpwave_models::check_yaml;

use crate::Problem;
use crate::policy::explain;

const VERSION: u32 = 1;
const MOST_SIZES: usize = 200;

/// What `--launches` reads. Paths are relative to this file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Launches {
    /// The format's version, 1.
    version: Option<u32>,
    /// This and `sizes` are for the launches that give none of their own.
    n: Option<u64>,
    sizes: Option<Sizes>,
    pub launches: Vec<ListedLaunch>,
}

/// The values of `n` for the chart of time against size.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sizes {
    from: u64,
    to: u64,
    step: NonZeroU64,
}

impl Sizes {
    pub fn all(self) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(self.from), move |size| size.checked_add(self.step.get()))
            .take_while(move |&size| size <= self.to)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListedLaunch {
    /// A listing or a binary.
    pub listing: String,
    /// A name or glob, where the listing has several.
    pub kernel: Option<String>,
    /// What reports call it.
    pub label: Option<String>,
    /// As `--target`.
    pub target: Option<String>,
    /// As `--device`.
    pub device: Option<String>,
    /// The problem size, which `grid` and `args` may be written in.
    pub n: Option<u64>,
    pub sizes: Option<Sizes>,
    pub grid: Formula<Grid>,
    /// May be left out where the listing declares it.
    pub block_size: Option<BlockSize>,
    /// Dynamic shared memory per block.
    pub shared_bytes: Option<u32>,
    #[serde(default)]
    pub args: Formula<Arguments>,
    /// As `--cache`.
    pub cache: Option<CacheState>,
    /// As `--clock`.
    pub clock_mhz: Option<f64>,
    /// The mean of many launches in a row.
    pub measured_microseconds: Option<f64>,
}

impl Launches {
    pub fn parse(file: &str, text: &str) -> Result<Self, Problem> {
        let problem = |message: String| Problem::new(Some(file.into()), None, message);
        check_yaml(text).map_err(|why| problem(format!("this is no usable list of launches: {why}")))?;
        let mut list: Self = serde_yaml::from_str(text).map_err(|error| explain(file, &error))?;
        for launch in list.launches.iter_mut().filter(|it| it.grid.has_size() || it.args.has_size()) {
            (launch.n, launch.sizes) = (launch.n.or(list.n), launch.sizes.or(list.sizes));
        }
        let count = |sizes: Sizes| sizes.all().take(MOST_SIZES + 1).count();
        if list.launches.iter().filter_map(|it| it.sizes).any(|sizes| !(1..=MOST_SIZES).contains(&count(sizes))) {
            return Err(problem(format!("`sizes` must give from 1 to {MOST_SIZES} values")));
        }
        let is_odd =
            |launch: &ListedLaunch| launch.measured_microseconds.is_some_and(|time| !(1e-3..1e12).contains(&time));
        match (list.version, list.launches.iter().position(is_odd)) {
            (Some(version), _) if version != VERSION => {
                Err(problem(format!("this warpwave reads version {VERSION} of the launches format, not {version}")))
            }
            (_, Some(index)) => Err(problem(format!("launch {}: `measured_microseconds` must be above 0", index + 1))),
            _ if list.launches.is_empty() => Err(problem("`launches` is empty".into())),
            _ => Ok(list),
        }
    }
}
