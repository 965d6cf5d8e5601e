//! Random rules and runs, small enough for the model to search.

use fastrand::Rng;

use super::script::{Command, PROGRAMS};
use super::{Event, Matcher, Rule, Statement};

const OPERATORS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

pub struct Generator {
    random: Rng,
    /// Each rule uses one of status, conditions and batches, which keeps the model's search small.
    theme: u8,
    /// Steps have scripts, and most matchers are `sh` or `writes`.
    has_commands: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), theme: (seed % 4) as u8, has_commands: false }
    }

    pub fn with_commands(seed: u64) -> Self {
        Self { theme: [1, 1, 0, 3][(seed % 4) as usize], has_commands: true, ..Self::new(seed) }
    }

    fn maybe<T>(&mut self, one_in: u8, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.random.u8(..one_in) == 0).then(|| make(self))
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn steps(&mut self) -> Matcher {
        if self.has_commands && self.random.u8(..8) > 0 {
            return self.commands();
        }
        match (self.random.u8(..12), self.theme) {
            (0, _) => Matcher::Any,
            (1, _) => Matcher::Either(Box::new([self.steps(), self.steps()])),
            (2, _) => Matcher::Except(Box::new([Matcher::Any, self.steps()])),
            (3..6, 1) => Matcher::Status(self.random.bool(), Box::new(self.steps())),
            (3..6, 2) => Matcher::Large(Box::new(self.steps())),
            _ => Matcher::Name(self.pick(&["a", "b"])),
        }
    }

    fn commands(&mut self) -> Matcher {
        match (self.random.u8(..16), self.theme) {
            (0, _) => Matcher::Either(Box::new([self.commands(), self.steps()])),
            (1, _) => Matcher::Except(Box::new([self.commands(), self.steps()])),
            (kind @ 2..8, 1) => Matcher::Status(kind > 2, Box::new(self.commands())),
            _ => Matcher::Does(self.pick(&PROGRAMS)),
        }
    }

    fn script(&mut self) -> Vec<Command> {
        let length = if self.has_commands { self.random.usize(..5) } else { 0 };
        let command = |_| Command {
            program: self.pick(&PROGRAMS),
            is_piped: self.random.u8(..6) == 0,
            is_chained: self.random.u8(..3) > 0,
        };
        (0..length).map(command).collect()
    }

    fn matcher(&mut self) -> Matcher {
        self.maybe(7, |_| Matcher::User).unwrap_or_else(|| self.steps())
    }

    pub fn regular(&mut self, depth: u8) -> Rule {
        let pair = |this: &mut Self| Box::new([this.regular(depth - 1), this.regular(depth - 1)]);
        match self.random.u8(..if depth == 0 { 12 } else { 22 }) {
            0..3 => {
                let apart = self.theme == 3 && self.random.u8(..4) > 0;
                Rule::Order {
                    a: self.matcher(),
                    b: self.matcher(),
                    apart,
                    since: self.maybe(3, Self::matcher),
                }
            }
            3 | 4 => {
                let within = self.maybe(2, |this| this.random.usize(1..4));
                Rule::Response { a: self.matcher(), b: self.matcher(), within }
            }
            5 => self.pick(&[Rule::Called as fn(_) -> _, Rule::Never])(self.matcher()),
            6 => self.pick(&[Rule::Only as fn(_) -> _, Rule::First, Rule::Last])(self.steps()),
            7 | 8 => Rule::Count(
                self.maybe(2, Self::matcher),
                self.pick(&OPERATORS),
                self.random.i64(0..3),
            ),
            9..12 => Rule::Path((0..self.random.usize(1..4)).map(|_| self.path_item()).collect()),
            12..15 => Rule::After(
                self.matcher(),
                self.maybe(2, Self::matcher),
                Box::new(self.regular(depth - 1)),
            ),
            15 | 16 => Rule::Before(
                self.matcher(),
                self.maybe(2, Self::matcher),
                Box::new(self.regular(depth - 1)),
            ),
            17 => Rule::Not(Box::new(self.regular(depth - 1))),
            18 | 19 => Rule::And(pair(self)),
            20 => Rule::Or(pair(self)),
            _ => Rule::If(pair(self)),
        }
    }

    fn path_item(&mut self) -> (Option<Matcher>, usize, Option<usize>) {
        let (min, max) = self.pick(&[
            (1, Some(1)),
            (1, Some(1)),
            (0, Some(2)),
            (1, None),
            (0, None),
            (2, Some(3)),
            (2, None),
        ]);
        self.maybe(3, |_| (None, 0, None)).unwrap_or_else(|| (Some(self.steps()), min, max))
    }

    fn data(&mut self) -> Rule {
        let (times, by_name, except) =
            (self.random.usize(2..4), self.random.u8(..3) > 0, self.maybe(3, Self::steps));
        match self.random.u8(..9) {
            0 | 1 => Rule::Loop { times, by_name, except },
            2 | 3 => Rule::Repeat {
                times,
                within: self.maybe(2, |this| times + this.random.usize(..3)),
                by_name,
                except,
            },
            4 | 5 => Rule::Sum(self.steps(), self.pick(&OPERATORS), self.random.i64(0..6)),
            6 | 7 => Rule::From(self.steps(), self.matcher()),
            _ => Rule::Cost(self.random.i64(0..2)),
        }
    }

    /// A rule with at least one part that is not regular.
    pub fn mixed(&mut self, depth: u8) -> Rule {
        if depth == 0 || self.random.bool() {
            return self.data();
        }
        let other = if self.random.bool() { self.data() } else { self.regular(0) };
        let mut pair = Box::new([self.mixed(depth - 1), other]);
        self.random.shuffle(&mut pair[..]);
        self.pick(&[Rule::And as fn(_) -> _, Rule::And, Rule::Or, Rule::If, |pair| {
            Rule::Not(Box::new(Rule::Or(pair)))
        }])(pair)
    }

    pub fn keyed(&mut self) -> Statement {
        Statement {
            rule: if self.random.bool() { self.regular(1) } else { self.mixed(1) },
            per: true,
        }
    }

    pub fn run(&mut self, longest: usize) -> Vec<Event> {
        let mut batch = 0;
        let length = self.random.usize(..=longest);
        let event = |_| {
            let tool = self.pick(&[Some("a"), Some("a"), Some("b"), Some("b"), Some("c"), None]);
            batch += usize::from(self.random.u8(..3) > 0);
            let k = self.pick::<&[i64]>(&[&[], &[1], &[1], &[2], &[2], &[3], &[1, 2, 1]]).to_vec();
            let (x, says) = (
                self.pick(&[None, Some(1), Some(2), Some(2)]),
                self.pick(&[None, Some(1), Some(2)]),
            );
            let ok = self.pick(&[None, Some(true), Some(false)]);
            let script = tool.map(|_| self.script()).unwrap_or_default();
            Event { tool, ok: tool.and(ok), batch, x: tool.and(x), k, says, script, portion: None }
        };
        (0..length).map(event).collect()
    }
}
