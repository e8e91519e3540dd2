//! Reading and writing. An output file is replaced only by a finished one, and no temporary file has a name.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Read, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use warpwave_ir::printable;
use warpwave_reports::without_commands;

use super::precious;

/// A listing is held in memory whole.
pub const LARGEST_INPUT: u64 = 2 << 30;

/// The files that this run has read or written, or is to read.
static IN_USE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Keeps the outputs away from a file.
pub fn protect(path: &Path) {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner).push(path.into());
}

/// Fails where an output would take the place of something that is no earlier output.
pub fn ensure_replaceable(output: &Path) -> Result<()> {
    let Some(own) = output.canonicalize().ok().filter(|own| own.is_file()) else { return Ok(()) };
    let name = name_of(output);
    let in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    let is_in_use = in_use.iter().any(|other| other.canonicalize().is_ok_and(|other| other == own));
    ensure!(!is_in_use, "{name} is not written, since this run uses it for something else");
    let bytes = read(&own).with_context(|| format!("{name} is not written, since what it holds cannot be read"))?;
    match precious::kind(&own, &bytes, &decoded(&bytes)) {
        Some(kind) => bail!("{name} is not written, since it is {kind}; name another file, or delete it first"),
        None => Ok(()),
    }
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { printable(&path.to_string_lossy()) }
}

/// Hands the text of a file, or of standard input, to `use_text`.
pub fn with_text<T>(path: &Path, use_text: impl FnOnce(&str) -> T) -> Result<T> {
    Ok(use_text(&decoded(&read_named(path)?)))
}

fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn read_named(path: &Path) -> Result<Vec<u8>> {
    protect(path);
    read(path).with_context(|| format!("cannot read {}", name_of(path)))
}

pub fn read_text(path: &Path) -> Result<String> {
    with_text(path, str::to_owned)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let (source, length): (Box<dyn Read>, u64) = match path == Path::new("-") {
        true => (Box::new(io::stdin()), 0),
        false => (Box::new(File::open(path)?), path.metadata()?.len()),
    };
    let mut bytes = Vec::new();
    if length <= LARGEST_INPUT {
        bytes.reserve_exact(length as usize);
        source.take(LARGEST_INPUT + 1).read_to_end(&mut bytes)?;
    }
    if length.max(bytes.len() as u64) > LARGEST_INPUT {
        bail!("it is larger than the limit of {} GiB; dump fewer kernels at a time", LARGEST_INPUT >> 30);
    }
    Ok(bytes)
}

/// `-` is standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == Path::new("-") {
        return print_as_is(bytes);
    }
    ensure_replaceable(path)?;
    protect(path);
    replace(path, bytes).with_context(|| format!("cannot write {}", name_of(path)))
}

/// Rewrites a file, which may not exist yet, while no other run does. `change` gets what it holds by then.
pub fn update(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let locked = lock(path).with_context(|| format!("cannot write {}", name_of(path)))?;
    let mut old = Vec::new();
    locked.as_file().read_to_end(&mut old)?;
    replace(path, change(&decoded(&old))?.as_bytes()).with_context(|| format!("cannot write {}", name_of(path)))
}

/// The run before may have replaced the file that this one waited for.
fn lock(path: &Path) -> Result<Handle> {
    ensure_folder(path)?;
    loop {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        ensure!(file.metadata()?.is_file(), "it is no regular file");
        file.lock()?;
        let locked = Handle::from_file(file)?;
        if Handle::from_path(path).is_ok_and(|current| current == locked) {
            return Ok(locked);
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // A device or a pipe cannot be replaced, and a link should stay one.
    if path.metadata().map_or(path.is_symlink(), |metadata| !metadata.is_file()) {
        return Ok(std::fs::write(path, bytes)?);
    }
    ensure_folder(path)?;
    let mut file = AtomicWriteFile::open(path.canonicalize().unwrap_or_else(|_| path.into()))?;
    file.write_all(bytes)?;
    Ok(file.commit()?)
}

fn ensure_folder(file: &Path) -> Result<()> {
    let missing = file.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
    missing.map_or(Ok(()), |folder| bail!("there is no folder {}", name_of(folder)))
}

pub fn print(text: impl AsRef<str>) -> Result<()> {
    print_as_is(without_commands(text.as_ref()).as_bytes())
}

pub fn print_as_is(bytes: &[u8]) -> Result<()> {
    print_with(|out| out.write_all(bytes))
}

/// A reader that has seen enough, such as `head`, is no fault.
pub fn print_with(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. Messages can quote input, so control characters are taken out.
pub fn tell(message: &str) {
    let lines = message.split('\n').map(printable).collect::<Vec<_>>().join("\n");
    let _ = writeln!(io::stderr(), "{}", without_commands(&lines));
}
