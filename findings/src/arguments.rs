//! Reads a kernel's arguments as users write them: `ptr,ptr,4096,0.5,i64:1`.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::figures::Written;

const MOST_ARGUMENTS: usize = 4096;
const MOST_AXES: usize = 5;
const LONGEST_TILE_SIDE: u32 = 256;
const MOST_TILE_BYTES: f64 = 262_144.0;
const MOST_TENSOR_BYTES: f64 = 5e11;

/// A kernel's arguments in its own order, such as `ptr,ptr,4096,0.5`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct Arguments {
    #[schemars(with = "String")]
    list: Vec<Argument>,
    text: String,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    Buffer,
    /// With no `bytes`, it has those of its parameter, or else 4.
    Integer {
        value: i128,
        bytes: Option<u32>,
    },
    Float {
        value: f64,
        bytes: Option<u32>,
    },
    TensorMap(Tensor),
}

/// The shape and the tile are in elements, the innermost axis first. Those of axes that it lacks are 0.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tensor {
    pub element_bits: u32,
    pub shape: [u32; MOST_AXES],
    pub tile: [u32; MOST_AXES],
}

impl Tensor {
    /// `fp16:4096x4096:128x64`
    fn parse(text: &str) -> Option<Self> {
        let [kind, shape, tile] = Vec::from_iter(text.split(':').map(str::trim))[..] else { return None };
        let digits = kind.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let is_type = ["fp", "f", "bf", "tf", "i", "int", "u", "uint"].contains(&&kind[..kind.len() - digits.len()]);
        let element_bits = digits.parse().ok().filter(|bits| is_type && [4, 8, 16, 32, 64].contains(bits))?;
        let sides = |text: &str| {
            text.rsplit('x').map(|side| side.trim().parse().ok().filter(|&it| it > 0)).collect::<Option<Vec<u32>>>()
        };
        let (shape, tile) = (sides(shape)?, sides(tile)?);
        let bytes =
            |sides: &[u32]| sides.iter().fold(f64::from(element_bits) / 8.0, |all, &side| all * f64::from(side));
        let is_valid =
            shape.len() == tile.len() && shape.len() <= MOST_AXES && tile.iter().all(|&side| side <= LONGEST_TILE_SIDE);
        let padded = |sides: &[u32]| std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(0));
        let fits = bytes(&tile) <= MOST_TILE_BYTES && bytes(&shape) <= MOST_TENSOR_BYTES;
        (is_valid && fits).then(|| Self { element_bits, shape: padded(&shape), tile: padded(&tile) })
    }
}

impl Arguments {
    #[doc(hidden)]
    pub fn list(&self) -> &[Argument] {
        &self.list
    }
}

impl Argument {
    fn parse(word: &str) -> Option<Self> {
        let (kind, text) = word.split_once(':').map_or(("", word), |(kind, text)| (kind.trim(), text.trim()));
        let integer = || match text.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok().map(i128::from),
            None => text.parse::<i128>().ok().filter(|&value| fits(value, 8)),
        };
        let float = |bytes| Some(Self::Float { value: text.parse().ok()?, bytes });
        let bytes = match kind {
            "" if text == "ptr" => return Some(Self::Buffer),
            "" if text.bytes().all(|it| it.is_ascii_digit() || it == b'-') || text.starts_with("0x") => {
                return Some(Self::Integer { value: integer()?, bytes: None });
            }
            "" if matches!(text, "true" | "false") => {
                return Some(Self::Integer { value: (text == "true").into(), bytes: None });
            }
            // A size such as 1e6 would reach the kernel as the bits of a float.
            "" if text.contains('e') && !text.contains("e-") => return None,
            "" => return float(None),
            "tensor" => return Tensor::parse(text).map(Self::TensorMap),
            "f32" => return float(Some(4)),
            "f64" => return float(Some(8)),
            "i8" | "u8" => 1,
            "i16" | "u16" => 2,
            "i32" | "u32" => 4,
            "i64" | "u64" => 8,
            _ => return None,
        };
        integer().filter(|&value| fits(value, bytes)).map(|value| Self::Integer { value, bytes: Some(bytes) })
    }
}

/// With a sign or without.
#[doc(hidden)]
pub fn fits(value: i128, bytes: u32) -> bool {
    (-(1 << (8 * bytes - 1))..1 << (8 * bytes)).contains(&value)
}

impl FromStr for Arguments {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let words = Vec::from_iter(text.split_terminator(',').map(str::trim));
        if words.len() > MOST_ARGUMENTS {
            return Err(format!("a launch has at most {MOST_ARGUMENTS} arguments"));
        }
        let parse = |(word, number): (&&str, usize)| {
            Argument::parse(word).ok_or_else(|| {
                let expected = match word.starts_with("tensor") {
                    true => "a type, a shape and a box, as in tensor:fp16:4096x4096:128x64, with the same one to five axes; \
                             a box has sides up to 256, and at most 256 KiB",
                    false => "`ptr`, a number such as 4096 or 0.5, or one that fits its type, such as i64:4096, u8:1 or f32:1e6",
                };
                let shown = warpwave_ir::printable(&String::from_iter(word.chars().take(40)));
                format!("argument {number} is `{shown}`; expected {expected}")
            })
        };
        let list = words.iter().zip(1..).map(parse).collect::<Result<_, _>>()?;
        Ok(Self { list, text: warpwave_ir::printable(&words.join(",")) })
    }
}

impl fmt::Display for Arguments {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(out)
    }
}

impl TryFrom<Written> for Arguments {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        written.parse()
    }
}
