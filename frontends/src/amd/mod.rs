//! Reads AMD GCN3 to RDNA4 and CDNA1 to 4, as compilers, people and `llvm-objdump` write them.

mod arithmetic;
mod boundaries;
mod calls;
pub(crate) mod clrx;
mod comparable;
mod context;
mod counters;
pub(crate) mod dialect;
mod entry;
mod expand;
pub(crate) mod expression;
mod guess;
mod legality;
pub(crate) mod line;
mod long_branch;
mod matrix;
mod memory;
mod metadata;
mod mnemonic;
mod opcodes;
mod operand;
mod operation;
mod predefined;
pub(crate) mod rewrite;
mod scalar;
mod scalar_meaning;
mod sections;
pub(crate) mod setup;
mod size;
mod sources;
mod statement;
mod syntax;
mod terms;
mod vector;
mod vector_meaning;
mod vocabulary;

pub(crate) use expand::expand;
pub(crate) use guess::guess;
pub(crate) use legality::mnemonics;
pub(crate) use sections::find_kernels;
use warpwave_ir::{Code, InstructionId, Kernel};

use crate::builder::{Builder, Fault, Written};
use crate::calls::Call;
use crate::document::{Document, Row};
use crate::instruction_set::InstructionSet;
use crate::link::{Destination, LinkKind};
use crate::sass::line::is_dump_row;
use crate::section::Section;
use crate::text::split_word;
use calls::CallTracker;
use context::Context;
use counters::Delays;
use dialect::Dialect;
use legality::chip::Chip;
use line::{Body, Comments, Line};
use long_branch::{Distance, LongBranch, Step};
use mnemonic::Family;
use operation::{Operation, split_pair};

pub(crate) fn decode(document: &Document, section: &Section, set: InstructionSet) -> (Kernel, Vec<Call>) {
    let rows = document.rows_in(&section.rows);
    let known_size = match set >= InstructionSet::Rdna1 {
        true => section.declared.wave_size.or_else(|| guess::wave_size(rows.clone().map(|row| row.text))),
        false => Some(64),
    };
    let wave_size = known_size.unwrap_or(32);
    let mut builder = Builder::new(section, vocabulary::of(set), wave_size);
    if known_size.is_none() {
        builder.diagnose(
            Code::AssumedWaveSize,
            section.line,
            "nothing shows the wave size, so 32 is assumed; --wave-size sets it",
        );
    }
    let mut context = Context {
        set,
        wave_size,
        delays: Delays::default(),
        has_shared_pointers: guess::has_shared_pointers(rows.clone().map(|row| row.text)),
        is_indexing: false,
        mends_ranges: section.is_for_diff,
        chip: section.analysed_as.as_deref().and_then(|target| Chip::new(target, set, section.declared.wave_size)),
    };
    let (mut comments, mut long_branch) = (Comments::default(), LongBranch::default());
    let mut calls = CallTracker::default();
    for row in rows {
        let (code, comment) = comments.split(row.text);
        let line = Line::parse(&code, comment);
        line.labels().for_each(|label| builder.label(label, row.line));
        let written = |text| Written { line: row.line, text, address: line.address };
        match line.body {
            Body::Instruction(text) => {
                let waits = context.delays.due(text);
                builder.instruction(written(text), |builder| {
                    waits.into_iter().flatten().for_each(|wait| builder.wait(wait));
                    describe(builder, &mut context, text, &line, dialect(document, section, &row, text, &line))
                });
                let step = long_branch.follow(text, builder.current_id());
                add_long_branch(&mut builder, step);
                let next_address = line.address.map(|own| own.wrapping_add(builder.current().size.into()));
                calls.follow(text, builder.current_id(), next_address);
            }
            Body::Unreadable(text) => builder.instruction(written(text), |_| {
                Err(Fault::Unreadable("it is no instruction, directive or macro that is defined here".into()))
            }),
            Body::Data(text) => {
                builder.instruction(written(text), |_| Err(Fault::Unreadable("it is raw machine code".into())))
            }
            other => {
                if let Body::Directive(name, arguments) = other {
                    add_filling(&mut builder, name, arguments);
                }
                let is_prose = matches!(other, Body::Nothing) && line.label_text.is_empty();
                builder.skip(&row, is_prose.then_some(&code));
                if let Some((file, line)) = sources::location(&line, &section.source_files) {
                    builder.source(file, line);
                }
            }
        }
    }
    let mut kernel = builder.finish();
    section.setup.describe(&mut kernel, set);
    let calls = calls.into_calls(&kernel);
    (kernel, calls)
}

