//! Chooses the kernels or launches that a chart shows, and words their names, its caption and its data.

use std::collections::BTreeSet;
use std::hash::Hash;

use indexmap::IndexMap;
use warpwave_findings::{KernelReport, LaunchReport};
use warpwave_ir::Severity;

use super::{ChartError, ChartOptions, canvas};
use crate::launch::screen;
use crate::names::Naming;
use crate::{Order, Subject, data, words};

const LEAST_NAME: usize = 8;

/// A chart, and the data that it shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drawing {
    pub svg: String,
    pub csv: String,
}

/// The places of those that most need a look, in their own order: wrong code, and then the lowest utilization. Where the
/// user has sorted them, the first.
pub(crate) fn worst(all: &[&Subject], options: &ChartOptions, most: usize) -> Vec<usize> {
    let badness = |&place: &usize| match all[place] {
        _ if options.is_sorted() => 0.0,
        subject if subject.is_wrong() => -1.0,
        subject => Order::Utilization.key(&subject.kernel).unwrap_or(f64::INFINITY),
    };
    let mut chosen = Vec::from_iter(0..all.len());
    chosen.sort_by(|a, b| badness(a).total_cmp(&badness(b)));
    chosen.truncate(options.top.unwrap_or(most));
    chosen.sort_unstable();
    chosen
}

pub(super) struct Subjects<'a> {
    all: Vec<&'a Subject>,
    pub kernels: Vec<&'a KernelReport>,
    /// For each, or none.
    pub launches: Vec<&'a LaunchReport>,
    naming: Naming,
    /// What the caption says of those that are not drawn.
    left_out: String,
    pub options: &'a ChartOptions,
}

impl<'a> Subjects<'a> {
    /// The launches of one kernel have its hot loop in common.
    pub fn of_loops(all: &'a [Subject], options: &'a ChartOptions, most: usize) -> Self {
        let mut seen = BTreeSet::new();
        let is_new = |it: &&'a Subject| {
            let KernelReport { file, line, device, occupancy, .. } = &it.kernel;
            it.launch.is_none() || seen.insert((&it.label, file, line, &device.id, occupancy.block_size))
        };
        let all = Vec::from_iter(all.iter().filter(is_new));
        let chosen = Vec::from_iter(worst(&all, options, most).into_iter().map(|place| all[place]));
        let which = if options.is_sorted() { "first" } else { "worst" };
        let left_out = format!(" Shown: the {which} {} of {} kernels.", chosen.len(), all.len());
        let naming = Naming::of_loops(&chosen);
        Self::new(chosen.len() < all.len(), left_out, chosen, naming, options)
    }

    pub fn of_launches(all: &'a [Subject], options: &'a ChartOptions) -> Result<Self, ChartError> {
        let launched = all.iter().filter(|it| it.launch.is_some());
        let chosen = Vec::from_iter(launched.take(options.top.unwrap_or(ChartOptions::MOST)));
        let which = if all.iter().all(|it| it.launch.is_some()) { "" } else { " that have a launch," };
        let left_out = format!(" Shown: the first {}{which} of {}.", chosen.len(), all.len());
        let launches = Vec::from_iter(chosen.iter().flat_map(|it| &it.launch));
        launches.first().ok_or(ChartError::NoLaunch)?;
        let naming = Naming::of_subjects(&chosen);
        Ok(Self { launches, ..Self::new(chosen.len() < all.len(), left_out, chosen, naming, options) })
    }

    fn new(
        is_partial: bool,
        left_out: String,
        all: Vec<&'a Subject>,
        naming: Naming,
        options: &'a ChartOptions,
    ) -> Self {
        let (kernels, left_out) =
            (all.iter().map(|it| &it.kernel).collect(), if is_partial { left_out } else { String::new() });
        Self { all, kernels, launches: Vec::new(), naming, left_out, options }
    }

    /// Distinct names that fit a width in pixels, if any do. A mark says that code is wrong, or its figures in doubt.
    pub fn names(&self, width: f64, size: f64) -> Vec<String> {
        let marked = |(name, subject): (String, &&Subject)| {
            name + if subject.is_wrong() {
                " (wrong code)"
            } else if subject.is_in_doubt() {
                " *"
            } else {
                ""
            }
        };
        let of_length = |length| Vec::from_iter(self.naming.short(length).into_iter().zip(&self.all).map(marked));
        let mut attempts = (LEAST_NAME..=(width / (0.5 * size)) as usize).rev().map(of_length);
        let fitting = attempts.find(|names| names.iter().all(|name| canvas::text_width(name, size) <= width));
        fitting.unwrap_or_else(|| of_length(LEAST_NAME))
    }

    /// Targets, then the chart's own remarks, then what was left out or is in doubt.
    pub fn caption(&self, remarks: &str) -> String {
        let targets = groups(self.kernels.iter().map(|it| format!("{} ({})", it.target, it.device.name)));
        let targets = Vec::from_iter(targets.into_iter().map(|(target, _)| target));
        let mut caption = format!("{}. {remarks}{}", targets.join(", "), self.left_out);
        let doubts = self.all.iter().flat_map(|it| it.diagnostics()).filter(|it| it.severity == Severity::Doubt);
        let doubts = BTreeSet::from_iter(doubts.map(|it| data::word(it.code).replace('-', " ")));
        if !doubts.is_empty() {
            caption += &format!(" * In doubt: {}.", Vec::from_iter(doubts).join(", "));
        }
        caption
    }

    pub fn caption_for_estimates(&self, remarks: &str) -> String {
        let assumed = if self.launches.is_empty() {
            words::assumptions(&self.kernels)
        } else {
            screen::assumptions(&self.launches)
        };
        self.caption(format!("{remarks} Static estimates by warpwave. {assumed}").trim_start())
    }

    /// Each of a kernel's rows starts with its name, label and target.
    pub fn csv<const N: usize>(
        &self,
        header: [&str; N],
        rows_of: impl Fn(&KernelReport) -> Vec<[String; N]>,
    ) -> String {
        self.csv_by_place(header, |place| rows_of(self.kernels[place]))
    }

    pub fn csv_by_place<const N: usize>(
        &self,
        header: [&str; N],
        rows_of: impl Fn(usize) -> Vec<[String; N]>,
    ) -> String {
        csv(
            header,
            self.all.iter().enumerate().flat_map(|(place, &it)| rows_of(place).into_iter().map(move |row| (it, row))),
        )
    }
}

pub(super) fn csv<'s, const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = (&'s Subject, [String; N])>,
) -> String {
    let row = |(Subject { kernel, label, .. }, row): (&Subject, [String; N])| {
        let label = data::word(label.as_ref().or(kernel.variant.as_ref()));
        [kernel.name.clone(), label, kernel.target.clone()].into_iter().chain(row).collect()
    };
    let header = ["name", "label", "target"].into_iter().chain(header).map(str::to_owned).collect();
    data::csv([header].into_iter().chain(rows.map(row)))
}

/// Each different key with the places that have it, in the order in which they first come.
pub(super) fn groups<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<(K, Vec<usize>)> {
    let mut groups = IndexMap::<K, Vec<usize>>::new();
    keys.enumerate().for_each(|(place, key)| groups.entry(key).or_default().push(place));
    groups.into_iter().collect()
}
