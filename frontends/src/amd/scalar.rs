//! Describes scalar instructions: arithmetic, loads, branches and program control.

use warpwave_ir::{Access, Class, Command, Effect, Flow, Guard, Register, Role, Space};

use super::context::Context;
use super::line::Line;
use super::operand::{EXEC, M0, SCC, VCC, lane_mask};
use super::operation::Operation;
use super::{counters, expression, scalar_meaning, terms};
use crate::builder::{Builder, Fault};
use crate::link::{Destination, LinkKind};
use crate::meaning::ZERO;

/// `written` is the operand text in its own case, for labels.
pub(super) fn describe(
    builder: &mut Builder,
    context: &mut Context,
    operation: &Operation,
    written: &str,
    line: &Line,
) -> Result<(), Fault> {
    let stem = operation.mnemonic.stem;
    let number =
        || operation.operands.fields.first().and_then(|it| it.constant()).ok_or_else(|| Fault::operand(written));
    let (class, results) = match stem {
        _ if stem.starts_with("wait") => {
            counters::add_waits(builder, context.set, operation)?;
            (Class::Wait, 0)
        }
        _ if stem.starts_with("cbranch_") || stem.starts_with("endpgm") => (Class::Branch, 0),
        "branch" | "setpc" | "set_pc" | "add_pc" | "rfe" | "rfe_restore" | "sendmsghalt" | "code_end" => {
            (Class::Branch, 0)
        }
        "call" | "swappc" | "swap_pc" | "subvector_loop_begin" | "subvector_loop_end" => (Class::Branch, 1),
        "barrier" | "barrier_wait" => (Class::Barrier, 0),
        "nop" => {
            builder.current().effect = Effect::Idle((number()? as u16 & 15) + 1);
            (Class::Nop, 0)
        }
        "setprio" => {
            builder.current().effect = Effect::Priority(number()? as u8 & 3);
            (Class::Nop, 0)
        }
        "delay_alu" => {
            context.delays.announce(&operation.operands)?;
            builder.current().effect = Effect::Delay;
            (Class::Hint, 0)
        }
        // After it, one name can stand for any of four registers.
        "set_vgpr_msb" => {
            builder.kernel.shows_scheduling &= number()? == 0;
            (Class::Hint, 0)
        }
        "clause" => {
            builder.current().effect = Effect::Clause((number()? as u8 & 63) + 1);
            (Class::Hint, 0)
        }
        "inst_prefetch" | "set_inst_prefetch_distance" | "version" => (Class::Hint, 0),
        "sleep" | "sleep_var" | "trap" | "sethalt" | "setkill" | "wakeup" | "icache_inv" | "incperflevel"
        | "decperflevel" | "ttracedata" | "ttracedata_imm" | "round_mode" | "denorm_mode" | "setvskip" | "sendmsg"
        | "gl1_inv" | "alloc_vgpr" | "atc_probe" | "atc_probe_buffer" | "monitor_sleep" | "setprio_inc_wg"
        | "wakeup_barrier" => (Class::Nop, 0),
        _ if ["barrier_", "dcache_", "prefetch_", "buffer_prefetch", "set_gpr_idx_"]
            .iter()
            .any(|it| stem.starts_with(it)) =>
        {
            (Class::Nop, 0)
        }
        "getreg" | "get_shader_cycles" | "get_barrier_state" | "get_waveid_in_workgroup" => (Class::SpecialRead, 1),
        "setreg" | "setreg_imm32" => (Class::SpecialRead, 0),
        "memtime" | "memrealtime" | "sendmsg_rtn" => return add_memory(builder, context, operation, 1),
        _ => match stem.trim_start_matches("buffer_").trim_start_matches("scratch_").split('_').next() {
            Some("load") => return add_memory(builder, context, operation, 1),
            Some("store") => return add_memory(builder, context, operation, 0),
            Some("atomic") => return add_memory(builder, context, operation, operation.operands.has("glc").into()),
            _ => return add_arithmetic(builder, context, operation),
        },
    };
    builder.current().class = class;
    let (arrives, waits) = (stem == "barrier" || stem.starts_with("barrier_signal"), class == Class::Barrier);
    builder.current().command = (arrives || waits).then(|| Box::new(Command::with_block(arrives, waits)));
    if ["barrier_", "dcache_", "sendmsg", "gl1_inv", "set_gpr_idx_"].iter().any(|it| stem.starts_with(it)) {
        builder.current().effect = Effect::Fence;
    }
    context.is_indexing = stem == "set_gpr_idx_on" || context.is_indexing && stem != "set_gpr_idx_off";
    let has_reply = ["barrier_signal_isfirst", "get_barrier_state", "gl1_inv", "prefetch_", "buffer_prefetch", "atc_"];
    if ["dcache_", "sendmsg"].iter().chain(&has_reply).any(|it| stem.starts_with(it)) {
        builder.signal(counters::scalar_signal(context.set, 0));
    }
    operation.operands.add_to(builder, results)?;
    if class == Class::Branch { add_flow(builder, context, stem, written, line) } else { Ok(()) }
}

