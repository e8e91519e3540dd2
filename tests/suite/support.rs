//! Gives the tests short ways to read the corpus, analyse a listing, and run the program in a scratch folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use warpwave::findings::{HotRegion, KernelReport};
use warpwave::{Analyzer, BlockSize, Code, Options};
use warpwave_frontends::{InstructionSet, Listing, Surroundings};
use warpwave_models::{Catalog, Machine};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn corpus(name: &str) -> PathBuf {
    root().join("tests/corpus/listings").join(name)
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

pub fn try_analyze(text: &str, set: impl FnOnce(&mut Options)) -> Result<Vec<KernelReport>, warpwave::Error> {
    let mut options = Options::default();
    set(&mut options);
    Analyzer::new(options)?.analyze("test", text)
}

pub fn analyze(text: &str) -> Vec<KernelReport> {
    try_analyze(text, |_| {}).unwrap()
}

/// The one kernel in a snippet, in which ` / ` separates lines.
pub fn kernel_with(target: &str, code: &str, set: impl FnOnce(&mut Options)) -> KernelReport {
    let options = |options: &mut Options| {
        options.target = Some(target.into());
        options.settings.detail = true;
        set(options);
    };
    let mut kernels = try_analyze(&code.replace(" / ", "\n"), options).unwrap();
    assert_eq!(kernels.len(), 1, "{code}");
    kernels.remove(0)
}

pub fn kernel(target: &str, code: &str) -> KernelReport {
    kernel_with(target, code, |_| {})
}

/// A kernel that is one loop around the body, which starts on line 3.
pub fn looped(target: &str, body: &str) -> String {
    match target.starts_with("sm_") {
        true if body.contains(":-:") => format!("# Kernel: k\nL:\n{body}\n--:-:-:-:5 @P6 BRA L;\n--:-:-:-:5 EXIT;\n"),
        true => format!("Function : k\nL:\n{body}\n@P6 BRA L;\nEXIT;\n"),
        false => format!("k:\nL:\n{body}\ns_cbranch_scc1 L\ns_endpgm\n"),
    }
}

pub fn hot(target: &str, body: &str, waves: u32) -> HotRegion {
    let kernel = kernel_with(target, &looped(target, body), |options| options.settings.waves = Some(waves));
    assert_eq!(kernel.unknown_instructions, 0, "{:?}", kernel.diagnostics);
    kernel.hot_region
}

/// The line, with `#` replaced by 0, 1, 2 and so on.
pub fn numbered(line: &str, numbers: impl IntoIterator<Item = u32>) -> String {
    numbers.into_iter().map(|number| line.replace('#', &number.to_string())).collect::<Vec<_>>().join("\n")
}

pub fn machine(target: &str) -> Arc<Machine> {
    static MACHINES: Mutex<BTreeMap<String, Arc<Machine>>> = Mutex::new(BTreeMap::new());
    let load = || Catalog::default().machine(target, None).unwrap().into();
    MACHINES.lock().unwrap().entry(target.into()).or_insert_with(load).clone()
}

/// The IR of a listing's kernels.
pub fn decode(text: &str, target: &str) -> Vec<warpwave_ir::Kernel> {
    let set: InstructionSet = machine(target).model.instruction_set.parse().unwrap();
    let listing =
        Listing::read(text, &Surroundings { symbols: &[], target: None, include: &|_| Err(String::new()) }).unwrap();
    listing.sections().iter().map(|section| listing.decode(&section.clone().for_target(target), set)).collect()
}

pub fn block(threads: u32) -> Option<BlockSize> {
    BlockSize::new(&[threads])
}

pub fn counts(region: &HotRegion) -> (u64, u64, u64) {
    (region.instructions, region.fma_instructions, region.flops)
}

pub fn codes(kernel: &KernelReport) -> Vec<Code> {
    kernel.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[track_caller]
pub fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance * want, "{got} is not within {tolerance} of {want}");
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }
}

#[track_caller]
pub fn assert_says(run: &Run, status: i32, expected: &[&str]) {
    let said = format!("{}{}", run.out, run.err);
    assert!(run.status == status && expected.iter().all(|text| said.contains(text)), "exit {}: {said}", run.status);
}

/// A whole gfx906 kernel around one loop, which starts on line 5. `header` has its `.amdhsa_` lines, without that prefix.
pub fn whole_kernel(name: &str, body: &str, header: &[&str]) -> String {
    let header: String = header.iter().map(|line| format!(".amdhsa_{line}\n")).collect();
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n{name}:\nv_lshlrev_b32 v0, 2, v0\n.L{name}:\n{body}\n\
         s_cbranch_scc1 .L{name}\ns_endpgm\n.amdhsa_kernel {name}\n{header}.end_amdhsa_kernel\n"
    )
}

/// Independent multiply-adds into v16 to v31.
pub fn products(count: u32) -> String {
    numbered("v_fmac_f32 v#, v1, v2", (0..count).map(|index| 16 + index % 16))
}

/// A folder to run the program in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn run(&self, arguments: &str) -> Run {
        run_in(self.0.path(), arguments)
    }
}

/// Arguments are split at spaces.
pub fn run_in(folder: &Path, arguments: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpwave"));
    let output = command.args(arguments.split_whitespace()).current_dir(folder).stdin(Stdio::null()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}
