//! Holds what the caller supplies for assembler source: symbols, a target and included files.

/// What an assembler would be given beside the source.
pub struct Surroundings<'a> {
    pub symbols: &'a [(String, i64)],
    /// For a source that does not name its own.
    pub target: Option<&'a str>,
    /// The text of the file that `.include` names, or why it cannot be had.
    pub include: &'a dyn Fn(&str) -> Result<String, String>,
}
