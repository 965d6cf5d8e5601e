//! Lists, chains, pipelines and commands.

use std::rc::Rc;

use super::cursor::Parser;
use crate::shell::tree::{Body, Chain, Command, Link, List, Pipeline, Word, is_assignment};

/// Keywords that end a list.
const CLOSERS: &[&str] = &["}", "then", "elif", "else", "fi", "do", "done", "esac"];
/// Keywords that start something other than a simple command.
const OPENERS: &[&str] =
    &["!", "{", "[[", "if", "while", "until", "for", "select", "case", "function", "coproc"];

impl Parser<'_> {
    /// The whole text.
    pub fn script(&mut self) -> Option<List> {
        self.list().filter(|_| self.rest.is_empty() && self.pending.is_empty())
    }

    pub fn list(&mut self) -> Option<List> {
        let mut chains = Vec::new();
        self.skip_lines()?;
        while !self.at_list_end() {
            let mut chain = self.chain()?;
            if !self.at_list_end() {
                chain.background = self.eat("&");
                if !chain.background && !self.eat(";") && self.peek() != Some('\n') {
                    return None;
                }
            }
            chains.push(chain);
            self.skip_lines()?;
        }
        Some(List(chains))
    }

    fn at_list_end(&self) -> bool {
        self.rest.is_empty()
            || [")", ";;", ";&"].iter().any(|end| self.rest.starts_with(end))
            || CLOSERS.iter().any(|closer| self.at_keyword(closer))
    }

    fn list_until(&mut self, closer: &str) -> Option<List> {
        self.list().filter(|_| self.eat_keyword(closer))
    }

    fn chain(&mut self) -> Option<Chain> {
        let mut chain = Chain { first: self.pipeline()?, rest: Vec::new(), background: false };
        loop {
            let link = match () {
                _ if self.eat("&&") => Link::And,
                _ if self.eat("||") => Link::Or,
                _ => return Some(chain),
            };
            self.skip_lines()?;
            chain.rest.push((link, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Option<Pipeline> {
        let mut negated = false;
        loop {
            self.skip_blanks();
            if self.eat_keyword("!") {
                negated = !negated;
            } else if !self.eat_time()? {
                break;
            }
        }
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Some(Pipeline { negated, commands })
    }

    /// Skips the `time` of `time { …; }`. Before a simple command it stays, as a wrapper.
    fn eat_time(&mut self) -> Option<bool> {
        let start = self.rest;
        while ["time", "-p", "--"].iter().any(|word| {
            (*word == "time" || self.rest.len() < start.len()) && self.eat_keyword(word)
        }) {
            self.skip_spaces();
        }
        let is_keyword = self.rest.len() < start.len() && self.at_compound();
        if !is_keyword {
            self.rewind(start)?;
        }
        Some(is_keyword)
    }

    fn at_compound(&self) -> bool {
        self.rest.starts_with('(') || OPENERS.iter().any(|opener| self.at_keyword(opener))
    }

    fn command(&mut self) -> Option<Command> {
        if self.at_list_end() {
            return None;
        }
        if !self.at_compound() {
            return self.simple();
        }
        let (body, mut redirections) = (self.nested(Self::compound)?, Vec::new());
        self.redirections(&mut redirections)?;
        Some(Command { redirections, body })
    }

    fn simple(&mut self) -> Option<Command> {
        let (mut redirections, mut assignments, mut words) = (Vec::new(), Vec::new(), Vec::new());
        let start = self.rest;
        self.redirections(&mut redirections)?;
        while self.at_word() {
            let (written, word) = (self.rest, self.word()?);
            match words.is_empty() && is_assignment(self.since(written)) {
                true => assignments.push(word),
                false => words.push(word),
            }
            self.redirections(&mut redirections)?;
        }
        let body = match &words[..] {
            _ if self.since(start).is_empty() => return None,
            [name] if assignments.is_empty() && self.eat_empty_brackets() => {
                self.nested(|parser| parser.function(name))?
            }
            _ => Body::Simple { assignments, words },
        };
        Some(Command { redirections, body })
    }

    fn eat_empty_brackets(&mut self) -> bool {
        let inside = self.rest.strip_prefix('(').map(|rest| rest.trim_start_matches([' ', '\t']));
        inside.and_then(|rest| rest.strip_prefix(')')).inspect(|rest| self.rest = rest).is_some()
    }

    fn function(&mut self, name: &Word) -> Option<Body> {
        self.skip_lines()?;
        let body = self.at_compound().then(|| self.command())??;
        Some(Body::Function { name: name.text.clone(), body: Rc::new(body) })
    }

    fn compound(&mut self) -> Option<Body> {
        let mut sum = Word::default();
        if self.eat_arithmetic(&mut sum)? {
            Some(Body::Test(vec![sum]))
        } else if self.eat("(") {
            self.list().filter(|_| self.eat(")")).map(Body::Subshell)
        } else if self.eat_keyword("{") {
            self.list_until("}").map(Body::Group)
        } else if self.eat_keyword("[[") {
            self.test()
        } else if self.eat_keyword("if") {
            self.conditional()
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            Some(Body::While { condition: self.list_until("do")?, body: self.list_until("done")? })
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()
        } else if self.eat_keyword("case") {
            self.case()
        } else {
            self.require_keyword("function")?;
            let name = self.next_word()?;
            self.eat_empty_brackets();
            self.function(&name)
        }
    }

    fn test(&mut self) -> Option<Body> {
        let mut words = Vec::new();
        while !self.eat_keyword("]]") {
            match self.peek()? {
                _ if self.at_word() => words.push(self.word()?),
                '\n' => self.skip_lines()?,
                ';' => return None,
                _ => drop(self.take()),
            }
            self.skip_spaces();
        }
        Some(Body::Test(words))
    }

    fn conditional(&mut self) -> Option<Body> {
        let mut branches = vec![(self.list_until("then")?, self.list()?)];
        while self.eat_keyword("elif") {
            branches.push((self.list_until("then")?, self.list()?));
        }
        let otherwise = if self.eat_keyword("else") { self.list()? } else { List::default() };
        self.require_keyword("fi")?;
        Some(Body::If { branches, otherwise })
    }

    fn for_loop(&mut self) -> Option<Body> {
        let (mut words, mut header) = (Vec::new(), Word::default());
        self.skip_blanks();
        if self.eat_arithmetic(&mut header)? {
            words.push(header);
        } else {
            self.next_word()?;
            self.skip_lines()?;
            if self.eat_keyword("in") {
                self.skip_blanks();
                while self.at_word() {
                    words.push(self.next_word()?);
                }
            }
        }
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        let closer = if self.eat_keyword("{") {
            "}"
        } else {
            self.require_keyword("do").map(|()| "done")?
        };
        Some(Body::For { words, body: self.list_until(closer)? })
    }

    fn case(&mut self) -> Option<Body> {
        let (subject, mut arms) = (self.next_word()?, Vec::new());
        self.skip_lines()?;
        self.require_keyword("in")?;
        self.skip_lines()?;
        while !self.eat_keyword("esac") {
            self.eat("(");
            let mut patterns = vec![self.next_word()?];
            while self.eat("|") {
                patterns.push(self.next_word()?);
            }
            self.require(")")?;
            arms.push((patterns, self.list()?));
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&") || self.at_keyword("esac")) {
                return None;
            }
            self.skip_lines()?;
        }
        Some(Body::Case { subject, arms })
    }
}
