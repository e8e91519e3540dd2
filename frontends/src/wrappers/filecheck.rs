//! Gathers the code that an LLVM test expects from its FileCheck comments.

use crate::amd::clrx;
use crate::document::Document;
use crate::text::split_word;

/// One document for each RUN line that expects other code, or code for another target.
pub(super) fn expected_code(document: &Document) -> Vec<Document<'static>> {
    let mut found: Vec<Document> = Vec::new();
    for (line, command) in run_lines(document).iter().filter(|(_, command)| command.contains("FileCheck")) {
        let words: Vec<_> = command.split([' ', '\t', '=']).filter(|word| !word.is_empty()).collect();
        let values_of = |options: [&'static str; 2]| {
            words.windows(2).filter(move |pair| options.contains(&pair[0].trim_start_matches('-'))).map(|pair| pair[1])
        };
        let mut prefixes: Vec<_> =
            values_of(["check-prefix", "check-prefixes"]).flat_map(|list| list.split(',')).collect();
        prefixes.extend(prefixes.is_empty().then_some("CHECK"));

        let mut code = Document::empty();
        if let Some(target) = values_of(["mcpu", "target-cpu"]).next().and_then(clrx::target) {
            code.push(*line, &format!(".amdgcn_target \"{target}\""));
        }
        for row in document.rows() {
            let Some((directive, pattern)) = comment(row.text).and_then(|text| text.split_once(':')) else { continue };
            let Some(kind) = prefixes.iter().find_map(|it| {
                directive.strip_prefix(it).filter(|kind| KINDS.contains(kind) || kind.starts_with("-COUNT-"))
            }) else {
                continue;
            };
            let pattern = pattern.replace("{{^}}", "").replace("{{$}}", "");
            let pattern = pattern.trim();
            match kind {
                "-NOT" | "-EMPTY" => continue,
                "-LABEL" => code.push(row.line, &format!(".type {},@function", pattern.trim_end_matches(':'))),
                // Any other directive lets instructions lie between two matches, and a pattern hides part of one.
                _ => {
                    code.is_fragment |= split_word(pattern).0.contains('_')
                        && !pattern.ends_with(':')
                        && (kind != "-NEXT" || pattern.contains("{{") || pattern.contains("[["))
                }
            }
            code.push(row.line, pattern);
        }
        if found.iter().all(|known| known.text != code.text) {
            found.push(code);
        }
    }
    found
}

const KINDS: [&str; 7] = ["", "-NEXT", "-LABEL", "-DAG", "-SAME", "-NOT", "-EMPTY"];

fn comment(text: &str) -> Option<&str> {
    Some(text.trim_start_matches([';', '/', '#'])).filter(|rest| rest.len() < text.len()).map(str::trim_start)
}

/// Each command with its first line. A backslash continues it on the next RUN line.
fn run_lines(document: &Document) -> Vec<(u32, String)> {
    let mut commands: Vec<(u32, String)> = Vec::new();
    for row in document.contains("RUN:").then(|| document.rows()).into_iter().flatten() {
        match (comment(row.text).and_then(|text| text.strip_prefix("RUN:")), commands.last_mut()) {
            (Some(rest), Some((_, command))) if command.ends_with('\\') => {
                *command = format!("{} {rest}", command.trim_end_matches('\\'))
            }
            (Some(command), _) => commands.push((row.line, command.into())),
            (None, _) => {}
        }
    }
    commands
}
