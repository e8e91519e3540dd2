//! Estimates the hot region of each version of a kernel. Its path and its addresses are those of the user's.

use std::ops::Range;

use rustc_hash::FxHashMap;
use warpwave_ir::InstructionId;

use super::variant::{Variant, moved};
use crate::estimates::{Context, Precision, PricedRegion};
use crate::execution::{Touches, resolved};
use crate::passes::Region;

pub(super) struct Judge<'a> {
    pub priced: &'a PricedRegion<'a>,
    /// The user's blocks that may change.
    pub hot: Vec<Range<usize>>,
}

impl Judge<'_> {
    pub fn cycles(&self, variant: &Variant, precision: Precision) -> f64 {
        self.with_priced(variant, |priced| priced.experiment().cycles(precision, &mut ()))
    }

    pub fn bank_conflicts(&self, variant: &Variant) -> i64 {
        self.with_priced(variant, |priced| priced.bank_conflicts() as i64)
    }

    fn with_priced<T>(&self, variant: &Variant, ask: impl FnOnce(&PricedRegion) -> T) -> T {
        let context = self.priced.context;
        let starts = FxHashMap::from_iter(self.hot.iter().map(|block| block.start).zip(&variant.hot));
        let steps = |&id: &InstructionId| match starts.get(&id.index()) {
            Some(&block) => block.clone(),
            None if self.hot.iter().any(|block| block.contains(&id.index())) => 0..0,
            None => {
                let index = moved(id, &self.hot, &variant.hot).index();
                index..index + 1
            }
        };
        let trace = context.region.trace.iter().flat_map(steps).map(|index| InstructionId(index as u32)).collect();
        let region = Region { trace, ..context.region.clone() };
        let touch = |&id: &InstructionId| Some((id, *self.priced.touches.0.get(&variant.origins[id.index()]?)?));
        let touches = Touches(region.trace.iter().filter_map(touch).collect());
        let followed = resolved(&variant.kernel);
        let context = Context { kernel: followed.as_ref().unwrap_or(&variant.kernel), region: &region, ..context };
        ask(&PricedRegion::with_touches(context, touches))
    }
}
