//! Shows the source beside a listing: the lines that its instructions come from, and a few around them.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use warpwave_ir::{Source, printable};

use super::listing::{Heat, Line};
use crate::Subject;

const CONTEXT: u32 = 2;

pub(super) struct Sources<'a> {
    files: Vec<File<'a>>,
}

struct File<'a> {
    name: &'a str,
    text: Vec<&'a str>,
    /// By line, those of its instructions.
    costs: BTreeMap<u32, f64>,
}

impl<'a> Sources<'a> {
    /// A file that is too short for its lines is another one, and is left out.
    pub fn new(subject: &'a Subject, lines: &[Line]) -> Self {
        let file = |(name, text): (&'a String, &'a String)| {
            let mut file = File { name, text: text.lines().collect(), costs: BTreeMap::new() };
            for (source, cost) in
                lines.iter().filter_map(|it| Some((it.source.filter(|own| own.file == *name)?, it.cost)))
            {
                *file.costs.entry(source.line).or_default() += cost;
            }
            (*file.costs.last_key_value()?.0 as usize <= file.text.len()).then_some(file)
        };
        Self { files: subject.sources.iter().filter_map(file).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// What ties an instruction's row to that of its source.
    pub fn key(&self, source: Option<&Source>) -> Option<String> {
        let source = source?;
        Some(format!("{}:{}", self.files.iter().position(|it| it.name == source.file)?, source.line))
    }

    pub fn render(&self, heat: Heat) -> Markup {
        let hottest = self.files.iter().flat_map(|it| it.costs.values().copied()).fold(f64::MIN_POSITIVE, f64::max);
        html! {
            @if !self.is_empty() {
                div.code.source tabindex="0" role="region" aria-label="Source" {
                    table {
                        thead { tr { th.number { "Line" } th.number { (heat.heading()) } th { "Source" } } }
                        tbody { @for (index, file) in self.files.iter().enumerate() { (file.render(index, heat, hottest)) } }
                    }
                }
            }
        }
    }
}

impl File<'_> {
    fn render(&self, index: usize, heat: Heat, hottest: f64) -> Markup {
        let around = |&line: &u32| line.saturating_sub(CONTEXT).max(1)..=(line + CONTEXT).min(self.text.len() as u32);
        let shown = BTreeSet::from_iter(self.costs.keys().flat_map(around));
        html! {
            tr.label { td colspan="3" { (printable(self.name.rsplit(['/', '\\']).next().unwrap_or_default())) } }
            @for &line in &shown {
                @if shown.first() != Some(&line) && !shown.contains(&(line - 1)) { tr.label { td colspan="2" {} td { "…" } } }
                tr data-source=[self.costs.contains_key(&line).then(|| format!("{index}:{line}"))] {
                    td.number { (line) }
                    (heat.cell(self.costs.get(&line).copied().unwrap_or(0.0), hottest))
                    td.text { (printable(&self.text[line as usize - 1].replace('\t', "  "))) }
                }
            }
        }
    }
}
