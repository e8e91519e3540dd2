//! Shortens kernel names for people to read, and keeps them distinct.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};

use warpwave_findings::{KernelReport, LaunchReport, demangled};

use crate::{Subject, words};

type Trait = fn(&KernelReport, Option<&LaunchReport>) -> Option<String>;

/// What may tell twins apart, the most telling first.
const TRAITS: [Trait; 11] = [
    |_, launch| Some(format!("n={}", launch?.launch.size?)),
    |it, _| it.file.rsplit(['/', '\\']).next().map(String::from),
    |it, _| it.file.rsplit(['/', '\\']).nth(1).map(String::from),
    |_, launch| Some(format!("grid {}", words::sizes(launch?.launch.grid))),
    |_, launch| Some(launch?.launch.args.replace("ptr,", "")),
    // Triton's users would take a wave's tile for their block's.
    |it, _| {
        let gemm = it.hot_region.gemm.as_ref().filter(|_| it.variant.is_none())?;
        Some(format!("{}x{}x{}", gemm.tile[0], gemm.tile[1], gemm.k))
    },
    |it, _| Some(format!("{} threads", it.occupancy.block_size?)),
    |it, _| Some(format!("{} shared", words::bytes(it.resources.shared_bytes?.into()))),
    |it, _| Some(format!("{} registers", it.resources.vector_registers)),
    |it, _| Some(format!("{} instructions", it.instructions)),
    |it, _| Some(format!("line {}", it.line)),
];
/// A longer one, such as a hash, says nothing to a reader.
const LONGEST_TRAIT: usize = 24;

/// Demangled, and with its variant.
pub fn full(name: &str, variant: &Option<String>) -> String {
    Vec::from_iter([demangled(name)].into_iter().chain(variant.clone())).join(" ")
}

pub fn of_kernel(kernel: &KernelReport) -> String {
    full(&kernel.name, &kernel.variant)
}

/// Names for some kernels. Those on one device are different.
pub struct Naming {
    full: Vec<String>,
    variants: Vec<Option<String>>,
    /// What sets each apart from its twins, in brackets.
    traits: Vec<String>,
}

impl Naming {
    pub fn of_kernels(kernels: &[&KernelReport]) -> Self {
        Self::new(&Vec::from_iter(kernels.iter().map(|&kernel| (kernel, None, None))))
    }

    /// Whatever their launches are.
    pub fn of_loops(subjects: &[&Subject]) -> Self {
        Self::new(&Vec::from_iter(subjects.iter().map(|it| (&it.kernel, None, it.label.as_ref()))))
    }

    pub fn of_subjects(subjects: &[&Subject]) -> Self {
        Self::new(&Vec::from_iter(subjects.iter().map(|it| (&it.kernel, it.launch.as_ref(), it.label.as_ref()))))
    }

    fn new(all: &[(&KernelReport, Option<&LaunchReport>, Option<&String>)]) -> Self {
        let full = Vec::from_iter(
            all.iter().map(|(kernel, _, label)| label.cloned().unwrap_or_else(|| demangled(&kernel.name))),
        );
        let variants =
            Vec::from_iter(all.iter().map(|(kernel, _, label)| kernel.variant.clone().filter(|_| label.is_none())));
        let (mut alike, mut traits) = (HashMap::<_, Vec<_>>::new(), vec![String::new(); all.len()]);
        for (index, (kernel, ..)) in all.iter().enumerate() {
            alike.entry((&full[index], &variants[index], &kernel.device.id)).or_default().push(index);
        }
        for twins in alike.values().filter(|twins| twins.len() > 1) {
            let own = telling_traits(&Vec::from_iter(twins.iter().map(|&twin| (all[twin].0, all[twin].1))));
            twins.iter().zip(own).for_each(|(&twin, own)| traits[twin] = format!(" ({})", own.join(", ")));
        }
        Self { full, variants, traits }
    }

    /// Each name is cut to `width` characters, before its variant and its traits are added.
    pub fn short(&self, width: usize) -> Vec<String> {
        let among = Names::new(&self.full);
        let name = |((full, variant), traits): ((&String, &Option<String>), &String)| {
            Vec::from_iter([among.shorten(full, width)].into_iter().chain(variant.clone())).join(" ") + traits
        };
        self.full.iter().zip(&self.variants).zip(&self.traits).map(name).collect()
    }
}

/// Each that tells some more of them apart.
fn telling_traits(twins: &[(&KernelReport, Option<&LaunchReport>)]) -> Vec<Vec<String>> {
    let values = |of: &Trait| {
        let values =
            twins.iter().map(|&(kernel, launch)| of(kernel, launch).filter(|it| it.chars().count() <= LONGEST_TRAIT));
        values.collect::<Option<Vec<_>>>()
    };
    let (kinds, mut chosen) = (|all: &[Vec<String>]| BTreeSet::from_iter(all).len(), vec![Vec::new(); twins.len()]);
    let numbers = Vec::from_iter((1..=twins.len()).map(|number| format!("copy {number}")));
    for values in TRAITS.iter().filter_map(values).chain([numbers]) {
        let added = Vec::from_iter(chosen.iter().zip(values).map(|(own, value)| [&own[..], &[value]].concat()));
        if kinds(&added) > kinds(&chosen) {
            chosen = added;
        }
    }
    chosen
}

/// The names that a shortened one has to be told from.
#[derive(Default)]
pub struct Names<'a>(BTreeSet<&'a str>);

impl<'a> Names<'a> {
    pub fn new(all: &'a [String]) -> Self {
        Self(all.iter().map(String::as_str).collect())
    }

    /// Keeps the start of the name, and the part where it first differs from the name that is most like it.
    pub fn shorten(&self, name: &str, width: usize) -> String {
        let letters: Vec<_> = name.chars().collect();
        let width = width.max(8);
        if letters.len() <= width {
            return name.into();
        }
        let shared_with = |other: &&str| other.chars().zip(&letters).take_while(|(a, b)| a == *b).count();
        let before = self.0.range::<str, _>((Unbounded, Excluded(name))).next_back();
        let after = self.0.range::<str, _>((Excluded(name), Unbounded)).next();
        let differs_at = before.into_iter().chain(after).map(shared_with).max().unwrap_or(0);
        let text = |from: usize, length: usize| letters[from..from + length].iter().collect::<String>();
        if differs_at < width - 2 {
            return text(0, width - 1) + "…";
        }
        let (head, window) = (width / 2 - 1, width - width / 2);
        match differs_at - window / 3 {
            from if from + window >= letters.len() => {
                format!("{}…{}", text(0, head), text(letters.len() - window, window))
            }
            from => format!("{}…{}…", text(0, head), text(from, window - 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_keep_what_tells_them_apart() {
        let names =
            ["128", "256"].map(|tile| format!("gemm<{}Shape<{tile}>, {}>", "Common, ".repeat(12), "Tail, ".repeat(12)));
        let [first, second] = [0, 1].map(|index| Names::new(&names).shorten(&names[index], 30));
        assert!(first.starts_with("gemm<") && first.contains("128") && second.contains("256"), "{first} {second}");
        assert_eq!(first.chars().count(), 30);
    }
}
