//! The launch facts that Triton keeps beside each kernel in its cache.

use std::path::Path;

use serde::Deserialize;

use super::files;

#[derive(Deserialize)]
pub struct Metadata {
    num_warps: u32,
    warp_size: u32,
    /// Dynamic shared memory, in bytes.
    pub shared: u32,
}

impl Metadata {
    /// `None` where the file is not Triton's: another tool's JSON can have the same name.
    pub fn beside(code: &Path) -> Option<Self> {
        code.extension().filter(|own| ["amdgcn", "hsaco", "cubin", "sass"].iter().any(|known| own == known))?;
        let path = Some(code.with_extension("json")).filter(|path| path.is_file())?;
        serde_json::from_str(&files::read_text(&path).ok()?).ok()
    }

    pub fn block_size(&self) -> u32 {
        self.num_warps.saturating_mul(self.warp_size)
    }
}
