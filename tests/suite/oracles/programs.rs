//! Generates seeded random kernels, to make the compilers schedule loads across branches and loops in many ways.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const ARRAYS: [&str; 8] = ["floats", "doubles", "shorts", "bytes", "tile", "short_tile", "local", "flat"];
/// Macros of `special.h`, each with its number of forms.
const SPECIALS: [(&str, usize); 4] = [("CACHE", 3), ("MESSAGE", 3), ("MATRIX", 4), ("MATRIX", 4)];

pub fn random_kernels(count: usize) -> String {
    let mut writer = Writer(TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]));
    let kernel = |number| {
        format!(
            "KERNEL(256) random{number}(float *floats, double *doubles, short *shorts, unsigned char *bytes, int *counts, int n) {{
              SHARED float tile[1024]; SHARED short short_tile[1024]; float local[16] = {{}}; float *flat = n > 5 ? tile : floats;
              float x0 = TID, x1 = n, x2 = 2, x3 = 3; int i = BID_X; tile[TID] = n; short_tile[TID] = n; SYNC();
              {} floats[TID] = x0 + x1 + x2 + x3; }}\n",
            writer.block(3)
        )
    };
    crate::support::read("tests/corpus/src/special.h") + &(0..count).map(kernel).collect::<String>()
}

struct Writer(TestRng);

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn variable(&mut self) -> String {
        format!("x{}", self.below(4))
    }

    fn element(&mut self) -> String {
        let (array, step) = (ARRAYS[self.below(ARRAYS.len())], self.below(40));
        let index = ["TID", "TID * 3 + i", "i", "n", &format!("(int){}", self.variable())][self.below(5)].to_owned();
        format!("{array}[({index} + {step}) & {}]", if array == "local" { 15 } else { 1023 })
    }

    fn value(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 3 } else { 9 }) {
            0 => self.variable(),
            1 | 2 => self.element(),
            3 => format!("{}({})", ["EXP2", "RSQRT", "(int)", "(double)"][self.below(4)], self.value(depth - 1)),
            4 => format!("({} ? {} : {})", self.condition(), self.value(depth - 1), self.value(depth - 1)),
            _ => format!(
                "({} {} {})",
                self.value(depth - 1),
                ["+", "*", "-", "*", "+", "/"][self.below(6)],
                self.value(depth - 1)
            ),
        }
    }

    fn condition(&mut self) -> String {
        format!("{} > {}", ["TID", "n", "i", &self.variable(), &self.element()][self.below(5)], self.below(9))
    }

    fn block(&mut self, depth: usize) -> String {
        (0..2 + self.below(3)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 7 } else { 12 }) {
            5 | 6 => {
                let (name, forms) = SPECIALS[self.below(SPECIALS.len())];
                format!("{name}_{}({}, {})\n", self.below(forms), self.variable(), self.variable())
            }
            0..=2 => format!("{} += {};\n", self.variable(), self.value(2)),
            3 => format!("{} = {};\n", self.element(), self.value(1)),
            4 => format!("{} += ATOMIC_ADD(counts + TID, (int){});\n", self.variable(), self.value(0)),
            7 => format!("if ({}) {{ {} }}\n", self.condition(), self.block(depth - 1)),
            8 => format!(
                "if ({}) {{ {} }} else {{ {} }}\n",
                self.condition(),
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            9 => format!(
                "for (int i = 0; i < n; i++) {{ {} if ({}) break; }}\n",
                self.block(depth - 1),
                self.condition()
            ),
            10 => format!("for (int i = TID; i < n; i += 256) {{ {} }}\n", self.block(depth - 1)),
            _ => "SYNC();\n".into(),
        }
    }
}
