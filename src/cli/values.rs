//! Reads the values of options.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::render::{CheckFormat, Format};
use crate::{Order, Place};

/// Gives one of the library's enums its words on the command line.
macro_rules! spell {
    ($type:ty { $($variant:ident => $word:literal $(.$with:ident($text:literal))*,)* }) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self { $(Self::$variant => PossibleValue::new($word)$(.$with($text))*),* })
            }
        }
    };
}

spell!(Format {
    Table => "table",
    Markdown => "markdown".alias("md"),
    Csv => "csv",
    Json => "json",
});

spell!(CheckFormat {
    Table => "table",
    Markdown => "markdown".alias("md").help("For a pull-request comment or a job summary"),
    Csv => "csv",
    Json => "json",
    Github => "github".help("Annotations for GitHub Actions"),
    Sarif => "sarif",
    Junit => "junit",
});

pub fn order() -> impl TypedValueParser<Value = Order> {
    let words = Order::ALL.map(|(word, _, help)| PossibleValue::new(word).help(help));
    PossibleValuesParser::new(words).try_map(|word| word.parse())
}

pub fn format_and_file(text: &str) -> Result<(CheckFormat, PathBuf), String> {
    let (format, file) = text
        .split_once('=')
        .filter(|(_, file)| !matches!(*file, "" | "-"))
        .ok_or("expected a format and a file, such as sarif=out.sarif")?;
    Ok((CheckFormat::from_str(format, true)?, file.into()))
}

pub fn line_range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once("..").or(text.split_once(['-', ':'])).unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected two line numbers in rising order, such as 120-380".into()),
    }
}

pub fn trip_count(text: &str) -> Result<(Place, u32), String> {
    let parsed = text.rsplit_once('=').and_then(|(place, count)| Some((place.parse().ok()?, count.parse().ok()?)));
    parsed
        .filter(|(_, count)| *count > 0)
        .ok_or_else(|| "expected a label or line number and a count, such as .LBB0_2=8".into())
}

pub fn symbol(text: &str) -> Result<(String, i64), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let value = value.strip_prefix("0x").map_or(value.parse(), |hex| i64::from_str_radix(hex, 16));
    value
        .ok()
        .filter(|_| !name.is_empty())
        .map(|value| (name.into(), value))
        .ok_or_else(|| "expected a name and a whole number, such as UNROLL=8".into())
}
