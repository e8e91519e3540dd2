//! Turns binaries into listings with the vendors' disassemblers, in parts that hold only the selected kernels.

mod attributes;
mod bundle;
mod code_object;
mod cuda;
mod descriptor;
mod error;
mod format;
mod part;
mod tools;

use std::fs::File;
use std::path::Path;

pub use error::BinaryError;
use error::Result;
use format::{CUDA_SECTIONS, Format, HIP_SECTION};
pub use format::{holds_gpu_code, is_binary};
use object::{Object, ObjectSection, ReadCache};
use part::Part;
pub use tools::look_for_tools_in;

use crate::analyzer::Analyzer;

/// In file order. `None` where the file is no binary.
pub fn parts(path: &Path, analyzer: &Analyzer) -> Result<Option<Vec<Part>>> {
    if !path.is_file() {
        return Ok(None);
    }
    let path = &path.canonicalize()?;
    let parts = |format| match format {
        Format::Bundle => bundle::parts(&std::fs::read(path)?, analyzer)?.ok_or(BinaryError::EmptyBundle),
        Format::CodeObject => code_object::parts(&std::fs::read(path)?, analyzer),
        Format::Cubin => cuda::parts_of_cubin(path, analyzer),
        Format::FatBinary | Format::Archive => cuda::parts(path, analyzer),
        Format::HostCode => parts_of_host_code(path, analyzer),
    };
    Format::of_file(path)?.map(parts).transpose()
}

fn parts_of_host_code(path: &Path, analyzer: &Analyzer) -> Result<Vec<Part>> {
    let cache = ReadCache::new(File::open(path)?);
    let file = object::File::parse(&cache)?;
    let for_amd = file.section_by_name(HIP_SECTION).map(|section| bundle::parts(section.data()?, analyzer));
    let for_amd = for_amd.transpose()?.flatten();
    let has_cuda = CUDA_SECTIONS.iter().any(|name| file.section_by_name(name).is_some());
    if !has_cuda && for_amd.is_none() {
        return Err(BinaryError::NoDeviceCode);
    }
    let for_nvidia = has_cuda.then(|| cuda::parts(path, analyzer)).transpose()?;
    Ok(for_amd.into_iter().chain(for_nvidia).flatten().collect())
}
