//! The language reference, word for word. A witness is found by trying continuations.

use super::script::{Command, PROGRAMS, Place};
use super::{Event, Matcher, Rule, Statement};

/// `None` if the statement holds; else the witness's index, or the run's length for its end.
/// Continuations of up to `reach` events are tried.
pub fn witness(statement: &Statement, run: &[Event], reach: usize) -> Option<usize> {
    let rule = &statement.rule;
    let in_group = |group: Vec<usize>| {
        let events: Vec<Event> = group.iter().map(|&index| run[index].clone()).collect();
        let heard = |event: &Event| {
            event.tool.is_some() || rule.matchers().iter().any(|m| m.matches(event))
        };
        let is_doomed = |&last: &usize| {
            heard(&events[last]) && rule.decided(&events[..=last], reach) == Some(false)
        };
        (!rule.holds(&events))
            .then(|| (0..events.len()).find(is_doomed).map_or(run.len(), |last| group[last]))
    };
    if !statement.per {
        return in_group((0..run.len()).collect());
    }
    let is_member = |event: &Event, key: Option<i64>| match key {
        Some(key) => event.k.contains(&key),
        None => event.k.is_empty() && rule.matchers().iter().any(|m| m.matches(event)),
    };
    let keys = [None, Some(1), Some(2), Some(3)].into_iter();
    let keys =
        keys.filter(|&key| run.iter().any(|event| event.tool.is_some() && is_member(event, key)));
    let group = |key| {
        (0..run.len()).filter(|&i| run[i].tool.is_none() || is_member(&run[i], key)).collect()
    };
    keys.filter_map(|key| in_group(group(key))).min()
}

impl Event {
    /// What `unset is ok` makes of an event that has ended.
    pub fn with_unset_as_ok(self) -> Self {
        Self { ok: self.tool.and(self.ok.or(Some(true))), ..self }
    }
}

/// What follows `place` in the event at `i`, up to the next `until`.
fn after(run: &[Event], (i, place): (usize, Place), until: &Option<Matcher>) -> Vec<Event> {
    let limits = |j: usize| until.iter().flat_map(move |m| m.places(&run[j], None));
    let mut stretch = Vec::new();
    if let Some(at) = place {
        let end = limits(i).flatten().find(|&limit| limit > at);
        stretch.push(run[i].cut(at + 1, end, false));
        if end.is_some() {
            return stretch;
        }
    }
    for (j, event) in run.iter().enumerate().skip(i + 1) {
        if let Some(limit) = limits(j).next() {
            stretch.extend(limit.map(|_| event.cut(0, limit, false)));
            break;
        }
        stretch.push(event.clone());
    }
    stretch
}

/// What precedes `place` in the event at `j`, from the latest `since`.
fn before(run: &[Event], (j, place): (usize, Place), since: &Option<Matcher>) -> Vec<Event> {
    let limits = |i: usize| since.iter().flat_map(move |m| m.places(&run[i], None));
    if let Some(start) = limits(j).flatten().filter(|&at| Some(at) < place).max() {
        return vec![run[j].cut(start, place, false)];
    }
    let mut stretch = match (0..j).rev().find_map(|i| Some((i, limits(i).max()?))) {
        Some((i, Some(start))) => [&[run[i].cut(start, None, true)], &run[i + 1..j]].concat(),
        Some((i, None)) => run[i..j].to_vec(),
        None => run[..j].to_vec(),
    };
    stretch.extend(place.map(|_| run[j].cut(0, place, false)));
    stretch
}

pub fn compare(left: i64, operator: &str, right: i64) -> bool {
    (operator.contains('<') && left < right)
        || (operator.contains('>') && left > right)
        || (if operator == "!=" { left != right } else { operator.contains('=') && left == right })
}

fn fits(items: &[(Option<Matcher>, usize, Option<usize>)], steps: &[&Event]) -> bool {
    let Some(((matcher, min, max), rest)) = items.split_first() else { return steps.is_empty() };
    let matching =
        steps.iter().take_while(|step| matcher.as_ref().is_none_or(|m| m.matches(step))).count();
    (*min..=matching.min(max.unwrap_or(usize::MAX))).any(|taken| fits(rest, &steps[taken..]))
}

