//! Kernel names for people to read.

use warpwave_analysis::demangled;
use warpwave_analysis::findings::KernelReport;

/// A name of at most `width` characters for each kernel. Kernels of one target get different ones.
pub fn short(kernels: &[&KernelReport], width: usize) -> Vec<String> {
    let full: Vec<_> = kernels.iter().map(|kernel| demangled(&kernel.name)).collect();
    let shortened: Vec<_> = full.iter().map(|name| shorten(name, &full, width)).collect();
    let twins_of = |index: usize| {
        (0..kernels.len())
            .filter(|&other| shortened[other] == shortened[index] && kernels[other].target == kernels[index].target)
            .collect::<Vec<_>>()
    };
    let distinct = |index: usize| {
        let twins = twins_of(index);
        let is_only_in_file =
            twins.iter().filter(|&&twin| file_name(kernels[twin]) == file_name(kernels[index])).count() == 1;
        let suffix = match twins.len() {
            1 => return shortened[index].clone(),
            _ if is_only_in_file && file_name(kernels[index]).chars().count() < width / 2 => {
                format!(" ({})", file_name(kernels[index]))
            }
            _ => format!(" #{}", twins.partition_point(|&twin| twin <= index)),
        };
        shorten(&full[index], &full, width.saturating_sub(suffix.chars().count())) + &suffix
    };
    (0..kernels.len()).map(distinct).collect()
}

fn file_name(kernel: &KernelReport) -> &str {
    kernel.file.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Keeps the start of the name, and the part where it first differs from the name that is most like it.
pub fn shorten(name: &str, all: &[String], width: usize) -> String {
    let letters: Vec<_> = name.chars().collect();
    let width = width.max(8);
    if letters.len() <= width {
        return name.into();
    }
    let shared_with = |other: &String| other.chars().zip(&letters).take_while(|(a, b)| a == *b).count();
    let differs_at = all.iter().filter(|other| *other != name).map(shared_with).max().unwrap_or(0);
    let text = |from: usize, length: usize| letters[from..from + length].iter().collect::<String>();
    if differs_at < width - 2 {
        return text(0, width - 1) + "…";
    }
    let (head, window) = (width / 2 - 1, width - width / 2);
    match differs_at - window / 3 {
        from if from + window >= letters.len() => format!("{}…{}", text(0, head), text(letters.len() - window, window)),
        from => format!("{}…{}…", text(0, head), text(from, window - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_keep_what_tells_them_apart() {
        let names =
            ["128", "256"].map(|tile| format!("gemm<{}Shape<{tile}>, {}>", "Common, ".repeat(12), "Tail, ".repeat(12)));
        let [first, second] = [0, 1].map(|index| shorten(&names[index], &names, 30));
        assert!(first.starts_with("gemm<") && first.contains("128") && second.contains("256"), "{first} {second}");
        assert_eq!(first.chars().count(), 30);
    }
}
