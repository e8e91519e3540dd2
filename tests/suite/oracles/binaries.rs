//! Tests the reading of binaries as the vendors' tools make them.

use super::tool;
use crate::support::*;

const HIP: &str = "clang-22 -x hip -nogpulib -nogpuinc -O3 --offload-device-only";

/// `name target` for each kernel.
fn found(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let run = scratch.run(&format!("analyze {arguments} --format json"));
    assert_eq!(run.status, 0, "{}", run.err);
    let describe = |kernel: &serde_json::Value| format!("{} {}", kernel["name"], kernel["target"]).replace('"', "");
    run.json()["kernels"].as_array().unwrap().iter().map(describe).collect()
}

fn with_sources() -> Scratch {
    let scratch = Scratch::new();
    for name in ["a", "b"] {
        let kernel = format!("KERNEL(128) {name}(float *x) {{ x[TID] *= x[0]; }}");
        scratch.write(&format!("{name}.cu"), read("tests/corpus/src/portable.h") + &kernel);
    }
    scratch
}

#[test]
#[ignore = "needs LLVM"]
fn a_hip_library_is_read_through_its_bundles() {
    let scratch = with_sources();
    let run = |command: &str| tool(&scratch.path(""), command);
    run(&format!("{HIP} --offload-arch=gfx942 --offload-arch=gfx1036 --offload-compress a.cu -o a.bundle"));
    run(&format!("{HIP} --offload-arch=gfx942 --no-gpu-bundle-output b.cu -o b.co"));
    scratch.write("other", "no code object");
    let entries = "host-x86_64-unknown-linux-gnu,hipv4-spirv64-amd-amdhsa--amdgcnspirv,hipv4-amdgcn-amd-amdhsa--gfx942";
    run(&format!(
        "clang-offload-bundler-22 --type=o --targets={entries} --input=other --input=other --input=b.co --output=b.bundle"
    ));
    scratch.write("host.s", ".section .hip_fatbin,\"a\"\n.incbin \"a.bundle\"\n.p2align 12\n.incbin \"b.bundle\"\n");
    run("clang-22 -shared -nostdlib -fuse-ld=lld host.s -o lib.so");
    assert_eq!(found(&scratch, "lib.so"), ["a gfx1036", "a gfx942", "b gfx942"]);
    assert_eq!(found(&scratch, "lib.so --target gfx942 --kernel a"), ["a gfx942"]);
    run(&format!("{HIP} --offload-arch=gfx90a:xnack+ --offload-arch=gfx90a:xnack- a.cu -o two.bundle"));
    assert_eq!(found(&scratch, "two.bundle --target gfx90a").len(), 2);
    assert_eq!(found(&scratch, "two.bundle --target gfx90a:xnack-"), ["a gfx90a"]);
    let bundle = std::fs::read(scratch.path("b.bundle")).unwrap();
    let run = scratch.write("cut.bundle", &bundle[..bundle.len() / 2]).run("analyze cut.bundle");
    assert!(run.status == 2 && run.err.contains("cut off"), "{}", run.err);
}

#[test]
#[ignore = "needs LLVM"]
fn a_large_code_object_is_read_in_parts() {
    let kernel = ".p2align 8\n.globl k#\n.type k#,@function\nk#:\nBegin#:\nAgain#:\nv_fmac_f32 v0, v1, v2\ns_cbranch_scc1 Begin#\ns_endpgm\n.fill 100000, 4, 0";
    let scratch = Scratch::new();
    scratch.write("k.s", numbered(kernel, 0..7) + "\n");
    tool(&scratch.path(""), "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx906 -filetype=obj k.s -o k.o");
    assert_eq!(found(&scratch, "k.o --target gfx906"), Vec::from_iter((0..7).map(|it| format!("k{it} gfx906"))));
    let kernels = &scratch.run("analyze k.o --target gfx906 --kernel k5 --format json").json()["kernels"];
    assert_eq!([&kernels[0]["instructions"], &kernels[0]["loops"][0]["instructions"]], [3, 2]);
}

