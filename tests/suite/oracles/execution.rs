//! Checks the addresses that the executor finds in compiled kernels against their source's expressions, evaluated here.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rayon::prelude::*;
use warpwave_analysis::{Launch, run_block};
use warpwave_ir::{BlockShape, Class, Kernel};

use super::compiled;
use crate::support::*;

const THREADS: u32 = 128;
const BLOCK: u32 = 37;
/// Most offsets from here carry into the upper half.
const BASE: u64 = 0x7_ffff_ff00;
const ARGUMENTS: [[u32; 2]; 3] = [[3, 1000], [0x9e37_79b9, 77], [u32::MAX, 0x8000_0001]];
const KERNELS: usize = 60;

/// As C, with `A` and `B` for its operands, and as Rust.
type Operation = (&'static str, fn(u32, u32) -> u32);

const OPERATIONS: &[Operation] = &[
    ("A + B", u32::wrapping_add),
    ("A - B", u32::wrapping_sub),
    ("A * B", u32::wrapping_mul),
    ("A / (B | 1)", |a, b| a / (b | 1)),
    ("A % (B | 1)", |a, b| a % (b | 1)),
    ("(int)A / (int)(B >> 1 | 1)", |a, b| (a as i32 / (b >> 1 | 1) as i32) as u32),
    ("A / 7 + B % 24", |a, b| (a / 7).wrapping_add(b % 24)),
    ("A & B", |a, b| a & b),
    ("A | ~B", |a, b| a | !b),
    ("A ^ B", |a, b| a ^ b),
    ("A << (B & 31)", u32::wrapping_shl),
    ("A >> (B & 31)", u32::wrapping_shr),
    ("(int)A >> (B & 31)", |a, b| (a as i32).wrapping_shr(b) as u32),
    ("(A >> 3 & 63) + (B << 2)", |a, b| (a >> 3 & 63).wrapping_add(b << 2)),
    ("A < B ? A : B", u32::min),
    ("(int)A > (int)B ? A : B", |a, b| (a as i32).max(b as i32) as u32),
    ("A & 4 ? B : 9", |a, b| if a & 4 != 0 { b } else { 9 }),
    ("(unsigned long long)A * B >> 32", |a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32),
    ("((unsigned long long)A + B) >> 1", |a, b| ((u64::from(a) + u64::from(b)) >> 1) as u32),
    ("(short)A + (B & 255)", |a, b| (a as i16 as u32).wrapping_add(b & 255)),
];

enum Expression {
    /// The thread, the block, or one of the two arguments.
    Variable(usize),
    Constant(u32),
    Of(Operation, Box<[Expression; 2]>),
}

impl Expression {
    fn random(random: &mut TestRng, depth: u32) -> Self {
        let draw = random.next_u32() as usize;
        match (depth, draw % 8) {
            (0, 0..4) => Self::Variable(0),
            (0, other @ 4..7) => Self::Variable(other - 3),
            (0, _) => Self::Constant(random.next_u32() >> (random.next_u32() % 32)),
            _ => {
                let operands = [depth - 1, random.next_u32() % depth].map(|depth| Self::random(random, depth));
                Self::Of(OPERATIONS[draw % OPERATIONS.len()], Box::new(operands))
            }
        }
    }

    fn in_c(&self) -> String {
        match self {
            Self::Variable(index) => ["x", "y", "m", "n"][*index].into(),
            Self::Constant(number) => format!("{number}u"),
            Self::Of((form, _), operands) => {
                format!("(unsigned)({})", form.replace('A', &operands[0].in_c()).replace('B', &operands[1].in_c()))
            }
        }
    }

    fn value(&self, variables: [u32; 4]) -> u32 {
        match self {
            Self::Variable(index) => variables[*index],
            Self::Constant(number) => *number,
            Self::Of((_, apply), operands) => apply(operands[0].value(variables), operands[1].value(variables)),
        }
    }
}

/// Statements as C, which use the values `p`, `q` and `r`; and the indices that a thread stores to, given every thread's.
type Shape = (&'static str, fn(usize, &[[u32; 3]]) -> Vec<u32>);

const SHAPES: &[Shape] = &[
    ("out[p] = 1; out[q] = 2; out[r] = 3;", |x, all| all[x].into()),
    ("if ((p ^ x) & 2) { out[q] = 1; out[q ^ 1] = 2; } else out[r] = 3; out[p] = 4;", |x, all| {
        let [p, q, r] = all[x];
        if (p ^ x as u32) & 2 != 0 { vec![q, q ^ 1, p] } else { vec![r, p] }
    }),
    ("ROLLED for (unsigned i = (p + x) & 3; i < 4; i++) { out[q] = 1; q += r; } out[q] = 2;", |x, all| {
        let [p, q, r] = all[x];
        (0..=4 - (p.wrapping_add(x as u32) & 3)).map(|trip| q.wrapping_add(trip.wrapping_mul(r))).collect()
    }),
    ("SHARED unsigned tile[128]; tile[x] = p + x; SYNC(); out[tile[(q + x + 64) & 127] ^ r] = 1;", |x, all| {
        let other = (all[x][1] as usize + x + 64) & 127;
        vec![all[other][0].wrapping_add(other as u32) ^ all[x][2]]
    }),
];

struct Case(Shape, [Expression; 3]);

impl Case {
    fn source(&self, number: usize) -> String {
        let (statements, [p, q, r]) = (self.0.0, self.1.each_ref().map(Expression::in_c));
        format!(
            "KERNEL({THREADS}) case{number}(volatile char *out, unsigned m, unsigned n) {{
              unsigned x = TID, y = BID_X, p = {p}, q = {q}, r = {r}; {statements} }}\n"
        )
    }

    /// Each thread's addresses, in order.
    fn expected(&self, [m, n]: [u32; 2]) -> Vec<Vec<u64>> {
        let values = Vec::from_iter((0..THREADS).map(|x| self.1.each_ref().map(|it| it.value([x, BLOCK, m, n]))));
        let addresses = |x| self.0.1(x, &values).into_iter().map(|index| BASE + u64::from(index)).collect();
        (0..THREADS as usize).map(addresses).collect()
    }
}

