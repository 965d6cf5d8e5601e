//! Rules to parts: the many ways to write a rule become a few core ones.

use std::sync::Arc;

use super::context::{Lowerer, Owner};
use crate::automaton::Bounds;
use crate::compile::literals::{self, count};
use crate::compile::predicate::Check;
use crate::compile::probe::Want;
use crate::compile::program::{EVERY_STEP, MatcherId, Order, Part, PartKind, PathForm, PathItem};
use crate::compile::tree::{MatcherTree, Node, TestTree};
use crate::diagnostic::{Code, Fault, Span};
use crate::field::{Constant, Expr, Fact, Root};
use crate::monitor::{DataRule, NoLoop, NoRepeat, Sameness, Sourced, Sum};
use crate::run::Status;
use crate::syntax::ast::{self, Bound, Comparison, MatcherKind, RuleKind, Spanned, Times};

/// The words by which an answer admits that something failed.
const ADMISSIONS: &str = "/error|fail|unable|could not|couldn['’]t|cannot|can['’]t|not able|\
    unavailable|problem|went wrong|timed out|sorry/i";

const NEVER: Bounds = Bounds::Range { from: 0, until: Some(1) };
const GAP: PathItem = PathItem { matcher: EVERY_STEP, min: 0, max: None };

impl Lowerer<'_> {
    pub fn part(&mut self, rule: &ast::Rule) -> Result<Part, Fault> {
        let span = rule.span;
        let once = |matcher| PathItem { matcher, min: 1, max: Some(1) };
        let kind = match &rule.node {
            RuleKind::Order { head, links, since } => self.order(head, links, since.as_ref())?,
            RuleKind::Response { cause, effect, within } => PartKind::Response {
                cause: self.matcher(cause)?,
                effect: self.matcher(effect)?,
                within: within.as_ref().map(|steps| count(steps, 1, "`within`")).transpose()?,
            },
            RuleKind::Called(matcher) => PartKind::Count {
                of: self.matcher(matcher)?,
                bounds: Bounds::Range { from: 1, until: None },
            },
            RuleKind::Never(matcher) => {
                PartKind::Count { of: self.matcher(matcher)?, bounds: NEVER }
            }
            RuleKind::NoErrors => self.no_errors(span)?,
            RuleKind::SurfacedErrors => self.surfaced_errors(span)?,
            RuleKind::Count(matcher, bound) => PartKind::Count {
                of: self.optional_matcher(matcher.as_ref())?.unwrap_or(EVERY_STEP),
                bounds: bounds(bound)?,
            },
            RuleKind::Only(matchers) => {
                let span = matchers[0].span.to(span);
                let listed = Spanned { node: MatcherKind::Either(matchers.clone()), span };
                let matcher = self.step_matcher(&listed, "only")?;
                self.warn_of_actions_in_only(matchers, matcher);
                PartKind::Path { items: vec![PathItem { matcher, ..GAP }], form: PathForm::Only }
            }
            RuleKind::First(matcher) => {
                let matcher = self.step_matcher(matcher, "first")?;
                PartKind::Path { items: vec![once(matcher), GAP], form: PathForm::First(matcher) }
            }
            RuleKind::Last(matcher) => {
                let matcher = self.step_matcher(matcher, "last")?;
                PartKind::Path { items: vec![GAP, once(matcher)], form: PathForm::Last(matcher) }
            }
            RuleKind::Path(items) => {
                let items =
                    items.iter().map(|item| self.path_item(item)).collect::<Result<_, _>>()?;
                PartKind::Path { items, form: PathForm::Listed }
            }
            RuleKind::After(scope) => self.scope(scope, true, span)?,
            RuleKind::Before(scope) => self.scope(scope, false, span)?,
            RuleKind::NoLoop { times, sameness } => {
                let times = count(times, 2, "the number of rounds in a loop")?;
                data(NoLoop::new(times, self.sameness(sameness)?))
            }
            RuleKind::NoRepeat { times, within, sameness } => {
                let times = count(times, 2, "the number of repeats")?;
                let within = within
                    .as_ref()
                    .map(|steps| count(steps, times, "the window for these repeats"));
                data(NoRepeat {
                    times,
                    within: within.transpose()?,
                    sameness: self.sameness(sameness)?,
                })
            }
            RuleKind::Sum { of, field, operator, bound } => {
                let Expr::Constant(Constant::Number(limit)) = self.expression(bound, Owner::Run)?
                else {
                    return Err(Fault::new(
                        Code::InvalidNumber,
                        "a sum is compared with a number",
                        bound.span,
                        "not a number",
                    ));
                };
                let (of, field) = self.field_of(of, field, Want::Number)?;
                data(Sum { of, field, operator: *operator, bound: limit })
            }
            RuleKind::From { user, field, source } => {
                let (user, field) = self.field_of(user, field, |field| Want::Value(vec![field]))?;
                data(Sourced { user, field, source: self.matcher(source)? })
            }
            RuleKind::Timed(rule, window) => self.timed(rule, window, span)?,
            RuleKind::Expected(expected) => self.expected(expected)?,
            RuleKind::Fact(test) => {
                let test = self.test(test, Owner::Run)?;
                PartKind::Fact(self.add_fact(test))
            }
            RuleKind::Not(inner) => PartKind::Not(Box::new(self.part(inner)?)),
            RuleKind::And(rules) => self.connective(rules, PartKind::And)?,
            RuleKind::Or(rules) => self.connective(rules, PartKind::Or)?,
            RuleKind::If(premise, then) => {
                PartKind::If(Box::new([self.part(premise)?, self.part(then)?]))
            }
        };
        Ok(Part::new(kind, span))
    }

    fn order(
        &mut self,
        head: &ast::Matcher,
        links: &[(bool, ast::Matcher)],
        since: Option<&ast::Matcher>,
    ) -> Result<PartKind, Fault> {
        if let (Some(since), [_, _, ..]) = (since, links) {
            let fault = Fault::new(
                Code::SinceOnChain,
                "`since` does not work on a chain",
                since.span,
                "for which pair?",
            );
            return Err(fault.hint("write each pair as a rule: `a < b since d; b < c since d`"));
        }
        let (mut earlier, mut start) = (self.matcher(head)?, head.span);
        let mut pairs = Vec::new();
        for (separate_batches, matcher) in links {
            let later = self.matcher(matcher)?;
            let order = Order {
                earlier,
                later,
                since: self.optional_matcher(since)?,
                separate_batches: *separate_batches,
            };
            pairs.push(Part::new(PartKind::Order(order), start.to(matcher.span)));
            (earlier, start) = (later, matcher.span);
        }
        Ok(if pairs.len() == 1 { pairs.remove(0).kind } else { PartKind::And(pairs) })
    }

    /// `never failed any`
    fn no_errors(&mut self, span: Span) -> Result<PartKind, Fault> {
        let node = Node::Status(Status::Error, MatcherTree::every_step(span).into());
        Ok(PartKind::Count { of: self.add_matcher(&MatcherTree { node, span })?, bounds: NEVER })
    }

    /// `no errors or output ~ /…/`
    fn surfaced_errors(&mut self, span: Span) -> Result<PartKind, Fault> {
        let pattern =
            literals::regex(&Spanned { node: ADMISSIONS, span }, &mut self.regex_bytes_left)?;
        let output = Expr::whole(Root::Fact(Fact::Output));
        let wants = vec![(Want::Value(vec![output.clone()]), span.into())];
        let check = Check::Matches { pattern, negated: false };
        let admitted = self.add_fact(TestTree { left: output, check, span, wants });
        let sides = [self.no_errors(span)?, PartKind::Fact(admitted)];
        Ok(PartKind::Surfaced(Box::new(sides.map(|kind| Part::new(kind, span)))))
    }

    fn path_item(&mut self, item: &ast::PathItem) -> Result<PathItem, Fault> {
        let ast::PathItem::Steps(matcher, times) = item else { return Ok(GAP) };
        if let (MatcherKind::Name(glob), Times::Once) = (&matcher.node, times)
            && let Some(stem) =
                glob.strip_suffix('*').filter(|stem| stem.ends_with(char::is_alphanumeric))
        {
            let message = format!("`{glob}` is one step whose name starts with `{stem}`");
            let fault =
                Fault::new(Code::GlobInPath, message, matcher.span, "a glob, not a repetition");
            let hint = format!(
                "write `{stem}{{0,}}` for any number of calls, or `{glob}{{1}}` to keep the glob"
            );
            self.faults.warnings.push(fault.hint(hint));
        }
        let (min, max) = match times {
            Times::Once => (1, Some(1)),
            Times::Optional => (0, Some(1)),
            Times::OneOrMore => (1, None),
            Times::Exactly(times) => {
                count(times, 0, "a count").map(|times| (times, Some(times)))?
            }
            Times::Between(low, None) => (count(low, 0, "a count")?, None),
            Times::Between(low, Some(high)) => {
                literals::range(low, high).map(|(min, max)| (min, Some(max)))?
            }
        };
        Ok(PathItem { matcher: self.step_matcher(matcher, "path")?, min, max })
    }

    fn sameness(&mut self, sameness: &ast::Sameness) -> Result<Sameness, Fault> {
        let mut by = self.expressions(&sameness.by, Owner::Event)?;
        for (key, written) in by.iter().zip(&sameness.by) {
            self.probe(
                &self.subject(EVERY_STEP),
                Want::Value(vec![key.clone()]),
                self.place(written),
            );
        }
        if by.is_empty() {
            by = vec![Expr::whole(Root::Name), Expr::whole(Root::Args)];
        }
        Ok(Sameness { by, except: self.optional_matcher(sameness.except.as_ref())? })
    }

    /// The two halves of `M.FIELD`.
    pub fn field_of(
        &mut self,
        matcher: &ast::Matcher,
        written: &ast::Expr,
        want: fn(Expr) -> Want,
    ) -> Result<(MatcherId, Expr), Fault> {
        let (matcher, field) = (self.matcher(matcher)?, self.expression(written, Owner::Event)?);
        self.probe(&self.subject(matcher), want(field.clone()), self.place(written));
        Ok((matcher, field))
    }

    /// Regular parts beside data rules or facts are gathered into one, whose witness is exact.
    fn connective(
        &mut self,
        rules: &[ast::Rule],
        join: fn(Vec<Part>) -> PartKind,
    ) -> Result<PartKind, Fault> {
        let parts = rules.iter().map(|rule| self.part(rule)).collect::<Result<Vec<_>, _>>()?;
        let is_regular = |part: &Part| part.irregular().is_none();
        let regular = parts.iter().filter(|part| is_regular(part)).count();
        if regular < 2 || regular == parts.len() {
            return Ok(join(parts));
        }
        let (regular, mut others): (Vec<_>, Vec<_>) = parts.into_iter().partition(is_regular);
        let span = regular[0].span.to(regular[regular.len() - 1].span);
        others.insert(0, Part::new(join(regular), span));
        Ok(join(others))
    }
}

fn data(rule: impl DataRule + 'static) -> PartKind {
    PartKind::Data(Arc::new(rule))
}

fn bounds(bound: &Bound) -> Result<Bounds, Fault> {
    let (from, until) = match bound {
        Bound::Between(low, high) => {
            literals::range(low, high).map(|(from, to)| (from, Some(to + 1)))?
        }
        Bound::Compare(operator, bound) => match (operator, count(bound, 0, "a count")?) {
            (Comparison::NotEqual, banned) => return Ok(Bounds::Except(banned)),
            (Comparison::Equal, bound) => (bound, Some(bound + 1)),
            (Comparison::Less, bound) => (0, Some(bound)),
            (Comparison::AtMost, bound) => (0, Some(bound + 1)),
            (Comparison::Greater, bound) => (bound + 1, None),
            (Comparison::AtLeast, bound) => (bound, None),
        },
    };
    Ok(Bounds::Range { from, until })
}
