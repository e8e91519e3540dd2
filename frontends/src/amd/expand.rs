//! Expands the assembler's own language: symbols, macros, repeats and conditions.
//!
//! The result is plain assembly with numbers in place of symbols. Code from a macro gets the line of its call.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::rc::Rc;

use super::line::{Body, Line, has_code};
use super::operand::is_plain_register;
use super::sections::target_in;
use super::statement::{Statement, split_arguments, statements, take_body, with_backslashes};
use super::{clrx, expression, predefined};
use crate::document::Document;
use crate::limits::LONGEST_LINE;
use crate::read_error::ReadError;
use crate::surroundings::Surroundings;
use crate::text::{excerpt, is_symbol_char, split_commas, split_symbol, split_word};

const DEEPEST_NESTING: usize = 64;
const MOST_EXPANDED_LINES: usize = 2_000_000;
/// Opening a file counts as this many lines, so that a repeat of includes ends quickly too.
const INCLUDE_COST: usize = 200;
const MOST_EXPANDED_BYTES: usize = 128 << 20;

/// Gives the document back as it is unless it is AMD assembly that needs expanding.
pub(crate) fn expand<'t>(document: Document<'t>, surroundings: &Surroundings) -> Result<Document<'t>, ReadError> {
    let is_clrx = clrx::is_source(&document);
    if !is_clrx && !needs_expansion(&document, surroundings) {
        return Ok(document);
    }
    let source = statements(&document, None, is_clrx);
    let of_target = surroundings.target.and_then(predefined::of_target);
    let mut expander = Expander {
        output: Document::like(&document).in_clrx_syntax(is_clrx),
        include: surroundings.include,
        symbols: predefined::at_start()
            .chain(of_target.into_iter().flatten())
            .chain(surroundings.symbols.to_vec())
            .collect(),
        is_alternate: false,
        is_clrx,
        register_names: clrx::RegisterNames::default(),
        macros: HashMap::new(),
        calls: 0,
        lines_left: MOST_EXPANDED_LINES + source.len(),
        bytes_left: MOST_EXPANDED_BYTES + document.text.len(),
    };
    expander.run(&source, 0)?;
    Ok(expander.output)
}

fn needs_expansion(document: &Document, surroundings: &Surroundings) -> bool {
    let is_assembler_language = |(word, rest): (&str, &str)| match word {
        // Compilers set only symbols with dots in their names, which no instruction uses.
        ".set" | ".equ" | ".equiv" => !rest.split(',').next().unwrap_or_default().trim_start_matches('.').contains('.'),
        _ if word.starts_with('.') => {
            [".macro", ".rep", ".irp", ".if", ".include"].iter().any(|it| word.starts_with(it))
        }
        _ => rest.starts_with('=') || word.contains('=') && word.starts_with(is_symbol_char),
    };
    let marks = [".set", ".equ", ".macro", ".rep", ".i", "="];
    (!surroundings.symbols.is_empty()
        || marks.iter().any(|mark| document.rows_with(mark).map(split_word).any(is_assembler_language)))
        && (has_code(document) || document.rows_with(".include").any(|text| text.starts_with(".include")))
}

struct Macro {
    /// Names and default values.
    parameters: Vec<(String, String)>,
    last_takes_rest: bool,
    body: Vec<Statement>,
}

#[derive(PartialEq)]
enum Ending {
    Normal,
    ExitMacro,
}

struct Expander<'t, 's> {
    include: &'s dyn Fn(&str) -> Result<String, String>,
    output: Document<'t>,
    symbols: HashMap<String, i64>,
    macros: HashMap<String, Rc<Macro>>,
    /// Under `.altmacro`.
    is_alternate: bool,
    is_clrx: bool,
    register_names: clrx::RegisterNames,
    calls: usize,
    lines_left: usize,
    bytes_left: usize,
}

