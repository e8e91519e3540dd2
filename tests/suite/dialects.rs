//! Tests the reading of other assemblers, older tools, and logs and searches that hold a listing.

use warpwave::Code;

use crate::support::*;

const LOOP: &str =
    "again:\nv_mac_f32 v2, v0, v1\ns_sub_u32 s4, s4, 1\ns_cmp_lg_u32 s4, 0\ns_cbranch_scc1 again\ns_endpgm\n";

#[test]
fn clrx_gives_targets_names_and_resources() {
    let dump: String = LOOP.lines().zip(0..).map(|(line, at)| format!("/*{:012x}*/ {line}\n", 4 * at)).collect();
    let kernel = |name, code| {
        format!(
            ".kernel {name}\n.metadata\n.byte 1, 2\n.config\n.vgprsnum 128\n.cws 64, 2\n.localsize 512\n.text\n{code}"
        )
    };
    let kernels = analyze(&format!(".amdcl2\n.gpu Ellesmere\n{}{}", kernel("a", LOOP), kernel("b", &dump)));
    assert_eq!(Vec::from_iter(kernels.iter().map(|it| (&*it.name, &*it.target))), [("a", "gfx803"), ("b", "gfx803")]);
    for kernel in kernels {
        assert_eq!((counts(&kernel.hot_region), codes(&kernel)), ((4, 1, 128), vec![]));
        assert_eq!(
            (kernel.occupancy.waves_per_simd, kernel.occupancy.block_size, kernel.resources.shared_bytes),
            (2.0, Some(128), Some(512))
        );
    }
}

#[test]
fn clrx_source_has_its_own_language() {
    let read = |code: &str| {
        let text = format!(".rawcode / .arch GCN1.2 / k: / {code} / s_endpgm").replace(" / ", "\n");
        let kernel = analyze(&text).remove(0);
        assert_eq!((&*kernel.target, codes(&kernel)), ("gfx803", vec![]), "{code}");
        (kernel.hot_region.fma_instructions, kernel.resources.vector_registers)
    };
    let fma = "v_mac_f32 v[8+i], v0, v1";
    assert_eq!(read("v_mac_f32 v2, v0, v1; v_mac_f32 v3, v0, v1 # two; no more"), (2, 4));
    assert_eq!(read("sums = %v[100:107] / i = 1 / part = %sums[2:5] / x = %v4 / v_mac_f32 part[i], -x, v1"), (1, 104));
    assert_eq!(read(&format!("i = 0 / .while i < 4 / {fma} / i = i + 1 / .endr")), (4, 12));
    assert_eq!(read(&format!(".for i = 1, i < 6, i + 2 / {fma} / .endr")), (3, 14));
    assert_eq!(
        read(&format!("i = 0 / .ifarch gcn1.4 / {fma} / .else / .rept i ? 2 : 3 / {fma} / .endr / .endif")),
        (3, 9)
    );
    let endless = try_analyze(".rawcode\n.while 1\n.endr\ns_endpgm", |_| {});
    assert!(endless.unwrap_err().to_string().contains("limit"));
}

#[test]
fn altmacro_evaluates_and_quotes_arguments() {
    let source = ".altmacro / .macro open n, body / k\\n: / .rept n / body / .endr / .endm / .set G, 2 / \
        open %(G + 1), <v_fmac_f32 v0, v1, v2> / s_endpgm";
    let kernel = kernel("gfx906", source);
    assert_eq!((&*kernel.name, kernel.hot_region.fma_instructions), ("k3", 3));
}

