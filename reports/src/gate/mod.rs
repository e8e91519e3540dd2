//! Shows the gate's verdict to people and to CI systems.

mod comment;
mod data;
mod github;
mod junit;
mod sarif;
mod text;
mod wording;

pub use comment::markdown;
pub use data::{csv, json};
pub use github::annotations;
pub use junit::junit;
pub use sarif::sarif;
pub use text::text;
pub use wording::assumptions;
