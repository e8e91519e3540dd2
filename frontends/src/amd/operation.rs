//! Splits an instruction's text into its mnemonic and operands.

use super::mnemonic::Mnemonic;
use super::operand::Operands;
use crate::builder::Fault;
use crate::text::split_word;

/// One operation: a whole instruction, or half of a VOPD pair.
pub(super) struct Operation<'a> {
    pub mnemonic: Mnemonic<'a>,
    pub operands: Operands<'a>,
}

impl<'a> Operation<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let (mnemonic, operands) = split_word(text.trim_ascii());
        Ok(Self {
            mnemonic: Mnemonic::new(mnemonic).ok_or(Fault::UnknownOpcode)?,
            operands: Operands::parse(operands)?,
        })
    }
}

/// The halves of a VOPD pair.
pub(super) fn split_pair(text: &str) -> (&str, Option<&str>) {
    text.split_once("::").map_or((text, None), |(first, second)| (first, Some(second)))
}
