//! A rule as a sentence, made from its typed form.

use crate::automaton::Bounds;
use crate::compile::{
    EVERY_STEP, MatcherId, Noun, Order, Part, PartKind, PathForm, PathItem, Program, Rule,
};
use crate::text::{exact_percent, list, within_steps};

pub fn english(rule: &Rule, program: &Program) -> String {
    let mut clause = Describer(program).part(&rule.root);
    if let Some(per) = &rule.per {
        clause = format!(
            "for each {}, {clause}",
            list(per.keys.iter().map(|key| list(key, "or else")), "and")
        );
    }
    let mut letters = clause.chars();
    let sentence: String =
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect();
    let runs = if rule.of_triggered { "the runs that trigger it" } else { "runs" };
    let share = rule
        .threshold
        .map(|share| format!(" This must hold in {} of {runs}.", exact_percent(share)));
    let consequence = match (rule.asks, rule.warn) {
        (true, _) => " A guard asks before a call breaks it, and a check only warns.",
        (_, true) => " Breaking it is only a warning.",
        _ => "",
    };
    format!("{sentence}.{}{consequence}", share.unwrap_or_default())
}

struct Describer<'s>(&'s Program);

impl Describer<'_> {
    fn noun(&self, matcher: MatcherId) -> &Noun {
        &self.0.matcher(matcher).noun
    }

    fn part(&self, part: &Part) -> String {
        let nested = |part: &Part| {
            if part.children().is_empty() {
                self.part(part)
            } else {
                format!("({})", self.part(part))
            }
        };
        let joined = |parts: &[Part], word| parts.iter().map(nested).collect::<Vec<_>>().join(word);
        let clause = |limit: Option<MatcherId>, words: &str| {
            limit.map(|limit| format!(" {words} {}", self.noun(limit))).unwrap_or_default()
        };
        match &part.kind {
            PartKind::Order(Order { earlier, later, since, separate_batches }) => {
                let batch = if *separate_batches { ", not issued in the same batch" } else { "" };
                format!(
                    "every {} has an earlier {}{}{batch}",
                    self.noun(*later),
                    self.noun(*earlier),
                    clause(*since, "since the latest")
                )
            }
            PartKind::Response { cause, effect, within } => {
                let deadline = within_steps(*within);
                format!(
                    "every {} is followed by {}{deadline}",
                    self.noun(*cause),
                    self.noun(*effect).with_article()
                )
            }
            PartKind::Count { of, bounds } => self.count(*of, *bounds),
            PartKind::Path { items, form } => self.path(items, *form),
            PartKind::After(scope) => {
                format!(
                    "after each {}{}, {}",
                    self.noun(scope.anchor),
                    clause(scope.limit, "and until the next"),
                    self.part(&scope.body)
                )
            }
            PartKind::Before(scope) => {
                format!(
                    "before each {}{}, {}",
                    self.noun(scope.anchor),
                    clause(scope.limit, "and from the latest"),
                    self.part(&scope.body)
                )
            }
            PartKind::Data(rule) => rule.english(&|matcher| self.noun(matcher).to_string()),
            PartKind::Fact(_) => format!("the run's facts satisfy `{}`", self.0.text(part.span)),
            PartKind::Surfaced(_) => {
                "if a step fails, the output says that something went wrong".to_owned()
            }
            PartKind::Not(inner) => format!("it is not the case that {}", nested(inner)),
            PartKind::And(parts) => joined(parts, ", and "),
            PartKind::Or(parts) => format!("either {}", joined(parts, ", or ")),
            PartKind::If(pair) => format!("if {}, then {}", nested(&pair[0]), self.part(&pair[1])),
        }
    }

    fn count(&self, of: MatcherId, bounds: Bounds) -> String {
        let amount = match bounds {
            Bounds::Range { from: 0, until: Some(1) } => {
                return format!("there is no {}", self.noun(of));
            }
            Bounds::Range { from: 1, until: None } => {
                return format!("there is at least one {}", self.noun(of));
            }
            Bounds::Range { until: Some(0), .. } => "less than 0".to_owned(),
            Bounds::Range { from, until: None } => format!("at least {from}"),
            Bounds::Range { from: 0, until: Some(until) } => format!("at most {}", until - 1),
            Bounds::Range { from, until: Some(until) } if until == from + 1 => {
                format!("exactly {from}")
            }
            Bounds::Range { from, until: Some(until) } => format!("from {from} to {}", until - 1),
            Bounds::Except(banned) => format!("not {banned}"),
        };
        if of == EVERY_STEP {
            format!("the number of steps is {amount}")
        } else {
            format!("the count of {} is {amount}", self.noun(of))
        }
    }

    fn path(&self, items: &[PathItem], form: PathForm) -> String {
        let item =
            |item: &PathItem| match (self.noun(item.matcher).with_article(), item.min, item.max) {
                _ if item.matcher == EVERY_STEP => "any steps".to_owned(),
                (noun, 1, Some(1)) => noun,
                (noun, 0, Some(1)) => format!("perhaps {noun}"),
                (noun, min, None) => format!("{noun} {min} or more times"),
                (noun, min, Some(max)) if min == max => format!("{noun} {min} times"),
                (noun, min, Some(max)) => format!("{noun} {min} to {max} times"),
            };
        match (form, items) {
            (_, []) => "there is no step".to_owned(),
            (PathForm::Only, [allowed, ..]) => {
                format!("every step is {}", self.noun(allowed.matcher).with_article())
            }
            (PathForm::First(step), _) => {
                format!("the first step is {}", self.noun(step).with_article())
            }
            (PathForm::Last(step), _) => {
                format!("the last step is {}", self.noun(step).with_article())
            }
            (PathForm::Listed, _) => format!(
                "the steps are {}, and nothing else",
                items.iter().map(item).collect::<Vec<_>>().join(", then ")
            ),
        }
    }
}
