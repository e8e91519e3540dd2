//! Checks the reading of mnemonics and macros against LLVM's tools, and that every target of the compilers is read.

use std::collections::BTreeMap;

use rayon::prelude::*;
use warpwave_ir::{Category, Class, Instruction, InstructionId};

use super::{targets, tool};
use crate::support::*;

/// Those with no model whose opcodes differ from their relatives'.
const BORROWERS: [&str; 5] = ["gfx810", "gfx904", "gfx1011", "gfx1013", "gfx1250"];

/// Machine words that try every value of every opcode field, each with a few operand fields that let it decode.
fn candidates() -> Vec<u32> {
    let field = |base: u32, shift: u32, bits: u32| (0..1 << bits).map(move |opcode| base | opcode << shift);
    // SOP2 and SOPK; SOP1; SOPC and SOPP; VOP2; VOP1; VOPC.
    let short = [
        (2 << 30, 23, 7),
        (0xbe80 << 16, 8, 8),
        (0xbf << 24, 16, 8),
        (0, 25, 6),
        (0x7e << 24, 9, 8),
        (0x7c << 24, 17, 8),
    ];
    let short = short.into_iter().flat_map(|(base, shift, bits)| field(base, shift, bits));
    let mut words: Vec<_> = short.flat_map(|word| [0, 0x100, 0x80].map(|low| [word | low, 0, 0])).collect();
    const SOURCES: u32 = 0x100 | 0x100 << 9 | 0x100 << 18;
    for high in field(3 << 30, 16, 14) {
        let fillers: &[[u32; 3]] = match high >> 26 {
            // VOP3 with three, two and one sources; VOPD; and gfx12's images.
            0x32..=0x35 => &[
                [0, SOURCES, 0],
                [0, SOURCES & 0x3ffff, 0],
                [0, 0x100, 0],
                [0, 0, 0],
                [0x7e, 0x100, 0],
                [0x4000, SOURCES | 3 << 27, 0],
                [0x4000, SOURCES & 0x3ffff | 3 << 27, 0],
                [0x100, 0x20301, 0],
            ],
            // Flat, global and scratch, with and without a scalar base.
            0x37 | 0x3b => &[
                [0, 0, 0],
                [0, 0x7c << 16, 0],
                [0, 0x7d << 16, 0],
                [0, 0x7f << 16, 0],
                [0x7c, 0, 0],
                [0x7c, 1 << 20, 0],
            ],
            0x3c => &[[0x100, 0, 0], [0xf00, 0, 0], [0x301, 0, 0], [0x1f01, 0, 0], [0xf80, 0, 0], [0x9f01, 0, 0]],
            _ => &[[0, 0, 0], [0, 0x80 << 24, 0], [0, 1 << 21, 0]],
        };
        // Memory encodings keep part of the opcode, or the segment, in bits 13 to 15.
        let low_bits = if matches!(high >> 26, 0x31 | 0x34 | 0x37 | 0x39..=0x3b | 0x3d) { 3 } else { 0 };
        words
            .extend(field(high, 13, low_bits).flat_map(|word| fillers.iter().map(move |[a, b, c]| [word | a, *b, *c])));
    }
    // A scaled matrix instruction is a scale load and the product, as one.
    let scaled = field(0xd380 << 16, 16, 7).flat_map(|word| [0xd3ac_0000, SOURCES & 0x3ffff, word, SOURCES]);
    // Whatever part of a candidate is left over ends at the no-op, so the next candidate starts afresh.
    scaled.chain(words.into_iter().flat_map(|[a, b, c]| [a, b, c, 0xbf80_0000])).collect()
}

/// One instruction for each mnemonic that LLVM's disassembler prints.
pub fn instructions_of(target: &str) -> BTreeMap<String, String> {
    let folder = Scratch::new();
    folder
        .write("words", candidates().into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())
        .write("k.s", ".incbin \"words\"\n");
    tool(&folder.path(""), &format!("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu={target} -filetype=obj k.s -o k.o"));
    let mut found = BTreeMap::new();
    for line in tool(&folder.path(""), "llvm-objdump-22 -dz k.o").lines().filter(|line| line.starts_with('\t')) {
        let text = line.split("//").next().unwrap().trim();
        let mnemonic = text.split(' ').next().unwrap().trim_end_matches("_e32").trim_end_matches("_e64");
        if !text.starts_with('.') && !text.contains("/*") && !found.contains_key(mnemonic) {
            found.insert(mnemonic.to_owned(), text.to_owned());
        }
    }
    found
}

