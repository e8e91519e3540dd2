//! Turns binaries into listings with the vendors' disassemblers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const ELF: &[u8] = b"\x7fELF";
const ARCHIVE: &[u8] = b"!<arch>\n";
const FAT_BINARY: &[u8] = &0xba55_ed50_u32.to_le_bytes();
const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_BUNDLE: &[u8] = b"CCOB";
const AMD_GPU_MACHINE: [u8; 2] = 224u16.to_le_bytes();
const LLVM: &str = "LLVM (the package `llvm`, or ROCm's `rocm-llvm`)";

/// `None` where the bytes are no binary.
pub fn disassemble(path: &Path, bytes: &[u8]) -> Result<Option<String>> {
    let starts_with = |magics: &[&[u8]]| magics.iter().any(|magic| bytes.starts_with(magic));
    let disassemble = match () {
        _ if starts_with(&[BUNDLE, COMPRESSED_BUNDLE]) => of_bundle,
        _ if starts_with(&[ELF]) && bytes.get(18..20) == Some(&AMD_GPU_MACHINE) => of_code_object,
        _ if starts_with(&[ELF, ARCHIVE, FAT_BINARY]) => of_cuda,
        _ => return Ok(None),
    };
    // An absolute path cannot be taken for an option.
    disassemble(&path.canonicalize()?).map(Some)
}

fn of_cuda(path: &Path) -> Result<String> {
    output_of("cuobjdump", "the CUDA toolkit (the package `cuda-cuobjdump`)", &["-sass", "-res-usage"], path)
}

fn of_code_object(path: &Path) -> Result<String> {
    let code = output_of("llvm-objdump", LLVM, &["-d", "--line-numbers"], path)?;
    let metadata = output_of("llvm-readelf", LLVM, &["--notes"], path)?;
    Ok(format!("{code}\n.amdgpu_metadata\n{metadata}\n.end_amdgpu_metadata\n"))
}

/// What `hipcc --genco` makes: a code object for each target.
fn of_bundle(path: &Path) -> Result<String> {
    let bundler = |options: &[&str]| {
        let package = "Clang's tools (the package `clang-tools`, or ROCm's `rocm-llvm`)";
        output_of("clang-offload-bundler", package, &[options, &["--type=o", "--input"]].concat(), path)
    };
    let (folder, entries) = (tempfile::tempdir()?, bundler(&["--list"])?);
    let part = folder.path().join("part.co");
    // The bundler lists them in no fixed order.
    let for_gpus: BTreeSet<_> = entries.lines().filter(|entry| entry.contains("amdgcn")).collect();
    ensure!(!for_gpus.is_empty(), "this bundle holds no AMD GPU code");
    let listing = |entry| {
        bundler(&["--unbundle", &format!("--targets={entry}"), &format!("--output={}", part.display())])?;
        of_code_object(&part)
    };
    for_gpus.into_iter().map(listing).collect()
}

fn output_of(tool: &str, package: &str, options: &[&str], file: &Path) -> Result<String> {
    let program =
        find(tool).with_context(|| format!("it is a binary, and `{tool}` is not on PATH; install {package}"))?;
    let output = Command::new(program).args(options).arg(file).stdin(Stdio::null()).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{tool} failed on it: {}",
        complaint.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message")
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The highest version such as `llvm-objdump-22`, since an older one does not know newer chips; else the plain name.
fn find(tool: &str) -> Option<PathBuf> {
    let folders: Vec<_> =
        std::env::split_paths(&std::env::var_os("PATH")?).filter(|folder| folder.is_absolute()).collect();
    let version = |path: &Path| match path.file_name()?.to_str()?.trim_end_matches(".exe").strip_prefix(tool)? {
        "" => Some(0),
        suffix => suffix.strip_prefix('-')?.parse::<u32>().ok(),
    };
    // Of equals the last wins, so the folders go in reverse.
    let programs =
        folders.iter().rev().filter_map(|folder| folder.read_dir().ok()).flatten().flatten().map(|entry| entry.path());
    programs
        .filter_map(|path| Some((version(&path)?, path)))
        .filter(|(_, path)| path.is_file())
        .max_by_key(|(version, _)| *version)
        .map(|(_, path)| path)
}
