//! Spells a kernel's name as its source does.

use cpp_demangle::{DemangleOptions, Symbol};

/// The name as the source spells it, without return type and parameters.
pub fn demangled(name: &str) -> String {
    // Without the prefix test, a kernel named `f` would become `float`.
    let symbol = name.starts_with("_Z").then(|| Symbol::new(name).ok()).flatten();
    let options = DemangleOptions::new().no_params().no_return_type();
    symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok()).unwrap_or_else(|| name.into())
}

#[test]
fn only_mangled_names_are_demangled() {
    assert_eq!(demangled("_Z5sgemmILi128EEvPf"), "sgemm<128>");
    assert_eq!(demangled("f"), "f");
}
