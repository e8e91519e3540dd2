//! Describes the kernels that a search of a listing finds, before they are decoded.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use warpwave_ir::Declared;

use crate::amd::dialect::Dialect;
use crate::amd::setup::Setup;
use crate::document::{Place, Row};
use crate::instruction_set::Vendor;

/// A kernel that has been found but not decoded.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub line: u32,
    pub vendor: Vendor,
    /// The target as the listing spells it, if it names one.
    pub target: Option<String>,
    /// The catalog's name of the target whose rules the code must keep.
    pub(crate) analysed_as: Option<String>,
    pub(crate) declared: Declared,
    pub(crate) setup: Setup,
    pub(crate) source_files: Arc<SourceFiles>,
    pub(crate) document: usize,
    pub(crate) rows: Range<Place>,
    /// One side of a hunk, which is only compared and never timed.
    pub(crate) is_for_diff: bool,
    /// What an AMD kernel's header says of its syntax.
    pub(crate) dialect: Dialect,
    /// Which of several files that were joined it is from.
    pub(crate) module: usize,
    pub(crate) address: Option<u64>,
}

impl Section {
    /// What a kernel is called when the listing does not say.
    pub(crate) const UNNAMED: &str = "kernel";

    pub(crate) fn new(vendor: Vendor, name: &str, row: &Row) -> Self {
        Self {
            name: name.into(),
            line: row.line,
            vendor,
            target: None,
            analysed_as: None,
            declared: Declared::default(),
            setup: Setup::default(),
            source_files: Arc::default(),
            document: 0,
            rows: row.before()..row.before(),
            is_for_diff: false,
            dialect: Dialect::Llvm,
            module: 0,
            address: None,
        }
    }

    /// For a kernel whose listing does not say, on a chip that has two sizes.
    pub fn with_wave_size(mut self, lanes: Option<u32>) -> Self {
        self.declared.wave_size = self.declared.wave_size.or(lanes.filter(|lanes| matches!(lanes, 32 | 64)));
        self
    }

    /// Has the code checked for instructions that are illegal on the target, which is named as the catalog does.
    pub fn for_target(self, name: &str) -> Self {
        Self { analysed_as: Some(name.into()), ..self }
    }

    pub(crate) fn has_code(&self) -> bool {
        !self.rows.is_empty()
    }
}

/// By the number that `.loc` uses.
pub(crate) type SourceFiles = HashMap<u32, String>;

/// A kernel that the listing's headers name, and whose code it lacks.
#[derive(Debug)]
pub struct Absent {
    pub name: String,
    pub target: Option<String>,
}

#[derive(Default)]
pub(crate) struct Found {
    pub sections: Vec<Section>,
    pub absent: Vec<Absent>,
}
