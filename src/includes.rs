//! Finds the files that a listing names: those that assembly includes, and the sources that it was compiled from.

use std::path::{Path, PathBuf};

use crate::files::has_extension;

const LARGEST_INCLUDE: u64 = 64 << 20;
const SOURCES: [&str; 11] = ["cu", "cuh", "hip", "h", "hpp", "inl", "c", "cc", "cpp", "cl", "py"];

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
    read_within(candidates.find(|path| path.is_file()).ok_or(IncludeError::NotFound)?, listing, folders)
}

/// A source may have been compiled elsewhere, so the ends of its path are tried too, the longest first.
pub(crate) fn read_source(name: &str, listing: &Path, folders: Option<&[PathBuf]>) -> Option<(PathBuf, String)> {
    let name = Path::new(name);
    SOURCES.iter().find(|extension| has_extension(name, extension))?;
    let folders = listing.parent().into_iter().chain(folders?.iter().map(PathBuf::as_path)).chain([Path::new(".")]);
    let ends = (0..name.components().count()).map(|skipped| PathBuf::from_iter(name.components().skip(skipped)));
    let paths = ends.flat_map(|end| folders.clone().map(move |folder| folder.join(&end)));
    // A link must not bring in a file of another kind.
    let is_source =
        |path: &PathBuf| path.is_file() && path.canonicalize().is_ok_and(|real| real.extension() == name.extension());
    paths.filter(is_source).find_map(|path| read_within(path, listing, folders.clone()).ok())
}

fn read_within<'f>(
    path: PathBuf,
    listing: &Path,
    folders: impl Iterator<Item = &'f Path>,
) -> Result<(PathBuf, String), IncludeError> {
    // Messages and pages quote what is read, and may be published. So links are followed before the check.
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
