//! Splits a mnemonic into its family, stem, types and encoding, as in `v_` `fma` `_f32` `_e64`.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Vector,
    Scalar,
    Shared,
    Buffer,
    Global,
    Flat,
    Scratch,
    Image,
    Export,
}

impl Family {
    pub fn of(mnemonic: &str) -> Option<Self> {
        const PREFIXES: [(&str, Family); 14] = [
            ("v", Family::Vector),
            ("s", Family::Scalar),
            ("ds", Family::Shared),
            ("lds", Family::Shared),
            ("buffer", Family::Buffer),
            ("tbuffer", Family::Buffer),
            ("global", Family::Global),
            ("cluster", Family::Global),
            ("tensor", Family::Global),
            ("flat", Family::Flat),
            ("scratch", Family::Scratch),
            ("image", Family::Image),
            ("exp", Family::Export),
            ("export", Family::Export),
        ];
        let prefix = mnemonic.as_bytes().split(|&byte| byte == b'_').next()?;
        let (_, family) = PREFIXES.iter().find(|(own, _)| own.as_bytes().eq_ignore_ascii_case(prefix))?;
        (prefix.len() < mnemonic.len() || *family == Self::Export).then_some(*family)
    }
}

/// In lower case.
#[derive(Clone, Copy)]
pub(super) struct Mnemonic<'a> {
    pub family: Family,
    pub text: &'a str,
    /// Without family and encoding.
    pub name: &'a str,
    /// Without the types too.
    pub stem: &'a str,
}

impl<'a> Mnemonic<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        let mut name = text.bytes().position(|byte| byte == b'_').map_or("", |at| &text[at + 1..]);
        for suffix in ["_dpp", "_sdwa", "_e32", "_e64"] {
            name = name.strip_suffix(suffix).unwrap_or(name);
        }
        name = name.strip_prefix("dual_").unwrap_or(name);
        let mut stem = name;
        while let Some(at) = stem.bytes().rposition(|byte| byte == b'_').filter(|at| is_type(&stem[at + 1..])) {
            stem = &stem[..at];
        }
        Some(Self { family: Family::of(text)?, text, name, stem })
    }

    /// The result's type comes first.
    pub fn types(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.name[self.stem.len()..].split('_').filter(|word| !word.is_empty())
    }

    pub fn has_type(self, wanted: &str) -> bool {
        self.types().any(|own| own == wanted)
    }

    pub fn first_type(self) -> &'a str {
        self.types().next().unwrap_or_default()
    }

    pub fn is_float(self) -> bool {
        matches!(self.first_type(), "f16" | "f32" | "f64" | "bf16")
    }

    pub fn is_64_bit(self) -> bool {
        self.types().any(|own| own.ends_with("64"))
    }
}

fn is_type(word: &str) -> bool {
    let (kind, bits) = word.split_at(word.bytes().position(|byte| byte.is_ascii_digit()).unwrap_or(0));
    matches!(kind, "f" | "i" | "u" | "b" | "bf" | "fp" | "iu")
        && matches!(bits, "4" | "6" | "8" | "16" | "24" | "32" | "64" | "96" | "128" | "256" | "512")
}

/// RDNA's `buffer_gl0_inv` is left out, since it comes with every barrier.
pub(super) fn is_untimed(mnemonic: &str) -> bool {
    let starts = ["s_sleep", "s_dcache_wb", "buffer_wb", "buffer_inv", "buffer_gl1_inv", "global_wb"];
    starts.iter().any(|start| mnemonic.to_ascii_lowercase().starts_with(start))
}

/// The family and the first word after it, and one more where that word is only a prefix.
pub(super) fn in_brief(mnemonic: &str) -> &str {
    let words = if mnemonic.starts_with("v_pk_") || mnemonic.starts_with("v_dual_") { 3 } else { 2 };
    &mnemonic[..mnemonic.match_indices('_').nth(words - 1).map_or(mnemonic.len(), |(end, _)| end)]
}
