//! Works out the resident waves per SIMD, from whole workgroups.

use warpwave_ir::{BlockShape, Kernel};
use warpwave_models::Residency;

use super::usage::{Usage, static_shared_bytes};
use crate::settings::Settings;
use warpwave_findings::BlockSize;
use warpwave_findings::{BlockSizeSource, Limiter, Occupancy, OccupancyStep};

/// The block size to simulate barriers with where none is known, if it fits as well as any other.
const USUAL_BLOCK_SIZE: u32 = 256;

/// What one workgroup of a kernel needs on one compute unit.
#[derive(Clone, Copy)]
pub(crate) struct Footprint<'m> {
    limits: &'m Residency,
    wave_size: u32,
    /// 2 where a workgroup keeps to half of the unit.
    parts: u32,
    pub used_registers: u32,
    registers: u32,
    pub scalar_registers: u32,
    allocated_scalar_registers: u32,
    /// Without what the driver reserves.
    shared_bytes: u32,
    pub is_shared_known: bool,
    barriers: u32,
    tensor_columns: u32,
    block_size: Option<u32>,
    block_size_source: BlockSizeSource,
}

impl<'m> Footprint<'m> {
    pub fn new(kernel: &Kernel, usage: &Usage, limits: &'m Residency, settings: &Settings) -> Self {
        let declared = &kernel.declared;
        let stated_registers = declared.vector_registers.or(settings.registers);
        let used_registers = stated_registers.unwrap_or_else(|| usage.vector_registers(limits));

        let fixed = static_shared_bytes(kernel, limits).unwrap_or(0);
        let stated = fixed.saturating_add(settings.shared_bytes.unwrap_or(0));
        // Addresses past the static size show that there is more.
        let least_shared =
            usage.shared.likely.filter(|&reach| settings.shared_bytes.is_none() && (fixed == 0 || reach > fixed));

        let launch_bound = declared.max_block_size.filter(|&size| size < limits.max_block_size);
        let sizes = [
            (settings.block_size.map(BlockSize::threads), BlockSizeSource::Given),
            (declared.block_shape.map(BlockShape::threads), BlockSizeSource::Declared),
            (launch_bound, BlockSizeSource::LaunchBound),
        ];
        let (block_size, block_size_source) = sizes
            .into_iter()
            .find(|(size, _)| size.is_some_and(|it| it > 0))
            .unwrap_or((None, BlockSizeSource::Unknown));
        // Waves that trade registers start with an even share of what one workgroup can have.
        let share = limits.max_group_registers.filter(|_| kernel.trades_registers && stated_registers.is_none());
        let used_registers = share.zip(block_size).map_or(used_registers, |(all, threads)| {
            let waves = threads.div_ceil(kernel.wave_size).next_multiple_of(limits.simds.get());
            used_registers.min(all / waves / limits.register_granule * limits.register_granule.get())
        });
        Self {
            limits,
            wave_size: kernel.wave_size,
            parts: if declared.half_unit && limits.simds_per_core.is_some() { 2 } else { 1 },
            used_registers,
            registers: used_registers
                .max(declared.allocated_vector_registers.unwrap_or(0))
                .clamp(1, u32::from(u16::MAX)),
            scalar_registers: declared.scalar_registers.unwrap_or_else(|| usage.scalar_registers()),
            allocated_scalar_registers: declared.allocated_scalar_registers.unwrap_or(0),
            shared_bytes: least_shared.unwrap_or(stated),
            is_shared_known: least_shared.is_none(),
            barriers: declared.barriers.unwrap_or(0),
            tensor_columns: declared.tensor_columns.unwrap_or(0),
            block_size,
            block_size_source,
        }
    }

    pub fn block_size(&self) -> Option<u32> {
        self.block_size
    }

    pub fn with_block_size(self, threads: u32) -> Self {
        Self { block_size: Some(threads), ..self }
    }

    pub fn with_more_shared(self, bytes: u32) -> Self {
        Self { shared_bytes: self.shared_bytes.saturating_add(bytes), ..self }
    }

    pub fn occupancy(&self) -> Occupancy {
        let (waves_per_simd, limiter) = self.waves();
        let with_registers = |registers| Self { registers, ..*self }.step(Limiter::Registers, registers);
        // The padding goes with the shared memory that caused it.
        let registers = self.used_registers.clamp(1, self.registers);
        let with_shared =
            |shared_bytes| Self { shared_bytes, registers, ..*self }.step(Limiter::SharedMemory, shared_bytes);
        let (gain, loss) = match limiter {
            Limiter::SharedMemory => {
                nearest_steps(waves_per_simd, self.shared_bytes, self.limits.max_group_shared_bytes, with_shared)
            }
            _ => nearest_steps(waves_per_simd, self.registers, self.limits.max_registers.get(), with_registers),
        };
        Occupancy {
            waves_per_simd,
            max_waves_per_simd: self.limits.max_waves.get(),
            limiter,
            block_size: self.block_size,
            block_size_source: self.block_size_source,
            shared_bytes_counted: self.shared_bytes,
            is_upper_bound: self.block_size.is_none() || !self.is_shared_known,
            gain,
            loss,
        }
    }

    pub fn allocated_registers(&self) -> u32 {
        self.registers.next_multiple_of(self.register_granule())
    }

