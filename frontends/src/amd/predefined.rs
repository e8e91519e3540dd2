//! Provides the symbols that an assembler defines by itself.

use std::collections::HashMap;

use warpwave_ir::RegisterFile;

use super::operand::Operands;

pub(super) const GENERATION: &str = ".amdgcn.gfx_generation_number";
const VERSIONS: [[&str; 3]; 2] = [
    [GENERATION, ".amdgcn.gfx_generation_minor", ".amdgcn.gfx_generation_stepping"],
    [".option.machine_version_major", ".option.machine_version_minor", ".option.machine_version_stepping"],
];
/// One more than the highest register so far.
const COUNTS: [(&str, RegisterFile); 5] = [
    (".amdgcn.next_free_vgpr", RegisterFile::Vector),
    (".amdgcn.next_free_sgpr", RegisterFile::Scalar),
    (".kernel.vgpr_count", RegisterFile::Vector),
    (".kernel.agpr_count", RegisterFile::Accumulator),
    (".kernel.sgpr_count", RegisterFile::Scalar),
];

pub(super) fn at_start() -> impl Iterator<Item = (String, i64)> {
    COUNTS.into_iter().map(|(name, _)| (name.into(), 0))
}

pub(super) fn is_count(name: &str) -> bool {
    COUNTS.iter().any(|(own, _)| *own == name)
}

pub(super) fn needs_target(expression: &str) -> bool {
    VERSIONS.as_flattened().iter().any(|name| expression.contains(name))
}

/// `gfx90a` is 9, 0 and 10, and `gfx10-3-generic` is 10, 3 and 0.
pub(super) fn of_target(target: &str) -> Option<impl Iterator<Item = (String, i64)>> {
    let digits = target.strip_prefix("gfx")?;
    let version = match digits.strip_suffix("-generic") {
        Some("11") => ["11", "0", "3"],
        Some(family) => family.split_once('-').map_or([family, "0", "0"], |(major, minor)| [major, minor, "0"]),
        None => {
            let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
            [major, rest.get(..1)?, rest.get(1..)?]
        }
    };
    let version = [version[0].parse().ok()?, version[1].parse().ok()?, i64::from_str_radix(version[2], 16).ok()?];
    Some(VERSIONS.into_iter().flat_map(move |names| names.map(String::from).into_iter().zip(version)))
}

pub(super) fn count_registers(symbols: &mut HashMap<String, i64>, operands: &str) {
    let text = operands.to_ascii_lowercase();
    for run in Operands::parse(&text).into_iter().flat_map(|it| it.fields).filter_map(|field| field.registers) {
        for (name, _) in COUNTS.iter().filter(|(_, file)| *file == run.first().file) {
            symbols
                .get_mut(*name)
                .into_iter()
                .for_each(|count| *count = (*count).max(i64::from(run.first().index) + i64::from(run.count())));
        }
    }
}
