//! Matches the patterns with which a policy names opcodes.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Pattern;

/// A glob, in any case, for a mnemonic or for its start up to a `.` or `_`. Modifiers after a `.` match in any place.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub(super) struct OpcodePattern {
    pub text: String,
    /// In lower case.
    #[schemars(skip)]
    pub whole: Pattern,
    /// The opcode and its modifiers.
    #[schemars(skip)]
    parts: Vec<Pattern>,
}

impl OpcodePattern {
    /// The mnemonic is in lower case.
    pub fn matches(&self, mnemonic: &str) -> bool {
        self.matches_start(mnemonic) || self.parts.len() > 1 && self.parts[1..].iter().all(|it| self.has(it, mnemonic))
    }

    /// Whether any instruction could match, given each opcode alone and with each modifier that it can have.
    pub fn can_match(&self, mnemonics: &[String]) -> bool {
        let exists = |modifier| mnemonics.iter().any(|mnemonic| self.has(modifier, mnemonic));
        mnemonics.iter().any(|it| self.matches_start(it)) || self.parts.len() > 1 && self.parts[1..].iter().all(exists)
    }

    fn matches_start(&self, mnemonic: &str) -> bool {
        let starts = mnemonic.match_indices(['.', '_']).map(|(end, _)| &mnemonic[..end]);
        starts.chain([mnemonic]).any(|start| self.whole.matches_word(start))
    }

    /// Whether the mnemonic is the pattern's opcode, with this modifier among its own.
    fn has(&self, modifier: &Pattern, mnemonic: &str) -> bool {
        let mut words = mnemonic.split('.');
        words.next().is_some_and(|opcode| self.parts[0].matches_word(opcode))
            && words.any(|own| modifier.matches_word(own))
    }
}

impl From<String> for OpcodePattern {
    fn from(text: String) -> Self {
        let lower = text.to_lowercase();
        Self { parts: lower.split('.').map(|part| part.to_owned().into()).collect(), whole: lower.into(), text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modifiers_match_in_any_place_and_opcodes_only_whole() {
        let matches = |text: &str| OpcodePattern::from(text.to_owned()).matches("ldg.e.128.constant");
        assert_eq!(
            ["LDG", "LDG.128", "ld*.Constant.E", "LD", "LDG.64", "LDS.128"].map(matches).map(u8::from),
            [1, 1, 1, 0, 0, 0]
        );
    }
}