/// A dump without its header still shows its maker: CLRX puts the address first, and AMD's driver pads mnemonics.
fn dialect(document: &Document, section: &Section, row: &Row, instruction: &str, line: &Line) -> Dialect {
    let is_padded = || instruction[split_word(instruction).0.len()..].starts_with("  ");
    match line.encoding {
        _ if document.is_clrx || section.dialect == Dialect::Other => Dialect::Other,
        _ if row.text.starts_with("/*") && is_dump_row(row.text) => Dialect::Other,
        Some(_) if is_padded() => Dialect::Other,
        Some(_) => Dialect::Disassembly,
        None => section.dialect,
    }
}

fn describe(
    builder: &mut Builder,
    context: &mut Context,
    original: &str,
    line: &Line,
    dialect: Dialect,
) -> Result<(), Fault> {
    let mut text = builder.current().text.to_ascii_lowercase();
    if let Some(mended) = context.mends_ranges.then(|| operand::without_impossible_ranges(&text)).flatten() {
        let line = builder.current().line;
        builder.diagnose(Code::DamagedText, line, "an impossible register range");
        text = mended;
    }
    let (first, second) = split_pair(&text);
    let parsed = Operation::parse(first).and_then(|first| Ok((first, second.map(Operation::parse).transpose()?)));
    let (operation, second) = parsed.inspect_err(|_| {
        builder.illegal(context.chip.and_then(|chip| legality::unreadable_register(chip, &text)));
    })?;
    let complaint = context.chip.and_then(|chip| legality::check(chip, dialect, &operation, second.as_ref()).err());
    builder.current().size =
        line.encoding.map_or_else(|| size::bytes(context.set, &text, &operation, second.as_ref()), |it| it.bytes);
    let described = match operation.mnemonic.family {
        Family::Vector => vector::describe(builder, context, &operation, second),
        Family::Scalar => scalar::describe(builder, context, &operation, split_word(original).1, line),
        _ => memory::describe(builder, context, &operation, line),
    };
    // An unknown mnemonic has a diagnostic of its own, and may be a macro from a file that was not read.
    builder.illegal(complaint.filter(|_| !matches!(described, Err(Fault::UnknownOpcode))));
    described
}

fn add_long_branch(builder: &mut Builder, step: Step<InstructionId>) {
    match step {
        Step::None => {}
        Step::HoldsAddress => builder.current().holds_address = true,
        Step::Jumps(jump) => {
            let destination = match jump.distance {
                Distance::Bytes(bytes) => Destination::Offset(jump.origin, bytes),
                Distance::Label(name) => Destination::Label(name),
            };
            builder.link(if jump.is_handwritten { LinkKind::Jump } else { LinkKind::JumpOrLeave }, destination);
        }
        Step::JumpsBlindly => builder.link(LinkKind::JumpOrLeave, Destination::Unknown),
    }
}

/// Tells the builder of bytes that an assembler puts between instructions.
fn add_filling(builder: &mut Builder, directive: &str, arguments: &str) {
    let number = expression::leading_constant(arguments).and_then(|number| u32::try_from(number).ok());
    match directive {
        ".p2align" | ".p2alignl" => builder.align(number.and_then(|power| 1u32.checked_shl(power))),
        ".align" | ".balign" | ".balignl" => builder.align(number),
        ".fill" | ".space" | ".skip" | ".zero" | ".org" | ".incbin" | ".ascii" | ".asciz" => builder.lose_count(),
        _ => {}
    }
}