impl Expander<'_, '_> {
    fn run(&mut self, mut statements: &[Statement], depth: usize) -> Result<Ending, ReadError> {
        while let Some((statement, rest)) = statements.split_first() {
            statements = rest;
            let at = statement.line;
            if depth > DEEPEST_NESTING {
                let message = format!(
                    "macros and blocks nest more than {DEEPEST_NESTING} deep here; does a macro call itself, or a file include itself?"
                );
                return Err(ReadError::at(at, message));
            }
            self.spend(at, 1, statement.code.len())?;
            let (labels, word, arguments) = statement.parts();
            let ending = match word {
                ".macro" | ".rept" | ".rep" | ".irp" | ".irpc" | ".while" | ".for" | ".exitm" | ".purgem" => {
                    self.output.push(at, labels);
                    self.block(statement, &mut statements, depth + 1)?
                }
                _ if word.starts_with(".if") => {
                    self.output.push(at, labels);
                    self.condition(statement, take_body(statement, &mut statements)?, depth + 1)?
                }
                ".include" => {
                    let name = arguments.trim_matches('"');
                    let text = (self.include)(name)
                        .map_err(|why| ReadError::at(at, format!("cannot include `{}`: {why}", excerpt(name))))?;
                    self.spend(at, INCLUDE_COST, text.len())?;
                    self.output.push(at, labels);
                    let included = self::statements(&Document::whole(text), Some(at), self.is_clrx);
                    if !self.is_assembly(&included) {
                        return Err(ReadError::at(
                            at,
                            format!("cannot include `{}`: it holds no assembly", excerpt(name)),
                        ));
                    }
                    self.run(&included, depth + 1)?
                }
                ".altmacro" | ".noaltmacro" => {
                    self.is_alternate = word == ".altmacro";
                    Ending::Normal
                }
                ".error" | ".err" => {
                    return Err(ReadError::at(at, format!("the source stops here with .error {}", excerpt(arguments))));
                }
                _ => {
                    match self.macros.get(word).cloned() {
                        Some(called) => {
                            self.output.push(at, labels);
                            self.call(&called, arguments, at, depth + 1)?;
                        }
                        None => self.emit(statement),
                    }
                    Ending::Normal
                }
            };
            if ending == Ending::ExitMacro {
                return Ok(ending);
            }
        }
        Ok(Ending::Normal)
    }

    /// Whether a file is assembly, whose words may then be quoted in messages. It must have something that only
    /// assembly has, or nothing but numbers and registers with their names.
    fn is_assembly(&self, statements: &[Statement]) -> bool {
        const DIRECTIVES: [&str; 16] = [
            ".macro", ".set", ".equ", ".equiv", ".if", ".ifdef", ".ifndef", ".rept", ".irp", ".include", ".text",
            ".section", ".p2align", ".long", ".byte", ".globl",
        ];
        let (mut names, mut has_only_names) = (HashSet::new(), true);
        for statement in statements {
            let (labels, word, arguments) = statement.parts();
            let is_known = |name: &str| (names.contains(name) || self.symbols.contains_key(name)).then_some(1);
            let telling_parts = ["s_wait", "s_barrier", "s_nop", "s_endpgm", "branch", "32", "64", "_dword"];
            match Line::parse(&statement.code, "").body {
                Body::Instruction(_) if arguments.split([',', ' ', '\t']).any(is_plain_register) => return true,
                Body::Instruction(_) if telling_parts.iter().any(|it| word.contains(it)) => return true,
                Body::Directive(..) if DIRECTIVES.contains(&word) || word.starts_with(".amd") => return true,
                _ if self.macros.contains_key(word) => return true,
                Body::Assignment(name, value) => {
                    has_only_names &= expression::evaluate(value, &is_known).is_some() || is_plain_register(value);
                    names.insert(name);
                }
                _ => has_only_names &= labels == statement.code,
            }
        }
        has_only_names
    }

    fn spend(&mut self, line: u32, lines: usize, bytes: usize) -> Result<(), ReadError> {
        let left = self.lines_left.checked_sub(lines).zip(self.bytes_left.checked_sub(bytes));
        let limit = || {
            format!("this expands past the limit of {MOST_EXPANDED_LINES} lines or {} MiB", MOST_EXPANDED_BYTES >> 20)
        };
        (self.lines_left, self.bytes_left) = left.ok_or_else(|| ReadError::at(line, limit()))?;
        Ok(())
    }

