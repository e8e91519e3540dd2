//! Holds `equivalent` to seeded changes: it is never true of kernels that run differently, or that lack a needed wait.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use warpwave_analysis::{Launch, run_block};
use warpwave_ir::{BlockShape, Class, Instruction, Kernel};

use crate::equivalence::difference;
use crate::support::*;

struct Dice(TestRng);

impl Dice {
    fn new() -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    /// `%` becomes one of four registers from 10 on, `$` a small number, and `&` an offset.
    fn fill(&mut self, template: &str) -> String {
        let part = |c: char| match c {
            '%' => (10 + self.below(4)).to_string(),
            '$' => (1 + self.below(5)).to_string(),
            '&' => (4 * self.below(3)).to_string(),
            _ => c.to_string(),
        };
        template.chars().map(part).collect()
    }
}

/// Integer programs whose registers end up as the addresses of stores, where the executor shows them.
struct Dialect {
    target: &'static str,
    start: &'static str,
    statements: &'static [&'static str],
    end: &'static str,
    store: &'static str,
    exit: &'static str,
}

const AMD: Dialect = Dialect {
    target: "gfx906",
    start: "k:\nv_lshlrev_b32 v1, 2, v0\nv_mov_b32 v10, v0\nv_mov_b32 v11, 7\nv_mov_b32 v12, v1\nv_mov_b32 v13, 3\nv_mov_b32 v14, 0\n\
        ds_write_b32 v1, v0 offset:8\nds_write_b32 v1, v1\ns_waitcnt 0\ns_barrier\ns_mov_b32 s9, 4\ns_mov_b64 s[6:7], 0\nL:",
    statements: &[
        "v_add_u32 v%, v%, v%",
        "v_sub_u32 v%, v%, v%",
        "v_xor_b32 v%, $, v%",
        "v_mov_b32 v%, v%",
        "v_lshl_add_u32 v%, v%, $, v%",
        "v_cmp_gt_u32 vcc, 20, v0\ns_and_saveexec_b64 s[2:3], vcc\nv_add_u32 v%, $, v%\ns_or_b64 exec, exec, s[2:3]",
        "ds_write_b32 v1, v% offset:&\ns_waitcnt 0",
        "ds_read_b32 v%, v1 offset:&\ns_waitcnt 0",
        "s_barrier",
    ],
    end: "s_add_i32 s9, s9, -1\ns_cmp_lg_u32 s9, 0\ns_cbranch_scc1 L",
    store: "global_store_dword v#, v0, s[6:7]",
    exit: "s_endpgm",
};

const SASS: Dialect = Dialect {
    target: "sm_86",
    start: "S2R R0, SR_TID.X\nSHF.L.U32 R1, R0, 0x2, RZ\nMOV R10, R0\nMOV R11, 0x7\nMOV R12, R1\nMOV R13, 0x3\nMOV R3, RZ\n\
        STS [R1+0x8], R0\nSTS [R1], R1\nBAR.SYNC 0x0\nMOV R9, 0x4\nISETP.GT.AND P1, PT, R0, 0x14, PT\nL:",
    statements: &[
        "IADD3 R%, R%, R%, RZ",
        "IADD3 R%, R%, -R%, RZ",
        "IMAD R%, R%, R%, R%",
        "MOV R%, R%",
        "LOP3.LUT R%, R%, 0x$, RZ, 0x3c, !PT",
        "@P1 IADD3 R%, R%, 0x$, RZ",
        "@!P1 MOV R%, 0x$",
        "STS [R1+0x&], R%",
        "LDS R%, [R1+0x&]",
        "BAR.SYNC 0x0",
    ],
    end: "IADD3 R9, R9, -0x1, RZ\nISETP.NE.AND P0, PT, R9, RZ, PT\n@P0 BRA L",
    store: "MOV R2, R#\nSTG.E [R2.64], R0",
    exit: "EXIT",
};

impl Dialect {
    fn program(&self, body: &[String]) -> String {
        let text = [self.start, &body.join("\n"), self.end, &numbered(self.store, 10..13), self.exit].join("\n");
        // Each instruction waits for all before it.
        let patient =
            |line: &str| if line.ends_with(':') { line.into() } else { format!("[B01----:R0:W1:Y:S15] {line};") };
        if self.target == AMD.target { text } else { Vec::from_iter(text.lines().map(patient)).join("\n") }
    }

    /// The addresses of each wave's stores. `None` where one is not known.
    fn run(&self, text: &str) -> Option<Vec<Vec<u64>>> {
        let kernel = decode(text, self.target).remove(0);
        let launch = Launch { block: Some(BlockShape([128, 1, 1])), grid: Some([1; 3]), ..Launch::default() };
        let steps = run_block(&kernel, &launch, [0; 3], 10_000)?.into_iter().flatten();
        steps.filter(|step| kernel[step.id].class == Class::GlobalStore).map(|step| step.addresses).collect()
    }
}

