//! Computed tests, word for word: whole numbers over a denominator, and `last` as a search backwards.

use std::fmt::{Display, Formatter, Result};

use fastrand::Rng;

use super::{Event, Matcher};

/// A numerator, and a denominator above 0.
type Fraction = (i128, i128);

#[derive(Debug)]
pub struct Test(Expr, &'static str, Expr);

#[derive(Debug)]
enum Expr {
    Number(i64),
    X,
    SumOfKeys,
    FinalKey,
    LargeKeys,
    Last(Matcher, By),
    Max(Box<[Expr; 2]>),
    Apply(char, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug)]
enum By {
    Unsaid,
    Keys,
    Any,
}

impl Test {
    pub fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let operator = random.choice(["==", "!=", "<", "<=", ">", ">="]).unwrap();
        let left = if random.bool() { Expr::X } else { Expr::field(random) };
        Self(left, operator, Expr::new(random, 2))
    }

    /// The rule with this test wherever it has `x > 1`.
    pub fn put_in(&self, rule: &str) -> String {
        rule.replace("(x > 1)", &format!("({} {} {})", self.0, self.1, self.2))
    }

    /// The run in which `x > 1` holds just where this test does in `run`.
    pub fn as_x(&self, run: &[Event], has_per: bool) -> Vec<Event> {
        let holds = |at| {
            let (left, right) = (self.0.value(run, at, has_per)?, self.2.value(run, at, has_per)?);
            let (left, right) = (left.0 * right.1, right.0 * left.1);
            Some(super::evaluate::compare(left.cmp(&right) as i64, self.1, 0))
        };
        let mark = |(at, event): (usize, &Event)| Event {
            x: (event.is_step() && holds(at) == Some(true)).then_some(2),
            ..event.clone()
        };
        run.iter().enumerate().map(mark).collect()
    }
}

impl Expr {
    fn field(random: &mut Rng) -> Self {
        let name = Matcher::Name(random.choice(["a", "b"]).unwrap());
        let by = random.choice([By::Unsaid, By::Keys, By::Any]).unwrap();
        match random.u8(..9) {
            0 => Self::X,
            1 => Self::SumOfKeys,
            2 => Self::FinalKey,
            3 => Self::LargeKeys,
            4 => Self::Last(Matcher::Any, by),
            5 | 6 => Self::Last(name, by),
            _ => Self::Last(Matcher::Status(true, Box::new(name)), by),
        }
    }

    fn new(random: &mut Rng, depth: u8) -> Self {
        let pair = |random: &mut Rng| {
            let other =
                if random.bool() { Self::field(random) } else { Self::Number(random.i64(1..4)) };
            let mut pair = Box::new([Self::new(random, depth - 1), other]);
            random.shuffle(&mut pair[..]);
            pair
        };
        match random.u8(..if depth == 0 { 4 } else { 9 }) {
            0..4 => Self::field(random),
            4 => Self::Max(pair(random)),
            _ => Self::Apply(random.choice(['+', '-', '*', '/']).unwrap(), pair(random)),
        }
    }

    fn value(&self, run: &[Event], at: usize, has_per: bool) -> Option<Fraction> {
        let (event, whole) = (&run[at], |number: i64| (i128::from(number), 1));
        let both =
            |pair: &[Self; 2]| pair[0].value(run, at, has_per).zip(pair[1].value(run, at, has_per));
        Some(match self {
            Self::Number(number) => whole(*number),
            Self::X => whole(event.x?),
            Self::SumOfKeys => whole(event.k.iter().sum()),
            Self::FinalKey => whole(*event.k.last()?),
            Self::LargeKeys => whole(event.k.iter().filter(|&&key| key > 1).count() as i64),
            Self::Last(matcher, by) => {
                let is_keyed = matches!((by, has_per), (By::Keys, _) | (By::Unsaid, true));
                let fits = |it: &&Event| {
                    matcher.matches(it)
                        && (!is_keyed || it.k.iter().any(|key| event.k.contains(key)))
                };
                whole(run[..at].iter().rfind(fits)?.x?)
            }
            Self::Max(pair) => {
                both(pair).map(|(a, b)| if a.0 * b.1 > b.0 * a.1 { a } else { b })?
            }
            Self::Apply(operator, pair) => match (operator, both(pair)?) {
                ('+', (a, b)) => (a.0 * b.1 + b.0 * a.1, a.1 * b.1),
                ('-', (a, b)) => (a.0 * b.1 - b.0 * a.1, a.1 * b.1),
                ('*', (a, b)) => (a.0 * b.0, a.1 * b.1),
                (_, (_, (0, _))) => return None,
                (_, (a, b)) => (a.0 * b.1 * b.0.signum(), a.1 * b.0.abs()),
            },
        })
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::X => write!(f, ".x"),
            Self::SumOfKeys => write!(f, "sum(k[*])"),
            Self::FinalKey => write!(f, ".k[-1]"),
            Self::LargeKeys => write!(f, "len(k[?@ > 1])"),
            Self::Last(matcher, By::Unsaid) => write!(f, "last({matcher}).x"),
            Self::Last(matcher, By::Keys) => write!(f, "last({matcher} by k[*]).x"),
            Self::Last(matcher, By::Any) => write!(f, "last({matcher} by any).x"),
            Self::Max(pair) => write!(f, "max({}, {})", pair[0], pair[1]),
            Self::Apply(operator, pair) => write!(f, "({} {operator} {})", pair[0], pair[1]),
        }
    }
}
