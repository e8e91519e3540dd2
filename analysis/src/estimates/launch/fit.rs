//! Fits a few numbers of a device's model to measured launches, by least squares on the logarithms.

use rayon::prelude::*;
use warpwave_findings::{DeviceFit, FittedLaunch, FittedParameter, demangled, rounded};
use warpwave_models::{Machine, Model};

use super::plan::Plan;
use super::timing::Workload;

/// Each launch is also predicted by a fit without its part.
const PARTS: usize = 3;
const LEAST_TO_HOLD_OUT: usize = 6;
const ROUNDS: usize = 4;
const SWEEPS: usize = 200;
/// By how much a logarithm is changed to find a slope.
const NUDGE: f64 = 0.06;
/// A number is fitted only if some launch's time moves by this share of the number's own change.
const LEAST_SLOPE: f64 = 0.04;
/// What a measurement is taken to be off by. Beside a number's own doubt, it says how hard the number is held back.
const NOISE: f64 = 0.04;
/// A launch keeps its slopes for as long as they predict its error so well.
const SLOPE_TOLERANCE: f64 = 0.015;

struct Parameter {
    path: &'static str,
    get: fn(&Model) -> f64,
    set: fn(&mut Model, f64),
    range: [f64; 2],
    /// How far its logarithm may well be off.
    doubt: f64,
    decimals: i32,
}

macro_rules! parameter {
    ($section:ident . $entry:ident, $range:expr, $doubt:expr, $decimals:expr) => {
        Parameter {
            path: concat!(stringify!($section), ".", stringify!($entry)),
            get: |model| model.$section.$entry.into(),
            set: |model, value| model.$section.$entry = value as _,
            range: $range,
            doubt: $doubt,
            decimals: $decimals,
        }
    };
}

const PARAMETERS: [Parameter; 12] = [
    parameter!(memory.dram_efficiency, [0.05, 1.0], 0.2, 3),
    parameter!(launch.read_efficiency, [0.05, 1.0], 0.2, 3),
    parameter!(launch.write_efficiency, [0.05, 1.0], 0.2, 3),
    parameter!(memory.dram, [50.0, 10_000.0], 0.3, 0),
    parameter!(launch.queue_cycles, [1.0, 10_000.0], 1.0, 0),
    parameter!(launch.block_cycles, [1.0, 10_000.0], 0.7, 0),
    parameter!(launch.wave_cycles, [0.1, 1000.0], 1.0, 1),
    parameter!(launch.microseconds, [0.1, 1000.0], 0.7, 2),
    parameter!(caches.l2_rate, [1.0, 512.0], 0.3, 1),
    parameter!(launch.light_clock, [0.1, 2.0], 0.03, 3),
    parameter!(launch.vector_clock, [0.1, 2.0], 0.15, 3),
    parameter!(launch.matrix_clock, [0.1, 2.0], 0.15, 3),
];

/// A launch and the microseconds that it was measured to take.
pub struct Timed<'a> {
    pub plan: &'a Plan,
    pub microseconds: f64,
}

/// A launch's error, and how that changes with each free number.
#[derive(Clone)]
struct Tangent {
    error: f64,
    slopes: Vec<f64>,
}

struct Fitter<'a> {
    machine: &'a Machine,
    rows: Vec<(Workload<'a>, f64)>,
    free: Vec<&'static Parameter>,
}

/// The paths of the numbers that can be fitted.
pub fn fitted_numbers() -> impl Iterator<Item = &'static str> {
    PARAMETERS.iter().map(|parameter| parameter.path)
}

/// The launches are all on this machine. `is_kept` tells the numbers that are to stay as they are.
pub fn fit(machine: &Machine, launches: &[Timed], is_kept: impl Fn(&str) -> bool) -> DeviceFit {
    let rows = launches.par_iter().map(|it| (Workload::new(it.plan, machine, None), it.microseconds)).collect();
    let mut fitter = Fitter {
        machine,
        rows,
        free: PARAMETERS.iter().filter(|it| (it.get)(&machine.model) > 0.0 && !is_kept(it.path)).collect(),
    };
    let (all, unmoved) = (Vec::from_iter(0..launches.len()), vec![0.0; fitter.free.len()]);
    let before = fitter.errors(&unmoved, &all);
    let slopes = fitter.slopes(&unmoved, &all, &before);
    let telling =
        Vec::from_iter((0..fitter.free.len()).filter(|&it| slopes.iter().any(|row| row[it].abs() >= LEAST_SLOPE)));
    fitter.free = telling.iter().map(|&it| fitter.free[it]).collect();
    let tangent =
        |(&error, slopes): (&f64, Vec<f64>)| Tangent { error, slopes: telling.iter().map(|&it| slopes[it]).collect() };
    let start = Vec::from_iter(before.iter().zip(slopes).map(tangent));

    let moves = fitter.solve(&all, &start);
    let (fitted, mut held_out) = (fitter.errors(&moves, &all), vec![0.0; launches.len()]);
    let holds_out = launches.len() >= LEAST_TO_HOLD_OUT;
    for part in (0..PARTS).filter(|_| holds_out) {
        let (left_out, others): (Vec<usize>, Vec<usize>) = all.iter().partition(|&row| row % PARTS == part);
        left_out
            .iter()
            .zip(fitter.errors(&fitter.solve(&others, &start), &left_out))
            .for_each(|(&row, error)| held_out[row] = error);
    }
    let mean =
        |errors: &[f64]| rounded(errors.iter().map(|it| it.exp_m1().abs()).sum::<f64>() / errors.len() as f64, 4);
    let launch = |(row, &Timed { plan, microseconds }): (usize, &Timed)| {
        let time = |errors: &[f64]| rounded(microseconds * errors[row].exp(), 3);
        let name =
            plan.facts.label.clone().unwrap_or_else(|| format!("{} ({})", demangled(&plan.kernel.name), row + 1));
        FittedLaunch {
            name,
            measured: microseconds,
            before: time(&before),
            fitted: time(&fitted),
            held_out: holds_out.then(|| time(&held_out)),
        }
    };
    let model = fitter.machine_with(&moves).model;
    let parameter = |it: &&Parameter| FittedParameter {
        path: it.path.into(),
        before: (it.get)(&machine.model),
        value: (it.get)(&model),
    };
    DeviceFit {
        id: machine.device.id.clone(),
        name: machine.device.name.clone(),
        error_before: mean(&before),
        fitted_error: mean(&fitted),
        held_out_error: holds_out.then(|| mean(&held_out)),
        parameters: fitter.free.iter().map(parameter).collect(),
        launches: launches.iter().enumerate().map(launch).collect(),
    }
}