#[test]
fn equivalent_kernels_do_the_same_on_concrete_data() {
    let mut dice = Dice::new();
    for dialect in [AMD, SASS] {
        // By whether the results are equal, and whether that was shown.
        let mut counts = [[0; 2]; 2];
        for _ in 0..400 {
            let templates = Vec::from_iter((0..8).map(|_| dialect.statements[dice.below(dialect.statements.len())]));
            let old = Vec::from_iter(templates.iter().map(|template| dice.fill(template)));
            let (mut new, place) = (old.clone(), dice.below(old.len()));
            match dice.below(4) {
                0 => new[place] = dice.fill(templates[place]),
                1 => _ = new.remove(place),
                2 => new.swap(place, (place + 1) % old.len()),
                _ => {
                    let moved = new.remove(place);
                    new.insert(dice.below(old.len()), moved);
                }
            }
            let texts = [&old, &new].map(|body| dialect.program(body));
            let [Some(before), Some(after)] = texts.each_ref().map(|text| dialect.run(text)) else { continue };
            let is_shown = difference(dialect.target, [&texts[0], &texts[1]]).is_none();
            assert!(!is_shown || before == after, "{}\n\n{}", texts[0], texts[1]);
            counts[usize::from(before == after)][usize::from(is_shown)] += 1;
        }
        assert!(counts[0][0] > 60 && counts[1][1] > 60, "{}: {counts:?}", dialect.target);
    }
}

/// In a compiled SGEMM's loop, every multiply-add and every shared load feeds a result, and each load needs a wait.
#[test]
fn no_change_to_a_compiled_loop_passes_for_equivalent() {
    let mut dice = Dice::new();
    for (target, file) in
        [("gfx906", "s"), ("gfx942", "s"), ("gfx1100", "s"), ("sm_52", "cuobjdump.txt"), ("sm_90", "cuobjdump.txt")]
    {
        let text = read(corpus(&format!("sgemm.{target}.{file}")));
        let (reports, kernels) = (analyze(&text), decode(&text, target));
        let index = kernels.iter().position(|it| it.name == "sgemm_8x8").unwrap();
        let (old, hot, machine) = (&kernels[index], &reports[index].hot_region, machine(target));
        let in_loop = Vec::from_iter(old.code.iter().filter(|it| (hot.first_line..=hot.last_line).contains(&it.line)));
        let products = Vec::from_iter(in_loop.iter().filter(|it| it.work.is_some()));
        let loads =
            Vec::from_iter(in_loop.iter().filter(|it| it.class == Class::SharedLoad && it.access.unwrap().offset > 0));
        let is_equivalent = |new: &Kernel| {
            warpwave_analysis::difference([old, new].map(|it| (it, &machine.model, &it.diagnostics[..]))).is_none()
        };
        for attempt in 0..24 {
            let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
            let (product, load) = (products[dice.below(products.len())], loads[dice.below(loads.len())]);
            let line = |it: &Instruction| it.line as usize - 1;
            match attempt % 3 {
                0 => {
                    let other =
                        products.iter().find(|it| it.results != product.results && !it.is_tied_to(product)).unwrap();
                    lines[line(product)] = lines[line(product)].replace(&product.text, &other.text);
                }
                1 => {
                    let end = lines[line(load)].rfind(if file == "s" { "offset:" } else { "+0x" }).unwrap();
                    lines[line(load)].insert(end + if file == "s" { 7 } else { 3 }, '1');
                }
                _ => {
                    let reads_it = |it: &&&&Instruction| {
                        it.line > load.line && it.reads().any(|own| load.writes().any(|it| it == own))
                    };
                    let user = products.iter().find(reads_it).unwrap();
                    lines[line(load)] = lines[line(load)].replace(&load.text, &user.text);
                    lines[line(user)] = lines[line(user)].replace(&user.text, &load.text);
                }
            }
            assert!(!is_equivalent(&decode(&lines.join("\n"), target)[index]), "{target}, attempt {attempt}");
        }
        for _ in 0..3 {
            let mut new = old.clone();
            let is_for_loads = |it: &&mut Instruction| it.line > loads[0].line && it.line < hot.last_line;
            let counter = loads.iter().flat_map(|it| &it.signals).nth(dice.below(4)).unwrap().counter;
            new.code.iter_mut().filter(is_for_loads).for_each(|it| it.waits.retain(|wait| wait.counter != counter));
            assert!(!is_equivalent(&new), "{target} without its waits on {counter:?}");
        }
    }
}