#[test]
fn the_assemblers_own_symbols_are_defined() {
    let repeats = |target: &str, count: &str| {
        let code = format!("k: / v_mov_b32 v6, s2 / .rept {count} / v_fmac_f32 v0, v1, v2 / .endr / s_endpgm");
        kernel(target, &code).hot_region.fma_instructions
    };
    assert_eq!(repeats("gfx90a", ".amdgcn.gfx_generation_number + .amdgcn.gfx_generation_stepping"), 19);
    assert_eq!(repeats("gfx1030", ".option.machine_version_major * .option.machine_version_minor"), 30);
    assert_eq!(repeats("gfx906", ".amdgcn.next_free_vgpr * .amdgcn.next_free_sgpr"), 21);
    let code = "k:\n.rept .amdgcn.gfx_generation_number\nv_fmac_f32 v0, v1, v2\n.endr\ns_endpgm";
    assert_eq!(analyze(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n{code}"))[0].instructions, 12);
    assert!(try_analyze(code, |_| {}).unwrap_err().to_string().contains("--target"));
}

#[test]
fn logs_and_searches_read_as_the_listing_does() {
    let prefixes: [fn(usize) -> String; 10] = [
        |_| "Jan  2 03:04:05 ".into(),
        |_| "#12 0.345 ".into(),
        |_| "2026-01-02T03:04:05.1234567Z ".into(),
        |_| "build\tRun make\t2026-01-02T03:04:05.1234567Z ".into(),
        |_| "2026-01-02T03:04:05.123456Z 01O ".into(),
        |_| "[2026-01-02 03:04:05+01:00] ".into(),
        |_| "03:04:05  ".into(),
        |line| format!("build/gemm-1-a.s:{line}:"),
        |line| format!("gemm.s{0}{line}{0}", if line % 5 == 0 { ':' } else { '-' }),
        |line| format!(r"C:\my build\gemm.s:{line}:"),
    ];
    for file in ["sgemm.gfx906.s", "sgemm.gfx942.objdump.txt", "sgemm.sm_52.cuobjdump.txt", "sgemm.sm_90.nvdisasm.txt"]
    {
        let clean = read(corpus(file));
        for prefix in prefixes {
            let pasted: String = clean.lines().zip(1..).map(|(text, line)| prefix(line) + text + "\n").collect();
            assert!(analyze(&pasted) == analyze(&clean), "{file} after `{}`", prefix(1));
        }
    }
}

#[test]
fn a_search_that_left_out_code_is_a_doubt() {
    let found: String =
        LOOP.lines().zip([1, 2, 3, 40, 41, 42]).map(|(text, line)| format!("k.s:{line}:{text}\n")).collect();
    assert_eq!(codes(&kernel("gfx906", &found)), [Code::SkippedText]);
}

#[test]
fn a_cuasm_header_names_the_target() {
    for (flags, target) in [("0x560556", "sm_86"), ("0x4b054b", "sm_75"), ("0x6007802", "sm_120")] {
        let kernel = &analyze(&format!(".__elf_flags {flags}\n.text.k:\n[B------:R-:W-:-:S05] /*0000*/ EXIT ;"))[0];
        assert_eq!((&*kernel.target, codes(kernel)), (target, vec![]));
    }
}

#[test]
fn nvdisasm_gives_the_launch_bound_on_every_target() {
    for target in ["sm_52", "sm_86", "sm_90"] {
        let kernels = analyze(&read(corpus(&format!("sgemm.{target}.nvdisasm.txt"))));
        assert!(kernels.iter().all(|kernel| kernel.occupancy.block_size == Some(256)), "{target}");
    }
}

#[test]
fn maxas_names_vectors_indexed_constants_and_fewer_registers_than_it_has() {
    let source = "<CONSTANT_MAPPING> / arg[1] : c[0x0][0x144] / </CONSTANT_MAPPING> / <REGISTER_MAPPING> / 4-7 : part<0-3> / 8-15 : x, y / \
        </REGISTER_MAPPING> / --:-:-:-:6 MOV y, arg[1]; / --:-:1:-:2 LDG.128 part, [x]; / --:-:-:-:5 EXIT;";
    let texts =
        Vec::from_iter(decode(&source.replace(" / ", "\n"), "sm_52").remove(0).code.into_iter().map(|it| it.text));
    assert_eq!(texts, ["MOV R9, c[0x0][0x144]", "LDG.128 R4, [R8]", "EXIT"]);
}

#[test]
fn a_control_word_beside_the_end_of_a_pair_is_read() {
    let word = "/* 0x5c58000000000000 */";
    let listing = format!(
        "/* 0x001fc000fec007f6 */\n/*0008*/ NOP; {word}\n/*0010*/ NOP; {word}\n/*0018*/ {{ FADD R0, R1, R2; {word}\n\
         /*0028*/ LDS R4, [R8]; }} /* 0x003fd800fec00712 */\n{word}\n/*0030*/ NOP; {word}\n/*0038*/ EXIT; {word}"
    );
    let stalls = Vec::from_iter(decode(&listing, "sm_61")[0].code.iter().map(|it| it.control.unwrap().stall));
    assert_eq!(stalls, [6, 6, 0, 2, 6, 6]);
}

#[test]
fn an_instruction_that_is_printed_as_bare_words_is_counted() {
    let second = "/* 0x000fe400000000ff */";
    let listing = |first: &str| {
        format!(
            "/*0000*/ @P0 BRA 0x10; /* 0x0000000000007947 */\n{second}\n/* {first} */\n{second}\n/*0020*/ EXIT; /* 0x000000000000794d */\n{second}"
        )
    };
    assert_eq!(decode(&listing("0x000000080903723e"), "sm_75")[0].code[1].text, "F2FP.PACK_AB R3, R9, R8");
    let other = kernel("sm_75", &listing("0x00000008090373ff"));
    assert_eq!((other.instructions, codes(&other)), (3, vec![Code::UnknownInstruction]));
}
