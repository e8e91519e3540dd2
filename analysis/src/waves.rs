//! Counts where the waves of a dump stand, and finds the loops that they are in.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use warpwave_findings::{Census, LoopCounter, OccupiedLoop, Position, UnmappedPage};
use warpwave_ir::{Class, Dump, HaltedWave, Instruction, Kernel, Operator, RegisterFile, Term};

use crate::index::LoopId;
use crate::passes::ControlFlow;

pub fn census(dump @ Dump { waves, .. }: &Dump) -> Census {
    let mut positions: BTreeMap<_, Position> = BTreeMap::new();
    for wave in waves {
        let position = positions.entry((wave.address, &wave.instruction)).or_default();
        (position.address, position.instruction) = (format!("{:#x}", wave.address), wave.instruction.clone());
        position.waves += 1;
        wave.state.iter().for_each(|&state| *position.states.entry(state.into()).or_default() += 1);
        position.vector_registers.extend(wave.vector_registers);
        position.scalar_registers.extend(wave.scalar_registers);
        position.shared_bytes.extend(wave.shared_bytes);
    }
    let mut positions: Vec<_> = positions.into_values().collect();
    positions.sort_by_key(|position| Reverse(position.waves));
    let mut loops = Vec::from_iter(
        dump.code.iter().filter(|it| !it.code.is_empty()).flat_map(|kernel| occupied_loops(kernel, dump)),
    );
    loops.sort_by_key(|own| Reverse(own.waves));
    let page = |(address, &reads): (&u64, &u64)| UnmappedPage { address: format!("{address:#x}"), reads };
    let mut unmapped_pages = Vec::from_iter(dump.unmapped_reads.iter().map(page));
    unmapped_pages.sort_by_key(|page| Reverse(page.reads));
    Census {
        waves: waves.len() as u64,
        positions,
        loops,
        unmapped_reads: dump.unmapped_reads.values().sum(),
        unmapped_pages,
    }
}

fn occupied_loops(kernel: &Kernel, dump: &Dump) -> Vec<OccupiedLoop> {
    let ControlFlow { graph, forest, .. } = &ControlFlow::new(kernel);
    let loop_of_line =
        BTreeMap::from_iter(kernel.ids().map(|id| (kernel[id].line, forest.innermost(graph.block_of(id)))));
    let mut members: BTreeMap<_, Vec<&HaltedWave>> = BTreeMap::new();
    for (own, wave) in dump.waves.iter().filter_map(|wave| Some(((*loop_of_line.get(&wave.line?)?)?, wave))) {
        members.entry(own).or_default().push(wave);
    }
    let describe = |(own, waves): (LoopId, Vec<&HaltedWave>)| {
        let blocks = graph.ids().filter(|&block| forest[own].contains(graph, block));
        let code = Vec::from_iter(blocks.flat_map(|block| graph[block].instructions(kernel)));
        let line = |it: &&Instruction| (format!("{:#x}", dump.addresses.get(&it.line).unwrap_or(&0)), it.text.clone());
        let counter = code.iter().find_map(|step| counter(kernel, step, &code, &waves));
        OccupiedLoop { waves: waves.len() as u64, code: code.iter().map(line).collect(), counter }
    };
    members.into_iter().map(describe).collect()
}

fn counter(
    kernel: &Kernel,
    instruction: &Instruction,
    code: &[&Instruction],
    waves: &[&HaltedWave],
) -> Option<LoopCounter> {
    let register = instruction.writes().find(|register| register.file == RegisterFile::Scalar)?;
    let sum = instruction
        .computations
        .iter()
        .find(|it| it.operator == Operator::Add && it.terms.contains(&Term::Register(register)))?;
    let others = sum.terms.iter().filter(|&&term| term != Term::Register(register));
    let step = others.map(|term| term.constant()).try_fold(0u32, |step, term| Some(step.wrapping_add(term?)))? as i32;
    let compares = |it: &&&Instruction| {
        it.class == Class::Compare
            || it.class == Class::Scalar && it.writes().all(|own| own.file == RegisterFile::Special)
    };
    let test = code.iter().filter(compares).find(|it| it.reads().any(|own| own == register))?;
    let values = waves.iter().filter_map(|wave| wave.scalars.get(&register.index).copied());
    (code.iter().filter(|it| it.writes().any(|own| own == register)).count() == 1).then(|| LoopCounter {
        register: (kernel.vocabulary.register_name)(register),
        step,
        test: test.text.clone(),
        values: values.clone().min().zip(values.max()),
    })
}