    fn value(&self, text: &str, line: u32) -> Result<i64, ReadError> {
        let message = || {
            let hint = if predefined::needs_target(text) {
                "it depends on the target, so give --target"
            } else {
                "is each symbol in it defined above?"
            };
            format!("cannot work out `{}`; {hint}", excerpt(text))
        };
        expression::evaluate(text, &|name| self.symbols.get(name).copied())
            .ok_or_else(|| ReadError::at(line, message()))
    }

    fn block(&mut self, opener: &Statement, rest: &mut &[Statement], depth: usize) -> Result<Ending, ReadError> {
        let (_, word, arguments) = opener.parts();
        let (name, after_name) = split_symbol(arguments);
        let after_name = after_name.trim_start_matches([' ', '\t', ',']);
        match word {
            ".exitm" => return Ok(Ending::ExitMacro),
            ".purgem" => _ = self.macros.remove(name),
            ".macro" => {
                let parameter = |text: &str| {
                    let (name, default) = text.split_once('=').unwrap_or((text, ""));
                    (name.split(':').next().unwrap_or_default().trim_ascii().into(), default.trim_ascii().into())
                };
                let parameters = split_arguments(after_name).into_iter().map(parameter).collect();
                let body = take_body(opener, rest)?.to_vec();
                self.macros.insert(
                    name.into(),
                    Rc::new(Macro { parameters, last_takes_rest: after_name.ends_with(":vararg"), body }),
                );
            }
            ".rept" | ".rep" => {
                let body = take_body(opener, rest)?;
                let count = usize::try_from(self.value(arguments, opener.line)?).unwrap_or(0);
                let least = count.saturating_mul(body.len().max(1));
                self.spend(opener.line, least, 0)?;
                self.lines_left += least - count;
                for _ in 0..count {
                    if self.run(body, depth)? == Ending::ExitMacro {
                        break;
                    }
                }
            }
            ".while" => self.repeat(opener, arguments, None, take_body(opener, rest)?, depth)?,
            ".for" => {
                let parts: Vec<_> = split_commas(arguments).collect();
                let malformed = || ReadError::at(opener.line, "a `.for` needs a start, a test and a next value");
                let [start, test, next] = parts[..] else { return Err(malformed()) };
                let start = self.value(start.split_once('=').ok_or_else(malformed)?.1, opener.line)?;
                self.symbols.insert(name.into(), start);
                self.repeat(opener, test, Some((name, next)), take_body(opener, rest)?, depth)?;
            }
            _ => {
                let body = take_body(opener, rest)?;
                let values = match word {
                    ".irp" => split_arguments(after_name),
                    _ => after_name.split_inclusive(|_| true).collect(),
                };
                for value in values {
                    let copy = self.instantiate(body, &[(name, value)], None)?;
                    self.run(&copy, depth)?;
                }
            }
        }
        Ok(Ending::Normal)
    }

    /// CLRX's loops. `step` is a symbol and its next value.
    fn repeat(
        &mut self,
        opener: &Statement,
        test: &str,
        step: Option<(&str, &str)>,
        body: &[Statement],
        depth: usize,
    ) -> Result<(), ReadError> {
        while self.value(test, opener.line)? != 0 && self.run(body, depth)? == Ending::Normal {
            self.spend(opener.line, 1, opener.code.len())?;
            if let Some((name, next)) = step {
                self.symbols.insert(name.into(), self.value(next, opener.line)?);
            }
        }
        Ok(())
    }

    fn condition(&mut self, opener: &Statement, body: &[Statement], depth: usize) -> Result<Ending, ReadError> {
        let (mut test, mut start) = (opener, 0);
        let mut nesting = 0;
        for (index, statement) in body.iter().enumerate() {
            let word = statement.parts().1;
            nesting += i32::from(word.starts_with(".if")) - i32::from(word == ".endif");
            if nesting == 0 && word.starts_with(".else") {
                if self.holds(test)? {
                    return self.run(&body[start..index], depth);
                }
                (test, start) = (statement, index + 1);
            }
        }
        if self.holds(test)? { self.run(&body[start..], depth) } else { Ok(Ending::Normal) }
    }

