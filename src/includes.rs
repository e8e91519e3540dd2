//! Finds the files that assembly includes.

use std::path::{Path, PathBuf};

const LARGEST_INCLUDE: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum IncludeError {
    #[error("no include folders are set")]
    Disabled,
    #[error("the path must be relative to the listing, or to a folder given with -I")]
    Absolute,
    #[error("there is no such file beside the listing; name its folder with -I")]
    NotFound,
    #[error("it is outside the listing's folder and the current one; name its folder with -I")]
    Outside,
    #[error("it is a hidden file")]
    Hidden,
    #[error("it is larger than the limit of {} MiB", LARGEST_INCLUDE >> 20)]
    TooLarge,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Only regular files are read: a device or a pipe could block for ever.
pub(crate) fn read(name: &str, listing: &Path, folders: Option<&[PathBuf]>) -> Result<(PathBuf, String), IncludeError> {
    let given = folders.ok_or(IncludeError::Disabled)?.iter().map(PathBuf::as_path);
    let (name, folders) = (Path::new(name), listing.parent().into_iter().chain(given));
    if name.has_root() {
        return Err(IncludeError::Absolute);
    }
    let mut candidates = folders.clone().map(|folder| folder.join(name));
    let path = candidates.find(|path| path.is_file()).ok_or(IncludeError::NotFound)?;
    // Messages quote what is included, and a gate's may be published. So links are followed before the check.
    let real = path.canonicalize()?;
    let beside_real_listing = listing.canonicalize().ok().and_then(|it| Some(it.parent()?.to_owned()));
    let allowed = folders.chain([Path::new(".")]).filter_map(|folder| folder.canonicalize().ok());
    if !allowed.chain(beside_real_listing).any(|folder| real.starts_with(folder)) {
        return Err(IncludeError::Outside);
    }
    if real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
        return Err(IncludeError::Hidden);
    }
    if path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_INCLUDE) {
        return Err(IncludeError::TooLarge);
    }
    let bytes = std::fs::read(&path)?;
    Ok((path, encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}