/// What a mnemonic must be, going by the ISA guides' naming alone.
fn must_be(name: &str) -> Option<fn(&Instruction) -> bool> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let multiplies_floats =
        has(&["_fma", "_mad", "_mac"]) && has(&["_f16", "_f32", "_f64", "_bf16"]) && !has(&["div_"]);
    let multiplies_narrow = starts(&["v_mfma", "v_smfmac", "v_wmma", "v_swmmac", "v_dot", "v_dual_dot"])
        && !has(&["ld_scale", "_i16", "_u16"]);
    let moves_data = has(&["load", "_store", "atomic", "read", "write", "sample", "gather"]);
    Some(match () {
        _ if starts(&["v_"]) && (multiplies_floats || multiplies_narrow) => |it| it.flops() > 0,
        _ if starts(&["v_dual"]) => return None,
        _ if starts(&["v_"]) => |it| it.work.is_none(),
        _ if starts(&["s_wait"]) => |it| it.class == Class::Wait,
        _ if starts(&["s_branch", "s_cbranch", "s_setpc", "s_swappc", "s_call", "s_endpgm"]) => {
            |it| it.class == Class::Branch
        }
        _ if starts(&["ds_", "lds_"]) => |it| it.category() == Category::SharedMemory,
        _ if starts(&["s_"]) && moves_data => |it| it.category() == Category::ConstantMemory,
        _ if moves_data => |it| it.category() == Category::GlobalMemory,
        _ if !starts(&["s_"]) => |it| it.class != Class::Unknown,
        _ => return None,
    })
}

#[test]
#[ignore = "needs LLVM"]
fn every_mnemonic_of_the_disassembler_is_classified() {
    let mut faults = Vec::new();
    for (instructions, target) in targets("gfx")
        .into_iter()
        .chain(BORROWERS.map(String::from))
        .par_bridge()
        .map(|it| (instructions_of(&it), it))
        .collect::<Vec<_>>()
    {
        let mut unknown = 0;
        for (name, text) in &instructions {
            let kernel = &decode(&format!("k:\nv_mov_b32 v0, v0\n{text}\ns_mov_b32 s0, s0\ns_endpgm"), &target)[0];
            let instruction = &kernel[InstructionId(1)];
            unknown += usize::from(instruction.class == Class::Unknown);
            if instruction.class == Class::Unknown || must_be(name).is_some_and(|holds| !holds(instruction)) {
                faults.push(format!("{target}: {text} is {:?}", instruction.class));
            }
        }
        println!("{target}: {} of {} mnemonics", instructions.len() - unknown, instructions.len());
        assert!(instructions.len() > 800, "{target}");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs LLVM"]
fn macros_expand_as_llvm_mc_expands_them() {
    let source = read("tests/corpus/src/macros.s");
    let folder = Scratch::new();
    folder.write("k.s", &source).write("tile.inc", ".set rows, 3\n.equ columns, rows - 1\n");
    for unroll in [1, 2, 5] {
        let expanded = tool(
            &folder.path(""),
            &format!("llvm-mc-22 -triple=amdgcn -mcpu=gfx906 --defsym UNROLL={unroll} -filetype=obj k.s -o k.o"),
        ) + &tool(&folder.path(""), "llvm-objdump-22 -d --mcpu=gfx906 k.o");
        let run = folder
            .write("expanded.s", expanded)
            .run(&format!("diff k.s expanded.s --target gfx906 -D UNROLL={unroll} --format json"));
        let [tally, kernel] = ["/instructions", "/kernels/0/new"].map(|at| run.json().pointer(at).unwrap().clone());
        assert_eq!([&tally["added"], &tally["removed"]], [0, 0], "{}", run.out);
        assert_eq!(kernel["hot_region"]["fma_instructions"], 6 * unroll);
    }
}

#[test]
#[ignore = "needs LLVM and CUDA"]
fn every_target_of_the_compilers_is_read() {
    let folder = Scratch::new();
    let help = std::process::Command::new("llc-22").args(["-mtriple=amdgcn", "-mcpu=help"]).output().unwrap();
    let named = String::from_utf8(help.stderr).unwrap() + &tool(&folder.path(""), "nvcc --list-gpu-code");
    let is_target = |word: &&str| word.starts_with("sm_") || word.starts_with("gfx") && !word.contains("insts");
    let cpus = named.lines().filter(|line| line.contains("processor") || line.starts_with("sm_"));
    let targets = Vec::from_iter(cpus.filter_map(|line| line.split_whitespace().next()).filter(is_target));
    assert!(targets.len() > 70, "{targets:?}");
    targets.iter().for_each(|target| _ = warpwave_models::Catalog::default().machine(target, None).unwrap());
}
