//! Times a plan, and puts all that is known of the launch together.

use warpwave_findings::{LaunchReport, Level, LevelTraffic, rounded};
use warpwave_ir::{Instruction, Severity};
use warpwave_models::Machine;

use super::advice::Adviser;
use super::bottleneck::bottleneck;
use super::plan::Plan;
use super::programs::Change;
use super::stopwatch::Profile;
use super::timing::{Timing, Workload};
use super::{assumptions, phases};
use crate::execution::{Guess, Journey};
use crate::settings::device_facts;

const WORST_LINES: usize = 8;
/// A launch's own cost depends on the host, by this factor either way.
const HOST_FACTOR: f64 = 2.0;

impl Plan {
    /// With `all_lines`, the report has each line of the kernel.
    pub fn report(&self, file: &str, machine: &Machine, all_lines: bool) -> LaunchReport {
        self.report_with_profile(file, machine, all_lines).0
    }

    pub(super) fn report_with_profile(
        &self,
        file: &str,
        machine: &Machine,
        all_lines: bool,
    ) -> (LaunchReport, Profile) {
        let Machine { model, device, .. } = machine;
        let workload = Workload::new(self, machine, None);
        let timing = workload.time(machine, workload.conditions());
        let (bottleneck, load) = bottleneck(&workload, &timing);
        let diagnostics = assumptions::diagnostics(self, model);
        let is_sound = diagnostics.iter().all(|it| it.severity != Severity::Doubt);
        let adviser = Adviser { workload: &workload, machine, timing: &timing, bottleneck };
        let mut lines = phases::lines(self, &timing);
        if !all_lines {
            lines.sort_by(|a, b| b.microseconds.total_cmp(&a.microseconds));
            lines.retain(|line| line.microseconds > 0.0);
            lines.truncate(WORST_LINES);
        }
        let (time, flops, [least, most]) = (timing.microseconds, self.flops(), self.range(machine, &timing));
        let (read, written) = (self.bytes(|_, it| it.dram_read), self.bytes(|_, it| it.dram_write));
        let main = self.kernel.code.iter().filter_map(|it| it.work).find(|work| {
            workload.main.as_ref().is_some_and(|main| (main.unit, main.data_type) == (work.unit(), work.data_type))
        });
        let report = LaunchReport {
            name: self.kernel.name.clone(),
            variant: self.variant.clone(),
            file: file.into(),
            line: self.kernel.line,
            target: model.target.clone(),
            device: device_facts(machine),
            launch: self.facts.clone(),
            microseconds: rounded(time, 3),
            least_microseconds: rounded(least, 3),
            most_microseconds: rounded(most, 3),
            timed_with: model.launch.timed_with.as_deref().map(warpwave_ir::printable),
            clock_mhz: timing.clock_mhz.round(),
            flops: flops.round(),
            main_work: workload.main.clone(),
            tflops: rounded(flops / time / 1e6, 4),
            peak_tflops: main.and_then(|work| model.peak(work)).map(|peak| rounded(model.tflops(device, peak), 2)),
            dram_read_bytes: read.round(),
            dram_write_bytes: written.round(),
            dram_gb_per_s: rounded((read + written) / time / 1e3, 2),
            bottleneck,
            bottleneck_load: load.map(|load| rounded(load, 3)),
            guessed_loops: self.guessed_lines(|guess| *guess == Guess::Trips(1)),
            rounds: self.rounds.clone(),
            phases: phases::phases(self, &timing),
            levels: self.levels(&workload, &timing),
            lines,
            // A price that rests on doubtful figures would mislead.
            advice: if is_sound && self.wants_advice { adviser.advise() } else { Vec::new() },
            diagnostics,
        };
        (report, timing.profile)
    }

    /// A matrix instruction works for the whole wave.
    fn flops(&self) -> f64 {
        let all = self.kernel.code.iter().zip(&self.tallies).filter_map(|(it, tally)| Some((it.work?, tally)));
        let waves = |lanes: f64| lanes / f64::from(self.kernel.wave_size);
        all.map(|(work, tally)| f64::from(work.flops) * work.matrix.map_or(waves(tally.lanes), |_| tally.effective))
            .fold(0.0, |sum, own| sum + own)
    }

    fn range(&self, machine: &Machine, timing: &Timing) -> [f64; 2] {
        let (own_cost, factor) = (machine.model.launch.microseconds, 1.0 + machine.model.launch.uncertainty);
        let scattered = self.kernel.ids().any(|id| self.has_guessed_address(id)).then(|| {
            let workload = Workload::new(self, machine, Some(Change::Scattered));
            workload.time(machine, workload.conditions()).microseconds
        });
        let slowest = timing.microseconds.max(scattered.unwrap_or(0.0));
        [
            (timing.microseconds - own_cost) / factor + own_cost / HOST_FACTOR,
            (slowest - own_cost) * factor + own_cost * HOST_FACTOR,
        ]
    }

    fn levels(&self, workload: &Workload, timing: &Timing) -> Vec<LevelTraffic> {
        let figures: [fn(&Journey) -> f64; 4] =
            [|_| 1.0, |it| it.l2, |it| it.past_l2, |it| it.dram_read + it.dram_write];
        let is_load = |instruction: &Instruction| instruction.access.is_some_and(|access| !access.is_store);
        let loaded = |level: usize| self.bytes(|instruction, it| figures[level](it) * f64::from(is_load(instruction)));
        let levels = [Level::L1, Level::L2, Level::LastLevel, Level::Dram].into_iter().enumerate();
        let describe = |(index, level): (usize, Level)| LevelTraffic {
            level,
            bytes: self.bytes(|_, journey| figures[index](journey)).round(),
            hit_rate: (level != Level::Dram && loaded(index) > 0.0)
                .then(|| rounded((1.0 - loaded(index + 1) / loaded(index)).max(0.0), 3)),
            sustained_gb_per_s: index
                .checked_sub(1)
                .map(|beyond| (timing.rates[beyond] * timing.clock_mhz / 1e3).round()),
            load: index.checked_sub(1).map(|beyond| {
                let cycles = workload.loads.bytes[beyond] / timing.rates[beyond];
                rounded((cycles / (timing.microseconds * timing.clock_mhz)).min(1.0), 3)
            }),
        };
        levels.filter(|(_, level)| *level != Level::LastLevel || timing.rates[1].is_finite()).map(describe).collect()
    }
}
