//! Reads the facts that Triton keeps beside each kernel in its cache.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::{Arguments, BlockSize, Grid, LaunchSettings, files};

/// The options that a config can set, each with the value that goes without saying.
const OPTIONS: [(&str, u64); 6] = [
    ("num_stages", u64::MAX),
    ("num_ctas", 1),
    ("maxnreg", 0),
    ("waves_per_eu", 0),
    ("matrix_instr_nonkdim", 0),
    ("kpack", 1),
];

#[derive(Deserialize)]
struct Metadata {
    num_warps: u32,
    warp_size: u32,
    shared: u32,
    warpwave: Option<Addition>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

/// What the Python package adds for the gate, since each config has a grid of its own.
#[derive(Deserialize)]
struct Addition {
    variant: String,
    grid: Grid,
    args: Arguments,
}

#[derive(Clone)]
pub struct Config {
    pub block_size: BlockSize,
    /// Dynamic.
    pub shared_bytes: u32,
    /// Such as `num_warps=8 num_stages=3`.
    pub variant: String,
    pub has_clusters: bool,
    pub launch: Option<LaunchSettings>,
}

/// Where Triton would keep the facts of this file.
pub fn metadata_beside(code: &Path) -> Option<PathBuf> {
    code.extension().filter(|own| ["amdgcn", "hsaco", "cubin", "sass"].iter().any(|known| own == known))?;
    Some(code.with_extension("json")).filter(|path| path.is_file())
}

/// `None` where the file is not Triton's: another tool's JSON can have the same name.
pub fn config_in(path: &Path) -> Option<Config> {
    let Metadata { num_warps, warp_size, shared, warpwave, others } =
        serde_json::from_str(&files::read_text(path).ok()?).ok()?;
    let option = |(name, usual): (&str, u64)| {
        others.get(name)?.as_u64().filter(|&value| value != usual).map(|value| format!(" {name}={value}"))
    };
    let options = || format!("num_warps={num_warps}{}", String::from_iter(OPTIONS.into_iter().filter_map(option)));
    Some(Config {
        block_size: BlockSize::new(&[num_warps.checked_mul(warp_size)?])?,
        shared_bytes: shared,
        variant: warpwave.as_ref().map_or_else(options, |added| warpwave_ir::printable(&added.variant)),
        has_clusters: others.get("num_ctas").and_then(Value::as_u64).is_some_and(|blocks| blocks > 1),
        launch: warpwave.map(|added| LaunchSettings::new(added.grid, added.args)),
    })
}
