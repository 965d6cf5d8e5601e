//! A slow, literal model of the language, which shares no code with the compiler.

mod calls;
mod evaluate;
mod generate;
mod print;
mod script;
mod values;
mod windows;

pub use calls::CallsCase;
pub use evaluate::witness;
pub use generate::Generator;
use script::{Command, Portion};
pub use values::Test;
pub use windows::{Timed, WindowRule};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// `None` for a user message.
    pub tool: Option<&'static str>,
    pub ok: Option<bool>,
    pub batch: usize,
    /// The arguments `x` and `k`, and the result or text.
    pub x: Option<i64>,
    pub k: Vec<i64>,
    pub says: Option<i64>,
    /// The argument `command`.
    pub script: Vec<Command>,
    /// What is left of a step that a scope has cut.
    pub portion: Option<Portion>,
}

#[derive(Clone, Debug)]
pub enum Matcher {
    Name(&'static str),
    /// `sh("p")`, or for the program `touch`, `writes "*.py"`.
    Does(&'static str),
    Any,
    User,
    Status(bool, Box<Matcher>),
    /// `M(x > 1)`
    Large(Box<Matcher>),
    Either(Box<[Matcher; 2]>),
    Except(Box<[Matcher; 2]>),
}

#[derive(Clone, Debug)]
pub enum Rule {
    Order {
        a: Matcher,
        b: Matcher,
        apart: bool,
        since: Option<Matcher>,
    },
    Response {
        a: Matcher,
        b: Matcher,
        within: Option<usize>,
    },
    Called(Matcher),
    Never(Matcher),
    Only(Matcher),
    First(Matcher),
    Last(Matcher),
    Count(Option<Matcher>, &'static str, i64),
    /// `None` is `...`.
    Path(Vec<(Option<Matcher>, usize, Option<usize>)>),
    After(Matcher, Option<Matcher>, Box<Rule>),
    Before(Matcher, Option<Matcher>, Box<Rule>),
    Not(Box<Rule>),
    And(Box<[Rule; 2]>),
    Or(Box<[Rule; 2]>),
    If(Box<[Rule; 2]>),
    Loop {
        times: usize,
        by_name: bool,
        except: Option<Matcher>,
    },
    Repeat {
        times: usize,
        within: Option<usize>,
        by_name: bool,
        except: Option<Matcher>,
    },
    Sum(Matcher, &'static str, i64),
    From(Matcher, Matcher),
    /// `cost <= N`, on runs that cost 1.
    Cost(i64),
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub rule: Rule,
    /// `per k[*]`
    pub per: bool,
}
