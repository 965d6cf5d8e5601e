//! Reads the names, numbers, strings and regexes that the parser left as text.

use regex_automata::meta::Regex;

use super::names::Name;
use super::predicate::Pattern;
use crate::diagnostic::{Code, Fault, Span};
use crate::field::Constant;
use crate::limits;
use crate::number::Number;
use crate::syntax::ast::{Literal, Spanned, Text};

/// A count of at least `least`. `what` starts the error: "a loop's count".
pub fn count(text: &Text, least: u64, what: &str) -> Result<u64, Fault> {
    let fault = |need: String| {
        Fault::new(Code::InvalidNumber, format!("{what} must be {need}"), text.span, "not this")
    };
    match text.node.parse::<u32>() {
        Ok(count) if u64::from(count) >= least => Ok(count.into()),
        _ if text.node.contains('.') => Err(fault("a whole number".to_owned())),
        Err(_) if !text.node.starts_with('-') => Err(fault(format!("at most {}", u32::MAX))),
        _ => Err(fault(format!("at least {least}"))),
    }
}

/// Both ends of `2..6` or `{2,6}`.
pub fn range(low: &Text, high: &Text) -> Result<(u64, u64), Fault> {
    let (from, to) = (count(low, 0, "a count")?, count(high, 0, "a count")?);
    if from <= to {
        return Ok((from, to));
    }
    let message = format!("no count is at least {from} and at most {to}");
    let fault =
        Fault::new(Code::InvalidNumber, message, low.span.to(high.span), "this range is empty");
    Err(fault.hint(format!("put the lower bound, {to}, first")))
}

/// A share from 0 to 1.
pub fn percent(text: &Text) -> Result<f64, Fault> {
    let share = Number::parse(&format!("{}e-2", text.node)).map(|share| share.to_f64());
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| {
        Fault::new(
            Code::InvalidNumber,
            "a share of runs is from 0% to 100%",
            text.span,
            "out of range",
        )
    })
}

/// A quoted string's text, or a bare word as it is.
pub fn string(text: &Text) -> Result<String, Fault> {
    if !text.node.starts_with('"') {
        return Ok(text.node.to_owned());
    }
    serde_json::from_str(&text.node.replace('\t', "\\t")).map_err(|_| {
        Fault::new(
            Code::InvalidString,
            "this string has an escape that JSON does not",
            text.span,
            "in here",
        )
        .hint(r#"the escapes are \" \\ \/ \b \f \n \r \t and \uXXXX; write \\ for a backslash"#)
    })
}

/// A tool's name, or a glob if it is bare and has a `*`.
pub fn tool_name(text: &Text) -> Result<Name, Fault> {
    let is_glob = text.node.contains('*') && !text.node.starts_with('"');
    string(text).map(if is_glob { Name::Glob } else { Name::Exact })
}

pub fn constant(literal: Literal, span: Span) -> Result<Constant, Fault> {
    Ok(match literal {
        Literal::String(node) => Constant::String(string(&Spanned { node, span })?),
        Literal::Number(text) => Constant::Number(number(text)),
        Literal::Bool(value) => Constant::Bool(value),
        Literal::Null => Constant::Null,
    })
}

/// A number, in seconds if it has a unit. The lexer has checked its form.
fn number(text: &str) -> Number {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let factor = match &text[digits.len()..] {
        "ms" => "0.001",
        "m" => "60",
        "h" => "3600",
        _ => "1",
    };
    Number::parse(digits).unwrap_or_default() * Number::parse(factor).unwrap_or_default()
}

/// `/^error/i`. What it takes in memory comes off `bytes_left`.
pub fn regex(text: &Text, bytes_left: &mut usize) -> Result<Pattern, Fault> {
    regex_with(text, false, bytes_left)
}

/// In `sh`, `.` also matches a line break: one in a commit message does not end the command.
pub fn command_regex(text: &Text, bytes_left: &mut usize) -> Result<Pattern, Fault> {
    regex_with(text, true, bytes_left)
}

fn regex_with(text: &Text, dot_is_any: bool, bytes_left: &mut usize) -> Result<Pattern, Fault> {
    let (body, flags) = text.node[1..].rsplit_once('/').unwrap_or_default();
    if let Some(flag) = flags.chars().find(|flag| !"ims".contains(*flag)) {
        let span = text.span.with(text.span.end - flags.len()..text.span.end);
        let fault = Fault::new(
            Code::InvalidRegex,
            format!("`{flag}` is not a regex flag"),
            span,
            "unknown flag",
        );
        return Err(
            fault.hint(r"the flags are `i`, `m` and `s`; write `\/` for a slash in a regex")
        );
    }
    let too_big = || {
        let message = format!(
            "this regex passes the limit of {} MB for one, or {} MB for all",
            limits::REGEX_BYTES >> 20,
            limits::ALL_REGEX_BYTES >> 20
        );
        Fault::new(Code::LimitExceeded, message, text.span, "too large once compiled")
    };
    if *bytes_left == 0 {
        return Err(too_big());
    }
    let mut parser = regex_syntax::ParserBuilder::new();
    parser.case_insensitive(flags.contains('i')).multi_line(flags.contains('m'));
    parser.dot_matches_new_line(dot_is_any || flags.contains('s'));
    let tree = parser.build().parse(body).map_err(|error| {
        let (cause, at) = match &error {
            regex_syntax::Error::Parse(error) => (error.kind().to_string(), Some(error.span())),
            regex_syntax::Error::Translate(error) => (error.kind().to_string(), Some(error.span())),
            other => (other.to_string(), None),
        };
        let start = text.span.start + 1;
        let span = at
            .map_or(text.span, |at| text.span.with(start + at.start.offset..start + at.end.offset));
        Fault::new(Code::InvalidRegex, format!("this regex is not valid: {cause}"), span, "here")
    })?;
    let config = Regex::config().nfa_size_limit(Some(limits::REGEX_BYTES));
    let regex = Regex::builder().configure(config).build_from_hir(&tree);
    *bytes_left =
        bytes_left.saturating_sub(regex.as_ref().map_or(limits::REGEX_BYTES, Regex::memory_usage));
    Ok(Pattern::new(text.node, tree, regex.map_err(|_| too_big())?))
}
