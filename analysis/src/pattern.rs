//! Kernel names as users write them.

use std::borrow::Cow;

use cpp_demangle::{DemangleOptions, Symbol};
use globset::{Glob, GlobMatcher};
use serde::Deserialize;

/// The name as the source spells it, without return type and parameters.
pub fn demangled(name: &str) -> String {
    // Without the prefix test, a kernel named `f` would become `float`.
    let symbol = name.starts_with("_Z").then(|| Symbol::new(name).ok()).flatten();
    let options = DemangleOptions::new().no_params().no_return_type();
    symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok()).unwrap_or_else(|| name.into())
}

/// A name or a glob.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(from = "String")]
pub struct Pattern {
    text: String,
    /// A C++ name need not be a valid glob; it can still match as it stands.
    #[schemars(skip)]
    glob: Option<GlobMatcher>,
}

impl Pattern {
    /// A mangled name matches in either form. Spaces do not count, since `f<int,2>` is `f<int, 2>`.
    pub fn matches(&self, name: &str) -> bool {
        let matches = |name: &str| {
            let name = unspaced(name);
            unspaced(&self.text) == name || self.glob.as_ref().is_some_and(|glob| glob.is_match(&*name))
        };
        matches(name) || matches(&demangled(name))
    }

    pub(crate) fn in_lower_case(&self) -> Self {
        self.text.to_lowercase().into()
    }
}

fn unspaced(text: &str) -> Cow<'_, str> {
    if text.contains(' ') { text.replace(' ', "").into() } else { text.into() }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self { glob: Glob::new(&unspaced(&text)).ok().map(|glob| glob.compile_matcher()), text }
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
    fn only_mangled_names_are_demangled() {
        assert_eq!(demangled("_Z5sgemmILi128EEvPf"), "sgemm<128>");
        assert_eq!(demangled("f"), "f");
    }

    #[test]
    fn spaces_in_a_template_do_not_count() {
        let matches = |text: &str| Pattern::from(text.to_owned()).matches("_Z1fIiLi2EEvv");
        assert_eq!(["f<int,2>", "f<int, 2>", "f< *,2 >", "f<int,3>"].map(matches), [true, true, true, false]);
    }
}
