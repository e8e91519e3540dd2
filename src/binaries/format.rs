//! Tells the kinds of binary apart by their headers, with no tool.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use object::elf::{self, FileHeader64};
use object::{LittleEndian, Object, ReadCache, archive};

pub const PLAIN_BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub const COMPRESSED_BUNDLE: &[u8] = b"CCOB";
const FAT_BINARY: &[u8] = &0xba55_ed50_u32.to_le_bytes();
/// The sections of host code that hold GPU code.
pub const HIP_SECTION: &str = ".hip_fatbin";
pub const CUDA_SECTIONS: [&str; 2] = [".nv_fatbin", "__nv_relfatbin"];

pub type ElfHeader = FileHeader64<LittleEndian>;

#[derive(Clone, Copy)]
pub enum Format {
    /// Clang's offload bundle.
    Bundle,
    /// AMD's ELF file.
    CodeObject,
    Cubin,
    FatBinary,
    /// A program, a shared library or an object file.
    HostCode,
    Archive,
}

impl Format {
    /// `None` where the file is no binary.
    pub fn of_file(path: &Path) -> io::Result<Option<Self>> {
        let mut head = Vec::new();
        File::open(path)?.take(size_of::<ElfHeader>() as u64).read_to_end(&mut head)?;
        // A header that is cut off may still name its machine.
        head.resize(size_of::<ElfHeader>(), 0);
        Ok(Self::of(&head))
    }

    fn of(head: &[u8]) -> Option<Self> {
        // The header is not checked, so that a damaged code object is reported and not passed over.
        let machine = object::from_bytes::<ElfHeader>(head).ok().map(|(header, _)| header.e_machine.get(LittleEndian));
        Some(match machine {
            _ if head.starts_with(PLAIN_BUNDLE) || head.starts_with(COMPRESSED_BUNDLE) => Self::Bundle,
            _ if head.starts_with(FAT_BINARY) => Self::FatBinary,
            _ if head.starts_with(&archive::MAGIC) => Self::Archive,
            _ if !head.starts_with(&elf::ELFMAG) => return None,
            Some(elf::EM_AMDGPU) => Self::CodeObject,
            Some(elf::EM_CUDA) => Self::Cubin,
            _ => Self::HostCode,
        })
    }
}

/// Whether a file starts as one that can hold GPU code.
pub fn is_binary(head: &[u8]) -> bool {
    Format::of(head).is_some()
}

pub fn holds_gpu_code(path: &Path) -> io::Result<bool> {
    let mut sections = CUDA_SECTIONS.into_iter().chain([HIP_SECTION]);
    Ok(match Format::of_file(path)? {
        Some(Format::HostCode) => {
            let cache = ReadCache::new(File::open(path)?);
            object::File::parse(&cache).is_ok_and(|file| sections.any(|name| file.section_by_name(name).is_some()))
        }
        Some(Format::Archive) => {
            let bytes = std::fs::read(path)?;
            sections.any(|name| memchr::memmem::find(&bytes, name.as_bytes()).is_some())
        }
        format => format.is_some(),
    })
}