fn add_memory(builder: &mut Builder, context: &Context, operation: &Operation, results: usize) -> Result<(), Fault> {
    operation.operands.add_to(builder, results)?;
    let data =
        operation.operands.fields.first().and_then(|field| field.registers).ok_or_else(Fault::missing_operand)?;
    let bytes = 4 * data.count();
    builder.current().class = Class::ConstantLoad;
    // A buffer's descriptor starts with its address, in 48 bits.
    let address =
        operation.operands.fields.get(1..).filter(|_| operation.mnemonic.name.contains("load")).and_then(|fields| {
            let (meaning, [low, high]) = (&mut builder.meaning(), terms::pair(fields.first()?));
            let base =
                [low, if operation.mnemonic.name.starts_with("buffer") { meaning.and(high, 0xffff) } else { high }];
            let offset = fields.get(1).map_or(ZERO, terms::word);
            let offset = if offset.constant().is_some() { meaning.extend(offset, true) } else { [offset, ZERO] };
            Some(meaning.add_pairs(base, offset, ZERO))
        });
    let offset = operation.operands.modifier("offset").unwrap_or(0) as i32;
    builder.current().access =
        Some(Access { address, offset, ..Access::new(Space::Constant, results == 0, bytes as u16) });
    builder.signal(counters::scalar_signal(context.set, bytes));
    Ok(())
}

fn add_flow(builder: &mut Builder, context: &Context, stem: &str, written: &str, line: &Line) -> Result<(), Fault> {
    let own = builder.current_id();
    let destination = || {
        let target = written.rsplit(',').next().unwrap_or_default().trim_ascii();
        let by_words = |words: i16| Destination::Offset(own, 4 * i64::from(words));
        let label = target.trim_matches('"').into();
        match (expression::constant(target), line.encoding) {
            _ if target.is_empty() => Err(Fault::missing_operand()),
            // In an object file this stands for a target that the linker has yet to fill in.
            (_, Some(encoding)) if encoding.first_word as i16 == -1 => Ok(Destination::Unknown),
            (Some(words), _) => Ok(by_words(words as i16)),
            (None, Some(encoding)) => Ok(Destination::LabelOr(label, by_words(encoding.first_word as i16).into())),
            (None, None) => Ok(Destination::Label(label)),
        }
    };
    match stem {
        "branch" => builder.link(LinkKind::Jump, destination()?),
        "call" => builder.link(LinkKind::Call, destination()?),
        "swappc" | "swap_pc" => builder.current().flow = Flow::Call(None),
        // Unless it ends a long branch.
        "setpc" | "set_pc" | "add_pc" => builder.current().flow = Flow::Return,
        "cbranch_g_fork" | "cbranch_i_fork" | "cbranch_join" | "subvector_loop_begin" | "subvector_loop_end" => {}
        _ => match stem.strip_prefix("cbranch_") {
            Some(condition) => {
                let (register, negated) = branch_condition(condition).ok_or(Fault::UnknownOpcode)?;
                builder.link(LinkKind::Jump, destination()?);
                if register != SCC {
                    builder.operand(lane_mask(register, context.wave_size, Role::Source));
                }
                builder.reads(register);
                builder.current().guard = Some(Guard {
                    is_lane_mask: register == EXEC,
                    is_pair: register != SCC && context.wave_size > 32,
                    ..Guard::new(register, negated)
                });
            }
            None => builder.current().flow = Flow::Exit,
        },
    }
    Ok(())
}

fn branch_condition(condition: &str) -> Option<(Register, bool)> {
    Some(match condition {
        "scc0" => (SCC, true),
        "scc1" => (SCC, false),
        "vccz" => (VCC, true),
        "vccnz" => (VCC, false),
        "execz" => (EXEC, true),
        "execnz" => (EXEC, false),
        // Taken only under a debugger: as seldom as with no lane active.
        _ if condition.starts_with("cdbg") => (EXEC, true),
        _ => return None,
    })
}

