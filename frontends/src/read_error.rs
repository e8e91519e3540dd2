//! Declares the error for an input that cannot be read.

/// A fault that makes the whole input unreadable.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    pub line: Option<u32>,
    pub message: String,
}

impl ReadError {
    pub(crate) fn at(line: u32, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}
