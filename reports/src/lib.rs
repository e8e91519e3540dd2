//! Turns findings into tables, data formats, charts and pages. Nothing here touches a file or the terminal.

pub mod annotate;
pub mod calibration;
pub mod charts;
pub mod compare;
pub mod data;
pub mod diff;
pub mod gate;
mod grid;
pub mod html;
pub mod launch;
pub mod models;
mod names;
mod order;
pub mod schemas;
mod subject;
pub mod summary;
pub mod tuning;
pub mod verdict;
pub mod waves;
mod words;

pub use grid::{Markup, without_commands};
pub use order::Order;
pub use subject::Subject;
