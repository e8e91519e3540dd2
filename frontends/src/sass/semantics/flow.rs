//! Says whether an instruction runs, where it goes, and what it waits for.

use warpwave_ir::{Class, Command, Counter, Effect, Flow, Role, Signal, Wait};

use crate::builder::{Builder, Fault};
use crate::link::{Destination, LinkKind};
use crate::sass::operand::{self, CARRY, Field, Named, UNNAMED_STATE};
use crate::sass::vocabulary::MATRIX_GROUPS;

use super::parsed::{Parsed, run_of};

impl Parsed<'_> {
    pub(super) fn add_flow(&self, builder: &mut Builder, original: &str) -> Result<(), Fault> {
        let target = || {
            let last = original.rsplit([' ', '\t', ',']).next().filter(|_| !self.fields.is_empty());
            last.map(destination).ok_or_else(Fault::missing_operand)
        };
        // Maxwell's SYNC, BRK and CONT go where the matching SSY, PBK or PCNT said.
        let stack = |names: [&str; 3]| names.iter().position(|name| *name == self.mnemonic.base).map(|it| it as u8);
        if let Some(stack) = stack(["SSY", "PBK", "PCNT"]) {
            builder.link(LinkKind::Push(stack), target()?);
        } else if let Some(stack) = stack(["SYNC", "BRK", "CONT"]) {
            builder.link(LinkKind::Jump, Destination::Pushed(stack));
        }
        let goes_through_register =
            self.fields.iter().any(|field| !field.is_predicate() && operand::starts_with_register(field.text));
        match self.mnemonic.base {
            "BRA" | "JMP" => builder.link(LinkKind::Jump, target()?),
            "CAL" | "JCAL" | "CALL" if self.mnemonic.has("ABS") || goes_through_register => {
                builder.current().flow = Flow::Call(None)
            }
            "CAL" | "JCAL" | "CALL" => builder.link(LinkKind::Call, target()?),
            "BRX" | "BRXU" | "JMX" | "JMXU" => builder.current().flow = Flow::Indirect,
            "RET" => builder.current().flow = Flow::Return,
            "EXIT" | "KIL" | "KILL" => builder.current().flow = Flow::Exit,
            "BPT" if self.mnemonic.has("TRAP") => builder.current().effect = Effect::Trap,
            _ => return Ok(()),
        }
        let first = self.fields.first();
        if let Some(condition) = first.filter(|field| field.is_predicate()) {
            add_guard(builder, *condition)?;
        } else if first.is_some_and(|field| field.text.starts_with("CC."))
            || self.mnemonic.has_any(&["DIV", "CONV"])
            || self.mnemonic.has("ANY") && !follows_a_set_up(builder)
        {
            builder.reads(CARRY);
            // It is taken to be zero, as it is in a wave that has not diverged.
            builder.guard(UNNAMED_STATE, self.mnemonic.has("CONV"));
        }
        Ok(())
    }

    pub(super) fn add_waits(&self, builder: &mut Builder) -> Result<(), Fault> {
        if self.mnemonic.base == "LDGDEPBAR" {
            builder.current().effect = Effect::Commit;
            if builder.current().control.is_none() {
                builder.signal(Signal::finished(Counter(0)));
            }
        } else if self.mnemonic.base == "DEPBAR" || self.mnemonic.has("DEPBAR") {
            let scoreboard = |digit: &str| digit.trim().parse().ok().filter(|&it| it < MATRIX_GROUPS.0).map(Counter);
            for (index, field) in self.fields.iter().enumerate() {
                let unreadable = || Fault::operand(field.text);
                if let Some(list) = field.text.strip_prefix('{') {
                    for digit in list.trim_end_matches('}').split(',') {
                        builder.wait(Wait { counter: scoreboard(digit).ok_or_else(unreadable)?, at_most: 0 });
                    }
                } else if index == 0 {
                    let counter = if field.text == "GSB0" {
                        Some(MATRIX_GROUPS)
                    } else {
                        field.text.strip_prefix("SB").and_then(scoreboard)
                    };
                    let at_most = self.fields.get(1).and_then(|it| u8::try_from(operand::integer(it.text)?).ok());
                    builder.wait(Wait {
                        counter: counter.ok_or_else(unreadable)?,
                        at_most: at_most.ok_or_else(Fault::missing_operand)?,
                    });
                }
            }
        }
        Ok(())
    }
}

pub(in crate::sass) fn destination(text: &str) -> Destination {
    match operand::integer(text) {
        Some(address) => Destination::Address(address as u64),
        None => Destination::Label(text.trim_matches(['`', '(', ')']).into()),
    }
}

/// Returns whether the guard is `!PT`, which ptxas uses for padding.
pub(super) fn add_guard(builder: &mut Builder, field: Field) -> Result<bool, Fault> {
    let predicate = field.register.filter(Named::is_predicate).ok_or_else(|| Fault::operand(field.text))?;
    let negated = field.text.starts_with('!');
    match run_of(predicate, 1, Role::Source).ok_or_else(|| Fault::operand(field.text))? {
        Some(operand) => builder.guard(operand.first(), negated),
        None => return Ok(negated),
    }
    Ok(false)
}

/// Each lane may set up a barrier of its own, so that loop must run for all. For any other, one lane stands for the rest.
fn follows_a_set_up(builder: &Builder) -> bool {
    let mut before = builder.kernel.code.iter().rev().skip(1).take_while(|it| it.class != Class::Branch);
    matches!(before.find_map(|it| it.command()), Some(Command::Init { .. }))
}
