//! Unpacks Clang's offload bundles, which have a code object for each target. Host code has one for each source file.

use std::collections::BTreeSet;

use memchr::memmem;

use super::code_object;
use super::error::{BinaryError, Result};
use super::format::{COMPRESSED_BUNDLE, PLAIN_BUNDLE};
use super::part::Part;
use super::tools::Tool;
use crate::analyzer::Analyzer;

const BUNDLER: Tool =
    Tool { name: "clang-offload-bundler", package: "Clang's tools (the package `clang-tools`, or ROCm's `rocm-llvm`)" };

/// `None` where there is no AMD GPU code.
pub fn parts(mut bytes: &[u8], analyzer: &Analyzer) -> Result<Option<Vec<Part>>> {
    let mut entries = Vec::new();
    // Zeros align each bundle.
    while let Some(start) = bytes.iter().position(|&byte| byte != 0) {
        let bundle = &bytes[start..];
        let length = if bundle.starts_with(PLAIN_BUNDLE) {
            list_plain(bundle, &mut entries).ok_or(BinaryError::DamagedBundle)?
        } else {
            let length = compressed_length(bundle).ok_or(BinaryError::DamagedBundle)?;
            list_compressed(&bundle[..length], &mut entries)?;
            length
        };
        bytes = &bundle[length..];
    }
    // Others hold the host's code, or SPIR-V.
    entries.retain(|entry| entry.name.contains("-amdgcn-"));
    let is_asked_for =
        |entry: &Entry| entry.name.find("gfx").is_some_and(|at| analyzer.targets().is_asked_for(&entry.name[at..]));
    if entries.iter().any(is_asked_for) {
        entries.retain(is_asked_for);
    }
    let mut parts = Vec::new();
    for Entry { name, bytes, is_compressed } in &entries {
        let unpacked = is_compressed.then(|| unpack(bytes, name)).transpose()?;
        parts.extend(code_object::parts(unpacked.as_deref().unwrap_or(bytes), analyzer)?);
    }
    Ok((!entries.is_empty()).then_some(parts))
}

struct Entry<'b> {
    /// Such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
    name: String,
    /// Its code or, if that is compressed, its whole bundle.
    bytes: &'b [u8],
    is_compressed: bool,
}

/// Returns the bundle's length.
fn list_plain<'b>(bundle: &'b [u8], entries: &mut Vec<Entry<'b>>) -> Option<usize> {
    let number = |at: usize| usize::try_from(u64::from_le_bytes(*bundle.get(at..)?.first_chunk()?)).ok();
    let (mut at, mut end) = (PLAIN_BUNDLE.len() + 8, 0);
    for _ in 0..number(PLAIN_BUNDLE.len())? {
        let (offset, size) = (number(at)?, number(at + 8)?);
        let name = bundle.get(at + 24..)?.get(..number(at + 16)?)?;
        let bytes = bundle.get(offset..)?.get(..size)?;
        entries.push(Entry { name: String::from_utf8_lossy(name).into(), bytes, is_compressed: false });
        (at, end) = (at + 24 + name.len(), end.max(offset + size));
    }
    Some(end.max(at))
}

fn compressed_length(bundle: &[u8]) -> Option<usize> {
    let header = bundle.strip_prefix(COMPRESSED_BUNDLE)?;
    let length = match u16::from_le_bytes(*header.first_chunk()?) {
        // The first version does not say.
        1 => memmem::find(header, COMPRESSED_BUNDLE).map_or(bundle.len(), |next| next + COMPRESSED_BUNDLE.len()),
        2 => u32::from_le_bytes(*header.get(4..)?.first_chunk()?) as usize,
        _ => u64::from_le_bytes(*header.get(4..)?.first_chunk()?).try_into().ok()?,
    };
    (1..=bundle.len()).contains(&length).then_some(length)
}

fn list_compressed<'b>(bundle: &'b [u8], entries: &mut Vec<Entry<'b>>) -> Result<()> {
    // The bundler lists them in no fixed order.
    let names: BTreeSet<_> =
        String::from_utf8_lossy(&bundler(bundle, &["--list"])?).lines().map(String::from).collect();
    entries.extend(names.into_iter().map(|name| Entry { name, bytes: bundle, is_compressed: true }));
    Ok(())
}

fn unpack(bundle: &[u8], entry: &str) -> Result<Vec<u8>> {
    bundler(bundle, &["--unbundle", &format!("--targets={entry}"), "--output=-"])
}

fn bundler(bundle: &[u8], options: &[&str]) -> Result<Vec<u8>> {
    BUNDLER.output_for(&[options, &["--type=o", "--input=-"]].concat(), bundle)
}
