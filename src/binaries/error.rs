//! Names the reasons why a binary gives no listing. Each is worded to follow "FILE cannot be read:".

use crate::files::LARGEST_INPUT;

pub type Result<T> = std::result::Result<T, BinaryError>;

#[derive(Debug, thiserror::Error)]
pub enum BinaryError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is a damaged binary: {0}")]
    Damaged(#[from] object::read::Error),
    #[error("its kernels' metadata is damaged: {0}")]
    DamagedMetadata(#[from] rmp_serde::decode::Error),
    #[error("an offload bundle in it is damaged or cut off")]
    DamagedBundle,
    #[error("its kernels cannot be copied out for the disassembler: {0}")]
    Extraction(#[from] object::write::Error),
    #[error("this bundle holds no AMD GPU code")]
    EmptyBundle,
    #[error("this binary holds no CUDA or HIP device code")]
    NoDeviceCode,
    #[error("it is a binary, and `{name}` is not on PATH; install {package}")]
    MissingTool { name: &'static str, package: &'static str },
    #[error("{name} failed on it: {message}")]
    ToolFailed { name: &'static str, message: String },
    #[error("its disassembly is larger than the limit of {} GiB", LARGEST_INPUT >> 30)]
    TooLarge,
}
