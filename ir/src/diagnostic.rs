//! Declares what the reader of a result should be told about a listing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something that the reader of a result should know about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub line: u32,
    pub message: String,
    /// Null where the listing has no source locations.
    pub source: Option<crate::Source>,
}

impl Diagnostic {
    pub fn new(code: Code, line: u32, message: impl Into<String>) -> Self {
        Self { code, severity: code.severity(), line, message: message.into(), source: None }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    Note,
    Warning,
    /// The figures may be wrong, so a gate cannot tell.
    Doubt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    Truncated,
    UnknownInstruction,
    UnreadableLine,
    SkippedText,
    NeedsPreprocessor,
    UnresolvedBranch,
    Fragment,
    DamagedText,
    NoControlCodes,
    Dialect,
    GuessedTarget,
    AssumedWaveSize,
    TargetOverridden,
    NotOnTarget,
    UnknownMatrixShape,
    CallInLoop,
    IrregularLoop,
    NestTooLong,
    CannotLaunch,
    BlockExceedsBound,
    WavesExceedOccupancy,
    AssumedBlockShape,
    MissingWait,
    ShortStall,
    UnfinishedStore,
    StrictWait,
    IdleWait,
    TooTangled,
    BorrowedModel,
    UnknownTarget,
    IllegalInstruction,
    UndeclaredRegister,
    SharedOverrun,
    DataDependent,
    UnevenGrid,
    StaleReuse,
    Deadlock,
    UnknownHandshake,
    AssumedRoles,
    SharedRace,
    PossibleRace,
}

impl Code {
    /// Faults tied to a line start as warnings. The analysis raises those that lie in the hot region.
    fn severity(self) -> Severity {
        match self {
            Self::Dialect
            | Self::AssumedWaveSize
            | Self::NestTooLong
            | Self::WavesExceedOccupancy
            | Self::AssumedBlockShape
            | Self::StrictWait
            | Self::IdleWait
            | Self::DataDependent
            | Self::UnevenGrid
            | Self::AssumedRoles
            | Self::UnfinishedStore => Severity::Note,
            Self::GuessedTarget
            | Self::NeedsPreprocessor
            | Self::Fragment
            | Self::NotOnTarget
            | Self::UnknownMatrixShape
            | Self::CannotLaunch
            | Self::Deadlock
            | Self::UnknownHandshake
            | Self::CallInLoop
            | Self::SharedOverrun
            | Self::TooTangled
            | Self::BorrowedModel
            | Self::UnknownTarget
            | Self::UnresolvedBranch => Severity::Doubt,
            _ => Severity::Warning,
        }
    }
}

/// Text from outside, made fit to show: it can neither start a new line, steer a terminal or a CI runner, nor reorder
/// what follows.
pub fn printable(text: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let shown = text.replace(is_hidden, "\u{fffd}");
    // Runners find these commands anywhere in a line.
    if shown.contains("##") { shown.replace("##[", "#\u{fffd}[").replace("##vso[", "#\u{fffd}vso[") } else { shown }
}
