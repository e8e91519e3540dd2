//! Lays a launch's arguments out in memory, and holds them against what the listing or a mangled name says of them.

use std::collections::BTreeMap;

use warpwave_findings::{Argument, Arguments, Tensor, fits, parameter_types};
use warpwave_ir::{Kernel, Parameter, Term};

use crate::execution::{Launch, MOST_BUFFERS, TensorMap, buffer_address};

/// What a launch can pass.
const MOST_BYTES: u32 = 32_764;
const LARGEST_SCALAR: u32 = 8;
const MAP_BYTES: usize = 128;
const MAP_ALIGNMENT: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Pointer,
    Integer,
    Float,
    /// Not a pointer.
    Number,
    /// A structure, or anything at all.
    Opaque,
}

#[derive(Clone, Copy)]
struct Slot {
    kind: Kind,
    offset: u32,
    bytes: u32,
}

/// A launch with these arguments, and nothing else. A fault says what the kernel expects.
pub(super) fn lay_out(kernel: &Kernel, arguments: &Arguments) -> Result<Launch, String> {
    let (slots, mut packer) =
        (slots(kernel), Packer { start: kernel.declared.signature.start as usize, ..Packer::default() });
    let fault = |problem: String| {
        let given = if arguments.list().is_empty() { "--args is missing".into() } else { problem };
        format!("{given}: the kernel takes {}", expected(kernel, &slots))
    };
    let mut given = arguments.list().iter().copied().zip(1..);
    let too_few = || fault(format!("{} arguments are too few", arguments.list().len()));
    let misfit = |number: usize| fault(format!("argument {number} does not fit"));
    for slot in slots.iter().flatten() {
        packer.bytes.resize(slot.offset as usize, 0);
        // A structure takes as many as fill it, but for the padding at its end.
        let (end, mut alignment) = ((slot.offset + slot.bytes) as usize, 1);
        while packer.bytes.len().next_multiple_of(alignment) < end {
            let (argument, number) = given.next().ok_or_else(too_few)?;
            let size = packer.add(argument, Some(*slot).filter(|it| it.bytes <= LARGEST_SCALAR));
            alignment = alignment.max(size.filter(|_| packer.bytes.len() <= end).ok_or_else(|| misfit(number))?);
        }
    }
    for (argument, number) in given {
        if slots.is_some() {
            return Err(fault(format!("{} arguments are too many", arguments.list().len())));
        }
        packer.add(argument, None).ok_or_else(|| misfit(number))?;
    }
    let length = packer.bytes.len() as u32;
    let fills = |all: u32| (length..=length.next_multiple_of(4)).contains(&all);
    let is_whole = kernel.declared.signature.bytes.map_or(length.next_multiple_of(4) >= reach(kernel), fills);
    if slots.is_none() && !is_whole {
        return Err(fault(format!("these arguments take {length} bytes")));
    }
    packer.bytes.resize(packer.bytes.len().next_multiple_of(4), 0);
    let arguments = packer.bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    Ok(Launch { arguments, tensor_maps: packer.tensor_maps, ..Launch::default() })
}

#[derive(Default)]
struct Packer {
    /// Where the first byte lies.
    start: usize,
    bytes: Vec<u8>,
    buffers: u64,
    tensor_maps: BTreeMap<u32, TensorMap>,
}

impl Packer {
    fn add_map(&mut self, Tensor { element_bits, shape, tile }: Tensor) {
        let offset = (self.start + self.bytes.len()).next_multiple_of(MAP_ALIGNMENT) - self.start;
        let [shape, tile] = [shape, tile].map(|sides| sides.into_iter().filter(|&side| side > 0).collect());
        self.tensor_maps
            .insert(offset as u32, TensorMap { address: buffer_address(self.buffers), element_bits, shape, tile });
        self.bytes.resize(offset + MAP_BYTES, 0);
        self.buffers += 1;
    }

    /// Returns its size. A number with no type takes that of its slot.
    fn add(&mut self, argument: Argument, slot: Option<Slot>) -> Option<usize> {
        let kind = slot.map_or(Kind::Opaque, |slot| slot.kind);
        let size = |bytes: Option<u32>| bytes.or(slot.map(|slot| slot.bytes)).unwrap_or(4);
        let (bits, bytes) = match (argument, kind) {
            (Argument::Buffer, Kind::Pointer | Kind::Opaque | Kind::Number) if self.buffers < MOST_BUFFERS => {
                self.buffers += 1;
                (buffer_address(self.buffers - 1), 8)
            }
            (Argument::TensorMap(tensor), Kind::Opaque) if slot.is_none() && self.buffers < MOST_BUFFERS => {
                self.add_map(tensor);
                return Some(LARGEST_SCALAR as usize);
            }
            // A null pointer.
            (Argument::Integer { value: 0, bytes }, Kind::Pointer) => (0, size(bytes)),
            (Argument::Integer { value, bytes: None }, Kind::Float) => float(value as f64, size(None))?,
            (Argument::Integer { value, bytes }, Kind::Integer | Kind::Number | Kind::Opaque) => {
                fits(value, size(bytes)).then_some((value as u64, size(bytes)))?
            }
            (Argument::Float { value, bytes }, Kind::Float | Kind::Number | Kind::Opaque) => float(value, size(bytes))?,
            _ => return None,
        };
        // Only a structure can be filled in parts.
        if slot.is_some_and(|slot| slot.bytes != bytes) && !matches!(kind, Kind::Number | Kind::Opaque) {
            return None;
        }
        self.bytes.resize(self.bytes.len().next_multiple_of(bytes as usize), 0);
        self.bytes.extend(&bits.to_le_bytes()[..bytes as usize]);
        Some(bytes as usize)
    }
}

