//! Reads NVIDIA SASS, Maxwell to Blackwell, as `cuobjdump`, `nvdisasm` and the community assemblers print it.

mod arithmetic;
mod commands;
mod comparable;
mod control;
mod guess;
mod legality;
pub(crate) mod line;
pub(crate) mod mapped;
mod mapping;
mod matrix;
mod opcodes;
mod operand;
mod predicates;
pub(crate) mod rewrite;
mod sections;
mod semantics;
mod spellings;
mod syntax;
mod terms;
mod unnamed;
mod vocabulary;
mod warp;
mod widths;

use std::cell::LazyCell;

pub(crate) use guess::guess;
pub(crate) use mapping::resolve_names;
pub(crate) use sections::find_kernels;
pub(crate) use spellings::mnemonics;
use warpwave_ir::{Code, Flow, Kernel};

use crate::builder::{Builder, Fault, Written};
use crate::document::Document;
use crate::instruction_set::InstructionSet;
use crate::link::LinkKind;
use crate::section::Section;
use control::{Bundles, ControlCode, Numbering};
use legality::Scope;
use line::Line;
use warp::WAVE_SIZE;

pub(crate) fn decode(document: &Document, section: &Section, set: InstructionSet) -> Kernel {
    let all_lines = document.rows_in(&section.rows).map(|row| (row, Line::parse(row.text)));
    let numbering =
        LazyCell::new(|| Numbering::detect(all_lines.clone().filter_map(|(_, line)| line.statement?.notation), set));
    let mut builder = Builder::new(section, vocabulary::of(set), WAVE_SIZE);
    builder.kernel.shows_scheduling = false;
    let scope = match section.analysed_as.as_deref().is_some_and(legality::knows) {
        true if document.mapped.is_some_and(|mapped| mapped.chooses_registers) => Scope::AllButRegisters,
        true => Scope::All,
        false => Scope::Nothing,
    };
    let mut bundles = Bundles::default();
    let (mut first_without_control, mut first_ambiguous) = (None, None);
    let mut next_address: Option<u64> = None;
    let mut lines = all_lines.clone().peekable();
    while let Some((row, line)) = lines.next() {
        let number = row.line;
        if let Some(label) = line.label {
            builder.label(label, number);
        }
        if let Some((file, line)) = line.source {
            builder.source(file, line);
        }
        let bundled = (set == InstructionSet::Maxwell).then(|| bundles.follow(&line));
        let Some(statement) = &line.statement else {
            let is_bare = |(_, next): &(_, Line)| next.statement.is_none() && next.word.is_some();
            if let Some(first) = line.word.filter(|_| bundled.is_none() && next_address.is_some())
                && let Some(second) = lines.next_if(is_bare).and_then(|(_, next)| next.word)
            {
                let text = &unnamed::text([first, second]);
                builder.instruction(Written { line: number, text, address: next_address }, |builder| {
                    builder.current().size = 16;
                    ControlCode::of_second_word(second).apply(builder);
                    semantics::describe(builder, text, set, scope)
                });
                next_address = next_address.and_then(|address| address.checked_add(16));
            }
            let code = row.text.split(['/', '#']).next();
            builder.skip(&row, code.filter(|_| line.label.is_none()));
            continue;
        };
        next_address = statement.address.and_then(|address| address.checked_add(16));
        let control = match statement.notation {
            Some(code) => {
                first_ambiguous = first_ambiguous.or((!control::is_cuassembler(code)).then_some(number));
                ControlCode::from_notation(code, *numbering)
            }
            None => bundled.unwrap_or_else(|| control::from_second_word(&line, &mut lines)),
        };
        builder.kernel.shows_scheduling |= control.is_some();
        first_without_control = first_without_control.or(control.is_none().then_some(number));
        builder.instruction(Written { line: number, text: statement.text, address: statement.address }, |builder| {
            // Maxwell spends a fourth word on control for every three instructions.
            builder.current().size = if set == InstructionSet::Maxwell { 11 } else { 16 };
            if let Some(control) = control {
                control.apply(builder);
            } else if statement.notation.is_some() {
                return Err(Fault::Unreadable("its control code is not valid".into()));
            }
            semantics::describe(builder, statement.text, set, scope)?;
            if let Some(targets) = statement.targets.filter(|_| builder.current().flow == Flow::Indirect) {
                targets
                    .split(',')
                    .for_each(|target| builder.link(LinkKind::Case, semantics::destination(target.trim())));
            }
            Ok(())
        });
    }
    if let Some(line) = first_ambiguous.filter(|_| *numbering == Numbering::TuringAs) {
        let message = "control codes read as TuringAs and Triton print them: a decimal wait mask, barriers from 0";
        builder.diagnose(Code::Dialect, line, message);
    }
    if let Some(line) = first_without_control {
        let message = if builder.kernel.shows_scheduling {
            "this instruction has no control code, so it is taken to stall 1 cycle and wait for nothing"
        } else {
            "no control codes, so stalls and waits are inferred from dependences; \
             `cuobjdump -sass` and `nvdisasm -hex` show the real ones"
        };
        builder.diagnose(Code::NoControlCodes, line, message);
    }
    let mut kernel = builder.finish();
    // A dump gives the size of the whole bank that the arguments end.
    let bytes = &mut kernel.declared.signature.bytes;
    *bytes = bytes.and_then(|bank| bank.checked_sub(terms::first_argument(set)));
    kernel.declared.signature.start = terms::first_argument(set);
    kernel.launch_fields = terms::launch_fields(set);
    document.mapped.into_iter().for_each(|mapped| mapped.finish(&mut kernel));
    kernel
}
