//! Reads and writes files. An output is replaced only by a finished file, and no temporary file has a name.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use warpwave_ir::printable;

pub const LISTING_EXTENSIONS: [&str; 7] = ["s", "sass", "amdgcn", "asm", "isa", "cuasm", "dis"];
/// A listing is held in memory whole.
pub const LARGEST_INPUT: u64 = 2 << 30;

/// Why a file cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    #[error("cannot read {file}: {cause}")]
    Read { file: String, cause: io::Error },
    #[error("cannot write {file}: {cause}")]
    Write { file: String, cause: io::Error },
    #[error("{file} is not written, since this run uses it for something else")]
    InUse { file: String },
    #[error("{file} is not written, since what it holds cannot be read: {cause}")]
    Unrecognized { file: String, cause: io::Error },
    #[error("{file} is not written, since it exists; give --force to replace it")]
    Exists { file: String },
    /// It is no earlier output, but such as a listing or a baseline.
    #[error("{file} is not written, since it is {kind}; name another file, or delete it first")]
    Protected { file: String, kind: &'static str },
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { printable(&path.to_string_lossy()) }
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted))
}

pub fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = read(path).map_err(|cause| FileError::Read { file: name_of(path), cause })?;
    Ok(decoded(&bytes).into_owned())
}

/// Each file's name for messages, and its text.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<(String, String)>, FileError> {
    paths.iter().map(|path| Ok((name_of(path), read_text(path)?))).collect()
}

/// `-` is standard input.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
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
        let message =
            format!("it is larger than the limit of {} GiB; dump fewer kernels at a time", LARGEST_INPUT >> 30);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, bytes).map_err(|cause| FileError::Write { file: name_of(path), cause })
}

/// Rewrites a file, which may not exist yet, while no other run does. `change` gets what it holds by then.
pub fn update<E: From<FileError>>(path: &Path, change: impl FnOnce(&str) -> Result<String, E>) -> Result<(), E> {
    let locked = lock(path).map_err(|cause| FileError::Write { file: name_of(path), cause })?;
    let mut old = Vec::new();
    locked.as_file().read_to_end(&mut old).map_err(|cause| FileError::Read { file: name_of(path), cause })?;
    Ok(write(path, change(&decoded(&old))?.as_bytes())?)
}

/// The run before may have replaced the file that this one waited for.
fn lock(path: &Path) -> io::Result<Handle> {
    ensure_folder(path)?;
    loop {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is no regular file"));
        }
        file.lock()?;
        let locked = Handle::from_file(file)?;
        if Handle::from_path(path).is_ok_and(|current| current == locked) {
            return Ok(locked);
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe cannot be replaced, and a link should stay one.
    if path.metadata().map_or(path.is_symlink(), |metadata| !metadata.is_file()) {
        return std::fs::write(path, bytes);
    }
    ensure_folder(path)?;
    let mut file = AtomicWriteFile::open(path.canonicalize().unwrap_or_else(|_| path.into()))?;
    file.write_all(bytes)?;
    file.commit()
}

fn ensure_folder(file: &Path) -> io::Result<()> {
    let missing = file.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
    missing.map_or(Ok(()), |folder| {
        Err(io::Error::new(ErrorKind::NotFound, format!("there is no folder {}", name_of(folder))))
    })
}
