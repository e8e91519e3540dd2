//! Finds the files that assembly includes.

use std::path::{Path, PathBuf};

const LARGEST_INCLUDE: u64 = 64 << 20;

/// Only regular files are read: a device or a pipe could block for ever.
pub(crate) fn read(name: &str, listing: &Path, folders: Option<&[PathBuf]>) -> Result<String, String> {
    let folders = folders.ok_or("no include folders are set")?.iter().map(PathBuf::as_path);
    if Path::new(name).has_root() {
        return Err("the path must be relative to the listing, or to a folder given with -I".into());
    }
    let mut candidates = listing.parent().into_iter().chain(folders).map(|folder| folder.join(name));
    let path = candidates
        .find(|path| path.is_file())
        .ok_or("there is no such file beside the listing; name its folder with -I")?;
    if path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_INCLUDE) {
        return Err(format!("it is larger than the limit of {} MiB", LARGEST_INCLUDE >> 20));
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
