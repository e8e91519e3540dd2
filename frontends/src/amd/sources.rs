//! Reads source locations: `.file` and `.loc` in assembly, and the comments of `llvm-objdump -l`.

use super::line::{Body, Line};
use crate::section::SourceFiles;

/// The arguments of `.file 1 "folder" "name" md5 0x…`, in which the folder and the sum are optional.
pub(super) fn file_entry(arguments: &str) -> Option<(u32, String)> {
    let name = arguments.split('"').skip(1).step_by(2).take(2).last()?;
    Some((arguments.split_ascii_whitespace().next()?.parse().ok()?, name.into()))
}

/// The file and line that the code after this line comes from, if it says so.
pub(super) fn location<'a>(line: &Line<'a>, files: &'a SourceFiles) -> Option<(&'a str, u32)> {
    match line.body {
        Body::Directive(".loc", arguments) => {
            let mut numbers = arguments.split_ascii_whitespace().map(|word| word.parse::<u32>().ok());
            let (file, number) = (numbers.next()??, numbers.next()??);
            Some(files.get(&file).map_or(("", 0), |name| (name, number)))
        }
        Body::Nothing if line.label_text.is_empty() => {
            let (file, number) = line.comment.strip_prefix("; ")?.rsplit_once(':')?;
            let is_path = file.contains(['/', '\\']) && file.contains('.') && !file.contains(": ");
            Some((file, number.parse().ok().filter(|_| is_path)?))
        }
        _ => None,
    }
}