    fn holds(&self, test: &Statement) -> Result<bool, ReadError> {
        let (_, word, arguments) = test.parts();
        let value = || self.value(arguments, test.line);
        let are_same =
            || arguments.split_once(',').is_some_and(|(left, right)| left.trim_ascii() == right.trim_ascii());
        Ok(match word {
            ".else" => true,
            ".if" | ".ifne" | ".elseif" => value()? != 0,
            ".ifeq" => value()? == 0,
            ".ifgt" => value()? > 0,
            ".ifge" => value()? >= 0,
            ".iflt" => value()? < 0,
            ".ifle" => value()? <= 0,
            ".ifarch" | ".elseifarch" | ".ifnarch" => {
                let of_target = self.value(predefined::GENERATION, test.line)?;
                (clrx::generation(arguments) == Some(of_target)) != (word == ".ifnarch")
            }
            ".ifdef" => self.symbols.contains_key(arguments),
            ".ifndef" | ".ifnotdef" => !self.symbols.contains_key(arguments),
            ".ifb" => arguments.is_empty(),
            ".ifnb" => !arguments.is_empty(),
            ".ifc" | ".ifeqs" => are_same(),
            ".ifnc" | ".ifnes" => !are_same(),
            _ => return Err(ReadError::at(test.line, format!("unknown condition `{}`", excerpt(word)))),
        })
    }

    fn call(&mut self, called: &Macro, arguments: &str, line: u32, depth: usize) -> Result<(), ReadError> {
        let mut bindings: Vec<_> =
            called.parameters.iter().map(|(name, default)| (name.as_str(), default.as_str())).collect();
        let given = self.arguments(arguments, line)?;
        let rest = given.get(bindings.len().saturating_sub(1)..).unwrap_or_default().join(", ");
        for (position, argument) in given.iter().enumerate().filter(|(_, argument)| !argument.is_empty()) {
            let by_name = argument
                .split_once('=')
                .and_then(|(name, value)| Some((bindings.iter().position(|it| it.0 == name.trim_ascii())?, value)));
            match by_name.unwrap_or((position, argument.trim_matches('"'))) {
                (index, _) if called.last_takes_rest && index + 1 >= bindings.len() => {
                    bindings.last_mut().into_iter().for_each(|last| last.1 = &rest)
                }
                (index, value) => {
                    bindings.get_mut(index).ok_or_else(|| ReadError::at(line, "too many arguments for this macro"))?.1 =
                        value
                }
            }
        }
        let body = self.instantiate(&called.body, &bindings, Some(line))?;
        self.calls += 1;
        self.run(&body, depth).map(drop)
    }

    /// Under `.altmacro`, `%expression` stands for its value and `<text>` for the text.
    fn arguments(&self, text: &str, line: u32) -> Result<Vec<String>, ReadError> {
        if !self.is_alternate {
            return Ok(split_arguments(text).into_iter().map(String::from).collect());
        }
        let (mut arguments, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let length = match rest.strip_prefix('<').and_then(|quoted| quoted.split_once('>')) {
                Some((inside, _)) => {
                    arguments.push(inside.replace('!', ""));
                    inside.len() + 2
                }
                None => {
                    let first = split_arguments(split_commas(rest).next().unwrap_or_default())
                        .into_iter()
                        .next()
                        .unwrap_or_default();
                    let value = first.strip_prefix('%').map(|it| self.value(it, line)).transpose()?;
                    arguments.push(value.map_or_else(|| first.into(), |value| value.to_string()));
                    first.len()
                }
            };
            rest = rest[length..].trim_ascii_start();
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start();
        }
        Ok(arguments)
    }

