//! Finds and runs the vendors' programs.

use std::ffi::OsStr;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use super::error::{BinaryError, Result};
use crate::files::LARGEST_INPUT;

static MORE_FOLDERS: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Where the vendors' disassemblers are looked for, if none is on PATH. The first call in a process holds.
pub fn look_for_tools_in(folders: Vec<PathBuf>) {
    MORE_FOLDERS.get_or_init(|| folders);
}

/// Those of PATH, and the others.
fn folders() -> [Vec<PathBuf>; 2] {
    let on_path =
        std::env::var_os("PATH").map(|path| std::env::split_paths(&path).filter(|it| it.is_absolute()).collect());
    [on_path, MORE_FOLDERS.get().cloned()].map(Option::unwrap_or_default)
}

pub struct Tool {
    pub name: &'static str,
    pub package: &'static str,
}

impl Tool {
    pub fn locate(&self) -> Result<PathBuf> {
        folders()
            .iter()
            .find_map(|folders| find(self.name, folders))
            .ok_or(BinaryError::MissingTool { name: self.name, package: self.package })
    }

    /// What it prints for a file, whose path is absolute so that it cannot be taken for an option.
    pub fn output(&self, options: &[impl AsRef<OsStr>], file: &Path) -> Result<String> {
        Ok(String::from_utf8_lossy(
            &self.run(Command::new(self.locate()?).args(options).arg(file).stdin(Stdio::null()))?,
        )
        .into())
    }

    /// What it prints for some input. That goes through a file with no name, which no interrupt can leave behind.
    pub fn output_for(&self, options: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        self.run(Command::new(self.locate()?).args(options).stdin(file))
    }

    fn run(&self, command: &mut Command) -> Result<Vec<u8>> {
        let (name, mut complaints) = (self.name, tempfile::tempfile()?);
        command.stdout(Stdio::piped()).stderr(complaints.try_clone()?);
        // One tool may start another.
        command.envs(std::env::join_paths(folders().concat()).map(|path| ("PATH", path)));
        // An interrupt would stop the tool before it has removed its temporary files. A closed pipe does not.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let (mut child, mut output) = (command.spawn()?, Vec::new());
        // Closing the pipe ends a tool that has more to print.
        child.stdout.take().expect("it is piped").take(LARGEST_INPUT).read_to_end(&mut output)?;
        let status = child.wait()?;
        if output.len() >= LARGEST_INPUT as usize {
            return Err(BinaryError::TooLarge);
        }
        complaints.rewind()?;
        let complaints = std::io::read_to_string(complaints).unwrap_or_default();
        let last = complaints.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
        if status.success() { Ok(output) } else { Err(BinaryError::ToolFailed { name, message: last.into() }) }
    }
}

/// The highest version such as `llvm-objdump-22`, since an older one does not know newer chips; else the plain name.
fn find(tool: &str, folders: &[PathBuf]) -> Option<PathBuf> {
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
