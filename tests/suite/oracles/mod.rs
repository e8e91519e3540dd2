//! Comparisons with the vendors' tools, which `.ci/run` installs. They print the figures that the docs quote:
//! `cargo test oracles -- --ignored --nocapture`.

mod advice;
mod amd;
mod binaries;
mod conflicts;
mod execution;
mod launches;
mod legality;
mod nvidia;
mod programs;
mod roles;
mod sizes;
mod waits;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use warpwave_models::Catalog;

use crate::support::*;

/// Runs a tool in the folder, and returns what it prints. Arguments are split at spaces.
fn tool(folder: &Path, command: &str) -> String {
    let mut words = command.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{command}: {error}; `source .ci/tools` installs the tools"));
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The compiler's output: a cubin, or AMD assembly.
struct Compiled(PathBuf);

impl Compiled {
    fn dump(&self, command: &str) -> String {
        tool(self.0.parent().unwrap(), &format!("{command} {}", self.0.file_name().unwrap().display()))
    }

    fn listing(&self) -> String {
        if self.0.extension().unwrap() == "cubin" { self.dump("cuobjdump -sass -res-usage") } else { read(&self.0) }
    }
}

/// Several tests look at the same code, so it is kept in Cargo's folder for such files.
fn compiled(target: &str, source: &str, options: &str) -> Compiled {
    let source = read("tests/corpus/src/portable.h") + &source.replace("#include \"portable.h\"", "");
    let mut hasher = DefaultHasher::new();
    (&source, options, "llc").hash(&mut hasher);
    let (command, extension) = match target {
        "sm_90" => ("nvcc -cubin -arch=sm_90a".into(), "cubin"),
        _ if target.starts_with("sm_") => (format!("nvcc -cubin -arch={target}"), "cubin"),
        _ => (
            format!("clang-22 -x hip --offload-device-only -nogpulib -nogpuinc -S -emit-llvm --offload-arch={target}"),
            "s",
        ),
    };
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{target}-{:x}.{extension}", hasher.finish()));
    if !kept.exists() {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::fs::write(folder.path().join("k.cu"), source).unwrap();
        tool(folder.path(), &format!("{command} -w {options} k.cu -o out"));
        if extension == "s" {
            let level = options.split(' ').find(|option| option.starts_with("-O")).unwrap_or("-O3");
            tool(folder.path(), &format!("llc-22 {level} -mcpu={target} out -o out"));
        }
        std::fs::rename(folder.path().join("out"), &kept).unwrap();
    }
    Compiled(kept)
}

/// CUDA kernels with as many kinds of instruction as can be had.
fn wide_set() -> String {
    read("tests/corpus/src/opcodes.cu") + &read("tests/corpus/src/library.cu")
}

fn targets(prefix: &str) -> Vec<String> {
    Catalog::default().targets().into_iter().filter(|target| target.starts_with(prefix)).collect()
}
