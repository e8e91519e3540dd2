//! Describes LDS, buffer, global, flat, scratch and image instructions.

use warpwave_ir::{
    Access, Class, Comparison, Effect, Exchange, Layout, Operator, Register, RegisterFile, Role, Signal, Space, Term,
};

use super::context::Context;
use super::counters::Path;
use super::line::Line;
use super::mnemonic::Family;
use super::operand::{EXEC, Field, M0, lane_mask};
use super::operation::Operation;
use super::{counters, terms};
use crate::builder::{Builder, Fault};
use crate::instruction_set::InstructionSet;
use crate::meaning::{Meaning, Pair, ZERO};

pub(super) fn describe(
    builder: &mut Builder,
    context: &Context,
    operation: &Operation,
    line: &Line,
) -> Result<(), Fault> {
    builder.operand(lane_mask(EXEC, context.wave_size, Role::Source));
    match operation.mnemonic.family {
        Family::Shared => add_shared(builder, context, operation),
        Family::Export => {
            builder.current().class = Class::GlobalStore;
            builder.signal(Signal::finished(counters::EXPORTS));
            operation.operands.add_to(builder, 0)
        }
        _ => add_global(builder, context, operation, line),
    }
}

fn add_shared(builder: &mut Builder, context: &Context, operation: &Operation) -> Result<(), Fault> {
    let Operation { mnemonic, operands } = operation;
    let verb = mnemonic.name.split('_').next().unwrap_or_default();
    let returns = mnemonic.name.contains("_rtn");
    let (class, results) = match verb {
        "read" | "read2" | "read2st64" | "load" | "direct" | "param" | "append" | "consume" | "ordered" => {
            (Class::SharedLoad, 1)
        }
        "swizzle" | "permute" | "bpermute" => (Class::Shuffle, 1),
        "write" | "write2" | "write2st64" | "store" | "add" | "sub" | "rsub" | "inc" | "dec" | "min" | "max"
        | "and" | "or" | "xor" | "mskor" | "cmpst" | "cmpstore" | "pk" | "cond" | "wrap" | "wrxchg" | "wrxchg2"
        | "wrxchg2st64" | "storexchg" | "condxchg32" | "atomic" | "bvh" | "gws" | "nop" => {
            (Class::SharedStore, usize::from(returns))
        }
        _ => return Err(Fault::UnknownOpcode),
    };
    builder.current().class = class;
    operands.add_to(builder, results)?;
    if mnemonic.name.contains("_d16") && results == 1 {
        operands.reads_result(builder, Role::Kept);
    }
    // GCN3 clamps addresses to M0.
    if context.set == InstructionSet::Gcn3 || mnemonic.name.contains("addtid") {
        builder.reads(M0);
    }
    if class != Class::Shuffle {
        let element = type_bytes(mnemonic.name).unwrap_or(4);
        let is_pair =
            verb.ends_with('2') && verb != "condxchg32" || verb.ends_with("2st64") || mnemonic.name.contains("2addr");
        let stride = element * if verb.ends_with("st64") || mnemonic.name.contains("stride64") { 64 } else { 1 };
        // As if the two elements were adjacent, and ended where the later one does.
        let [first, second] = ["offset0", "offset1"].map(|name| operands.modifier(name).unwrap_or(0));
        let of_pair = first.max(second).wrapping_mul(stride.into()).wrapping_sub(element.into());
        let offset = if is_pair { of_pair } else { operands.modifier("offset").unwrap_or(0) } as i32;
        let bytes = element * if is_pair { 2 } else { 1 };
        let is_plain = ["read", "load", "write", "store"]
            .iter()
            .any(|plain| verb.trim_end_matches("st64").trim_end_matches('2') == *plain);
        builder.current().access = Some(Access {
            offset,
            address: per_lane(operands.fields.get(results)).filter(|_| !mnemonic.name.contains("addtid")),
            data: operands
                .fields
                .get(1)
                .and_then(|field| field.registers)
                .filter(|_| class == Class::SharedStore && !mnemonic.name.ends_with("_hi")),
            layout: if !is_plain {
                Layout::Atomic
            } else if is_pair {
                Layout::Pair { gap: (first.abs_diff(second) as u32).wrapping_mul(stride.into()) }
            } else {
                Layout::Lanes
            },
            ..Access::new(Space::Shared, class == Class::SharedStore, bytes)
        });
    }
    if let ("bpermute", [result, index, value]) = (verb, &operands.fields[..])
        && let Some(result) = terms::register(result)
    {
        let meaning = &mut builder.meaning();
        let byte =
            meaning.add(terms::word(index), crate::meaning::number(operands.modifier("offset").unwrap_or(0) as u32));
        let lane = meaning.bits(byte, 2, 6);
        let moved = meaning.across(Exchange::ReadLane, terms::word(value), lane);
        meaning.set(result, moved);
    }
    if operands.has("gds") {
        // The global data share answers in its own time, and reads its data as an export does.
        builder.signal(Signal::unordered(counters::SHARED));
        builder.signal(Signal { is_certain: false, ..Signal::unordered(counters::EXPORTS) });
    } else {
        builder.signal(Signal::finished(if matches!(verb, "direct" | "param") {
            counters::EXPORTS
        } else {
            counters::SHARED
        }));
    }
    Ok(())
}

