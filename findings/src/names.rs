//! Spells a kernel's name as its source does.

use cpp_demangle::{DemangleOptions, Symbol};

/// The name as the source spells it, without return type and parameters.
pub fn demangled(name: &str) -> String {
    // Without the prefix test, a kernel named `f` would become `float`.
    let symbol = name.starts_with("_Z").then(|| Symbol::new(name).ok()).flatten();
    let options = DemangleOptions::new().no_params().no_return_type();
    symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok()).unwrap_or_else(|| name.into())
}

/// The types of a mangled name's parameters, as C++ spells them.
#[doc(hidden)]
pub fn parameter_types(name: &str) -> Option<Vec<String>> {
    let symbol = name.starts_with("_Z").then(|| Symbol::new(name).ok()).flatten()?;
    let whole = symbol.demangle_with_options(&DemangleOptions::new().no_return_type()).ok()?;
    let (list, mut depth) = (whole.strip_prefix(&demangled(name))?.strip_prefix('(')?.strip_suffix(')')?, 0);
    let is_between = |c: char| {
        depth += i32::from("<(".contains(c)) - i32::from(">)".contains(c));
        c == ',' && depth == 0
    };
    Some(list.split_terminator(is_between).map(|it| it.trim().to_owned()).collect())
}

#[test]
fn parameters_are_split_outside_brackets() {
    assert_eq!(parameter_types("_Z1kILi8EEvPKf4PairIifEi").unwrap(), ["float const*", "Pair<int, float>", "int"]);
    assert_eq!(parameter_types("_Z1kv").unwrap(), [""; 0]);
}

#[test]
fn only_mangled_names_are_demangled() {
    assert_eq!(demangled("_Z5sgemmILi128EEvPf"), "sgemm<128>");
    assert_eq!(demangled("f"), "f");
}