fn float(value: f64, bytes: u32) -> Option<(u64, u32)> {
    match bytes {
        4 => Some(((value as f32).to_bits().into(), 4)),
        8 => Some((value.to_bits(), 8)),
        _ => None,
    }
}

/// `None` where the place of some parameter is not known.
fn slots(kernel: &Kernel) -> Option<Vec<Slot>> {
    let declared = &kernel.declared.signature.parameters;
    let types = parameter_types(&kernel.name).map(|names| Vec::from_iter(names.iter().map(|name| scalar(name))));
    if declared.is_empty() {
        let mut end = 0u32;
        let place = |scalar: Option<(Kind, u32)>| {
            let ((kind, bytes), offset) = (scalar?, end.next_multiple_of(scalar?.1));
            end = offset + bytes;
            Some(Slot { kind, offset, bytes })
        };
        return types?.into_iter().map(place).collect();
    }
    let slot = |(index, &Parameter { offset, bytes, is_pointer }): (usize, &Parameter)| {
        let named = types.as_ref().filter(|it| it.len() == declared.len()).and_then(|types| types[index]);
        let kind = match (named.filter(|(_, size)| *size == bytes), is_pointer) {
            (Some((kind, _)), _) => kind,
            (None, Some(true)) => Kind::Pointer,
            (None, Some(false)) => Kind::Number,
            (None, None) => Kind::Opaque,
        };
        (bytes > 0 && offset.checked_add(bytes)? <= MOST_BYTES).then_some(Slot { kind, offset, bytes })
    };
    declared.iter().enumerate().map(slot).collect()
}

/// The kind and the size of a C++ type.
fn scalar(name: &str) -> Option<(Kind, u32)> {
    let name = name.trim_end_matches(" restrict").trim_end_matches(" const");
    Some(match name.trim_start_matches("unsigned ").trim_start_matches("signed ") {
        _ if name.ends_with(['*', '&']) => (Kind::Pointer, 8),
        "bool" | "char" => (Kind::Integer, 1),
        "short" => (Kind::Integer, 2),
        "int" => (Kind::Integer, 4),
        "long" | "long long" => (Kind::Integer, 8),
        "float" => (Kind::Float, 4),
        "double" => (Kind::Float, 8),
        _ => return None,
    })
}

/// The end of the last argument that the code names.
fn reach(kernel: &Kernel) -> u32 {
    let terms = kernel.code.iter().flat_map(|it| &it.computations).flat_map(|it| it.terms);
    terms.filter_map(|term| if let Term::Argument(offset) = term { Some(offset + 4) } else { None }).max().unwrap_or(0)
}

fn expected(kernel: &Kernel, slots: &Option<Vec<Slot>>) -> String {
    let word = |slot: &Slot| match slot.kind {
        Kind::Pointer => "ptr".into(),
        Kind::Integer => format!("i{}", 8 * slot.bytes),
        Kind::Float => format!("f{}", 8 * slot.bytes),
        _ if slot.bytes as usize == MAP_BYTES => "a tensor map or the fields of a structure of 128 bytes".into(),
        _ if slot.bytes > LARGEST_SCALAR => format!("the fields of a structure of {} bytes", slot.bytes),
        Kind::Opaque if slot.bytes == 8 => "ptr or a number of 8 bytes".into(),
        _ => format!("a number of {} bytes", slot.bytes),
    };
    let types = parameter_types(&kernel.name).map(|types| format!(" ({})", warpwave_ir::printable(&types.join(", "))));
    let sizes = "; `ptr` takes 8, a number with no type 4, and a tensor map 128 from a multiple of 64";
    match (slots, kernel.declared.signature.bytes) {
        (Some(slots), _) if slots.is_empty() => "none".into(),
        (Some(slots), _) => Vec::from_iter(slots.iter().map(word)).join(", "),
        (None, Some(bytes)) => format!("{bytes} bytes{}{sizes}", types.unwrap_or_default()),
        (None, None) => format!("at least {} bytes{}{sizes}", reach(kernel), types.unwrap_or_default()),
    }
}