/// The same from the executor. `None` where an address is not known.
fn executed(kernel: &Kernel, [m, n]: [u32; 2]) -> Option<Vec<Vec<u64>>> {
    let arguments = vec![BASE as u32, (BASE >> 32) as u32, m, n];
    let launch =
        Launch { block: Some(BlockShape([THREADS, 1, 1])), grid: Some([100, 1, 1]), arguments, ..Launch::default() };
    let mut threads = Vec::new();
    for trace in run_block(kernel, &launch, [BLOCK, 0, 0], 100_000)? {
        for lane in 0..kernel.wave_size as usize {
            let stores =
                trace.iter().filter(|it| kernel[it.id].class == Class::GlobalStore && it.lanes >> lane & 1 == 1);
            threads.push(stores.map(|it| Some(it.addresses.as_ref()?[lane])).collect::<Option<_>>()?);
        }
    }
    Some(threads)
}

#[test]
#[ignore = "needs CUDA and LLVM"]
fn addresses_are_those_of_the_source() {
    let seed = std::env::var("EXECUTION_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let case = |&shape| Case(shape, [3, 2, 2].map(|depth| Expression::random(&mut random, depth)));
    let cases = Vec::from_iter(SHAPES.iter().cycle().take(KERNELS).map(case));
    let source: String = cases.iter().enumerate().map(|(number, case)| case.source(number)).collect();
    let targets = [
        "sm_52", "sm_70", "sm_75", "sm_86", "sm_90", "sm_120", "gfx803", "gfx906", "gfx942", "gfx1030", "gfx1100",
        "gfx1201",
    ];
    let faults_on = |&target: &&str| {
        let kernels = decode(&compiled(target, &source, "-O3").listing(), target);
        let fault = |(number, case): (usize, &Case)| {
            let kernel = kernels.iter().find(|kernel| kernel.name == format!("case{number}")).unwrap();
            let runs = ARGUMENTS.map(|it| executed(kernel, it).map(|found| found == case.expected(it)));
            let fault = if runs.contains(&Some(false)) { "wrong" } else { "not known" };
            (runs != [Some(true); 3]).then(|| format!("{target} case{number}: {fault}"))
        };
        cases.iter().enumerate().filter_map(fault).collect::<Vec<_>>()
    };
    let faults: Vec<_> = targets.par_iter().flat_map(faults_on).collect();
    let (wrong, count) = (faults.iter().filter(|it| it.ends_with("wrong")).count(), KERNELS * targets.len());
    faults.iter().for_each(|fault| println!("{fault}"));
    println!("of {count} kernels, {wrong} are wrong and {} not known", faults.len() - wrong);
    // Maxwell keeps large constants in a bank that no listing shows.
    assert!(wrong == 0 && faults.len() < count / 30);
}