    /// A copy of the body with each `\name` replaced.
    fn instantiate(
        &mut self,
        body: &[Statement],
        bindings: &[(&str, &str)],
        line: Option<u32>,
    ) -> Result<Vec<Statement>, ReadError> {
        let calls = self.calls.to_string();
        let copy = |statement: &Statement| {
            let line = line.unwrap_or(statement.line);
            let marked =
                if self.is_alternate { with_backslashes(&statement.code, bindings) } else { statement.code.clone() };
            let mut parts = marked.split('\\');
            let mut code = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                let name = &part[..part.find(|c| !is_symbol_char(c)).unwrap_or(part.len())];
                let (value, rest) = match bindings.iter().find(|(own, _)| *own == name) {
                    Some((_, value)) => (*value, &part[name.len()..]),
                    None if part.starts_with("()") => ("", &part[2..]),
                    None if part.starts_with('@') => (calls.as_str(), &part[1..]),
                    None => ("\\", part),
                };
                code.extend([value, rest]);
                if code.len() > LONGEST_LINE {
                    return Err(ReadError::at(
                        line,
                        format!("this expands to a line longer than the limit of {LONGEST_LINE} bytes"),
                    ));
                }
            }
            self.spend(line, 0, code.len() + 16)?;
            Ok(Statement { line, code, comment: statement.comment.clone() })
        };
        body.iter().map(copy).collect()
    }

    fn emit(&mut self, statement: &Statement) {
        let line = Line::parse(&statement.code, "");
        let definition = match line.body {
            Body::Directive(".set" | ".equ" | ".equiv", arguments) => arguments.split_once(','),
            Body::Assignment(name, value) => Some((name, value)),
            _ => None,
        };
        // What follows the first word is substituted. For a line of metadata that is the value after its key.
        let body = &statement.code[line.label_text.len()..];
        let is_metadata = line.label_text.starts_with('.') && !matches!(line.body, Body::Instruction(_));
        let kept = if is_metadata { 0 } else { body.find(|c| !is_symbol_char(c)).unwrap_or(body.len()) };
        let (head, tail) = statement.code.split_at(line.label_text.len() + kept);
        let tail = self.register_names.resolve(&self.substitute(tail));
        self.output.push(statement.line, &format!("{head}{tail} {}", statement.comment));
        match line.body {
            Body::Instruction(_) => predefined::count_registers(&mut self.symbols, tail.trim_ascii()),
            Body::Directive(".amdgcn_target", name) => {
                self.symbols.extend(target_in(name).as_deref().and_then(predefined::of_target).into_iter().flatten());
            }
            Body::Directive(".gpu" | ".arch", name) if self.is_clrx => {
                self.symbols
                    .extend(clrx::target(name).as_deref().and_then(predefined::of_target).into_iter().flatten());
            }
            _ => {}
        }
        if let Some((name, value)) = definition {
            self.register_names.define(name.trim_ascii(), &self.register_names.resolve(&self.substitute(value)));
            match self.value(value, statement.line) {
                Ok(value) => self.symbols.insert(name.trim_ascii().into(), value),
                Err(_) => self.symbols.remove(name.trim_ascii()),
            };
        }
    }

    fn substitute(&self, mut text: &str) -> String {
        let mut result = String::with_capacity(text.len());
        while let Some(start) = text.find(is_symbol_char) {
            let end = text[start..].find(|c| !is_symbol_char(c)).map_or(text.len(), |length| start + length);
            let (name, rest) = (&text[start..end], &text[end..]);
            result += &text[..start];
            let in_brackets = || result.rfind('[') > result.rfind(']');
            let is_syntax = || {
                is_plain_register(&text[start..]) && !in_brackets()
                    || rest.starts_with('(')
                    || rest.starts_with(':') && !in_brackets()
            };
            // A header that asks for the count of registers gets it from the code itself.
            match self
                .symbols
                .get(name)
                .filter(|_| !(is_syntax() || predefined::is_count(name) && result.trim_ascii().is_empty()))
            {
                Some(value) => _ = write!(result, "{value}"),
                None => result += name,
            }
            text = rest;
        }
        result + text
    }
}
