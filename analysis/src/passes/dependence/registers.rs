//! Finds the true dependences through registers.

use warpwave_ir::{Guard, Instruction, Kernel, Register, Role};

use super::edge::{Dependence, Through, Use};
use crate::index::StepId;
use crate::passes::region::Region;

/// For each register, the positions whose results a read may see, with their guards. A guarded write adds to them;
/// others replace them.
struct Writes(Vec<Vec<(Option<Guard>, usize)>>);

/// In the order of their consumers, each of which has one for each producer.
pub(crate) fn through_registers(kernel: &Kernel, region: &Region) -> Vec<Dependence> {
    let (mut writes, length) = (Writes(vec![Vec::new(); Register::COUNT]), region.trace.len());
    // The iteration before leaves the values that a loop carries.
    for (position, instruction) in region.instructions(kernel).enumerate().filter(|_| region.repeats()) {
        writes.add(instruction, position);
    }
    let mut found: Vec<Dependence> = Vec::new();
    for (consumer, instruction) in region.instructions(kernel).enumerate() {
        let first = found.len();
        for (role, register) in instruction.sources.iter().flat_map(|it| it.registers().map(move |own| (it.role, own)))
        {
            for &(_, position) in &writes.0[register.dense()] {
                let (producer, distance) = (StepId(position % length), length + consumer - position);
                let is_chain = role == Role::Addend && kernel[region.trace[producer]].class.is_matrix();
                let used_as = match instruction.guard {
                    Some(guard) if guard.register == register => Use::Condition,
                    _ if instruction.class.is_matrix() && is_chain => Use::Accumulation,
                    _ => Use::Operand,
                };
                match found[first..].iter_mut().find(|known| known.distance == distance) {
                    Some(Dependence { through: Through::Register(_, known), .. }) => *known = used_as.max(*known),
                    _ => found.push(Dependence {
                        consumer: StepId(consumer),
                        producer,
                        distance,
                        through: Through::Register(register, used_as),
                    }),
                }
            }
        }
        writes.add(instruction, length + consumer);
    }
    found
}

impl Writes {
    fn add(&mut self, instruction: &Instruction, position: usize) {
        for register in instruction.writes() {
            let own = &mut self.0[register.dense()];
            own.retain(|(earlier, _)| instruction.guard.is_some() && instruction.guard != *earlier);
            own.push((instruction.guard, position));
        }
    }
}
