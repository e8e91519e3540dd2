//! Maps instructions to the lines of the source that they were compiled from.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::InstructionId;

/// A line of the CUDA, HIP or Triton code that an instruction was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Source {
    pub file: String,
    pub line: u32,
}

impl Source {
    /// ` (gemm.cu:42)`, to follow a line of the listing.
    pub fn aside(source: &Option<Self>) -> String {
        source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default()
    }
}

/// `gemm.cu:42`, without the folders.
impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file.rsplit(['/', '\\']).next().unwrap_or_default(), self.line)
    }
}

/// The source line of each stretch of a kernel.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<String>,
    /// A stretch's first instruction, file and line. Line 0 is code that belongs to no line.
    marks: Vec<(InstructionId, usize, u32)>,
}

impl SourceMap {
    /// Stretches are marked in code order.
    pub fn mark(&mut self, from: InstructionId, file: &str, line: u32) {
        // Code keeps returning to a few files, so only the latest are searched.
        let known = (0..self.files.len()).rev().take(16).find(|&index| self.files[index] == file);
        let index = known.unwrap_or_else(|| {
            self.files.push(file.into());
            self.files.len() - 1
        });
        self.marks.push((from, index, line));
    }

    /// Takes in the map of code that now begins at `start`.
    pub fn append(&mut self, start: InstructionId, other: Self) {
        if !self.marks.is_empty() {
            self.mark(start, "", 0);
        }
        for (from, file, line) in other.marks {
            self.mark(InstructionId(start.0 + from.0), &other.files[file], line);
        }
    }

    pub fn at(&self, id: InstructionId) -> Option<Source> {
        self.place(id).map(|(file, line)| Source { file: file.into(), line })
    }

    /// The line that most of the instructions come from.
    pub fn most_common(&self, ids: impl IntoIterator<Item = InstructionId>) -> Option<Source> {
        self.marks.first()?;
        let mut places: Vec<_> = ids.into_iter().filter_map(|id| self.place(id)).collect();
        places.sort_unstable();
        let (file, line) = places.chunk_by(|a, b| a == b).rev().max_by_key(|same| same.len())?[0];
        Some(Source { file: file.into(), line })
    }

    fn place(&self, id: InstructionId) -> Option<(&str, u32)> {
        let &(_, file, line) = self.marks[..self.marks.partition_point(|mark| mark.0 <= id)].last()?;
        (line > 0).then(|| (self.files[file].as_str(), line))
    }
}
