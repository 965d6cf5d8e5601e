//! Text to tokens. Nothing fails here: what cannot be read becomes a token that no rule accepts.

use logos::Logos;

use crate::diagnostic::{FileId, Span};

/// The words that cannot be a bare tool name. Everywhere else they are ordinary words.
pub const KEYWORDS: &[&str] = &[
    "after",
    "and",
    "any",
    "assistant",
    "before",
    "by",
    "called",
    "case",
    "cost",
    "count",
    "duration",
    "else",
    "error",
    "except",
    "failed",
    "first",
    "from",
    "grade",
    "if",
    "in",
    "input",
    "last",
    "let",
    "meta",
    "never",
    "no",
    "not",
    "ok",
    "only",
    "or",
    "output",
    "path",
    "per",
    "sh",
    "since",
    "span",
    "steps",
    "sum",
    "surfaced",
    "then",
    "tokens",
    "tools",
    "until",
    "user",
    "warn",
    "within",
];

/// The words that have a meaning in one place only, and are free as tool names.
pub const SOFT_KEYWORDS: &[&str] = &[
    "ask", "contains", "errors", "false", "is", "len", "loop", "null", "of", "reads", "repeat",
    "runs", "true", "unset", "when", "writes", // Expected calls
    "among", "includes", "loosely", "matches", "order", // Expressions
    "abs", "all", "json", "match", "max", "min", "set", "time",
];

/// The words of `use`, `test` and a test's run, which are free as tool names too.
#[cfg(test)]
pub const REUSE_WORDS: &[&str] = &[
    "a",
    "at",
    "batch",
    "end",
    "fails",
    "passes",
    "run",
    "same",
    "std",
    "test",
    "trial",
    "triggered",
    "unfinished",
    "use",
    "with",
];

/// The keywords that name a fact about a run.
pub const FACTS: &[&str] =
    &["output", "input", "grade", "case", "cost", "tokens", "duration", "meta"];

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\u{a0}\u{3000}\u{feff}]+")]
pub enum Token<'s> {
    #[regex(r"[\p{XID_Continue}*]+(-[\p{XID_Continue}*]+)*", priority = 1)]
    Word(&'s str),
    #[regex(r"@[A-Za-z0-9_]*")]
    Attribute(&'s str),
    #[regex(r"\$\p{XID_Continue}+")]
    Variable(&'s str),
    #[regex(r"-?[0-9]+(\.[0-9]+)?", priority = 3)]
    Number(&'s str),
    #[regex(r"-?[0-9]+(\.[0-9]+)?(ms|s|m|h)", priority = 5)]
    Duration(&'s str),
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    String(&'s str),
    #[regex(r"/([^/\\\r\n]|\\[^\r\n])+/[A-Za-z]*")]
    Regex(&'s str),
    /// Other languages' operators are here too, so that the error can offer ours.
    #[regex(r"[<>=~|,:;.?+\-%()\[\]{}]|<<|->|<=|>=|==|!=|!~|\.\.|\.\.\.")]
    #[token("×")]
    #[regex(r"=<|=>|=~|===|!==|<>|&&|\|\||//")]
    Symbol(&'s str),
    #[regex(r"#[^\n\r\x0b\x0c\u{85}\u{2028}\u{2029}]*", allow_greedy = true)]
    Comment(&'s str),
    /// The same line ends as [`crate::diagnostic::line_ends`] finds.
    #[regex(r"\r\r?\n|[\n\r\x0b\x0c\u{85}\u{2028}\u{2029}]")]
    LineBreak,
    /// Ends a statement. Made by `layout` from a `;` or a line break.
    End,
    Unreadable(&'s str),
}

pub type Lexeme<'s> = (Token<'s>, Span);

impl<'s> Token<'s> {
    pub fn text(self) -> &'s str {
        match self {
            Self::Word(text)
            | Self::Attribute(text)
            | Self::Variable(text)
            | Self::Number(text)
            | Self::Duration(text)
            | Self::String(text)
            | Self::Regex(text)
            | Self::Symbol(text)
            | Self::Comment(text)
            | Self::Unreadable(text) => text,
            Self::LineBreak | Self::End => "",
        }
    }

    pub fn is_keyword(self) -> bool {
        matches!(self, Self::Word(word) if KEYWORDS.contains(&word))
    }
}

pub fn lex_file(file: FileId, text: &str) -> Vec<Lexeme<'_>> {
    let (mut lexemes, mut lexer) = (Vec::new(), Token::lexer(text));
    // The two latest tokens that are neither comments nor line breaks.
    let mut recent = [Token::End; 2];
    while let Some(token) = lexer.next() {
        let mut range = lexer.span();
        let slice = text.get(range.clone()).unwrap_or_default();
        let mut token = token.unwrap_or(Token::Unreadable(slice));
        if slice.starts_with('/') && slice != "//" && divides(recent, &text[range.start + 1..]) {
            (token, range.end) = (Token::Symbol("/"), range.start + 1);
            lexer = Token::lexer(text);
            lexer.bump(range.end);
        }
        if !matches!(token, Token::Comment(_) | Token::LineBreak) {
            recent = [recent[1], token];
        }
        lexemes.push((token, Span::new(file, range)));
    }
    lexemes
}

/// Whether a `/` between these tokens and this text follows an operand, and so opens no regex.
fn divides(before: [Token; 2], after: &str) -> bool {
    match before {
        [Token::String(_) | Token::Regex(_), Token::Word("except")] => false,
        // Each of these may be a field too. A regex after one is a mistake that has a fix.
        [_, Token::Word("contains" | "matches" | "reads" | "writes")] => {
            after.starts_with(char::is_whitespace)
        }
        [_, Token::Symbol(symbol)] => matches!(symbol, ")" | "]"),
        [_, token] => !matches!(token, Token::End | Token::Regex(_) | Token::Unreadable(_)),
    }
}

/// For text whose spans are not kept, or that is the root file.
pub fn lex(text: &str) -> Vec<Lexeme<'_>> {
    lex_file(FileId::ROOT, text)
}

/// Part of a spec as one line: no comments, and one space for each gap.
pub fn one_line(text: &str) -> String {
    let (mut line, mut end) = (String::with_capacity(text.len()), 0);
    for (token, span) in lex(text) {
        if matches!(token, Token::Comment(_) | Token::LineBreak) {
            continue;
        }
        if span.start > end && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(token.text());
        end = span.end;
    }
    line
}

/// A tool's name as a spec has to write it: bare if it can be, else quoted.
pub fn spell_name(name: &str) -> String {
    match lex(name)[..] {
        [(token @ Token::Word(word), _)]
            if word == name && !token.is_keyword() && !name.contains('*') =>
        {
            name.to_owned()
        }
        _ => crate::json::quote(name),
    }
}

/// A key in a field's path, likewise.
pub fn spell_key(key: &str) -> String {
    let is_bare = key.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_alphanumeric() || c == '_')
        && key != "not";
    if is_bare { key.to_owned() } else { crate::json::quote(key) }
}

/// Whether this word is a value anywhere but at the start of a test.
pub fn is_literal(word: &str) -> bool {
    matches!(lex(word)[..], [(Token::Duration(_) | Token::Word("true" | "false" | "null"), _)])
}
