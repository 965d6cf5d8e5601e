//! The language reference, word for word. A witness is found by trying continuations.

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

impl Matcher {
    fn matches(&self, event: &Event) -> bool {
        match self {
            Self::Name(name) => event.tool == Some(name),
            Self::Any => event.tool.is_some(),
            Self::User => event.tool.is_none(),
            Self::Status(ok, inner) => inner.matches(event) && event.ok == Some(*ok),
            Self::Large(inner) => inner.matches(event) && event.x > Some(1),
            Self::Either(pair) => pair[0].matches(event) || pair[1].matches(event),
            Self::Except(pair) => pair[0].matches(event) && !pair[1].matches(event),
        }
    }
}

fn compare(left: i64, operator: &str, right: i64) -> bool {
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
        let steps = || run.iter().filter(|event| event.tool.is_some());
        let at = |m: &Matcher| (0..run.len()).filter(|&i| m.matches(&run[i])).collect::<Vec<_>>();
        let latest = |m: &Option<Matcher>, end: usize| {
            m.as_ref().and_then(|m| run[..end].iter().rposition(|e| m.matches(e)))
        };
        let calls = |by_name: bool, except: &Option<Matcher>| {
            let kept = steps().filter(|step| !except.as_ref().is_some_and(|m| m.matches(step)));
            kept.map(|step| (step.tool, (!by_name).then_some((step.x, &step.k))))
                .collect::<Vec<_>>()
        };
        match self {
            Self::Order { a, b, apart, since } => at(b).into_iter().all(|j| {
                let together = |i: usize| {
                    run[i].tool.and(run[j].tool).is_some() && run[i].batch == run[j].batch
                };
                (latest(since, j).unwrap_or(0)..j)
                    .any(|i| a.matches(&run[i]) && !(*apart && together(i)))
            }),
            Self::Response { a, b, within } => at(a).into_iter().all(|i| {
                let steps_between =
                    |j: usize| run[i + 1..j].iter().filter(|event| event.tool.is_some()).count();
                (i + 1..run.len())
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
            Self::After(a, until, body) => at(a).into_iter().all(|i| {
                let end = (i + 1..run.len())
                    .find(|&j| until.as_ref().is_some_and(|m| m.matches(&run[j])));
                body.holds(&run[i + 1..end.unwrap_or(run.len())])
            }),
            Self::Before(b, since, body) => {
                at(b).into_iter().all(|j| body.holds(&run[latest(since, j).unwrap_or(0)..j]))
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
        let mut letters = std::collections::BTreeMap::new();
        for tool in [Some("a"), Some("b"), Some("c"), None] {
            for (ok, x) in [(None, 1), (Some(true), 1), (Some(false), 1), (None, 2)] {
                for batch in batches.clone() {
                    let event = Event { tool, ok, batch, x: Some(x), k: Vec::new(), says: None };
                    let seen: Vec<bool> = matchers.iter().map(|m| m.matches(&event)).collect();
                    if tool.is_some() || seen.contains(&true) {
                        letters.insert((seen, tool.map(|_| batch)), event);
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
