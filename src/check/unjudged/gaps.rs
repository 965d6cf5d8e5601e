//! Which rules an unjudged answer matters to.
//!
//! Each matcher is given the answers that are certain. What is left of its formula could have
//! changed whether the event matches, and nothing else could.

use std::sync::Arc;

use super::{Cause, Read, Topic};
use crate::check::predicate::{Answer, cause};
use crate::check::status::StatusGap;
use crate::compile::{Atom, Expr, MatcherId, PartKind, Program, Root, Rule, Test, TestId, Trigger};
use crate::diagnostic::Span;
use crate::field::{Fields, Problem, Reached, Value, decide};
use crate::formula::Formula;
use crate::json::{Kind, quote};
use crate::run::Status;
use crate::text::{list, shorten};

const VALUE_CHARACTERS: usize = 60;

/// Something that one rule could not judge of an event, or of a run's facts.
#[derive(Clone, Debug)]
pub struct Gap {
    pub topic: Topic,
    pub span: Span,
    /// It may be why the rule was not triggered.
    pub could_trigger: bool,
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Origin {
    Name,
    List,
    Status,
    Test(TestId),
    Read(Arc<Read>),
}

/// What is known of the events of one class.
pub struct Answers<'e> {
    /// An atom's answer, where it is certain.
    pub certain: &'e dyn Fn(Atom) -> Option<bool>,
    /// The answer that the rules go by.
    pub assumed: &'e dyn Fn(Atom) -> bool,
    pub answer: &'e dyn Fn(TestId) -> Answer,
    pub status: Option<StatusGap>,
    /// The mentions that the name is like.
    pub near: &'e [usize],
    pub unread: Vec<(&'e Arc<Read>, Cause)>,
}

impl Answers<'_> {
    pub fn gaps(&self, program: &Program) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (index, rule) in program.rules.iter().enumerate() {
            for id in rule.all_matchers().filter(|&id| program.matcher(id).is_written) {
                let matcher = program.matcher(id);
                for atom in matcher.formula.assume(&self.certain).atoms() {
                    let Some((cause, origin, subject)) =
                        self.causes(atom, &matcher.formula, program)
                    else {
                        continue;
                    };
                    gaps.push(Gap {
                        topic: Topic { rule: index, cause, subject },
                        span: matcher.span,
                        could_trigger: could_trigger(rule, id),
                        origin,
                    });
                }
            }
        }
        for &(read, cause) in &self.unread {
            let is_possible = |&id: &MatcherId| {
                program.matcher(id).formula.evaluate(&mut &self.certain) != Some(false)
            };
            let rule = &program.rules[read.rule];
            if read.matchers.iter().any(is_possible) {
                gaps.push(Gap {
                    topic: Topic { rule: read.rule, cause, subject: subject(&read.fields, cause) },
                    span: read.span,
                    could_trigger: read
                        .matchers
                        .iter()
                        .any(|&id| is_possible(&id) && could_trigger(rule, id)),
                    origin: Origin::Read(Arc::clone(read)),
                });
            }
        }
        // A step counts once for a topic, however many of the rule's tests cannot judge it.
        gaps.sort_by(|a, b| (&a.topic, !a.could_trigger).cmp(&(&b.topic, !b.could_trigger)));
        gaps.dedup_by(|a, b| a.topic == b.topic);
        gaps
    }

    fn causes(
        &self,
        atom: Atom,
        matcher: &Formula<Atom>,
        program: &Program,
    ) -> Option<(Cause, Origin, String)> {
        match atom {
            Atom::Kind(_) => None,
            Atom::Name(set) => {
                let mut names = self.near.iter().filter_map(|&at| program.mentions.get_index(at));
                let (name, _) = names.find(|(name, _)| program.name_sets[set.0].has(name))?;
                Some((Cause::NearName, Origin::Name, name.text().to_owned()))
            }
            Atom::Status(_) => {
                let gap = self.status.filter(|_| !self.provides_for_unset(matcher))?;
                Some((gap.cause(), Origin::Status, String::new()))
            }
            Atom::Test(test) => {
                let cause = (self.answer)(test).cause?;
                Some((cause, Origin::Test(test), test_subject(program.test(test), cause)))
            }
        }
    }

    /// `@status == "unset"` and `a except failed a` are written for steps that have no status.
    fn provides_for_unset(&self, matcher: &Formula<Atom>) -> bool {
        let atoms = matcher.atoms();
        (self.assumed)(Atom::Status(Status::Unset))
            && (atoms.contains(&Atom::Status(Status::Unset))
                || !atoms.contains(&Atom::Status(Status::Ok)) && matcher.holds(self.assumed))
    }
}