    /// Pairs of (registers, waves) at the top of each step.
    pub fn staircase(&self) -> Vec<(u32, f64)> {
        let mut steps: Vec<_> = (1..=self.limits.max_registers.get())
            .rev()
            .map(|registers| (registers, Self { registers, ..*self }.waves().0))
            .collect();
        steps.dedup_by(|lower, higher| lower.1 == higher.1);
        steps.reverse();
        steps
    }

    fn step(&self, resource: Limiter, amount: u32) -> OccupancyStep {
        OccupancyStep { resource, amount, waves_per_simd: self.waves().0 }
    }

    /// Those that a workgroup's waves are dealt out to.
    pub fn simds(&self) -> u32 {
        (self.limits.simds.get() / self.parts).max(1)
    }

    /// A wider wave takes as much more of the register file.
    fn width(&self) -> u32 {
        (self.wave_size / self.limits.wave_size).max(1)
    }

    fn register_granule(&self) -> u32 {
        (self.limits.register_granule.get() / self.width()).max(1)
    }

    /// With no block size: one of those that give the most waves.
    pub fn group_waves(&self) -> u32 {
        self.block_size.map(|size| size.div_ceil(self.wave_size)).unwrap_or_else(|| {
            let usual = USUAL_BLOCK_SIZE / self.wave_size;
            let sizes = 1..=(self.limits.max_block_size / self.wave_size).clamp(1, Residency::MOST_WAVES);
            // No size beats single waves that only their registers and the slots limit.
            let by_registers = self.limits.registers / self.width() / self.allocated_registers();
            let most = by_registers.min(self.limits.max_waves.get()).saturating_mul(self.simds());
            if sizes.contains(&usual) && self.groups(usual).0 * usual == most {
                return usual;
            }
            sizes.max_by_key(|&size| (self.groups(size).0 * size, std::cmp::Reverse(size.abs_diff(usual)))).unwrap_or(1)
        })
    }

    /// The workgroups that fit, and what limits them.
    pub fn resident_groups(&self) -> (u32, Limiter) {
        self.groups(self.group_waves())
    }

    pub fn waves(&self) -> (f64, Limiter) {
        let size = self.group_waves();
        let (groups, limiter) = self.groups(size);
        (f64::from(groups * size) / f64::from(self.simds()), limiter)
    }

    /// Resident workgroups of `size` waves each.
    fn groups(&self, size: u32) -> (u32, Limiter) {
        let limits = self.limits;
        let in_groups = |waves_per_simd: u32| waves_per_simd.saturating_mul(self.simds()) / size;
        let allocated = self.allocated_registers();
        let group_registers = allocated.saturating_mul(size.next_multiple_of(self.simds()));
        let registers_fit = self.registers <= limits.max_registers.get()
            && limits.max_group_registers.is_none_or(|most| group_registers <= most);
        let by_shared = || match self.shared_bytes + limits.shared_reserved {
            0 => u32::MAX,
            bytes => limits.shared_bytes / self.parts / bytes.next_multiple_of(limits.shared_granule.get()),
        };
        let by_scalars = limits
            .scalar_register_steps
            .iter()
            .filter(|(above, _)| self.scalar_registers.max(self.allocated_scalar_registers) > *above)
            .map(|it| it.1)
            .min();
        let by_slots = if size.saturating_mul(self.wave_size) > limits.max_block_size {
            0
        } else {
            in_groups(limits.max_waves.get())
        };
        let fills_slots = by_slots * size == limits.max_waves.get() * self.simds();
        // On a tie the first is named.
        let mut candidates = [
            (by_slots, if fills_slots { Limiter::Waves } else { Limiter::BlockSize }),
            (
                if registers_fit { in_groups(limits.registers / self.width() / allocated) } else { 0 },
                Limiter::Registers,
            ),
            (if self.shared_bytes > limits.max_group_shared_bytes { 0 } else { by_shared() }, Limiter::SharedMemory),
            (by_scalars.map_or(u32::MAX, in_groups), Limiter::ScalarRegisters),
            (
                if size > 1 || limits.counts_single_wave_groups { limits.max_groups / self.parts } else { u32::MAX },
                Limiter::Workgroups,
            ),
            (limits.barriers.and_then(|pool| pool.checked_div(self.barriers)).unwrap_or(u32::MAX), Limiter::Barriers),
            (
                limits.tensor_columns.and_then(|all| all.checked_div(self.tensor_columns)).unwrap_or(u32::MAX),
                Limiter::TensorMemory,
            ),
        ];
        // A compiler pads the registers up to what shared memory allows anyway.
        if allocated > self.used_registers.next_multiple_of(self.register_granule()) {
            candidates.swap(1, 2);
        }
        candidates.into_iter().min_by_key(|(groups, _)| *groups).unwrap_or(candidates[0])
    }
}

/// The largest amount that gives more waves, and the smallest that gives fewer. Waves never rise with the amount.
fn nearest_steps(
    waves: f64,
    amount: u32,
    most: u32,
    at: impl Fn(u32) -> OccupancyStep,
) -> (Option<OccupancyStep>, Option<OccupancyStep>) {
    let first_where = |(mut low, mut high): (u32, u32), holds: &dyn Fn(f64) -> bool| {
        while low < high {
            let middle = low + (high - low) / 2;
            if holds(at(middle).waves_per_simd) { high = middle } else { low = middle + 1 }
        }
        low
    };
    let gain = first_where((1, amount), &|own| own <= waves) - 1;
    let loss = first_where((amount.min(most), most + 1), &|own| own < waves);
    ((gain > 0).then(|| at(gain)), (loss <= most).then(|| at(loss)))
}
