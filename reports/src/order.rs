//! Sorts kernels so that the worst come first.

use warpwave_findings::{KernelReport, LaunchReport};

use crate::{Subject, names};

/// With any launch and label.
type Parts<'a> = (&'a KernelReport, Option<&'a LaunchReport>, Option<&'a String>);

/// What to sort kernels by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// As given
    #[default]
    File,
    Name,
    /// Lowest first, and kernels with no multiply-adds last
    Utilization,
    /// The longest launch first; with none, as `Cycles`
    Time,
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
    /// Each with its word and its meaning.
    #[doc(hidden)]
    pub const ALL: [(&str, Self, &str); 10] = [
        ("file", Self::File, "As given"),
        ("name", Self::Name, "By name or label"),
        ("utilization", Self::Utilization, "Lowest first"),
        ("time", Self::Time, "The longest launch first; with none, as cycles"),
        ("cycles", Self::Cycles, "Most first"),
        ("density", Self::Density, "Lowest first"),
        ("registers", Self::Registers, "Most first"),
        ("spills", Self::Spills, "Most in the loop first"),
        ("waves", Self::Waves, "Fewest first"),
        ("conflicts", Self::Conflicts, "Worst shared-memory conflict first"),
    ];

    /// Ties stay in file order, and what is not known comes last.
    pub fn sort(self, kernels: &mut [KernelReport], is_reversed: bool) {
        self.sort_all(kernels, is_reversed, |kernel| (kernel, None, None));
    }

    #[doc(hidden)]
    pub fn sort_subjects(self, subjects: &mut [Subject], is_reversed: bool) {
        self.sort_all(subjects, is_reversed, |it| (&it.kernel, it.launch.as_ref(), it.label.as_ref()));
    }

    fn sort_all<T>(self, all: &mut [T], is_reversed: bool, parts: fn(&T) -> Parts) {
        if self == Self::Name {
            all.sort_by_cached_key(|it| parts(it).2.cloned().unwrap_or_else(|| names::of_kernel(parts(it).0)));
        }
        if matches!(self, Self::File | Self::Name) && is_reversed {
            all.reverse();
        }
        let has_launches = all.iter().any(|it| parts(it).1.is_some());
        let place = |it: &T| {
            let key = if self == Self::Time && has_launches {
                parts(it).1.map(|own| -own.microseconds)
            } else {
                self.key(parts(it).0)
            };
            key.map_or(f64::INFINITY, |key| if is_reversed { -key } else { key })
        };
        all.sort_by(|a, b| place(a).total_cmp(&place(b)));
    }

    /// The lower, the worse.
    pub(crate) fn key(self, kernel: &KernelReport) -> Option<f64> {
        let key: fn(&KernelReport) -> Option<f64> = match self {
            Self::File | Self::Name => |_| None,
            Self::Utilization => |it| it.hot_region.fma_utilization.filter(|_| it.hot_region.flops > 0),
            Self::Cycles | Self::Time => |it| Some(-it.hot_region.cycles),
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
        key(kernel)
    }
}

impl std::str::FromStr for Order {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|(word, ..)| word.eq_ignore_ascii_case(text));
        found
            .map(|(_, order, _)| order)
            .ok_or_else(|| format!("expected one of {}", Self::ALL.map(|it| it.0).join(", ")))
    }
}
