//! Turns binaries into listings with the vendors' disassemblers.
//!
//! A library's disassembly can have gigabytes, so it comes in parts, which hold only the selected kernels.

mod bundle;
mod code_object;
mod cuda;
mod descriptor;
mod tools;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use object::{Object, ObjectSection, ReadCache};

pub use tools::MissingTool;

use crate::Analyzer;

const ELF: &[u8] = b"\x7fELF";
const ARCHIVE: &[u8] = b"!<arch>\n";
const FAT_BINARY: &[u8] = &0xba55_ed50_u32.to_le_bytes();
const AMD_GPU_MACHINE: [u8; 2] = 224u16.to_le_bytes();
const CUDA_MACHINE: [u8; 2] = 190u16.to_le_bytes();
const HIP_SECTION: &str = ".hip_fatbin";
/// Of host code. All but the first are CUDA's.
const GPU_SECTIONS: [&str; 3] = [HIP_SECTION, ".nv_fatbin", "__nv_relfatbin"];

/// Disassembles some kernels.
pub type Part = Box<dyn FnOnce() -> Result<String> + Send>;

/// In file order. `None` where the file is no binary.
pub fn parts(path: &Path, analyzer: &Analyzer) -> Result<Option<Vec<Part>>> {
    if !path.is_file() {
        return Ok(None);
    }
    let (path, head) = (&path.canonicalize()?, head_of(path)?);
    let machine = head.get(18..20).filter(|_| head.starts_with(ELF));
    Ok(Some(match () {
        _ if bundle::MAGICS.iter().any(|magic| head.starts_with(magic)) => {
            let parts = bundle::parts(&std::fs::read(path)?, analyzer)?;
            parts.ok_or_else(|| anyhow::anyhow!("this bundle holds no AMD GPU code"))?
        }
        _ if machine == Some(&AMD_GPU_MACHINE) => code_object::parts(&std::fs::read(path)?, analyzer)?,
        _ if machine == Some(&CUDA_MACHINE) => cuda::parts_of_cubin(path, analyzer)?,
        _ if machine.is_some() => parts_of_host_code(path, analyzer)?,
        _ if head.starts_with(ARCHIVE) || head.starts_with(FAT_BINARY) => cuda::parts(path, analyzer)?,
        _ => return Ok(None),
    }))
}

fn head_of(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(32).read_to_end(&mut head)?;
    Ok(head)
}

/// Whether a file starts as one that can hold GPU code.
pub fn is_binary(head: &[u8]) -> bool {
    [ELF, ARCHIVE, FAT_BINARY].iter().chain(&bundle::MAGICS).any(|magic| head.starts_with(magic))
}

/// Goes by headers alone, so it needs no tool.
pub fn holds_gpu_code(path: &Path) -> Result<bool> {
    let head = head_of(path)?;
    Ok(match head.get(18..20).filter(|_| head.starts_with(ELF)) {
        Some(machine) if machine == AMD_GPU_MACHINE || machine == CUDA_MACHINE => true,
        Some(_) => {
            let cache = ReadCache::new(File::open(path)?);
            let has_section = |file: object::File<_>| GPU_SECTIONS.iter().any(|it| file.section_by_name(it).is_some());
            object::File::parse(&cache).is_ok_and(has_section)
        }
        None if head.starts_with(ARCHIVE) => {
            let bytes = std::fs::read(path)?;
            GPU_SECTIONS.iter().any(|name| memchr::memmem::find(&bytes, name.as_bytes()).is_some())
        }
        None => is_binary(&head),
    })
}

/// A program, a shared library or an object file, with GPU code in a section.
fn parts_of_host_code(path: &Path, analyzer: &Analyzer) -> Result<Vec<Part>> {
    let cache = ReadCache::new(File::open(path)?);
    let file = object::File::parse(&cache)?;
    let for_amd = file.section_by_name(HIP_SECTION).map(|section| bundle::parts(section.data()?, analyzer));
    let for_amd = for_amd.transpose()?.flatten();
    let has_cuda = GPU_SECTIONS[1..].iter().any(|name| file.section_by_name(name).is_some());
    ensure!(has_cuda || for_amd.is_some(), "this binary holds no CUDA or HIP device code");
    let for_nvidia = has_cuda.then(|| cuda::parts(path, analyzer)).transpose()?;
    Ok(for_amd.into_iter().chain(for_nvidia).flatten().collect())
}

/// Splits items into runs whose sizes add up to about `most`.
fn batches<T>(items: impl IntoIterator<Item = T>, most: usize, size: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    let (mut batches, mut total) = (Vec::<Vec<T>>::new(), usize::MAX);
    for item in items {
        if total >= most {
            batches.push(Vec::new());
            total = 0;
        }
        total += size(&item);
        batches.last_mut().expect("one has been started").push(item);
    }
    batches
}
