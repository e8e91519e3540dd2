//! How long a simulation runs: windows that double in length until the pace is steady.

use super::Program;

/// A window of this many instructions is long enough, however few iterations it has.
const LONGEST_WINDOW: usize = 60_000;
/// In a crowd, half a round of more instructions than this shows the pace as well as a whole one.
const LONG_ROUND: usize = 2500;
/// Waves that start a shorter loop together can keep a pipe busy for a window, and then fall out of step.
const LONG_LOOP: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// In instructions: short loops take many iterations to fill their queues.
    shortest_window: usize,
    /// Where the pace keeps wandering, the answer is its mean up to a window of this many iterations and instructions.
    enough: (usize, usize),
    /// Two windows in a row that agree this well are the steady state, and give their mean. Long ones have up to eight
    /// times the leeway, since going on would cost much and change little.
    tolerance: f64,
    /// From this many waves on, they even out each other's luck if they go by age, and shorter windows will do.
    crowd: usize,
}

impl Effort {
    /// For the figure that is compared and gated on.
    pub const MAIN: Self = Self { shortest_window: 400, enough: (100, 1600), tolerance: 0.002, crowd: 8 };
    /// For the figures beside it.
    pub const ASIDE: Self = Self { shortest_window: 200, enough: (16, 400), tolerance: 0.005, crowd: usize::MAX };
    /// A wave that meets no other settles at once.
    pub const ALONE: Self = Self { shortest_window: 50, ..Self::ASIDE };
}

/// Lengths are in iterations, of whichever waves.
pub(super) struct Windows {
    pub warm_up: usize,
    pub shortest: usize,
    pub longest: usize,
    waves: usize,
    steps: usize,
    /// No pace can beat it.
    bound: f64,
    tolerance: f64,
    is_crowded: bool,
    /// There are waves to spare, which keep a pipe as busy as they have made it.
    stays_saturated: bool,
}

impl Windows {
    /// A round is an iteration for each wave that gets turns.
    pub fn new(program: &Program, waves: usize, round: usize, effort: Effort) -> Self {
        let steps = program.ops.len();
        let warm_up = effort.shortest_window.div_ceil(round * steps) * round;
        let is_crowded = program.goes_by_age && waves >= effort.crowd;
        let has_long_rounds = is_crowded && round > 3 && round * steps > LONG_ROUND;
        Self {
            warm_up,
            shortest: if has_long_rounds { 2 * round.div_ceil(4) } else { warm_up },
            longest: effort.enough.0.max(effort.enough.1.div_ceil(steps)).min(LONGEST_WINDOW.div_ceil(steps)),
            waves,
            steps,
            bound: program.bound(waves as f64).0,
            tolerance: effort.tolerance,
            is_crowded,
            stays_saturated: round < waves && steps >= LONG_LOOP,
        }
    }

    /// The first two are the shortest.
    pub fn iterations(&self, window: u32) -> usize {
        self.shortest << window.saturating_sub(1)
    }

    /// Whether the run can end with this window, with no pace from an earlier run to agree with.
    pub fn may_be_last(&self, window: u32) -> bool {
        window > 0 || self.stays_saturated || self.is_huge()
    }

    /// Whether the run ends with this window, given its pace and the one before.
    pub fn is_last(&self, window: u32, cycles: f64, previous: Option<f64>) -> bool {
        let iterations = self.iterations(window);
        let in_crowd = if self.is_crowded { iterations * self.steps / 1000 } else { 0 };
        let leeway = (iterations / self.waves).max(in_crowd).clamp(1, 8) as f64;
        let agrees = previous.is_some_and(|previous| (cycles / previous - 1.0).abs() < self.tolerance * leeway);
        let stays_at_bound = window == 0 && self.stays_saturated && cycles < self.bound * (1.0 + self.tolerance);
        let is_steady = agrees || stays_at_bound;
        is_steady && cycles > self.bound * (1.0 - self.tolerance)
            || iterations >= self.longest && (window > 0 || self.is_huge())
    }

    fn is_huge(&self) -> bool {
        self.shortest * self.steps > LONGEST_WINDOW
    }
}
