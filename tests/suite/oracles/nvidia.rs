//! Checks the registers and control flow that are read from SASS against what `nvdisasm` says of them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use warpwave::Selection;
use warpwave_ir::{Flow, Kernel, RegisterFile};

use super::{compiled, targets, wide_set};
use crate::support::*;

#[test]
#[ignore = "needs CUDA"]
fn a_wide_set_of_kernels_is_read_as_nvdisasm_reads_it() {
    let mut faults = Vec::new();
    for (binary, target) in
        targets("sm_").into_par_iter().map(|it| (compiled(&it, &wide_set(), "-O3"), it)).collect::<Vec<_>>()
    {
        for kernel in analyze(&binary.listing()) {
            faults.extend(
                kernel
                    .diagnostics
                    .iter()
                    .filter(|_| kernel.unknown_instructions > 0)
                    .map(|it| format!("{target}: {}", it.message)),
            );
        }
        let listing = binary.dump("nvdisasm -c -plr -lrm narrow");
        let mut tally = Tally::default();
        tally.compare(&listing, &target, &binary.dump("nvdisasm -bbcfg -poff"));
        println!(
            "{target}: operands of {} instructions, {} edges, and {} of {} live counts agree",
            tally.instructions, tally.edges, tally.same_live, tally.live
        );
        assert!(tally.instructions > 1000 && tally.edges > 100 && 100 * tally.same_live >= 94 * tally.live);
        faults.extend(tally.faults.iter().map(|fault| format!("{target}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[derive(Default)]
struct Tally {
    instructions: usize,
    edges: usize,
    live: usize,
    same_live: usize,
    faults: Vec<String>,
}

/// The registers that have one of these marks on a line of `nvdisasm -plr -lrm narrow`.
fn marked(line: &str, marks: &str) -> BTreeSet<u8> {
    let cell = line.split_once("// |").unwrap().1.split('|').next().unwrap();
    let columns = cell.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).chars().skip(1);
    columns.zip(0..=255).filter(|(mark, _)| marks.contains(*mark)).map(|(_, register)| register).collect()
}

fn address(line: &str) -> u32 {
    u32::from_str_radix(line.split_once("/*").unwrap().1.split_once("*/").unwrap().0, 16).unwrap()
}

impl Tally {
    fn compare(&mut self, listing: &str, target: &str, graph: &str) {
        let lines: Vec<_> = listing.lines().collect();
        let line = |number: u32| lines[number as usize - 1];
        let whole = |options: &mut warpwave::Options| {
            (options.settings.detail, options.settings.selection) = (true, Selection::Lines(1..=u32::MAX))
        };
        for (kernel, report) in decode(listing, target).iter().zip(try_analyze(listing, whole).unwrap()) {
            let detail = report.detail.unwrap();
            self.compare_operands(kernel, &line);
            let mut edges = BTreeSet::new();
            for block in &detail.blocks {
                edges
                    .extend(block.successors.iter().map(|&next| (address(line(block.last_line)), address(line(next)))));
            }
            self.compare_edges(kernel, &line, &edges, graph);
            // nvdisasm goes by the calling convention at a call, and keeps the stack pointer live throughout.
            if kernel.code.iter().any(|it| matches!(it.flow, Flow::Call(_))) {
                continue;
            }
            for pair in
                detail.lines.windows(2).filter(|pair| detail.blocks.iter().all(|it| it.last_line != pair[0].line))
            {
                let [own, next] = [pair[0].line, pair[1].line].map(line);
                if [own, next].iter().any(|text| text.contains("{  ") || !text.contains(';')) {
                    continue;
                }
                let after = &marked(next, ":vx") | &marked(own, "^x");
                let expected = marked(own, ":vx").len().max(after.len()) as u32;
                let agrees = (expected.saturating_sub(1)..=expected).contains(&pair[0].live_registers);
                (self.live, self.same_live) = (self.live + 1, self.same_live + usize::from(agrees));
            }
        }
    }

    fn compare_operands<'l>(&mut self, kernel: &Kernel, line: &impl Fn(u32) -> &'l str) {
        // nvdisasm marks both halves of a dual-issued pair with the registers of both.
        let code: Vec<_> = kernel.ids().map(|id| kernel[id].line).zip(kernel.code.iter()).collect();
        let issues = code.chunk_by(|first, _| line(first.0).contains("{  "));
        for issue in issues.filter(|issue| issue.iter().all(|(_, it)| it.flow == Flow::Next)) {
            let (number, instruction) = issue[0];
            let own = |is_read: bool| {
                let operands = issue.iter().flat_map(|&(_, it)| it.operands());
                let vector = operands.filter(|it| it.is_read() == is_read && it.first().file == RegisterFile::Vector);
                vector.flat_map(|it| it.registers()).map(|it| it.index).collect::<BTreeSet<_>>()
            };
            let theirs = ["vx", "^x"].map(|marks| marked(line(number), marks));
            self.instructions += issue.len();
            // From sm_100 on, nvdisasm leaves the fourth channel of a texture fetch unmarked.
            let lacks_channel =
                kernel.mnemonic_of(instruction).starts_with('T') && own(false).len() == 4 && theirs[1].len() == 3;
            if own(true) != theirs[0] || own(false) != theirs[1] && !lacks_channel {
                self.faults.push(format!("`{}` reads and writes {theirs:?}", instruction.text));
            }
        }
    }

    /// Edges go from the last address of one block to the first of another. nvdisasm also starts a block at each
    /// label, and leaves calls inside blocks.
    fn compare_edges<'l>(
        &mut self,
        kernel: &Kernel,
        line: &impl Fn(u32) -> &'l str,
        own: &BTreeSet<(u32, u32)>,
        graph: &str,
    ) {
        let cluster =
            graph.split("subgraph ").find(|it| it.starts_with(&format!("\"cluster_{}\"", kernel.name))).unwrap();
        let mut spans = BTreeMap::new();
        for (name, label) in cluster.lines().zip(cluster.lines().skip(1)).filter(|(_, next)| next.starts_with("[label"))
        {
            let addresses =
                label.split(['>', 'l']).filter_map(|part| u32::from_str_radix(part.split_once(":\\ ")?.0, 16).ok());
            spans.insert(name, addresses.clone().min().zip(addresses.max()));
        }
        let span = |end: &str| spans[end.split(':').next().unwrap()];
        let arrows = cluster.lines().filter_map(|it| it.split_once(" -> ")).filter(|(from, _)| from.starts_with('"'));
        let lines = Vec::from_iter(kernel.ids().map(|id| kernel[id].line));
        let pairs = lines.windows(2).filter(|pair| line(pair[0]).contains("{  "));
        let pairs: BTreeMap<_, _> = pairs.map(|pair| (address(line(pair[0])), address(line(pair[1])))).collect();
        let end_of_pair = |address| pairs.get(&address).copied().unwrap_or(address);
        let theirs: BTreeSet<_> =
            arrows.filter_map(|(from, to)| Some((end_of_pair(span(from)?.1), span(to)?.0))).collect();
        let last = spans.values().flatten().map(|span| span.1).max().unwrap();
        for (pair, instruction) in lines.windows(2).zip(kernel.code.iter()) {
            let [from, next] = [pair[0], pair[1]].map(|number| address(line(number)));
            let targets =
                |edges: &BTreeSet<(u32, u32)>| edges.range((from, 0)..(from + 1, 0)).map(|it| it.1).collect::<Vec<_>>();
            let (own, theirs) = (targets(own), targets(&theirs));
            let agrees = match instruction.flow {
                _ if from > last => true,
                Flow::Call(_) | Flow::Return => true,
                Flow::Next => theirs.iter().all(|&to| to == next),
                _ => own == theirs,
            };
            self.edges += theirs.len();
            if !agrees {
                self.faults.push(format!("`{}` leads to {theirs:x?}, not {own:x?}", instruction.text));
            }
        }
    }
}
