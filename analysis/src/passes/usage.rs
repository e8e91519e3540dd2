//! Finds what a kernel's code shows that it needs, whatever its headers declare, and where the two disagree.

use warpwave_ir::{BlockShape, Code, Diagnostic, InstructionId, Kernel, Register, RegisterFile};
use warpwave_models::Residency;

use crate::settings::Settings;

/// Lower bounds on the shared memory that a block needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    /// An address that is not known is taken to be at least its constant offset. `None` where there is no access.
    pub likely: Option<u32>,
    /// From the addresses that are known, with the access that goes furthest.
    pub certain: Option<(u32, InstructionId)>,
}

pub(crate) struct Usage {
    vector: Highest,
    accumulator: Highest,
    scalar: Highest,
    /// Without what the driver reserves.
    pub shared: Reach,
}

/// How many registers of a file it takes to hold the highest one named, and the first instruction that names it.
#[derive(Clone, Copy, Default)]
struct Highest {
    count: u32,
    at: InstructionId,
}

impl Usage {
    pub fn of(kernel: &Kernel, shared: Reach) -> Self {
        let highest = |file: RegisterFile| {
            let named = kernel.ids().flat_map(|at| kernel[at].operands().map(move |operand| (at, operand)));
            let ends = named.filter(|(_, operand)| operand.first().file == file);
            let ends =
                ends.map(|(at, operand)| Highest { count: u32::from(operand.first().index) + operand.count(), at });
            ends.reduce(|best, own| if own.count > best.count { own } else { best }).unwrap_or_default()
        };
        Self {
            vector: highest(RegisterFile::Vector),
            accumulator: highest(RegisterFile::Accumulator),
            scalar: highest(RegisterFile::Scalar),
            shared,
        }
    }

    /// Per lane, accumulator registers included.
    pub fn vector_registers(&self, limits: &Residency) -> u32 {
        match (self.vector.count, self.accumulator.count, limits.accumulator_alignment) {
            (vector, accumulator @ 1.., Some(alignment)) => vector.next_multiple_of(alignment.get()) + accumulator,
            (vector, accumulator, _) => vector.max(accumulator),
        }
    }

    pub fn scalar_registers(&self) -> u32 {
        self.scalar.count
    }

    /// Where the code, or the launch, goes beyond what was declared for it.
    pub fn excesses(&self, kernel: &Kernel, limits: &Residency, settings: &Settings) -> Vec<Diagnostic> {
        let mut excesses = self.undeclared_registers(kernel, limits, settings);
        excesses.extend(self.shared_overrun(kernel, limits, settings));
        excesses.extend(oversized_block(kernel, settings));
        excesses
    }

    /// The highest of each file. A message starts with the register, by which a waiver names it.
    fn undeclared_registers(&self, kernel: &Kernel, limits: &Residency, settings: &Settings) -> Vec<Diagnostic> {
        let declared = &kernel.declared;
        let counts = [declared.vector_registers.or(settings.registers), declared.allocated_vector_registers];
        let per_lane = counts.into_iter().flatten().min().filter(|_| !kernel.trades_registers);
        // Tensile leaves the accumulator registers out of its metadata, and allocates them all the same.
        let with_accumulators = declared.allocated_vector_registers.or(per_lane);
        let first_accumulator = declared.first_accumulator.filter(|_| limits.accumulator_alignment.is_some());
        let before_accumulators = match limits.accumulator_alignment {
            Some(alignment) => first_accumulator.unwrap_or(self.vector.count.next_multiple_of(alignment.get())),
            None => 0,
        };
        let files = [
            (RegisterFile::Vector, self.vector, per_lane.into_iter().chain(first_accumulator).min()),
            (
                RegisterFile::Accumulator,
                self.accumulator,
                with_accumulators.map(|all| all.saturating_sub(before_accumulators)),
            ),
            // Where scalar registers do not limit the waves, each wave has them all.
            (
                RegisterFile::Scalar,
                self.scalar,
                declared.scalar_registers.filter(|_| !limits.scalar_register_steps.is_empty()),
            ),
        ];
        files
            .into_iter()
            .filter_map(|(file, Highest { count, at }, allowed)| {
                let allowed = allowed.filter(|&allowed| count > allowed)?;
                let name = (kernel.vocabulary.register_name)(Register::new(file, (count - 1) as u8));
                let message =
                    format!("{name} is used, but the kernel is declared to have only {allowed} such registers");
                Some(Diagnostic::new(Code::UndeclaredRegister, kernel[at].line, message))
            })
            .collect()
    }

    fn shared_overrun(&self, kernel: &Kernel, limits: &Residency, settings: &Settings) -> Option<Diagnostic> {
        let stated = static_shared_bytes(kernel, limits).unwrap_or(0).saturating_add(settings.shared_bytes?);
        let (bytes, at) = self.shared.certain.filter(|(bytes, _)| *bytes > stated)?;
        let message =
            format!("this access needs {bytes} bytes of shared memory, and the launch is said to have {stated}");
        Some(Diagnostic::new(Code::SharedOverrun, kernel[at].line, message))
    }
}

/// Without what the driver reserves.
pub(crate) fn static_shared_bytes(kernel: &Kernel, limits: &Residency) -> Option<u32> {
    Some(kernel.declared.shared_bytes?.saturating_sub(limits.shared_reserved_in_listings()))
}

fn oversized_block(kernel: &Kernel, settings: &Settings) -> Option<Diagnostic> {
    let (size, declared) = (settings.block_size?.threads(), &kernel.declared);
    let required = declared.block_shape.map(BlockShape::threads).filter(|&required| size != required);
    let bound = declared.max_block_size.filter(|&bound| size > bound && bound > 0);
    let limit = required.map(|it| format!("exactly {it}")).or(bound.map(|it| format!("at most {it}")))?;
    let message = format!("a block of {size} threads is given, but the kernel was compiled for {limit}");
    Some(Diagnostic::new(Code::BlockExceedsBound, kernel.line, message))
}
