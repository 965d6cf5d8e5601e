//! Guesses what a broken statement meant. A guess is offered only if it parses.

mod clauses;
mod values;

use super::layout;
use super::lexer::{KEYWORDS, Lexeme, SOFT_KEYWORDS, Token, lex, one_line};
use super::parser::{self, END, Expected, FIELD, PATTERN, TOOL};
use super::reuse_errors;
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::json::quote;
use crate::limits;
use crate::text::closest;

/// How many tokens before the unexpected one may be the real cause.
const REACH: usize = 12;

/// Syntax from other languages, what trajc has for it, and an explanation for the hint.
const FOREIGN: &[(&str, &str, &str)] = &[
    ("=<", "<=", ""),
    ("=>", ">=", ""),
    ("=>", "->", ""),
    ("=", "==", ""),
    ("===", "==", ""),
    ("is", "==", ""),
    ("!==", "!=", ""),
    ("<>", "!=", ""),
    ("=~", "~", ""),
    ("matches", "~", ""),
    ("&&", "and", ""),
    ("||", "|", ""),
    ("||", "or", ""),
    ("!", "not ", ""),
    ("//", "#", "a comment starts with `#`"),
    ("…", "...", ""),
    ("..", "...", ""),
    ("≤", "<=", ""),
    ("≥", ">=", ""),
    ("→", "->", ""),
    ("before", "<", "order is written with `<`"),
    ("precedes", "<", "order is written with `<`"),
    ("then", "->", "`a -> b` says that every a has a later b"),
    ("or", "|", "`or` joins rules, and `|` joins tools"),
    (",", " |", "`|` joins tools"),
    ("edits", "writes", ""),
    ("modifies", "writes", ""),
    ("changes", "writes", ""),
    ("no", "never", ""),
    ("not", "never", ""),
];

/// A statement that does not parse.
pub struct BrokenStatement<'b, 's> {
    pub text: &'s str,
    /// Its tokens, with the closing [`Token::End`].
    pub tokens: &'b [Lexeme<'s>],
    /// The index of the one that the parser did not expect.
    pub at: usize,
    pub expected: &'b [Expected],
}

struct Guess {
    edit: Replacement,
    /// What the hint says before the fixed statement.
    why: String,
    /// A better error than the parser's, where the cause is not the token that it stopped at.
    fault: Option<Fault>,
}

impl Guess {
    fn new(span: Span, replacement: impl Into<String>, why: &str) -> Self {
        Self { edit: Replacement::new(span, replacement), why: why.into(), fault: None }
    }

    fn with_error(self, code: Code, message: String, label: &str) -> Self {
        Self { fault: Some(Fault::new(code, message, self.edit.span, label)), ..self }
    }
}

/// The rule that forbids what this word, which is no keyword, seems to name.
pub fn rule_against(word: &str) -> Option<&'static str> {
    match word {
        "errors" | "failures" => Some("no errors"),
        "loops" => Some("no loop[3]"),
        "repeats" => Some("no repeat[3]"),
        _ => None,
    }
}

/// Adds the fix to `fault`, if a small edit makes the statement parse.
pub fn improve(fault: Fault, broken: &BrokenStatement) -> Fault {
    let whole = broken.span();
    if whole.range().len() > limits::FIX_BYTES {
        return fault;
    }
    for Guess { edit, why, fault: better } in broken.guesses() {
        let before = &broken.text[whole.start..edit.span.start];
        let after = broken.text.get(edit.span.end..whole.end).unwrap_or_default();
        let fixed = format!("{before}{}{after}", edit.text);
        let (tokens, too_deep) = layout::statements(&lex(&fixed));
        if too_deep.is_empty() && parser::parse(&tokens).1.is_empty() {
            let makes_a_comment = matches!(lex(&edit.text)[..], [(Token::Comment(_), _)]);
            let hint = match one_line(&fixed) {
                _ if makes_a_comment => why,
                fixed if why.is_empty() => format!("write `{fixed}`"),
                fixed => format!("{why}: `{fixed}`"),
            };
            return better.unwrap_or(fault).hint(hint).fix(edit);
        }
    }
    if let Some(hint) = reuse_errors::hint(broken.tokens) {
        return fault.hint(hint);
    }
    if broken.at == 1 && broken.expects("->") {
        return fault.hint("rules look like `never a`, `called a`, `a < b` or `steps <= 5`");
    }
    fault
}