fn could_trigger(rule: &Rule, id: MatcherId) -> bool {
    let mut conditions = rule.root.descendants().filter_map(|part| match &part.kind {
        PartKind::If(pair) => Some(&pair[0]),
        _ => None,
    });
    let is_trigger = |trigger: &Trigger| matches!(trigger, Trigger::Occurs(other) if *other == id);
    let triggers = rule.trigger.atoms();
    triggers.is_empty()
        || rule.recalls.contains(&id)
        || triggers.iter().any(is_trigger)
        || conditions.any(|condition| {
            condition
                .descendants()
                .any(|part| part.matchers().contains(&id) || matches!(part.kind, PartKind::Data(_)))
        })
}

fn test_subject(test: &Test, cause: Cause) -> String {
    match test {
        Test::Value(left, check) if !check.is_plain(left) => check.spell(left),
        Test::Value(field, _) => subject(std::slice::from_ref(field), cause),
        Test::Action(_) | Test::Order(_) => String::new(),
    }
}

fn subject(fields: &[Expr], cause: Cause) -> String {
    let name = |field: &Expr| match cause {
        Cause::NotJson => {
            field.fields().iter().map(|it| Expr::whole(it.root).to_string()).collect()
        }
        _ => vec![field.to_string()],
    };
    let names: indexmap::IndexSet<String> = fields.iter().flat_map(name).collect();
    Vec::from_iter(names).join(" | ")
}

impl Gap {
    pub fn of_fact(rule: usize, test: TestId, cause: Cause, program: &Program) -> Self {
        let mut parts = program.rules[rule].root.descendants();
        let part = parts.find(|part| matches!(part.kind, PartKind::Fact(other) if other == test));
        Self {
            topic: Topic { rule, cause, subject: test_subject(program.test(test), cause) },
            span: part.map_or(program.rules[rule].span, |part| part.span),
            could_trigger: true,
            origin: Origin::Test(test),
        }
    }

    pub fn of_list(rule: usize, cause: Cause, subject: String, span: Span) -> Self {
        Self {
            topic: Topic { rule, cause, subject },
            span,
            could_trigger: true,
            origin: Origin::List,
        }
    }

    pub fn is_computed(&self, program: &Program) -> bool {
        matches!(self.origin, Origin::Test(test) if program.test(test).computed().is_some())
    }

    /// The value that could not be judged, as JSON cut to a few words.
    pub fn value(&self, subject: &impl Fields, program: &Program) -> Option<String> {
        let first = |field: &Expr, is_cause: &dyn Fn(Reached) -> bool| {
            let mut shown = None;
            subject.evaluate(field, &mut |reached| {
                shown = match reached {
                    _ if !is_cause(reached) => None,
                    Reached::Unknown(problem) => detail(problem, program),
                    _ => reached.value().map(show),
                };
                shown.is_some()
            });
            shown
        };
        match &self.origin {
            Origin::Name | Origin::List => None,
            Origin::Status if matches!(self.topic.cause, Cause::NoStatus | Cause::Unfinished) => {
                None
            }
            Origin::Status => first(&Expr::whole(Root::Result), &|_| true),
            Origin::Test(test) => match program.test(*test) {
                Test::Action(_) | Test::Order(_) => first(&Expr::whole(Root::Args), &|_| true),
                Test::Value(left, check) if !check.is_plain(left) => {
                    detail(&decide(subject, left, check).problem?, program)
                }
                Test::Value(field, check) => first(field, &|it| cause(field, it, check).is_some()),
            },
            Origin::Read(read) => {
                read.fields.iter().find_map(|field| first(field, &|it| read.cause(it).is_some()))
            }
        }
    }
}

/// The value at fault, or what is lacking.
fn detail(problem: &Problem, program: &Program) -> Option<String> {
    match problem {
        Problem::NoEarlier(slot) => {
            let last = program.lasts.get_index(*slot)?;
            let keys = list(last.keys.iter().filter_map(|options| options.first()), "and");
            let keyed = if keys.is_empty() { keys } else { format!(" of the same {keys}") };
            Some(format!("no earlier {}{keyed}", program.matcher(MatcherId(last.matcher.0)).noun))
        }
        Problem::Missing(operand) => Some(format!("no `{}`", shorten(operand, VALUE_CHARACTERS))),
        Problem::WrongType(value) | Problem::NotJson(value) => Some(value.clone()),
        Problem::DivisionByZero | Problem::TooLarge => None,
    }
}

fn show(value: Value) -> String {
    let text = value.text();
    let text = shorten(&text, VALUE_CHARACTERS);
    if value.kind() == Kind::String { quote(&text) } else { text.into_owned() }
}