fn add_global(builder: &mut Builder, context: &Context, operation: &Operation, line: &Line) -> Result<(), Fault> {
    let Operation { mnemonic, operands } = operation;
    let (family, name) = (mnemonic.family, mnemonic.name);
    let to_shared = name.starts_with("load") && (name.contains("_lds") || operands.has("lds"));
    let (class, results) = match name.split('_').next().unwrap_or_default() {
        "load" if to_shared => (Class::AsyncCopy, 0),
        "load" => (Class::GlobalLoad, 1),
        "sample" | "gather4" | "gather4h" | "get" | "msaa" | "bvh" | "bvh64" | "bvh8" if family == Family::Image => {
            (Class::GlobalLoad, 1)
        }
        "atomic" if operands.has("glc") || operands.has("sc0") || operands.text.contains("_return") => {
            (Class::GlobalLoad, 1)
        }
        "store" | "atomic" => (Class::GlobalStore, 0),
        verb @ ("inv" | "invl2" | "wb" | "wbinv" | "wbinvl1" | "wbl2" | "gl0" | "gl1") => {
            builder.current().signals.extend(counters::cache_signals(context.set, verb));
            (builder.current().class, builder.current().effect) = (Class::Nop, Effect::Fence);
            return Ok(());
        }
        "prefetch" | "save" | "stop" => {
            builder.current().class = Class::Nop;
            return operands.add_to(builder, 0);
        }
        _ => return Err(Fault::UnknownOpcode),
    };
    if operands.fields.len() < 2 {
        return Err(Fault::missing_operand());
    }
    operands.add_to(builder, results)?;
    let updates_in_place = name.starts_with("atomic") && matches!(family, Family::Buffer | Family::Image);
    if results == 1 && (updates_in_place || name.contains("d16")) {
        operands.reads_result(builder, if updates_in_place { Role::Source } else { Role::Kept });
    }
    if to_shared {
        builder.reads(M0);
    }
    let data_bytes = || operands.fields[0].registers.map_or(4, |data| 4 * data.count() as u16);
    let address = global_address(&mut builder.meaning(), operation, results);
    let in_range = address.and_then(|_| range_check(&mut builder.meaning(), operation)).unwrap_or(Term::ONES);
    builder.current().class = class;
    builder.current().access = Some(Access {
        space: if family == Family::Scratch || is_spill_through_buffer(operation, line) {
            Space::Local
        } else {
            Space::Global
        },
        is_store: class == Class::GlobalStore,
        bytes: type_bytes(name).unwrap_or_else(data_bytes),
        offset: operands.modifier("offset").unwrap_or(0) as i32,
        address,
        in_range,
        data: None,
        stores_zero: false,
        is_generic: family == Family::Flat,
        layout: if name.starts_with("atomic") { Layout::Atomic } else { Layout::Lanes },
    });
    if let Some(Access { bytes, offset, .. }) = builder.current().access.filter(|_| to_shared) {
        // The lanes' places follow each other from M0, in one word each or in four.
        let (mut meaning, shift) = (builder.meaning(), Term::Constant(if bytes > 4 { 4 } else { 2 }));
        let base = meaning.step(Operator::ShiftLeftAdd, [Term::Lane, shift, Term::Register(M0)]);
        builder.current().effect = builder.meaning().fills(base, offset as u32);
    }
    let is_image = |kinds: &[&str]| family == Family::Image && kinds.iter().any(|kind| name.starts_with(kind));
    let path = match class {
        Class::GlobalStore => Path::Store,
        _ if is_image(&["bvh"]) => Path::RayTest,
        _ if is_image(&["sample", "gather", "msaa", "get_lod"]) => Path::Sample,
        _ => Path::Load,
    };
    match family {
        // These have counters of their own, which guard no register.
        _ if name.contains("async") || name.ends_with("_to_lds") || name.ends_with("_from_lds") => {}
        Family::Flat => {
            builder.current().signals.extend(counters::flat_signals(context.set, path, context.has_shared_pointers))
        }
        _ => builder.signal(counters::vector_signal(context.set, path)),
    }
    Ok(())
}

