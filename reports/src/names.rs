//! Shortens kernel names for people to read, and keeps them distinct.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};

use warpwave_findings::KernelReport;
use warpwave_findings::demangled;

/// A name of at most `width` characters for each kernel. Kernels of one target get different ones.
pub fn short(kernels: &[&KernelReport], width: usize) -> Vec<String> {
    let full: Vec<_> = kernels.iter().map(|kernel| demangled(&kernel.name)).collect();
    let all = Names::new(&full);
    let mut names: Vec<_> = full.iter().map(|name| all.shorten(name, width)).collect();
    let mut alike: HashMap<_, Vec<_>> = HashMap::new();
    for (index, kernel) in kernels.iter().enumerate() {
        alike.entry((names[index].clone(), &kernel.target)).or_default().push(index);
    }
    for twins in alike.values().filter(|twins| twins.len() > 1) {
        let mut in_file: HashMap<_, usize> = HashMap::new();
        twins.iter().for_each(|&twin| *in_file.entry(file_name(kernels[twin])).or_default() += 1);
        for (&twin, number) in twins.iter().zip(1..) {
            let suffix = match file_name(kernels[twin]) {
                file if in_file[file] == 1 && file.chars().count() < width / 2 => format!(" ({file})"),
                _ => format!(" #{number}"),
            };
            names[twin] = all.shorten(&full[twin], width.saturating_sub(suffix.chars().count())) + &suffix;
        }
    }
    names
}

fn file_name(kernel: &KernelReport) -> &str {
    kernel.file.rsplit(['/', '\\']).next().unwrap_or_default()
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
