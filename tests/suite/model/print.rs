//! The model's rules as spec text, and its runs as JSON.

use std::fmt::{Display, Formatter, Result};

use serde_json::{Value, json};

use super::{Event, Matcher, Rule, Statement};

fn clause(word: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!(" {word} {value}")).unwrap_or_default()
}

impl Display for Matcher {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Name(name) => write!(f, "{name}"),
            Self::Does("touch") => write!(f, r#"writes "*.py""#),
            Self::Does(program) => write!(f, r#"sh("{program}")"#),
            Self::Any => write!(f, "any"),
            Self::User => write!(f, "user"),
            Self::Status(ok, inner) => write!(f, "({} {inner})", if *ok { "ok" } else { "failed" }),
            Self::Large(inner) => write!(f, "{inner}(x > 1)"),
            Self::Either(pair) => write!(f, "({} | {})", pair[0], pair[1]),
            Self::Except(pair) => write!(f, "({} except {})", pair[0], pair[1]),
        }
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let same = |by_name: &bool, except: &Option<Matcher>| {
            clause("by", by_name.then_some("@name")) + &clause("except", except.as_ref())
        };
        match self {
            Self::Order { a, b, apart, since } => {
                write!(
                    f,
                    "{a} {} {b}{}",
                    if *apart { "<<" } else { "<" },
                    clause("since", since.as_ref())
                )
            }
            Self::Response { a, b, within } => write!(f, "{a} -> {b}{}", clause("within", *within)),
            Self::Called(m) => write!(f, "called {m}"),
            Self::Never(m) => write!(f, "never {m}"),
            Self::Only(m) => write!(f, "only {m}"),
            Self::First(m) => write!(f, "first {m}"),
            Self::Last(m) => write!(f, "last {m}"),
            Self::Count(Some(m), op, n) => write!(f, "count({m}) {op} {n}"),
            Self::Count(None, op, n) => write!(f, "steps {op} {n}"),
            Self::Path(items) => {
                let item =
                    |(matcher, min, max): &(Option<Matcher>, usize, Option<usize>)| match matcher {
                        Some(m) => format!(
                            "{m}{{{min},{}}}",
                            max.map(|max| max.to_string()).unwrap_or_default()
                        ),
                        None => "...".to_owned(),
                    };
                write!(f, "path [{}]", items.iter().map(item).collect::<Vec<_>>().join(", "))
            }
            Self::After(a, until, body) => {
                write!(f, "after {a}{}: {body}", clause("until", until.as_ref()))
            }
            Self::Before(b, since, body) => {
                write!(f, "before {b}{}: {body}", clause("since", since.as_ref()))
            }
            Self::Not(inner) => write!(f, "not ({inner})"),
            Self::And(pair) => write!(f, "({}) and ({})", pair[0], pair[1]),
            Self::Or(pair) => write!(f, "({}) or ({})", pair[0], pair[1]),
            Self::If(pair) => write!(f, "if ({}) then {}", pair[0], pair[1]),
            Self::Loop { times, by_name, except } => {
                write!(f, "no loop[{times}]{}", same(by_name, except))
            }
            Self::Repeat { times, within, by_name, except } => {
                write!(
                    f,
                    "no repeat[{times}]{}{}",
                    clause("within", *within),
                    same(by_name, except)
                )
            }
            Self::Sum(m, op, n) => write!(f, "sum({m}.x) {op} {n}"),
            Self::From(m, source) => write!(f, "{m}.x from {source}"),
            Self::Cost(n) => write!(f, "cost <= {n}"),
        }
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}{}", self.rule, if self.per { " per k[*]" } else { "" })
    }
}

impl Event {
    pub fn run_json(events: &[Self]) -> Value {
        json!({"cost": 1, "trajectory": events.iter().map(Self::json).collect::<Vec<_>>()})
    }

    fn json(&self) -> Value {
        let says =
            self.says.map_or("nothing".to_owned(), |value| format!("id {value}, not 1{value}"));
        let Some(tool) = self.tool else { return json!({"role": "user", "text": says}) };
        let mut args = json!({"k": self.k});
        if let Some(x) = self.x {
            args["x"] = x.into();
        }
        if !self.script.is_empty() {
            let words = self.script.iter().flat_map(|it| {
                let pipe = if it.is_piped { " a.py | tail" } else { " a.py" };
                [it.program, pipe, if it.is_chained { " && " } else { "; " }]
            });
            args["command"] = String::from_iter(words).trim_end_matches([' ', '&', ';']).into();
        }
        json!({"tool": tool, "args": args, "result": says, "ok": self.ok, "batch": self.batch})
    }
}
