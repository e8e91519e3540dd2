//! Reading and writing. An output file is replaced only by a finished one.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Read, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use warpwave_ir::printable;

/// A listing is held in memory whole.
pub const LARGEST_INPUT: u64 = 2 << 30;

/// The files that this run has read or written, or is to read.
static IN_USE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Keeps the outputs away from a file.
pub fn protect(path: &Path) {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner).push(path.into());
}

pub fn ensure_not_in_use(output: &Path) -> Result<()> {
    let own = output.canonicalize().ok().filter(|own| own.is_file());
    let in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    ensure!(
        own.is_none() || in_use.iter().all(|other| other.canonicalize().ok() != own),
        "{} is not written, since this run uses it for something else",
        name_of(output)
    );
    Ok(())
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
    ensure_not_in_use(path)?;
    update(path, bytes)
}

/// The same, for a file that the run has read in order to replace it.
pub fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    protect(path);
    let replace = || -> Result<()> {
        // A device or a pipe cannot be replaced, and a link should stay one.
        if path.metadata().map_or(path.is_symlink(), |metadata| !metadata.is_file()) {
            return Ok(std::fs::write(path, bytes)?);
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if !folder.is_dir() {
            bail!("there is no folder {}", name_of(folder));
        }
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(bytes)?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    };
    if path == Path::new("-") {
        print(bytes)
    } else {
        replace().with_context(|| format!("cannot write {}", name_of(path)))
    }
}

pub fn print(output: impl AsRef<[u8]>) -> Result<()> {
    print_with(|out| out.write_all(output.as_ref()))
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
    let _ = writeln!(io::stderr(), "{}", message.split('\n').map(printable).collect::<Vec<_>>().join("\n"));
}
