//! Holds the work of a launch to its source, as each compiler and each family of chips has it.

use super::compiled;
use crate::launches::{LOOPS, assert_does_its_work};
use crate::support::*;

#[test]
#[ignore = "needs CUDA and LLVM"]
fn loops_do_the_work_of_their_source_on_each_family() {
    for target in ["sm_52", "sm_70", "sm_90", "sm_120", "gfx803", "gfx906", "gfx1030", "gfx1100", "gfx1201"] {
        let scratch = Scratch::new();
        scratch.write("k.s", compiled(target, &read("tests/corpus/src/launches.cu"), "-O3").listing());
        for own in LOOPS {
            assert_does_its_work(&scratch.path("k.s"), own);
        }
    }
}
