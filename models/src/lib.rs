//! What instructions cost on each chip. The numbers live in `data/`; this crate loads and checks them.

mod catalog;
mod layers;
mod model;
mod yaml;

pub use catalog::{Catalog, Device, Machine, ModelError, nearest};
pub use layers::Fact;
pub use model::*;
pub use yaml::check_yaml;
