//! Guesses about `within` and a time, and about the clauses of a rule on expected calls.

use super::{BrokenStatement, Guess};
use crate::diagnostic::Span;
use crate::syntax::lexer::Token;

impl BrokenStatement<'_, '_> {
    pub(super) fn clause_guesses(&self) -> impl Iterator<Item = Guess> {
        let guesses = [
            self.respell_time(),
            self.name_the_verb(),
            self.start_at_meta(),
            self.reorder(),
            self.one_way_to_compare(),
        ];
        guesses.into_iter().flatten()
    }

    /// The place of the last `word` before the unexpected token, or at it.
    fn find(&self, word: &str) -> Option<usize> {
        self.tokens[..=self.at].iter().rposition(|(token, _)| *token == Token::Word(word))
    }

    fn between(&self, first: usize, last: usize) -> Option<Span> {
        Some(self.tokens.get(first)?.1.to(self.tokens.get(last)?.1))
    }

    /// `within 30 s`, `within 5min`, `within 2 days`
    fn respell_time(&self) -> Option<Guess> {
        let first = self.find("within").filter(|&within| within < self.at)? + 1;
        let span = self.between(first, self.at)?;
        let text = &self.text[span.range()];
        let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
        let number = number.trim_end();
        let time = match unit.to_lowercase().as_str() {
            "ms" | "millisecond" | "milliseconds" => format!("{number}ms"),
            "s" | "sec" | "secs" | "second" | "seconds" => format!("{number}s"),
            "m" | "min" | "mins" | "minute" | "minutes" => format!("{number}m"),
            "h" | "hr" | "hrs" | "hour" | "hours" => format!("{number}h"),
            "d" | "day" | "days" => format!("{}h", number.parse::<u64>().ok()?.checked_mul(24)?),
            _ => return None,
        };
        Some(Guess::new(span, time, "a time is a number and `ms`, `s`, `m` or `h`, with no space"))
    }

    /// `refund match meta.expected`, `refund in meta.expected`
    fn name_the_verb(&self) -> Option<Guess> {
        let (found, span) = self.tokens.get(self.at).filter(|_| self.expects("among"))?;
        let verb = match found.text() {
            "match" | "equals" | "==" => "matches",
            "include" | "contains" | "superset" => "includes",
            "in" | "amongst" | "subset" => "among",
            _ => return None,
        };
        Some(Guess::new(*span, verb, ""))
    }

    /// `refund matches expected`, `refund matches metadata.expected`
    fn start_at_meta(&self) -> Option<Guess> {
        let [(verb, _), (found, span)] = self.tokens.get(self.at.checked_sub(1)?..=self.at)? else {
            return None;
        };
        let root = match found.text() {
            "metadata" | "@meta" => "meta".to_owned(),
            key => format!("meta.{key}"),
        };
        let is_list = matches!(verb.text(), "matches" | "includes" | "among");
        is_list.then(|| Guess::new(*span, root, "a run's list is under `meta`"))
    }

    /// `loosely in order`, `within 5s since edit`
    fn reorder(&self) -> Option<Guess> {
        let (found, span) = self.tokens[self.at];
        let (first, moved, why) = match found.text() {
            "ordered" => return Some(Guess::new(span, "in order", "")),
            "order" => (
                self.find("loosely").or(self.find("by"))?,
                self.at - 1..=self.at,
                "`in order` comes first",
            ),
            "since" => (self.find("within")?, self.at..=self.at + 1, "`since` comes first"),
            _ => return None,
        };
        let passed =
            self.between(first, moved.start().checked_sub(1).filter(|&last| last >= first)?)?;
        let moved = self.between(*moved.start(), *moved.end())?;
        let swapped = format!("{} {}", &self.text[moved.range()], &self.text[passed.range()]);
        Some(Guess::new(passed.to(moved), swapped, why))
    }

    /// `by id loosely`, which a comma would turn into a field of that name
    fn one_way_to_compare(&self) -> Option<Guess> {
        self.find("by")?;
        let [(_, before), (Token::Word("loosely"), span)] =
            self.tokens.get(self.at.checked_sub(1)?..=self.at)?
        else {
            return None;
        };
        Some(Guess::new(before.after().to(*span), "", "`by` already says all that is compared"))
    }
}