fn add_arithmetic(builder: &mut Builder, context: &Context, operation: &Operation) -> Result<(), Fault> {
    let Operation { mnemonic, operands } = operation;
    let stem = mnemonic.stem;
    let changes_exec = stem.ends_with("_saveexec") || stem.ends_with("_wrexec");
    let is_compare = stem.starts_with("cmp_") || stem.starts_with("cmpk_") || stem.starts_with("bitcmp");
    let writes_scc = match stem {
        _ if changes_exec || is_compare => true,
        "add" | "sub" | "min" | "max" => !mnemonic.is_float(),
        "add_co" | "sub_co" | "addc" | "subb" | "add_co_ci" | "sub_co_ci" | "addk" | "addk_co" | "and" | "or"
        | "xor" | "nand" | "nor" | "xnor" | "not" | "andn2" | "orn2" | "and_not1" | "or_not1" | "lshl" | "lshr"
        | "ashr" | "bfe" | "abs" | "absdiff" | "wqm" | "quadmask" | "bcnt0" | "bcnt1" | "lshl1_add" | "lshl2_add"
        | "lshl3_add" | "lshl4_add" => true,
        "mov" | "movk" | "cmov" | "cmovk" | "cselect" | "mul" | "mul_hi" | "mulk" | "add_nc" | "sub_nc" | "bfm"
        | "brev" | "ff0" | "ff1" | "flbit" | "clz" | "ctz" | "cls" | "sext" | "bitset0" | "bitset1"
        | "bitreplicate" | "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" | "getpc" | "get_pc" | "movrels"
        | "movreld" | "movrelsd_2" | "fmac" | "fmaak" | "fmamk" | "min_num" | "max_num" | "minimum" | "maximum"
        | "ceil" | "floor" | "trunc" | "rndne" | "cvt" | "cvt_hi" | "cvt_pk_rtz" => false,
        _ => return Err(Fault::UnknownOpcode),
    };
    if operands.fields.len() < 2 && !matches!(stem, "getpc" | "get_pc") {
        return Err(Fault::missing_operand());
    }
    builder.current().class = Class::Scalar;
    operands.add_to(builder, usize::from(!is_compare))?;
    if matches!(stem, "addk" | "addk_co" | "mulk" | "cmov" | "cmovk" | "bitset0" | "bitset1" | "fmac") {
        operands.reads_result(builder, Role::Source);
    }
    if matches!(stem, "addc" | "subb" | "add_co_ci" | "sub_co_ci" | "cselect" | "cmov" | "cmovk") {
        builder.reads(SCC);
    }
    if stem.starts_with("movrel") {
        builder.reads(M0);
    }
    if changes_exec {
        [Role::Source, Role::Result]
            .into_iter()
            .for_each(|role| builder.operand(lane_mask(EXEC, context.wave_size, role)));
    }
    if writes_scc {
        builder.writes(SCC);
    }
    builder.current().effect =
        lane_effect(operation).unwrap_or(if stem.starts_with("movrel") { Effect::Fence } else { Effect::None });
    counters::count_result(builder, context.set);
    scalar_meaning::describe(&mut builder.meaning(), operation, writes_scc);
    Ok(())
}

/// What an instruction does to the mask of active lanes, as compilers use it for `if`, `else` and loops.
fn lane_effect(Operation { mnemonic, operands }: &Operation) -> Option<Effect> {
    let named = |index: usize| Some(operands.fields.get(index)?.registers?.first());
    let (verb, saved) = match mnemonic.stem.strip_suffix("_saveexec") {
        Some(verb) => (verb, named(0)),
        None => (
            mnemonic.stem,
            named(0).filter(|&result| result == EXEC || mnemonic.stem.ends_with("_wrexec")).map(|_| None)?,
        ),
    };
    let other = [1, 2].into_iter().filter_map(named).find(|&register| register != EXEC);
    Some(match verb {
        "and" | "xor" | "andn1" | "and_not0" => Effect::NarrowLanes(saved),
        "andn2" | "and_not1" if named(1) == Some(EXEC) => Effect::NarrowLanes(saved),
        "or" => Effect::RestoreLanes(other),
        _ => Effect::SwitchLanes,
    })
}
