//! The rules with a window of time, read literally.

use fastrand::Rng;
use serde_json::{Value, json};

/// A step, or with the name `user` a message.
#[derive(Clone, Copy, Debug)]
pub struct Timed {
    name: &'static str,
    time: Option<i64>,
    batch: usize,
    x: i64,
    key: u8,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Order { apart: bool },
    Response,
    Count(i64),
    Sum(i64),
}

#[derive(Clone, Copy, Debug)]
struct Scope {
    is_after: bool,
    anchor: &'static str,
    limit: Option<&'static str>,
}

#[derive(Debug)]
pub struct WindowRule {
    form: Form,
    a: &'static str,
    b: &'static str,
    seconds: i64,
    scope: Option<Scope>,
    per: bool,
}

/// Events with their places in the run.
type Events = [(usize, Timed)];

const NAMES: [&str; 6] = ["a", "a", "b", "b", "c", "user"];
const END: usize = usize::MAX;

impl WindowRule {
    pub fn random(random: &mut Rng) -> Self {
        let [a, b, anchor, limit] = [(); 4].map(|()| random.choice(NAMES).unwrap());
        let form = match random.u8(..6) {
            0 | 1 => Form::Order { apart: random.bool() },
            2 | 3 => Form::Response,
            4 => Form::Count(random.i64(0..3)),
            _ => Form::Sum(random.i64(0..5)),
        };
        let scope =
            Scope { is_after: random.bool(), anchor, limit: random.bool().then_some(limit) };
        let scope = (random.u8(..3) == 0).then_some(scope);
        Self { form, a, b, seconds: random.i64(0..6), scope, per: random.u8(..3) == 0 }
    }

    /// The clock may go backwards, unless each stretch of a scope would have its own idea of that.
    pub fn random_run(&self, random: &mut Rng) -> Vec<Timed> {
        let (mut now, mut batch, least) = (0, 0, if self.scope.is_some() { 0 } else { -2 });
        let length = random.usize(..9);
        let event = |_| {
            let name = random.choice(NAMES).unwrap();
            now += random.i64(least..4);
            batch += usize::from(random.bool());
            let time = (random.u8(..25) > 0).then_some(now);
            Timed { name, time, batch, x: random.i64(0..4), key: random.u8(..2) }
        };
        (0..length).map(event).collect()
    }

    /// The witness's index, which for the end is the run's length.
    pub fn witness(&self, run: &[Timed]) -> Option<usize> {
        let group = |key: Option<u8>| {
            let is_in =
                |(_, it): &(usize, Timed)| it.name == "user" || key.is_none_or(|key| it.key == key);
            self.in_scope(&Vec::from_iter(run.iter().copied().enumerate().filter(is_in)))
        };
        let keys = run.iter().filter(|event| event.name != "user").map(|event| Some(event.key));
        let witness = if self.per { keys.filter_map(group).min() } else { group(None) };
        witness.map(|witness| witness.min(run.len()))
    }

    fn in_scope(&self, events: &Events) -> Option<usize> {
        let Some(Scope { is_after, anchor, limit }) = self.scope else { return self.plain(events) };
        let is_limit = |(_, event): &(usize, Timed)| Some(event.name) == limit;
        let of_anchor = |at: usize| {
            if !is_after {
                let start = events[..at].iter().rposition(is_limit).unwrap_or(0);
                return self.plain(&events[start..at]).map(|_| events[at].0);
            }
            let rest = &events[at + 1..];
            match rest.iter().position(is_limit) {
                Some(end) => self.plain(&rest[..end]).map(|witness| witness.min(rest[end].0)),
                None => self.plain(rest),
            }
        };
        (0..events.len()).filter(|&at| events[at].1.name == anchor).filter_map(of_anchor).min()
    }

    fn plain(&self, events: &Events) -> Option<usize> {
        let has_b = matches!(self.form, Form::Order { .. } | Form::Response);
        let event = |at: usize| events[at].1;
        let is = |at: usize, name: &str| event(at).name == name;
        let is_selected = |at: usize| is(at, self.a) || (has_b && is(at, self.b));
        let clock = |at: usize| {
            let read = (0..=at).filter(|&it| is_selected(it) || !is(it, "user"));
            read.filter_map(|it| event(it).time).max().unwrap_or_default()
        };
        let is_near = |earlier: usize, later: usize| clock(later) - clock(earlier) <= self.seconds;
        let is_waiting = |cause: usize, before: usize| {
            is(cause, self.a) && !(cause + 1..before).any(|it| is(it, self.b) && is_near(cause, it))
        };
        let window = |at: usize| (0..=at).filter(move |&it| is(it, self.a) && is_near(it, at));
        let amount = |at: usize| if is(at, "user") { 0 } else { event(at).x };
        let breaks = |&at: &usize| match self.form {
            _ if is_selected(at) && event(at).time.is_none() => true,
            Form::Order { apart } => {
                let is_apart =
                    |it| is(it, "user") || is(at, "user") || event(it).batch != event(at).batch;
                is(at, self.b) && !window(at).any(|it| it < at && (!apart || is_apart(it)))
            }
            Form::Response => {
                !is(at, "user") && (0..at).any(|it| is_waiting(it, at) && !is_near(it, at))
            }
            Form::Count(bound) => is(at, self.a) && window(at).count() as i64 > bound,
            Form::Sum(bound) => is(at, self.a) && window(at).map(amount).sum::<i64>() > bound,
        };
        let is_owed = matches!(self.form, Form::Response)
            && (0..events.len()).any(|cause| is_waiting(cause, events.len()));
        (0..events.len()).find(breaks).map(|at| events[at].0).or(is_owed.then_some(END))
    }
}

impl std::fmt::Display for WindowRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { a, b, seconds, .. } = self;
        if let Some(Scope { is_after, anchor, limit }) = self.scope {
            let (side, until) = if is_after { ("after", "until") } else { ("before", "since") };
            let limit = limit.map(|limit| format!(" {until} {limit}")).unwrap_or_default();
            write!(f, "{side} {anchor}{limit}: ")?;
        }
        match self.form {
            Form::Order { apart } => write!(f, "{a} {} {b}", if apart { "<<" } else { "<" }),
            Form::Response => write!(f, "{a} -> {b}"),
            Form::Count(bound) => write!(f, "count({a}) <= {bound}"),
            Form::Sum(bound) => write!(f, "sum({a}.x) <= {bound}"),
        }?;
        write!(f, " within {seconds}s{}", if self.per { " per k" } else { "" })
    }
}

impl Timed {
    pub fn run_json(events: &[Self]) -> Value {
        let event = |&Self { name, time, batch, x, key }| match name {
            "user" => json!({"role": "user", "text": "yes", "time": time}),
            _ => json!({"tool": name, "time": time, "batch": batch, "args": {"x": x, "k": key}}),
        };
        json!({"trajectory": Vec::from_iter(events.iter().map(event))})
    }
}
