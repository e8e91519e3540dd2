//! Evaluates integer expressions, with the operators and precedence of LLVM's assembler.

use crate::text::split_symbol;

const DEEPEST_NESTING: u32 = 64;

/// The operators by how tightly they bind. Longer spellings come first.
const OPERATORS: [(&str, u8); 19] = [
    ("||", 1),
    ("&&", 2),
    ("<<", 6),
    (">>", 6),
    ("==", 3),
    ("!=", 3),
    ("<>", 3),
    ("<=", 3),
    (">=", 3),
    ("<", 3),
    (">", 3),
    ("+", 4),
    ("-", 4),
    ("|", 5),
    ("^", 5),
    ("&", 5),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];

pub(super) type Symbols<'s> = &'s dyn Fn(&str) -> Option<i64>;

/// The value of the whole text.
pub(super) fn evaluate(text: &str, symbols: Symbols) -> Option<i64> {
    let mut parser = Parser { rest: text, symbols };
    parser.choice(0).filter(|_| parser.rest.trim_ascii().is_empty())
}

/// The value of the expression that the text starts with, which has no symbols.
pub(super) fn leading_constant(text: &str) -> Option<i64> {
    split_constant(text).map(|(value, _)| value)
}

/// The same, and the text after it.
pub(super) fn split_constant(text: &str) -> Option<(i64, &str)> {
    let mut parser = Parser { rest: text, symbols: &|_| None };
    parser.binary(0, 0).map(|value| (value, parser.rest))
}

pub(crate) fn constant(text: &str) -> Option<i64> {
    evaluate(text, &|_| None)
}

struct Parser<'a> {
    rest: &'a str,
    symbols: Symbols<'a>,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_ascii_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// CLRX has `a ? b : c`.
    fn choice(&mut self, depth: u32) -> Option<i64> {
        let test = self.binary(0, depth)?;
        if !self.take("?") {
            return Some(test);
        }
        let (then, otherwise) = (self.choice(depth + 1).filter(|_| self.take(":"))?, self.choice(depth + 1)?);
        Some(if test != 0 { then } else { otherwise })
    }

    fn binary(&mut self, looser_than_all: u8, depth: u32) -> Option<i64> {
        let mut left = self.unary(depth)?;
        loop {
            let ahead = self.rest.trim_ascii_start();
            match OPERATORS.iter().find(|(token, _)| !ahead.is_empty() && ahead.starts_with(token)) {
                Some(&(token, binding)) if binding > looser_than_all => {
                    self.take(token);
                    left = apply(token, left, self.binary(binding, depth)?)?;
                }
                _ => return Some(left),
            }
        }
    }

    fn unary(&mut self, depth: u32) -> Option<i64> {
        let depth = (depth < DEEPEST_NESTING).then_some(depth + 1)?;
        let text = self.rest.trim_ascii_start();
        let (word, rest) = split_symbol(text);
        if word.is_empty() {
            self.rest = text.get(1..)?;
            return match text.as_bytes()[0] {
                b'-' => self.unary(depth).map(i64::wrapping_neg),
                b'+' => self.unary(depth),
                b'~' => self.unary(depth).map(|value| !value),
                b'!' => self.unary(depth).map(|value| i64::from(value == 0)),
                b'(' => self.choice(depth).filter(|_| self.take(")")),
                _ => None,
            };
        }
        self.rest = rest;
        // A disassembler marks a small constant that has a word of its own.
        if matches!(word, "lit" | "lit64") && rest.starts_with('(') {
            return self.unary(depth);
        }
        if word == "max" && self.take("(") {
            let mut largest = self.binary(0, depth)?;
            while self.take(",") {
                largest = largest.max(self.binary(0, depth)?);
            }
            return self.take(")").then_some(largest);
        }
        if word.starts_with(|c: char| c.is_ascii_digit()) { number(word) } else { (self.symbols)(word) }
    }
}

fn number(word: &str) -> Option<i64> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', _, ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}

fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    // A comparison that holds is -1.
    let truth = |holds: bool| -i64::from(holds);
    Some(match operator {
        "||" => i64::from(left != 0 || right != 0),
        "&&" => i64::from(left != 0 && right != 0),
        "==" => truth(left == right),
        "!=" | "<>" => truth(left != right),
        "<=" => truth(left <= right),
        ">=" => truth(left >= right),
        "<" => truth(left < right),
        ">" => truth(left > right),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "<<" => left.checked_shl(right.try_into().ok()?)?,
        _ => (left as u64).checked_shr(right.try_into().ok()?)? as i64,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precedence_is_the_assemblers_not_cs() {
        for (text, value) in
            [("1 + 2 << 3", 17), ("6 & 3 + 1", 3), ("2 * (3 + 4) - 010", 6), ("3 % 2 == 1", -1), ("max(1, 5)", 5)]
        {
            assert_eq!(constant(text), Some(value), "{text}");
        }
    }

    #[test]
    fn nonsense_has_no_value() {
        for text in ["", "1 +", "(1", "1 / 0", "x", "1.5", "1 << 64", &"(".repeat(10_000)] {
            assert_eq!(constant(text), None, "{text}");
        }
    }
}