/// The first register of a field, as an offset with no sign.
fn per_lane(field: Option<&Field>) -> Option<Pair> {
    let field = field.filter(|field| terms::register(field).is_some_and(|it| it.file.is_per_lane()))?;
    Some([terms::word(field), ZERO])
}

fn global_address(meaning: &mut Meaning, Operation { mnemonic, operands }: &Operation, results: usize) -> Option<Pair> {
    let fields = &operands.fields[..];
    let is_scalar = |field: &Field| terms::register(field).is_some_and(|it| !it.file.is_per_lane());
    let scalars = fields.iter().position(is_scalar);
    let (base, offset) = match (mnemonic.family, scalars) {
        _ if mnemonic.name.contains("addtid") => return None,
        (Family::Global | Family::Flat, None) => {
            return per_lane(fields.get(results)).map(|_| terms::pair(&fields[results]));
        }
        (Family::Global | Family::Flat, Some(base)) => (terms::pair(&fields[base]), per_lane(fields.get(results))?),
        // An index is scaled by a stride from the descriptor, which starts with an address of 48 bits.
        (Family::Buffer, Some(descriptor)) if !operands.has("idxen") => {
            let [low, high] = terms::pair(&fields[descriptor]);
            let own = if operands.has("offen") { per_lane(fields[..descriptor].last())?[0] } else { ZERO };
            (
                [low, meaning.and(high, 0xffff)],
                [meaning.add(own, fields.get(descriptor + 1).map_or(ZERO, terms::word)), ZERO],
            )
        }
        _ => return None,
    };
    Some(meaning.add_pairs(base, offset, ZERO))
}

/// A buffer's descriptor has its size in the third word. The scalar offset does not count against that.
fn range_check(meaning: &mut Meaning, Operation { mnemonic, operands }: &Operation) -> Option<Term> {
    let fields = (mnemonic.family == Family::Buffer).then_some(&operands.fields)?;
    let scalar = |field: &Field| terms::register(field).filter(|it| !it.file.is_per_lane());
    let (at, descriptor) = fields.iter().enumerate().find_map(|(at, field)| Some((at, scalar(field)?)))?;
    let size = Register::new(
        descriptor.file,
        descriptor.index.checked_add(2).filter(|&it| u16::from(it) < descriptor.file.size())?,
    );
    let own = if operands.has("offen") { per_lane(fields[..at].last())?[0] } else { ZERO };
    let offset = meaning.add(own, Term::Constant(operands.modifier("offset").unwrap_or(0) as u32));
    Some(meaning.compare(Comparison::Less, false, offset, Term::Register(size)))
}

/// Before scratch instructions, spills went through the buffer descriptor in `s[0:3]`, with no lane offset.
fn is_spill_through_buffer(operation: &Operation, line: &Line) -> bool {
    let uses_stack_descriptor = || match &operation.operands.fields[..] {
        [_, address, descriptor, ..] => {
            let first = descriptor.registers.map(|registers| registers.first());
            address.text == "off" && first.is_some_and(|it| it.file == RegisterFile::Scalar && it.index == 0)
        }
        _ => false,
    };
    line.marks_spill() || operation.mnemonic.family == Family::Buffer && uses_stack_descriptor()
}

/// Bytes per lane, from the first word that gives a size.
fn type_bytes(name: &str) -> Option<u16> {
    name.split('_').find_map(|word| {
        Some(match word {
            "b8" | "u8" | "i8" | "byte" | "ubyte" | "sbyte" => 1,
            "b16" | "u16" | "i16" | "short" | "ushort" | "sshort" => 2,
            "b32" | "u32" | "i32" | "f32" | "dword" => 4,
            "b64" | "u64" | "i64" | "f64" | "dwordx2" | "x2" => 8,
            "b96" | "dwordx3" => 12,
            "b128" | "dwordx4" => 16,
            _ => return None,
        })
    })
}
