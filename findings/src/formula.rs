//! Reads a grid or arguments that are written in terms of a problem size `n`, such as `n/128 x n/128`.

use std::marker::PhantomData;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::figures::Written;

const SEPARATORS: [char; 4] = [',', ':', 'x', 'X'];
/// Any will do, to see whether the rest is right.
const TRIAL_SIZE: u64 = 16;

/// Each number in it may be a product of `n` and whole numbers. A `/` rounds up.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Written", bound = "T: FromStr<Err = String>")]
#[schemars(rename = "Formula", bound = "")]
pub struct Formula<T> {
    text: String,
    #[schemars(skip)]
    kind: PhantomData<T>,
}

impl<T: FromStr<Err = String>> Formula<T> {
    pub fn has_size(&self) -> bool {
        self.text.split(SEPARATORS).any(is_product)
    }

    pub fn at(&self, size: Option<u64>) -> Result<T, String> {
        let worked_out = |part: &str| {
            let (number, end) = part.split_at(part.trim_end_matches(SEPARATORS).len());
            if !is_product(number) {
                return Ok(part.to_owned());
            }
            let value = product(number, size.ok_or("`n` is used, and has no value")?);
            value
                .map(|value| format!("{value}{end}"))
                .ok_or_else(|| format!("`{}` cannot be worked out", number.trim()))
        };
        self.text.split_inclusive(SEPARATORS).map(worked_out).collect::<Result<String, String>>()?.parse()
    }
}

fn is_product(text: &str) -> bool {
    text.contains('n') && text.chars().all(|c| c.is_ascii_digit() || "n*/ ".contains(c))
}

fn product(text: &str, size: u64) -> Option<u64> {
    let operators = std::iter::once("*").chain(text.matches(['*', '/']));
    operators.zip(text.split(['*', '/']).map(str::trim)).try_fold(1u64, |value, (operator, factor)| {
        let factor = if factor == "n" { size } else { factor.parse().ok().filter(|&it| it > 0)? };
        if operator == "*" { value.checked_mul(factor) } else { Some(value.div_ceil(factor)) }
    })
}

impl<T: FromStr<Err = String>> TryFrom<Written> for Formula<T> {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let Ok(text) = written.parse();
        let formula = Self { text, kind: PhantomData };
        formula.at(Some(TRIAL_SIZE)).map(|_| formula)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Arguments, Grid};

    fn at<T: FromStr<Err = String> + ToString>(text: &str, size: u64) -> Result<String, String> {
        Formula::<T> { text: text.into(), kind: PhantomData }.at(Some(size)).map(|it| it.to_string())
    }

    #[test]
    fn products_are_worked_out_and_other_words_left_alone() {
        assert_eq!(at::<Grid>("n/128 x 2*n/128", 1000).unwrap(), "8x16");
        let args = at::<Arguments>("ptr,n,i64:n*n,0x10,tensor:fp16:nxn:64x64", 256).unwrap();
        assert_eq!(args, "ptr,256,i64:65536,0x10,tensor:fp16:256x256:64x64");
        assert!(["n/0", "n/", "nn", "n+1"].iter().all(|text| at::<Grid>(text, 8).is_err()));
    }
}
