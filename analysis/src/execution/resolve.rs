//! Completes the instructions whose kind or work depends on the values in their registers.

use std::collections::BTreeMap;

use warpwave_ir::{Access, Class, Command, InstructionId, Kernel, Segment, Space, Term};

use super::arithmetic::open_and_varying;
use super::interpreter::{Interpreter, Visit};
use super::launch::Launch;
use super::survey::Survey;
use super::value::Value;
use super::wave::{Loops, Observer, Wave, ample_steps};
use crate::passes::ControlFlow;

/// The kernel with those instructions changed. `None` where there are none.
pub(crate) fn resolved(kernel: &Kernel) -> Option<Kernel> {
    let followed = with_shared_pointers_followed(kernel);
    with_descriptors_read(followed.as_ref().unwrap_or(kernel)).or(followed)
}

/// Makes shared accesses of the generic ones whose pointers lead to shared memory.
fn with_shared_pointers_followed(kernel: &Kernel) -> Option<Kernel> {
    let mut terms = kernel.code.iter().flat_map(|it| &it.computations).flat_map(|it| it.terms);
    kernel.code.iter().find(|it| it.access.is_some_and(|access| access.is_generic))?;
    terms.find(|&term| term == Term::Segment(Segment::Shared))?;
    let mut resolved = None;
    for (id, _) in
        Survey::new(kernel, &ControlFlow::new(kernel), None).is_shared.into_iter().filter(|(_, is_shared)| *is_shared)
    {
        let instruction = &mut resolved.get_or_insert_with(|| kernel.clone())[id];
        instruction.class = if instruction.class == Class::GlobalLoad { Class::SharedLoad } else { Class::SharedStore };
        instruction.access = instruction.access.map(|access| Access { space: Space::Shared, ..access });
    }
    resolved
}

/// Gives products their shapes, and the kernel its tensor memory.
fn with_descriptors_read(kernel: &Kernel) -> Option<Kernel> {
    kernel.code.iter().find(|it| matches!(it.command(), Some(Command::Multiply { .. } | Command::Allocate { .. })))?;
    let (launch, flow, mut operands) = (Launch::default(), ControlFlow::new(kernel), Operands::default());
    let mut interpreter = Interpreter::new(kernel, &launch, None);
    let wave =
        Wave::new(&flow, InstructionId(0), interpreter.entry_state(), Loops::Fixpoint, ample_steps(&interpreter));
    wave.finish(&mut interpreter, &mut operands).then_some(())?;
    let mut resolved = kernel.clone();
    for (id, (bits, open)) in operands.descriptors {
        (kernel.vocabulary.describe_product)(&mut resolved[id], bits, open);
    }
    resolved.declared.tensor_columns = operands.most_columns;
    Some(resolved)
}

/// As all waves have them.
#[derive(Default)]
struct Operands {
    /// Each with a mask of the bits that are not known, or not always the same.
    descriptors: BTreeMap<InstructionId, (u32, u32)>,
    most_columns: Option<u32>,
}

impl Observer for Operands {
    fn visits(&mut self, visit: Visit) {
        match visit.command.as_deref() {
            Some(Command::Multiply { descriptor }) => {
                let (bits, open) = self.descriptors.entry(visit.id).or_insert((descriptor.offset, 0));
                *open |= open_bits(descriptor) | *bits ^ descriptor.offset;
            }
            Some(Command::Allocate { columns }) => self.most_columns = self.most_columns.max(columns.as_constant()),
            _ => {}
        }
    }
}

fn open_bits(value: &Value) -> u32 {
    if value.is_uniform() { open_and_varying(value).0 } else { u32::MAX }
}
