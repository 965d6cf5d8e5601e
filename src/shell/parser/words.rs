//! Words: quotes, escapes and substitutions.

use super::cursor::{Parser, is_separator};
use crate::shell::tree::{List, Word};

/// Where text stands, which decides what its quotes and backslashes do.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Double,
    /// In a here-document, where `"` is an ordinary character.
    Document,
}

impl Parser<'_> {
    pub fn at_word(&self) -> bool {
        self.peek().is_some_and(|c| !is_separator(c)) || self.at_process_substitution()
    }

    fn at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    /// A word, and the blanks around it.
    pub fn next_word(&mut self) -> Option<Word> {
        self.skip_blanks();
        self.word().inspect(|_| self.skip_blanks())
    }

    pub fn word(&mut self) -> Option<Word> {
        let (start, mut word) = (self.rest, Word::default());
        loop {
            let (written, bracket) = (self.since(start), self.rest);
            if self.at_word() {
                self.piece(&mut word, Quoting::Bare)?;
                continue;
            } else if written.ends_with('=') && self.eat("(") {
                self.nested(|parser| parser.array(&mut word.substitutions))?;
            } else if written.ends_with(['?', '*', '+', '@', '!']) && self.eat("(") {
                word.substitutions.extend(self.until(')', Quoting::Bare)?);
            } else {
                return (!written.is_empty()).then_some(word);
            }
            word.text.push_str(self.since(bracket));
        }
    }

    /// The rest of `a=(1 2)`.
    fn array(&mut self, substitutions: &mut Vec<List>) -> Option<()> {
        loop {
            self.skip_lines()?;
            if self.eat(")") {
                return Some(());
            }
            substitutions.extend(self.word()?.substitutions);
        }
    }

    /// All of a here-document whose delimiter has no quotes.
    pub fn expanded_text(&mut self) -> Option<Word> {
        let mut word = Word::default();
        while !self.rest.is_empty() {
            self.piece(&mut word, Quoting::Document)?;
        }
        Some(word)
    }

    /// Adds one character, escape, quoted string or expansion to `word`.
    fn piece(&mut self, word: &mut Word, quoting: Quoting) -> Option<()> {
        let (start, is_bare) = (self.rest, quoting == Quoting::Bare);
        match self.take()? {
            '\\' => {
                self.rest = start;
                word.text.extend(self.escape(quoting));
            }
            '\'' if is_bare => {
                let (text, rest) = self.rest.split_once('\'')?;
                word.text.push_str(text);
                self.rest = rest;
            }
            '"' if quoting != Quoting::Document => {
                while !self.eat("\"") {
                    self.piece(word, Quoting::Double)?;
                }
            }
            '$' if is_bare && self.eat("'") => self.c_string(&mut word.text)?,
            '$' if is_bare && self.peek() == Some('"') => {}
            c => {
                self.expansion(c, word, quoting)?;
                word.text.push_str(self.since(start));
            }
        }
        Some(())
    }

    /// What the backslash here stands for.
    fn escape(&mut self, quoting: Quoting) -> Option<char> {
        if self.eat_continuation() {
            return None;
        }
        let backslash = self.take();
        match (self.peek(), quoting) {
            (Some('$' | '`' | '\\'), _) | (Some('"'), Quoting::Double) => self.take(),
            (Some(_), Quoting::Bare) => self.take(),
            _ => backslash,
        }
    }

    /// Reads the rest of the expansion that `first` starts, if it starts one.
    fn expansion(&mut self, first: char, word: &mut Word, quoting: Quoting) -> Option<()> {
        match first {
            '`' => word.substitutions.push(self.backticks(quoting)?),
            '$' if self.eat("$") || self.eat_arithmetic(word)? => {}
            '$' if self.eat("(") => word.substitutions.push(self.substitution()?),
            // Bash 5.3 runs `${ command; }`, and earlier ones refuse it.
            '$' if ["{ ", "{\t", "{\n", "{|"].iter().any(|it| self.rest.starts_with(it)) => {
                return None;
            }
            '$' if self.eat("{") => {
                let inside = if quoting == Quoting::Bare { quoting } else { Quoting::Double };
                word.substitutions.extend(self.until('}', inside)?);
            }
            '<' | '>' if quoting == Quoting::Bare && self.eat("(") => {
                word.substitutions.push(self.substitution()?);
            }
            _ => {}
        }
        Some(())
    }

    /// The substitutions up to `closer`, which is `}` or the `)` that balances.
    fn until(&mut self, closer: char, quoting: Quoting) -> Option<Vec<List>> {
        self.nested(|parser| {
            let (mut inside, mut open) = (Word::default(), 1_usize);
            while open > 0 {
                match parser.peek()? {
                    c if c == closer => open -= 1,
                    '(' if closer == ')' => open += 1,
                    _ => {}
                }
                parser.piece(&mut inside, quoting)?;
            }
            Some(inside.substitutions)
        })
    }

    /// Reads `((…))`. Only its end tells it from two subshells, as in `((a); b)`.
    pub fn eat_arithmetic(&mut self, word: &mut Word) -> Option<bool> {
        let start = self.rest;
        if !self.eat("((") {
            return Some(false);
        }
        let substitutions = self.until(')', Quoting::Double)?;
        if !self.eat(")") {
            return self.rewind(start).map(|()| false);
        }
        word.substitutions.extend(substitutions);
        Some(true)
    }

    /// The rest of `$(…)`. A line end inside it starts only its own here-documents.
    fn substitution(&mut self) -> Option<List> {
        let pending = std::mem::take(&mut self.pending);
        let in_substitution = std::mem::replace(&mut self.in_substitution, true);
        let list = self.nested(Self::list).filter(|_| self.eat(")") && self.pending.is_empty());
        (self.pending, self.in_substitution) = (pending, in_substitution);
        list
    }

    /// The rest of `` `…` ``, which loses one level of backslashes before it is parsed.
    fn backticks(&mut self, quoting: Quoting) -> Option<List> {
        let inside = if quoting == Quoting::Double { quoting } else { Quoting::Document };
        let mut text = String::new();
        while !self.eat("`") {
            text.extend(if self.peek()? == '\\' { self.escape(inside) } else { self.take() });
        }
        self.within(&text, |parser| parser.script())
    }

    /// The rest of `$'…'`.
    fn c_string(&mut self, text: &mut String) -> Option<()> {
        loop {
            match self.take()? {
                '\'' => return Some(()),
                '\\' if self.peek()?.is_digit(8) => text.extend(self.code_point(8, 3)),
                '\\' => match self.take()? {
                    'n' => text.push('\n'),
                    'r' => text.push('\r'),
                    't' => text.push('\t'),
                    'x' => text.extend(self.code_point(16, 2)),
                    'u' => text.extend(self.code_point(16, 4)),
                    'U' => text.extend(self.code_point(16, 8)),
                    c @ ('\\' | '\'' | '"' | '?') => text.push(c),
                    c => text.extend(['\\', c]),
                },
                c => text.push(c),
            }
        }
    }

    fn code_point(&mut self, radix: u32, most_digits: usize) -> Option<char> {
        let length = self.rest.chars().take(most_digits).take_while(|c| c.is_digit(radix)).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    }
}