impl BrokenStatement<'_, '_> {
    pub fn expects(&self, wanted: &str) -> bool {
        self.expected.iter().any(|(Expected::Token(text) | Expected::Thing(text))| text == wanted)
    }

    /// Whether the unexpected token is on a later line than the token before it.
    pub fn starts_a_line(&self) -> bool {
        let previous = &self.tokens[self.at.saturating_sub(1)].1;
        let gap = self.text.get(previous.end..self.tokens[self.at].1.start);
        gap.is_some_and(|gap| crate::diagnostic::line_ends(gap).next().is_some())
    }

    fn span(&self) -> Span {
        self.tokens[0].1.to(self.tokens[self.tokens.len() - 1].1)
    }

    /// The unexpected token and those before it, nearest first.
    fn recent_tokens(&self) -> impl Iterator<Item = &Lexeme<'_>> {
        self.tokens[..=self.at].iter().rev().take(REACH)
    }

    /// From the most particular to the most general.
    fn guesses(&self) -> Vec<Guess> {
        let mut guesses = Vec::new();
        guesses.extend(self.straighten_quotes());
        let of_reuse = reuse_errors::guesses(self.text, self.tokens, self.at).into_iter();
        guesses.extend(of_reuse.map(|(edit, why)| Guess::new(edit.span, edit.text, why)));
        guesses.extend(self.name_the_rule());
        guesses.extend(self.name_the_files());
        guesses.extend(self.join_patterns());
        let of_values = values::guesses(self.tokens, self.at, self.text).into_iter();
        guesses.extend(of_values.map(|(edit, why)| Guess::new(edit.span, edit.text, why)));
        guesses.extend(self.recent_tokens().flat_map(respell_keyword));
        guesses.extend(self.clause_guesses());
        guesses.extend(self.square_the_brackets());
        guesses.extend(self.complete_the_count());
        guesses.extend(self.recent_tokens().take(3).flat_map(translate));
        guesses.extend(self.count_calls());
        guesses.extend(self.turn_around());
        guesses.extend(self.change_literal());
        if !self.starts_a_line() && !self.expects(END) {
            guesses.extend(self.recent_tokens().take(3).filter_map(quote_keyword));
        }
        guesses.extend(self.quote_odd_name());
        guesses.extend(self.insertions());
        guesses
    }

    /// `never “a”`, `never 'a'`
    fn straighten_quotes(&self) -> Option<Guess> {
        const QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '\'', '`'];
        let (found, span) = &self.tokens[self.at];
        let rest = span.to(self.span());
        let straight = self.text[rest.range()].replace(QUOTES, "\"");
        let guess = Guess::new(rest, straight, "strings take straight double quotes");
        found.text().starts_with(QUOTES).then_some(guess)
    }

    /// `no loops`, which `never loops` would turn into a rule about a tool of that name
    fn name_the_rule(&self) -> Option<Guess> {
        let [(no, start), (what, end)] = self.tokens.get(self.at.checked_sub(1)?..=self.at)? else {
            return None;
        };
        let rule = rule_against(what.text()).filter(|_| no.text() == "no")?;
        Some(Guess::new(start.to(*end), rule, ""))
    }

    /// `writes *.rs`, `writes /\.rs$/`, `writes "*.rs", "*.py"`
    fn name_the_files(&self) -> Option<Guess> {
        let is_access = |(token, _): &Lexeme| matches!(token, Token::Word("writes" | "reads"));
        let at =
            self.tokens[..self.at].iter().rposition(is_access).filter(|at| self.at - at < 5)?;
        let (keyword, start) = (self.tokens[at].0.text(), self.tokens[at].1);
        match self.tokens[at + 1..] {
            [(Token::String(_), _), (Token::Symbol(","), comma), (Token::String(_), _), ..] => {
                let why = format!("each glob takes its own `{keyword}`");
                Some(Guess::new(comma, format!(" | {keyword}"), &why))
            }
            [(Token::Regex(regex), end), ..] if regex.contains(['\\', '^', '$']) => {
                let why = format!("`{keyword}` takes a glob, and `@{keyword}` a regex");
                Some(Guess::new(start.to(end), format!("any(@{keyword} ~ {regex})"), &why))
            }
            [(next, span), ..] if span.start > start.end && !next.is_keyword() => {
                let rest = self.text.get(span.start..self.span().end)?;
                let glob = rest.split(|c: char| c.is_whitespace() || ");:".contains(c)).next()?;
                let span = span.with(span.start..span.start + glob.len());
                (glob.contains(['.', '/', '*']) && !glob.contains('"'))
                    .then(|| Guess::new(span, quote(glob), "a glob takes quotes"))
            }
            _ => None,
        }
    }

    /// `sh("a" | "b")`
    fn join_patterns(&self) -> Option<Guess> {
        let [(_, before), (found, span)] = self.tokens.get(self.at.checked_sub(1)?..=self.at)?
        else {
            return None;
        };
        let is_in_shell = self.expects("except") && self.expects(",") && !self.expects("|");
        (is_in_shell && matches!(found.text(), "|" | "or"))
            .then(|| Guess::new(before.after().to(*span), ",", "a comma joins patterns"))
    }

    /// `search <= 3`
    fn count_calls(&self) -> Option<Guess> {
        let is_bound = |pair: &[Lexeme]| {
            matches!(pair, [(Token::Symbol(_), _), (Token::Number(_), _)]) && pair[0].1.start > 0
        };
        let near = self.at.saturating_sub(1)..self.at + 1;
        let operator =
            near.into_iter().find(|&at| self.tokens.get(at..at + 2).is_some_and(is_bound))?;
        let (name, span) = &self.tokens[operator.checked_sub(1)?];
        Some(Guess::new(*span, format!("count({})", name.text()), "to count calls, write"))
    }

    /// `refund > lookup`, `refund after lookup`
    fn turn_around(&self) -> Option<Guess> {
        let around = self.tokens.get(self.at.checked_sub(1)?..self.at + 2)?;
        let [(late, start), (Token::Symbol(">") | Token::Word("after"), _), (early, end)] = around
        else {
            return None;
        };
        let turned = format!("{} < {}", early.text(), late.text());
        let why = "order is written with `<`, the earlier call on the left";
        Some(Guess::new(start.to(*end), turned, why))
    }

    /// `no loop`
    fn complete_the_count(&self) -> Option<Guess> {
        let (last, span) = &self.tokens[self.at.checked_sub(1)?];
        let guess = Guess::new(span.after(), "[3]", "say how many times is too many");
        matches!(last.text(), "loop" | "repeat").then_some(guess)
    }

    /// `no loop(3)`, `path (a, b)`
    fn square_the_brackets(&self) -> Option<Guess> {
        let (_, open) = self.tokens.get(self.at).filter(|(token, _)| token.text() == "(")?;
        let (_, close) = self.tokens[self.at..].iter().find(|(token, _)| token.text() == ")")?;
        let inside = &self.text[open.end..close.start];
        Some(Guess::new(open.to(*close), format!("[{inside}]"), ""))
    }

    /// `a(reason == late)`, `a(path ~ "x")`, `never 404`, `never "a`
    fn change_literal(&self) -> Option<Guess> {
        let (found, span) = &self.tokens[self.at];
        let wants_text = [PATTERN, "a quoted string"].iter().any(|it| self.expects(it));
        let replacement = match *found {
            Token::Word(word) if wants_text => quote(word),
            Token::Number(digits) if self.expects(TOOL) || self.expects(FIELD) => quote(digits),
            Token::String(text) => format!("/{}/", text[1..text.len() - 1].replace('/', "\\/")),
            Token::Unreadable(text) if text.starts_with('"') => format!("{}\"", text.trim_end()),
            _ => return None,
        };
        Some(Guess::new(*span, replacement, ""))
    }

    /// `never admin.users/list`
    fn quote_odd_name(&self) -> Option<Guess> {
        let is_part = |c: char| c.is_alphanumeric() || "_-./:$".contains(c);
        let whole = self.span();
        let names = self.recent_tokens().take(2).map(|(_, span)| {
            let start =
                whole.start + self.text[whole.start..span.start].trim_end_matches(is_part).len();
            let rest = self.text[span.start..whole.end].trim_start_matches(is_part);
            span.with(start..whole.end - rest.len())
        });
        let is_odd = |span: &Span| {
            self.text[span.range()].trim_end_matches(':').contains(['.', '/', ':', '$'])
        };
        let span = names.into_iter().find(is_odd)?;
        let name = &self.text[span.range()];
        let guess = Guess::new(span, quote(name), "quote it");
        let message = format!("`{name}` has characters that a bare tool name cannot have");
        name.starts_with(char::is_alphabetic)
            .then(|| guess.with_error(Code::NameNeedsQuotes, message, "needs quotes"))
    }

    /// `after a never b`, `a < b in 90%`, `never a never b`
    fn insertions(&self) -> Vec<Guess> {
        let end = self.tokens[self.at.saturating_sub(1)].1.after();
        let missing = [
            (":", ":"),
            (")", ")"),
            ("]", "]"),
            ("then", " then"),
            ("when", " when"),
            ("%", "%"),
            ("%", "% of runs"),
            ("of", " of runs"),
            ("runs", " runs"),
            (",", ","),
            (END, ";"),
        ];
        let is_label = |token: &str| token == ":" && self.expects("<");
        let missing =
            missing.into_iter().filter(|(token, _)| self.expects(token) && !is_label(token));
        missing.map(|(_, text)| Guess::new(end, text, "")).collect()
    }
}

