//! Sorts kernels so that the worst come first.

use warpwave_findings::KernelReport;

/// What to sort kernels by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// As in the listings
    #[default]
    File,
    Name,
    /// Lowest first
    Utilization,
    /// Most first
    Cycles,
    /// Lowest first
    Density,
    /// Most first
    Registers,
    /// Most in the loop first
    Spills,
    /// Fewest first
    Waves,
    /// Worst shared-memory conflict first
    Conflicts,
}

impl Order {
    /// Ties stay in file order, and what is not known comes last.
    pub fn sort(self, kernels: &mut [KernelReport], is_reversed: bool) {
        let key: fn(&KernelReport) -> Option<f64> = match self {
            Self::File | Self::Name => {
                if matches!(self, Self::Name) {
                    kernels.sort_by_cached_key(|kernel| warpwave_findings::demangled(&kernel.name));
                }
                if is_reversed {
                    kernels.reverse();
                }
                return;
            }
            Self::Utilization => |it| it.hot_region.fma_utilization,
            Self::Cycles => |it| Some(-it.hot_region.cycles),
            Self::Density => |it| Some(it.hot_region.fma_density),
            Self::Registers => |it| Some(-f64::from(it.resources.vector_registers)),
            Self::Spills => |it| Some(-(it.hot_region.spills.total() as f64)),
            Self::Waves => |it| Some(it.occupancy.waves_per_simd),
            Self::Conflicts => |it| match &it.hot_region.shared_memory {
                // It may be anything, so it stands between those with a conflict and those with none.
                shared if shared.worst_conflict.is_none() && !shared.unknown_lines.is_empty() => Some(-1.5),
                shared => shared.worst_conflict.map(|ways| -f64::from(ways)),
            },
        };
        let place = |kernel: &KernelReport| key(kernel).map_or(f64::INFINITY, |it| if is_reversed { -it } else { it });
        kernels.sort_by(|a, b| place(a).total_cmp(&place(b)));
    }
}
