//! Loads and checks the models, which say what instructions cost on each chip. The numbers live in `data/`.

mod catalog;
mod consistency;
mod device;
mod error;
mod launch;
mod layers;
mod migration;
mod model;
mod schema;
mod yaml;

pub use catalog::{Catalog, Machine, nearest};
pub use consistency::Inconsistency;
pub use device::Device;
pub use error::{Fault, ModelError};
pub use launch::{Caches, LaunchCosts};
pub use layers::Fact;
pub use model::*;
pub use schema::file_schema;
pub use yaml::{YamlError, check_yaml};
