//! Finds where a `CodeAgent`'s Python may call a tool. Nothing records those calls, and a loop or
//! a branch decides how often they run, so they can be reported but not read.

use std::sync::LazyLock;

use foldhash::HashSet;
use indexmap::IndexSet;
use regex_automata::meta::Regex;

/// Keywords, built-in functions, and the call with which every run ends.
const NOT_TOOLS: &str = "and as assert await case del elif else except for from if import in is \
    lambda match not or raise return while with yield \
    abs all any ascii bin bool bytearray bytes callable chr complex dict dir divmod enumerate \
    filter float format frozenset getattr hasattr hash hex id int isinstance issubclass iter len \
    list map max min next object oct open ord pow print range repr reversed round set setattr \
    slice sorted str sum super tuple type vars zip Exception \
    acos asin atan atan2 ceil cos degrees exp floor log radians sin sqrt tan final_answer";

/// A comment or a string is matched to be passed over. An f-string may hold calls.
static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r#"(?xs-u:
        (?u: \#[^\n]*
        | (?<template> \b[fF][rR]? )? (?<string> """.*?""" | '''.*?'''
            | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' )
        | \bimport\x20(?<imported>[^\n;]*) )
        | \b(?:def|class)\x20+(?<defined>\w+)
        | \.\w+
        | \b(?<called>[A-Za-z_]\w*)\(
    )"#;
    Regex::new(pattern).ok()
});

/// The functions that the code calls, and that are neither Python's nor its own.
pub fn outside_calls(code: &str) -> impl Iterator<Item = &str> {
    let (mut called, mut own) = (IndexSet::new(), HashSet::default());
    let mut texts = vec![code];
    while let Some(text) = texts.pop() {
        for token in TOKEN.iter().flat_map(|token| token.captures_iter(text)) {
            let group = |name| token.get_group_by_name(name).map(|span| &text[span]);
            called.extend(group("called"));
            own.extend(group("defined"));
            own.extend(group("imported").into_iter().flat_map(|it| it.split([' ', ',', '(', ')'])));
            if group("template").is_some() {
                let fields = group("string").into_iter().flat_map(|it| it.split('{').skip(1));
                texts.extend(fields.filter_map(|field| field.split('}').next()));
            }
        }
    }
    own.extend(NOT_TOOLS.split(' '));
    called.into_iter().filter(move |name| !own.contains(name) && !name.ends_with("Error"))
}
