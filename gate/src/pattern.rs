//! Matches kernel names against the names and globs that users write.

use std::sync::OnceLock;

use globset::{Glob, GlobMatcher};
use serde::Deserialize;
use warpwave_findings::demangled;

/// A longer pattern is only a name, since its glob could be too large to compile.
const LONGEST_GLOB: usize = 4096;

/// A kernel's name as patterns see it: mangled and plain. Spaces do not count, since `f<int,2>` is `f<int, 2>`.
pub struct Spellings(pub(crate) [String; 2]);

impl Spellings {
    pub fn of(name: &str) -> Self {
        Self([name, &demangled(name)].map(|name| name.replace(' ', "")))
    }
}

/// A name or a glob.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(from = "String")]
pub struct Pattern {
    text: String,
    #[schemars(skip)]
    unspaced: String,
    /// A C++ name need not be a valid glob; it can still match as it stands.
    #[schemars(skip)]
    glob: OnceLock<Option<GlobMatcher>>,
}

impl Pattern {
    pub fn matches(&self, name: &Spellings) -> bool {
        name.0.iter().any(|spelling| self.matches_word(spelling))
    }

    pub(crate) fn matches_word(&self, word: &str) -> bool {
        let compile = || Some(Glob::new(&self.unspaced).ok()?.compile_matcher());
        let glob = self.glob.get_or_init(|| self.as_name().is_none().then(compile).flatten());
        self.unspaced == word || glob.as_ref().is_some_and(|glob| glob.is_match(word))
    }

    /// The one spelling that it matches, unless it is a glob.
    pub(crate) fn as_name(&self) -> Option<&str> {
        let is_glob = self.unspaced.len() <= LONGEST_GLOB && self.unspaced.contains(['*', '?', '[', '{', '\\']);
        (!is_glob).then_some(&self.unspaced)
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self { unspaced: text.replace(' ', ""), glob: OnceLock::new(), text }
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_in_a_template_do_not_count() {
        let matches = |text: &str| Pattern::from(text.to_owned()).matches(&Spellings::of("_Z1fIiLi2EEvv"));
        assert_eq!(["f<int,2>", "f<int, 2>", "f< *,2 >", "f<int,3>"].map(matches), [true, true, true, false]);
    }
}