impl Rule {
    fn holds(&self, run: &[Event]) -> bool {
        let steps = || run.iter().filter(|event| event.is_step());
        let at = |m: &Matcher| (0..run.len()).filter(|&i| m.matches(&run[i])).collect::<Vec<_>>();
        let places = |m: &Matcher| {
            let of_event = |i| m.places(&run[i], None).into_iter().map(move |place| (i, place));
            (0..run.len()).flat_map(of_event).collect::<Vec<_>>()
        };
        let follows = |m: &Matcher, (i, place): (usize, Place)| {
            place.is_some() && m.places(&run[i], None).into_iter().any(|other| other > place)
        };
        let calls = |by_name: bool, except: &Option<Matcher>| {
            let kept = steps().filter(|step| !except.as_ref().is_some_and(|m| m.matches(step)));
            kept.map(|step| (step.tool, (!by_name).then_some((step.x, &step.k))))
                .collect::<Vec<_>>()
        };
        match self {
            Self::Order { a, b, apart, since } => places(b).into_iter().all(|(j, place)| {
                let own = a.last_before(&run[j], place).filter(|_| !apart);
                let reset = since.as_ref().and_then(|c| c.last_before(&run[j], place));
                if own.or(reset).is_some() {
                    return own >= reset;
                }
                let together =
                    |i: usize| run[i].is_step() && run[j].is_step() && run[i].batch == run[j].batch;
                let is_cancelled = |(i, place): (usize, Place)| {
                    since.iter().any(|c| {
                        follows(c, (i, place)) || run[i + 1..j].iter().any(|e| c.matches(e))
                    })
                };
                places(a)
                    .into_iter()
                    .any(|it| it.0 < j && !is_cancelled(it) && !(*apart && together(it.0)))
            }),
            Self::Response { a, b, within } => places(a).into_iter().all(|(i, place)| {
                let steps_between =
                    |j: usize| run[i + 1..j].iter().filter(|event| event.is_step()).count();
                follows(b, (i, place))
                    || (i + 1..run.len())
                        .any(|j| b.matches(&run[j]) && within.is_none_or(|n| steps_between(j) < n))
            }),
            Self::Called(m) => !at(m).is_empty(),
            Self::Never(m) => at(m).is_empty(),
            Self::Only(m) => steps().all(|step| m.matches(step)),
            Self::First(m) => steps().next().is_some_and(|step| m.matches(step)),
            Self::Last(m) => steps().next_back().is_some_and(|step| m.matches(step)),
            Self::Count(m, op, n) => {
                compare(at(m.as_ref().unwrap_or(&Matcher::Any)).len() as i64, op, *n)
            }
            Self::Path(items) => fits(items, &steps().collect::<Vec<_>>()),
            Self::After(a, until, body) => {
                places(a).into_iter().all(|anchor| body.holds(&after(run, anchor, until)))
            }
            Self::Before(b, since, body) => {
                places(b).into_iter().all(|anchor| body.holds(&before(run, anchor, since)))
            }
            Self::Not(inner) => !inner.holds(run),
            Self::And(pair) => pair[0].holds(run) && pair[1].holds(run),
            Self::Or(pair) => pair[0].holds(run) || pair[1].holds(run),
            Self::If(pair) => !pair[0].holds(run) || pair[1].holds(run),
            Self::Loop { times, by_name, except } => (1..=32).all(|block| {
                let calls = calls(*by_name, except);
                !calls
                    .windows(block * times)
                    .any(|stretch| stretch.chunks(block).all(|round| *round == stretch[..block]))
            }),
            Self::Repeat { times, within, by_name, except } => {
                let calls = calls(*by_name, except);
                let window =
                    |start: usize| calls[start..].iter().take(within.unwrap_or(usize::MAX));
                (0..calls.len()).all(|start| {
                    window(start).filter(|call| **call == calls[start]).count() < *times
                })
            }
            Self::Sum(m, op, n) => {
                let sum = |end: usize| {
                    run[..end].iter().filter(|e| m.matches(e)).filter_map(|e| e.x).sum()
                };
                compare(sum(run.len()), op, *n)
                    && (!op.starts_with('<') || (0..run.len()).all(|i| compare(sum(i + 1), op, *n)))
            }
            Self::From(m, source) => at(m).into_iter().all(|j| {
                run[j].x.is_none()
                    || run[..j].iter().any(|event| source.matches(event) && event.says == run[j].x)
            }),
            Self::Cost(n) => 1 <= *n,
        }
    }

