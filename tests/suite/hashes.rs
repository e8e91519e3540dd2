//! Tests that the hash of each kernel's code stays what the first release made it, since baselines store it.

use rayon::prelude::*;

use crate::support::*;

fn hashes(target: &str, listing: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let run = scratch.write("k", listing).run(&format!("check k --target {target} --baseline b --update-baseline"));
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
    let baseline: serde_json::Value = serde_json::from_str(&read(scratch.path("b"))).unwrap();
    baseline["kernels"].as_array().unwrap().iter().map(|kernel| kernel["code"].as_str().unwrap().into()).collect()
}

/// The first release missed the launch bounds in these listings. Its baselines must still know their code.
fn assert_is_migrated(target: &str, listing: &str, stored: &str) {
    let scratch = Scratch::new();
    scratch.write("k", listing).run("check k --baseline b --update-baseline");
    let mut baseline = read(scratch.path("b")).replace(env!("CARGO_PKG_VERSION"), "0.1.0");
    for (new, old) in hashes(target, listing).iter().zip(stored.split(' ')) {
        baseline = baseline.replace(new, old);
    }
    let verdict = scratch.write("b", baseline).run("check k --baseline b --format json").json();
    for kernel in verdict["kernels"].as_array().unwrap() {
        assert!(kernel["findings"].to_string().contains("the code is the same"), "{target}: {kernel}");
    }
}

#[test]
fn the_corpus_keeps_its_hashes() {
    let stored = read("tests/corpus/hashes.txt");
    assert_eq!(stored.lines().count(), std::fs::read_dir(corpus("")).unwrap().count());
    stored.par_lines().for_each(|line| {
        let (file, expected) = line.split_once(' ').unwrap();
        let (target, listing) = (file.split('.').nth(1).unwrap(), read(corpus(file)));
        if file.ends_with("nvdisasm.txt") && ["sm_52", "sm_61", "sm_75", "sm_86"].contains(&target) {
            assert_is_migrated(target, &listing, expected);
        } else {
            assert_eq!(hashes(target, &listing).join(" "), expected, "{file}");
        }
    });
}

#[test]
fn long_branches_expressions_and_packed_waits_keep_their_hash() {
    let code = "k:\ns_getpc_b64 s[4:5]\n.Lpost:\ns_add_u32 s4, s4, (.Lfar-.Lpost)&4294967295\n\
        s_addc_u32 s5, s5, (.Lfar-.Lpost)>>32\ns_setpc_b64 s[4:5]\n.Lfar:\nflat_load_dword v2, v[0:1] offset:4*2\n\
        s_dcache_wb\ns_waitcnt 0x70\nv_fma_f32 v[1+2], -|v2|, 0.5, s[4]\ns_endpgm\n";
    assert_eq!(hashes("gfx906", code), ["cba6773d85b460bb"]);
}
