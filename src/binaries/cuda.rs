//! Disassembles cubins, fat binaries and the host code that holds them with `cuobjdump`.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::attributes::Attributes;
use super::error::Result;
use super::part::{Part, batches};
use super::tools::Tool;
use crate::analyzer::Analyzer;

const CUOBJDUMP: Tool = Tool { name: "cuobjdump", package: "the CUDA toolkit (the package `cuda-cuobjdump`)" };
/// A file with no more kernels for the chosen targets is dumped in one go, so that its lines are those of that dump.
const MOST_AT_ONCE: usize = 500;
/// Of the names in one command line. Windows allows 32 KiB.
const MOST_NAME_BYTES: usize = 16_000;

pub fn parts(path: &Path, analyzer: &Analyzer) -> Result<Vec<Part>> {
    // A target that the file does not have is one to analyse its code as, so then all of it is needed.
    let asked = analyzer.targets().asked().filter(|target| target.starts_with("sm_"));
    let of_asked = asked.and_then(|target| kernels(path, &["-arch", target]).ok()).filter(|found| !found.is_empty());
    let only = asked.filter(|_| of_asked.is_some());
    let found = of_asked.map_or_else(|| kernels(path, &[]), Ok)?;
    if analyzer.wants_all() && found.values().map(IndexSet::len).sum::<usize>() <= MOST_AT_ONCE {
        return Ok(vec![dump(path, only, &[])]);
    }
    let mut parts = Vec::new();
    for (target, names) in found {
        let wanted = names.into_iter().filter(|name| analyzer.wants(name));
        // Short names count for more, so that a part never has very many kernels.
        let batches = batches(wanted, MOST_NAME_BYTES, |name| name.len().max(100));
        parts.extend(batches.iter().map(|names| dump(path, Some(&target), names)));
    }
    Ok(parts)
}

/// `cuobjdump` shows neither a kernel's launch bounds nor its jump tables, so they are added as `nvdisasm` shows them.
pub fn parts_of_cubin(path: &Path, analyzer: &Analyzer) -> Result<Vec<Part>> {
    let parts = parts(path, analyzer)?;
    let attributes = Attributes::read(&std::fs::read(path)?)?;
    let completed = |part: Part| {
        let attributes = attributes.clone();
        Box::new(move || Ok(attributes.added_to(&part()?))) as Part
    };
    Ok(parts.into_iter().map(completed).collect())
}

/// The names for each target. `-arch` takes a target with its variants, such as sm_90 with sm_90a.
fn kernels(path: &Path, options: &[&str]) -> Result<IndexMap<String, IndexSet<String>>> {
    let mut found: IndexMap<_, IndexSet<_>> = IndexMap::new();
    // SASS text section 1 : file-name.sm_86.elf.bin
    for line in CUOBJDUMP.output(&[options, &["-ltext"]].concat(), path)?.lines() {
        let section = line.trim_end().strip_suffix(".elf.bin").and_then(|it| it.rsplit_once('-')?.1.rsplit_once('.'));
        if let Some((name, target)) = section {
            found.entry(target.trim_end_matches(['a', 'f']).into()).or_default().insert(name.into());
        }
    }
    Ok(found)
}

/// With no names, all kernels.
fn dump(path: &Path, target: Option<&str>, names: &[String]) -> Part {
    let mut options = vec!["-sass".to_owned(), "-res-usage".into()];
    options.extend(target.into_iter().flat_map(|target| ["-arch".into(), target.into()]));
    options.extend((!names.is_empty()).then(|| ["-fun".into(), names.join(",")]).into_iter().flatten());
    let path = path.to_owned();
    Box::new(move || CUOBJDUMP.output(&options, &path))
}
