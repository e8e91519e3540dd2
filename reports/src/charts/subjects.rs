//! Chooses the kernels that a chart shows, and words their names, its caption and its data.

use warpwave_findings::KernelReport;

use super::{ChartOptions, canvas};
use crate::{data, names, words};

/// A chart, and the data that it shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drawing {
    pub svg: String,
    pub csv: String,
}

/// The indices of the kernels with the highest utilization, in their own order.
pub(crate) fn top(kernels: &[KernelReport], most: usize) -> Vec<usize> {
    let utilization = |index: &usize| kernels[*index].hot_region.fma_utilization.unwrap_or(0.0);
    let mut chosen: Vec<_> = (0..kernels.len()).collect();
    chosen.sort_by(|a, b| utilization(b).total_cmp(&utilization(a)));
    chosen.truncate(most);
    chosen.sort_unstable();
    chosen
}

/// The kernels that a chart shows.
pub(super) struct Subjects<'a> {
    pub kernels: Vec<&'a KernelReport>,
    labels: Vec<Option<&'a String>>,
    offered: usize,
    pub options: &'a ChartOptions,
}

impl<'a> Subjects<'a> {
    pub fn choose(all: &'a [KernelReport], options: &'a ChartOptions, most: usize) -> Self {
        let (kernels, labels) = top(all, options.top.unwrap_or(most))
            .into_iter()
            .map(|index| (&all[index], options.labels.get(index)))
            .unzip();
        Self { kernels, labels, offered: all.len(), options }
    }

    /// Distinct names that fit a width in pixels, with a star where the figures are in doubt.
    pub fn names(&self, width: f64, size: f64) -> Vec<String> {
        let given: Vec<_> = self.labels.iter().flatten().map(|label| (*label).clone()).collect();
        let of_length = |length| match given.is_empty() {
            true => names::short(&self.kernels, length),
            false => given.iter().map(|label| names::Names::new(&given).shorten(label, length)).collect(),
        };
        let starred = |names: Vec<String>| {
            names
                .into_iter()
                .zip(&self.kernels)
                .map(|(name, kernel)| name + if kernel.doubts().next().is_some() { " *" } else { "" })
                .collect()
        };
        let mut attempts = (8..=(width / (0.5 * size)) as usize).rev().map(of_length).map(starred);
        attempts
            .find(|names: &Vec<_>| names.iter().all(|name| canvas::text_width(name, size) <= width))
            .unwrap_or_else(|| starred(of_length(8)))
    }

    /// Targets, then the chart's own remarks, then what was left out or is in doubt.
    pub fn caption(&self, remarks: &str) -> String {
        let mut targets = Vec::new();
        for target in self.kernels.iter().map(|kernel| format!("{} ({})", kernel.target, kernel.device.name)) {
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        let mut caption = format!("{}. {remarks}", targets.join(", "));
        if self.offered > self.kernels.len() {
            caption += &format!(
                " Shown: the {} of {} kernels with the highest utilization.",
                self.kernels.len(),
                self.offered
            );
        }
        let doubts: std::collections::BTreeSet<_> = self
            .kernels
            .iter()
            .flat_map(|kernel| kernel.doubts())
            .map(|it| data::word(it.code).replace('-', " "))
            .collect();
        if !doubts.is_empty() {
            caption += &format!(" * In doubt: {}.", Vec::from_iter(doubts).join(", "));
        }
        caption
    }

    pub fn caption_for_estimates(&self, remarks: &str) -> String {
        self.caption(
            format!("{remarks} Static estimates by warpwave. {}", words::assumptions(&self.kernels)).trim_start(),
        )
    }

    /// Each of a kernel's rows starts with its name, label and target.
    pub fn csv<const N: usize>(
        &self,
        header: [&str; N],
        rows_of: impl Fn(&KernelReport) -> Vec<[String; N]>,
    ) -> String {
        let rows = self.kernels.iter().zip(&self.labels).flat_map(|(kernel, label)| {
            rows_of(kernel).into_iter().map(move |row| {
                [kernel.name.clone(), data::word(label), kernel.target.clone()].into_iter().chain(row).collect()
            })
        });
        data::csv(
            [["name", "label", "target"].into_iter().chain(header).map(str::to_owned).collect()]
                .into_iter()
                .chain(rows),
        )
    }
}