    /// The answer, if the run so far settles it.
    fn decided(&self, run: &[Event], reach: usize) -> Option<bool> {
        let or = |a: Option<bool>, b: Option<bool>| {
            if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) }
        };
        let not = |answer: Option<bool>| answer.map(|answer| !answer);
        let side = |rule: &Self| rule.decided(run, reach);
        match self {
            _ if self.is_regular() => {
                let (now, letters) = (self.holds(run), self.letters());
                let changes = |reach| self.can_become(!now, &mut run.to_vec(), &letters, reach);
                (!(1..=reach).any(changes)).then_some(now)
            }
            Self::Not(inner) => not(side(inner)),
            Self::And(pair) => not(or(not(side(&pair[0])), not(side(&pair[1])))),
            Self::Or(pair) => or(side(&pair[0]), side(&pair[1])),
            Self::If(pair) => or(not(side(&pair[0])), side(&pair[1])),
            Self::Sum(_, op, _)
                if !op.starts_with('<') || run.iter().all(|event| event.tool.is_none()) =>
            {
                None
            }
            Self::Cost(_) => None,
            _ => (!self.holds(run)).then_some(false),
        }
    }

    fn can_become(
        &self,
        wanted: bool,
        run: &mut Vec<Event>,
        letters: &[Event],
        length: usize,
    ) -> bool {
        if length == 0 {
            return self.holds(run) == wanted;
        }
        let batch = run.iter().rfind(|event| event.tool.is_some()).map_or(0, |step| step.batch);
        letters.iter().any(|letter| {
            run.push(Event { batch: batch + letter.batch, ..letter.clone() });
            let found = self.can_become(wanted, run, letters, length - 1);
            run.pop();
            found
        })
    }

    /// One event for each way that the rule's matchers can see one. `batch` is an increment.
    fn letters(&self) -> Vec<Event> {
        let (matchers, batches) =
            (self.matchers(), if self.to_string().contains("<<") { 0..2 } else { 1..2 });
        let mut scripts = vec![Vec::new()];
        if ["sh(", "writes"].iter().any(|word| self.to_string().contains(word)) {
            let command = |program| Command { program, is_piped: false, is_chained: true };
            for first in PROGRAMS.map(command) {
                scripts.push(vec![first]);
                scripts.extend(PROGRAMS.map(|second| vec![first, command(second)]));
            }
        }
        let mut letters = std::collections::BTreeMap::new();
        for tool in [Some("a"), Some("b"), Some("c"), None] {
            for (ok, x) in [(None, 1), (Some(true), 1), (Some(false), 1), (None, 2)] {
                for batch in batches.clone() {
                    for script in
                        scripts.iter().filter(|it| tool.is_some() || it.is_empty()).cloned()
                    {
                        let event = Event {
                            tool,
                            ok,
                            batch,
                            x: Some(x),
                            k: Vec::new(),
                            says: None,
                            script,
                            portion: None,
                        };
                        let seen = Vec::from_iter(matchers.iter().map(|m| m.places(&event, None)));
                        if tool.is_some() || seen.iter().any(|places| !places.is_empty()) {
                            letters.insert((seen, tool.map(|_| batch)), event);
                        }
                    }
                }
            }
        }
        letters.into_values().collect()
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::After(_, _, inner) | Self::Before(_, _, inner) | Self::Not(inner) => {
                std::slice::from_ref(inner)
            }
            Self::And(pair) | Self::Or(pair) | Self::If(pair) => &pair[..],
            _ => &[],
        }
    }

    fn is_regular(&self) -> bool {
        let is_data = matches!(
            self,
            Self::Loop { .. }
                | Self::Repeat { .. }
                | Self::Sum(..)
                | Self::From(..)
                | Self::Cost(_)
        );
        !is_data && self.parts().iter().all(Self::is_regular)
    }

    /// The matchers written in the rule. `only` counts as naming every step.
    fn matchers(&self) -> Vec<&Matcher> {
        let own: Vec<&Matcher> = match self {
            Self::Order { a, b, since, .. } => [a, b].into_iter().chain(since).collect(),
            Self::Response { a, b, .. } | Self::From(a, b) => vec![a, b],
            Self::Called(m)
            | Self::Never(m)
            | Self::First(m)
            | Self::Last(m)
            | Self::Sum(m, ..) => vec![m],
            Self::Only(m) => vec![m, &Matcher::Any],
            Self::Count(m, ..) => m.iter().collect(),
            Self::Path(items) => items.iter().filter_map(|item| item.0.as_ref()).collect(),
            Self::After(m, limit, _) | Self::Before(m, limit, _) => {
                [m].into_iter().chain(limit).collect()
            }
            _ => Vec::new(),
        };
        own.into_iter().chain(self.parts().iter().flat_map(Self::matchers)).collect()
    }
}