/// `nevr a`, `Never a`
fn respell_keyword((token, span): &Lexeme) -> Vec<Guess> {
    let Token::Word(word) = token else { return Vec::new() };
    let is_close = |keyword: &&&str| *keyword != word && closest(word, [**keyword]).is_some();
    let guess = |keyword: &&str| {
        let (message, label) =
            (format!("unknown keyword `{word}`"), format!("did you mean `{keyword}`?"));
        Guess::new(*span, *keyword, "").with_error(Code::UnknownKeyword, message, &label)
    };
    KEYWORDS
        .iter()
        .chain(SOFT_KEYWORDS)
        .chain(&["use", "test", "passes", "fails", "triggered"])
        .filter(is_close)
        .map(guess)
        .collect()
}

/// `steps =< 5`, `lookup before refund`
fn translate((token, span): &Lexeme) -> Vec<Guess> {
    let rows = FOREIGN.iter().filter(|(theirs, ..)| *theirs == token.text());
    let guess = |(theirs, ours, why): &(&str, &str, &str)| {
        let label = format!("did you mean `{}`?", ours.trim());
        Guess::new(*span, *ours, why).with_error(
            Code::ForeignSyntax,
            format!("`{theirs}` does not fit here"),
            &label,
        )
    };
    rows.map(guess).collect()
}

/// `never count`
fn quote_keyword((token, span): &Lexeme) -> Option<Guess> {
    let guess = Guess::new(*span, quote(token.text()), "for a tool of that name, quote it");
    let message = format!("`{}` is a keyword", token.text());
    token
        .is_keyword()
        .then(|| guess.with_error(Code::NameNeedsQuotes, message, "expected a tool name"))
}
