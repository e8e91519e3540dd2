//! Findings in, bytes out. Nothing here touches a file or the terminal.

pub mod annotate;
pub mod charts;
pub mod compare;
pub mod data;
pub mod gate;
mod grid;
pub mod models;
pub mod names;
pub mod verdict;
mod words;

pub use grid::Markup;
