//! Reads the launch facts that Triton keeps beside each kernel in its cache.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{BlockSize, files};

#[derive(Deserialize)]
struct Metadata {
    num_warps: u32,
    warp_size: u32,
    shared: u32,
}

/// Where Triton would keep the facts of this file.
pub fn metadata_beside(code: &Path) -> Option<PathBuf> {
    code.extension().filter(|own| ["amdgcn", "hsaco", "cubin", "sass"].iter().any(|known| own == known))?;
    Some(code.with_extension("json")).filter(|path| path.is_file())
}

/// The block size and dynamic shared memory. `None` where the file is not Triton's: another tool's JSON can have the
/// same name.
pub fn launch_in(path: &Path) -> Option<(BlockSize, u32)> {
    let Metadata { num_warps, warp_size, shared } = serde_json::from_str(&files::read_text(path).ok()?).ok()?;
    Some((BlockSize::new(&[num_warps.checked_mul(warp_size)?])?, shared))
}