#[test]
#[ignore = "needs LLVM"]
fn a_code_object_gives_the_same_launch_as_its_assembly() {
    let scratch = Scratch::new();
    let kernel = "KERNEL(128) k(float *x) { x[TID * __builtin_amdgcn_workgroup_size_x() + BID_X] *= 3; }";
    scratch.write("k.cu", read("tests/corpus/src/portable.h") + kernel);
    for target in ["gfx906", "gfx942", "gfx1100", "gfx1201"] {
        let lines = [("-S", "k.s"), ("--no-gpu-bundle-output", "k.co")].map(|(option, file)| {
            tool(&scratch.path(""), &format!("{HIP} --offload-arch={target} {option} k.cu -o {file}"));
            let report = scratch.run(&format!("analyze {file} --block-size 128 --format json")).json();
            report["kernels"][0]["hot_region"]["global_memory"]["most_cache_lines"].as_u64()
        });
        assert!(lines[0].is_some() && lines[0] == lines[1], "{target}: {lines:?}");
    }
}

#[test]
#[ignore = "needs CUDA"]
fn cuda_binaries_give_what_is_asked_for() {
    let scratch = with_sources();
    scratch.write("k.cu", read(scratch.path("a.cu")) + "__global__ void plain(int *x) { *x = 1; }");
    tool(
        &scratch.path(""),
        "nvcc -fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90a,code=sm_90a k.cu",
    );
    assert_eq!(found(&scratch, "k.fatbin --kernel plain"), ["_Z5plainPi sm_80", "_Z5plainPi sm_90"]);
    assert_eq!(found(&scratch, "k.fatbin --kernel a --target sm_90"), ["a sm_90"]);
    assert_eq!(found(&scratch, "k.fatbin --kernel a --target sm_86"), ["a sm_86", "a sm_86"]);
    for target in ["sm_52", "sm_86", "sm_120"] {
        tool(&scratch.path(""), &format!("nvcc -cubin -arch={target} k.cu"));
        let kernels = &scratch.run("analyze k.cubin --kernel a --format json").json()["kernels"];
        assert_eq!(kernels[0]["occupancy"]["block_size"], 128, "{target}");
    }
}

#[test]
#[ignore = "needs CUDA"]
fn a_cubin_gives_the_jump_tables_that_its_dump_lacks() {
    let case = |index: usize| {
        let products = "fma.rn.f32 %0, %0, %0, %0; ".repeat(index + 1);
        format!("C{index}: bar.sync {index}; {products} st.volatile.global.f32 [%2+{}], %0; bra END; ", 4 * index)
    };
    let cases = String::from_iter((0..6).map(case));
    let source = format!(
        "extern \"C\" __global__ void k(float *x, int n) {{ float v = x[threadIdx.x]; asm volatile(\"{{ \
         T: .branchtargets C0, C1, C1, C2, C3, C4, C5; brx.idx %1, T; {cases} END: }}\" : \"+f\"(v) : \"r\"(n), \"l\"(x)); }}"
    );
    let scratch = Scratch::new();
    scratch.write("k.cu", source);
    tool(&scratch.path(""), "nvcc -cubin -arch=sm_90 k.cu -o k.cubin");
    assert!(tool(&scratch.path(""), "cuobjdump -sass k.cubin").contains("BRX"));
    for (index, products) in [(0, 1), (2, 2), (3, 3), (6, 6)] {
        let run = scratch.run(&format!("predict k.cubin --grid 1 --block-size 32 --args ptr,{index} --format json"));
        assert_eq!(run.json()["launches"][0]["flops"].as_f64(), Some(f64::from(64 * products)), "case {index}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_code_object_has_the_float_modes_of_its_assembly() {
    let scratch = with_sources();
    for target in ["gfx803", "gfx942", "gfx1100", "gfx1201"] {
        let object = "--no-gpu-bundle-output -o";
        for output in
            ["-S -o a.s".into(), format!("{object} a.co"), format!("-fgpu-flush-denormals-to-zero {object} b.co")]
        {
            tool(
                &scratch.path(""),
                &format!("{HIP} -fno-gpu-flush-denormals-to-zero --offload-arch={target} a.cu {output}"),
            );
        }
        let differs = |files| scratch.run(&format!("diff {files}")).out.contains("different float modes");
        assert_eq!([differs("a.s a.co"), differs("a.co b.co")], [false, true], "{target}");
    }
}
