//! Explains the page's terms where they stand.

use maud::{Markup, html};

const TERMS: [(&str, &str); 25] = [
    ("Time", "The predicted time of one launch, as a benchmark of many in a row would measure it."),
    ("TFLOPS", "Trillions of floating-point operations a second. Only multiply-adds count, each as two."),
    ("GB/s", "The traffic to and from DRAM, the device's main memory."),
    ("Bound by", "What sets the pace. Making anything else faster gains little."),
    (
        "FMA utilization",
        "The share of the chip's multiply-add peak that the hot loop reaches. This is the figure to compare.",
    ),
    ("FMA density", "The share of the hot loop's instructions that are multiply-adds. It is no measure of speed."),
    ("Cycles", "The time that a SIMD spends on one iteration of the hot loop for one wave, in shader clocks."),
    ("Registers", "Vector registers for each thread. The more there are, the fewer waves fit."),
    ("Loop spills", "Loads and stores in the hot loop for values that found no register."),
    (
        "Waves per SIMD",
        "The waves (warps) that fit on one scheduler, out of the most that it holds. They hide each other's waits.",
    ),
    ("Occupancy", "The waves (warps) that fit on one scheduler, and what limits them."),
    ("Advice", "A change, priced by simulating again as if it had removed its cause wholly and cost nothing else."),
    ("GEMM", "The loop multiplies matrices. This is the tile of results that each thread or wave keeps in registers."),
    ("Roles", "Waves of one block that do different jobs, such as copying and multiplying."),
    ("Other work", "The hot loop's instructions that are no multiply-adds."),
    ("Register reuse", "How often operands come from a cache beside the registers, or are used again once loaded."),
    ("Shared conflicts", "Lanes that need different words from one bank of shared memory take turns."),
    (
        "Global accesses",
        "The cache lines that one load or store of a wave touches. More than its bytes need is scattered.",
    ),
    ("Longest chain", "The longest run of instructions that each need the one before, from one iteration to the next."),
    ("Tightest wait", "The wait that the wave's own work covers least. Other waves must fill the rest."),
    ("Wait check", "Whether each result is waited for before it is used."),
    ("Race check", "Whether a barrier stands between one wave's store to shared memory and another's access."),
    (
        "Grid",
        "A round is as many blocks as fit on the device at once. A last round that is not full leaves units idle.",
    ),
    ("Traffic", "The bytes that are asked of each level of memory, in whole sectors."),
    ("Waves wait at", "The lines at which waves stand longest. A load's latency shows where its result is needed."),
];

/// A button that shows what a term means, if it is one.
pub(super) fn explanation(term: &str) -> Markup {
    html! {
        @if let Some(index) = TERMS.iter().position(|(own, _)| *own == term) {
            button.explain type="button" popovertarget={ "term" (index) } title=(TERMS[index].1) aria-label={ "Explain: " (term) } { "?" }
        }
    }
}

/// On paper it is a list at the end.
pub(super) fn glossary() -> Markup {
    html! {
        aside.glossary {
            @for (index, (term, meaning)) in TERMS.iter().enumerate() {
                p id={ "term" (index) } popover { strong { (term) ". " } (meaning) }
            }
        }
    }
}
