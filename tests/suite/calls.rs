//! Tests that a call in the hot region counts with the code that it calls, or is a doubt.

use warpwave::Code;

use crate::support::*;

const CALL: &str = "s_getpc_b64 s[16:17]\ns_add_u32 s16, s16, f@rel32@lo+4\ns_addc_u32 s17, s17, f@rel32@hi+12\n";

/// A kernel whose loop has 8 multiply-adds and calls `f`, whose address it works out beforehand.
fn amd(function: &str) -> Vec<warpwave::findings::KernelReport> {
    let kernel = whole_kernel("k", &format!("{}\ns_swappc_b64 s[30:31], s[16:17]", products(8)), &[]);
    let (target, kernel) = kernel.split_once('\n').unwrap();
    let function = if function.is_empty() {
        String::new()
    } else {
        format!(".type f,@function\nf:\n{function}\ns_setpc_b64 s[30:31]\n")
    };
    analyze(&format!("{target}\n{function}{}", kernel.replacen(".Lk:", &format!("{CALL}.Lk:"), 1)))
}

#[test]
fn a_function_of_the_same_listing_is_counted() {
    let kernel = amd(&numbered("v_add_f32 v#, v1, v2", 3..13)).pop().unwrap();
    assert_eq!((counts(&kernel.hot_region), kernel.doubts().count()), ((8 + 2 + 10 + 1, 8, 8 * 128), 0));
    // 8 of the 18 vector instructions multiply.
    assert!(kernel.hot_region.fma_utilization.unwrap() <= 8.0 / 18.0 + 1e-6);
    assert_eq!(kernel.instructions, 1 + 3 + 8 + 3);
}

#[test]
fn a_loop_in_a_callee_counts_by_its_trips() {
    let counted =
        "s_mov_b32 s5, 0\n.Lf:\nv_fmac_f32 v3, v1, v2\ns_add_i32 s5, s5, 1\ns_cmp_lt_i32 s5, 4\ns_cbranch_scc1 .Lf";
    let kernel = amd(counted).pop().unwrap();
    assert_eq!((counts(&kernel.hot_region), kernel.doubts().count()), ((10 + 1 + 4 * 4 + 1, 12, 12 * 128), 0));
}

#[test]
fn code_that_is_absent_endless_or_recursive_is_a_doubt() {
    let recursive = format!("{CALL}s_swappc_b64 s[30:31], s[16:17]");
    for function in ["", "s_nop 0\n.Lf:\nv_add_f32 v3, v1, v2\ns_cbranch_vccnz .Lf", &recursive] {
        let kernel = amd(function).pop().unwrap();
        assert!(kernel.doubts().any(|doubt| doubt.code == Code::CallInLoop), "{function}");
    }
}

#[test]
fn a_sass_callee_is_counted_and_a_slow_path_is_skipped() {
    let hot = |call: &str| {
        let callee = "F:\nFADD R4, R4, R1;\nFFMA R5, R5, R1, R2;\nRET.REL.NODEC R20 0x0;";
        let code = format!("{}{callee}", looped("sm_86", &format!("FFMA R0, R1, R2, R0;\n{call}")));
        let kernel = kernel("sm_86", &code);
        (counts(&kernel.hot_region).0, kernel.doubts().count())
    };
    assert_eq!(hot("CALL.REL.NOINC `(F);"), (6, 0));
    assert_eq!(hot("@!P0 BRA S;\nCALL.REL.NOINC `(F);\nS:"), (3, 0));
    assert_eq!(hot("@!P0 BRA S;\nCALL.ABS.NOINC 0x0;\nS:"), (3, 1));
}

#[test]
fn a_call_through_a_register_is_a_doubt() {
    let code = "/*0000*/ NOP; / /*0010*/ FFMA R0, R1, R2, R0; / /*0020*/ CALL.REL.NOINC R6 0x0; / /*0030*/ @P0 BRA 0x10; / /*0040*/ EXIT;";
    let found = kernel("sm_86", code);
    assert_eq!(found.hot_region.instructions, 3);
    assert!(found.doubts().any(|doubt| doubt.code == Code::CallInLoop));
}

#[test]
fn a_call_that_leaves_a_loop_is_a_branch_though_a_trap_stands_before_a_function() {
    let code = "Top: / FFMA R0, R1, R2, R0; / @!P0 CALL.REL.NOINC `(Out); / BRA `(Top); / Out: / CALL.REL.NOINC `(Callee); \
                / @P1 EXIT; / BPT.TRAP 0x1; / Callee: / RET.REL.NODEC R2 0x0;";
    let found = kernel("sm_86", code);
    assert_eq!(found.hot_region.instructions, 3);
    assert!(!codes(&found).contains(&Code::CallInLoop));
}