impl Fitter<'_> {
    /// `moves` are the changes of the free numbers' logarithms.
    fn machine_with(&self, moves: &[f64]) -> Machine {
        let mut machine = self.machine.clone();
        for (parameter, moved) in self.free.iter().zip(moves) {
            let value =
                ((parameter.get)(&self.machine.model) * moved.exp()).clamp(parameter.range[0], parameter.range[1]);
            (parameter.set)(&mut machine.model, rounded(value, parameter.decimals));
        }
        machine
    }

    /// The logarithm of predicted over measured, for each of these rows.
    fn errors(&self, moves: &[f64], rows: &[usize]) -> Vec<f64> {
        let machine = self.machine_with(moves);
        let error = |&row: &usize| {
            let (workload, measured) = &self.rows[row];
            (workload.time(&machine, workload.conditions()).microseconds / measured).ln()
        };
        rows.par_iter().map(error).collect()
    }

    /// For each row and each free number. They are taken downwards, since shares end at 1.
    fn slopes(&self, moves: &[f64], rows: &[usize], errors: &[f64]) -> Vec<Vec<f64>> {
        let mut slopes = vec![Vec::new(); rows.len()];
        for (index, parameter) in self.free.iter().enumerate() {
            let (mut nudged, nudge) = (moves.to_vec(), NUDGE.max(parameter.doubt / 3.0));
            nudged[index] -= nudge;
            let changes = errors.iter().zip(self.errors(&nudged, rows));
            slopes.iter_mut().zip(changes).for_each(|(own, (now, then))| own.push((now - then) / nudge));
        }
        slopes
    }

    /// Gauss-Newton steps, each halved until it gains. `start` has all rows, with no number moved.
    fn solve(&self, rows: &[usize], start: &[Tangent]) -> Vec<f64> {
        let cost = |moves: &[f64], errors: &[f64]| {
            let held = self.free.iter().zip(moves).map(|(it, moved)| moved * NOISE / it.doubt);
            errors.iter().copied().chain(held).map(|it| it * it).sum::<f64>()
        };
        let (mut moves, mut tangents) =
            (vec![0.0; self.free.len()], Vec::from_iter(rows.iter().map(|&row| start[row].clone())));
        for _ in 0..ROUNDS {
            let (goal, now) =
                (self.best_on(&tangents, &moves), cost(&moves, &Vec::from_iter(tangents.iter().map(|it| it.error))));
            let mut trials = [1.0, 0.5, 0.25].into_iter().map(|share| {
                let trial = Vec::from_iter(moves.iter().zip(&goal).map(|(now, goal)| now + share * (goal - now)));
                (self.errors(&trial, rows), trial)
            });
            let Some((errors, better)) = trials.find(|(errors, trial)| cost(trial, errors) < now) else { break };
            let renew = |((tangent, &row), error): ((&mut Tangent, &usize), f64)| {
                let changes =
                    tangent.slopes.iter().zip(&better).zip(&moves).map(|((slope, to), from)| slope * (to - from));
                if (tangent.error + changes.sum::<f64>() - error).abs() > SLOPE_TOLERANCE {
                    tangent.slopes = self.slopes(&better, &[row], &[error]).concat();
                }
                tangent.error = error;
            };
            tangents.par_iter_mut().zip(rows).zip(errors).for_each(renew);
            moves = better;
        }
        moves
    }

    /// The best moves if the slopes held everywhere, found one number at a time.
    fn best_on(&self, tangents: &[Tangent], moves: &[f64]) -> Vec<f64> {
        let (mut moves, mut tangents) = (moves.to_vec(), tangents.to_vec());
        for _ in 0..SWEEPS {
            for (index, (parameter, moved)) in self.free.iter().zip(&mut moves).enumerate() {
                let hold = (NOISE / parameter.doubt).powi(2);
                let pull = tangents.iter().map(|it| it.slopes[index] * it.error).sum::<f64>() + hold * *moved;
                let stiffness = tangents.iter().map(|it| it.slopes[index].powi(2)).sum::<f64>() + hold;
                let [least, most] = parameter.range.map(|end| (end / (parameter.get)(&self.machine.model)).ln());
                let best = (*moved - pull / stiffness).clamp(least, most);
                tangents.iter_mut().for_each(|it| it.error += it.slopes[index] * (best - *moved));
                *moved = best;
            }
        }
        moves
    }
}
