//! The same rates again, for each value of one fact.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::cases::{Case, Cases, Flags, Measure, Score};
use super::distribution::{Distribution, Spread};
use super::models::Models;
use super::{CheckOptions, GradeSummary, GroupBy, Rates, Summary};
use crate::check::Checker;
use crate::compile::Rule;
use crate::limits;
use crate::number::Number;
use crate::run::Run;
use crate::text::{closest, list, plural, shorten};
use crate::warning::{Warning, WarningKind};

/// The runs with one value of a fact. [`GroupBy`] has an example.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupSummary {
    /// The value, or `None` for the runs that lack the fact.
    pub group: Option<String>,
    /// Whether these runs alone would pass the check.
    pub passed: bool,
    /// Its runs.
    pub runs: u64,
    /// The cases that they are trials of.
    pub cases: u64,
    /// The runs that did not finish.
    pub crashed: u64,
    /// In the spec's order.
    pub rules: Vec<GroupRule>,
    /// The steps in a run.
    pub steps: Spread,
    /// The runs' own grades, if any has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<GradeSummary>,
    /// Its runs' value of the fact. That is `group`, unless it is redacted.
    #[serde(skip)]
    pub key: Option<String>,
}

/// One rule in one group. The fields are those of a [`RuleSummary`](crate::RuleSummary).
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`RuleSummary` describes them")]
pub struct GroupRule {
    pub rule: String,
    pub passed: u64,
    pub failed: u64,
    pub untriggered: u64,
    pub ok: bool,
    #[serde(flatten)]
    pub rates: Rates,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Groups {
    /// In the order of their first runs.
    named: IndexMap<String, Group>,
    /// The runs that lack the fact.
    rest: Group,
    /// The keys of their `meta`, one of which may have been meant.
    keys: BTreeSet<String>,
    pub is_past_limit: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Group {
    runs: u64,
    crashed: u64,
    /// For each rule.
    failures: Vec<Failures>,
    steps: Distribution,
    grade: Score,
    graded_pass_but_broke: u64,
    cases: Cases,
    models: Models,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Failures {
    failed: u64,
    untriggered: u64,
}

impl Groups {
    /// Counts the run that `checker` has just checked. `case` is what it is a trial of.
    pub fn add(
        &mut self,
        name: Option<String>,
        checker: &Checker,
        run: &Run,
        case: Option<&(Box<str>, Flags)>,
        columns: usize,
    ) {
        if name.is_none() {
            run.meta.iter().for_each(|(key, _)| self.note_key(key));
        }
        let Some(group) = self.entry(name) else { return };
        let (outcomes, graded_pass) = (checker.outcomes(), run.grade == Some(true));
        group.runs += 1;
        group.crashed += u64::from(run.crash().is_some());
        group.failures.resize(outcomes.len(), Failures::default());
        for (counts, outcome) in group.failures.iter_mut().zip(outcomes) {
            counts.failed += u64::from(!outcome.passed);
            counts.untriggered += u64::from(!outcome.triggered);
        }
        group.steps.add(run.steps().count());
        group.grade.runs += u64::from(run.grade.is_some());
        group.grade.passes += u64::from(graded_pass);
        let mut rules = outcomes.iter().zip(&checker.program().rules);
        let broke = rules.any(|(outcome, rule)| !outcome.passed && !rule.warn);
        group.graded_pass_but_broke += u64::from(graded_pass && broke);
        if let Some((name, flags)) = case {
            group.cases.add(name.clone(), Case::Once(flags.clone()), columns, usize::MAX);
        }
        group.models.add(run);
    }

    fn note_key(&mut self, key: &str) {
        if !self.keys.contains(key)
            && self.keys.insert(key.to_owned())
            && self.keys.len() > limits::SUGGESTED_FIELDS
        {
            self.keys.pop_last();
        }
    }

    fn entry(&mut self, name: Option<String>) -> Option<&mut Group> {
        let Some(name) = name else { return Some(&mut self.rest) };
        self.is_past_limit |= self.named.len() >= limits::GROUPS && !self.named.contains_key(&name);
        (!self.is_past_limit).then(|| self.named.entry(name).or_default())
    }

    /// Each group has `room` for so many cases.
    pub fn merge(&mut self, later: Self, columns: usize, room: usize) {
        self.is_past_limit |= later.is_past_limit;
        later.keys.iter().for_each(|key| self.note_key(key));
        for (name, theirs) in later.into_groups() {
            let Some(ours) = self.entry(name) else { continue };
            ours.runs += theirs.runs;
            ours.crashed += theirs.crashed;
            ours.failures.resize(theirs.failures.len(), Failures::default());
            for (ours, theirs) in ours.failures.iter_mut().zip(theirs.failures) {
                ours.failed += theirs.failed;
                ours.untriggered += theirs.untriggered;
            }
            ours.steps.merge(theirs.steps);
            ours.grade.runs += theirs.grade.runs;
            ours.grade.passes += theirs.grade.passes;
            ours.graded_pass_but_broke += theirs.graded_pass_but_broke;
            ours.cases.merge(theirs.cases, columns, room);
            ours.models.merge(theirs.models);
        }
    }

    fn into_groups(self) -> impl Iterator<Item = (Option<String>, Group)> {
        let named = self.named.into_iter().map(|(name, group)| (Some(name), group));
        named.chain([(None, self.rest)]).filter(|(_, group)| group.runs > 0)
    }
}

impl Group {
    fn summary(self, key: Option<String>, rules: &[Rule], options: &CheckOptions) -> GroupSummary {
        let Self { runs, crashed, cases, grade, .. } = self;
        let of_rule = |(index, (rule, counts)): (usize, (&Rule, &Failures))| {
            let (measure, runs) = match rule.of_triggered {
                true => {
                    (Measure::Triggered { rule: index, of: rules.len() }, runs - counts.untriggered)
                }
                false => (Measure::Rule(index), runs),
            };
            let total = Score { passes: runs - counts.failed, runs };
            let meets = |score: Score| score.rate() >= rule.threshold.unwrap_or(options.threshold);
            let each_meets = || cases.by_name.values().all(|case| meets(case.score(measure)));
            GroupRule {
                rule: rule.name.clone(),
                passed: total.passes,
                failed: counts.failed,
                untriggered: counts.untriggered,
                ok: meets(total) && (!options.each_case || each_meets()),
                rates: Rates::new(total, measure, &cases),
            }
        };
        let rates = Vec::from_iter(rules.iter().zip(&self.failures).enumerate().map(of_rule));
        GroupSummary {
            group: key.clone(),
            key,
            passed: rates.iter().zip(rules).all(|(rates, rule)| rates.ok || rule.warn),
            runs,
            cases: runs - cases.repeated().map(|(_, case)| case.runs() - 1).sum::<u64>(),
            crashed,
            rules: rates,
            steps: self.steps.spread(),
            grade: (grade.runs > crashed).then(|| GradeSummary {
                passed: grade.passes,
                failed: grade.runs - grade.passes,
                passed_but_broke_a_rule: self.graded_pass_but_broke,
                rates: Rates::new(grade, Measure::Grade, &cases),
            }),
        }
    }
}

impl Summary {
    /// Adds the groups if there are any, and says what there is to say of `models`, those of all runs.
    pub(super) fn with_groups(
        mut self,
        groups: Groups,
        models: &Models,
        rules: &[Rule],
        options: &CheckOptions,
    ) -> Self {
        let Some(by) = &options.by else {
            self.warnings.extend(models.warning(""));
            return self;
        };
        self.warnings.extend(groups.named.is_empty().then(|| never_recorded(by, &groups.keys)));
        let (named, mut is_any_mixed) = (groups.named.len(), false);
        for (number, (key, group)) in (1..).zip(groups.into_groups()) {
            is_any_mixed |= group.models.are_mixed();
            let mut group = group.summary(key, rules, options);
            if options.hides_groups() {
                group.group = group.group.map(|_| format!("group {number}"));
            }
            self.groups.push(group);
        }
        if !options.hides_groups() {
            self.groups.sort_by(|a, b| by_name(a.group.as_deref(), b.group.as_deref()));
        }
        self.by = Some(by.to_string());
        if is_any_mixed {
            self.warnings.extend(models.warning(""));
        } else if models.are_mixed() || by.is_model() && named > 1 {
            self.keep_models_apart();
        }
        self
    }

    /// Over several models, pass^k and flakiness describe no agent, and one can make up for another.
    fn keep_models_apart(&mut self) {
        self.pools_models = true;
        let grade = self.grade.iter_mut().map(|grade| &mut grade.rates);
        for rates in self.rules.iter_mut().map(|rule| &mut rule.rates).chain(grade) {
            (rates.pass_k, rates.pass_at_k, rates.flaky_cases) = Default::default();
        }
        for (index, rule) in self.rules.iter().enumerate().filter(|(_, it)| it.ok && !it.warn) {
            let below = self.groups.iter().filter(|it| it.group.is_some() && !it.rules[index].ok);
            let below = Vec::from_iter(below.map(|it| format!("`{}`", shorten(it.name(), 80))));
            let names = match below.len() {
                0 => continue,
                1..=3 => list(below, "and"),
                groups => plural(groups, "group"),
            };
            let name = shorten(&rule.rule, 80);
            let message = format!(
                "`{name}` meets its threshold over all models together, but not for {names}"
            );
            self.warnings.push(Warning::new(WarningKind::MixedModels, message).of(&rule.rule));
        }
    }
}

impl GroupSummary {
    /// What a report calls it.
    pub(crate) fn name(&self) -> &str {
        match self.group.as_deref() {
            None => "(none)",
            Some("") => "\"\"",
            Some(name) => name,
        }
    }
}

fn never_recorded(by: &GroupBy, keys: &BTreeSet<String>) -> Warning {
    let by = by.to_string();
    let others = keys.iter().map(String::as_str);
    let meant =
        by.strip_prefix("meta.").and_then(|key| closest(key, others.filter(|it| *it != key)));
    let hint = meant.map(|key| format!("; did you mean `meta.{key}`?")).unwrap_or_default();
    Warning::new(
        WarningKind::NeverSeen,
        format!("no run records `{by}`, so all are in one group{hint}"),
    )
}

/// Numbers by value, then text, and last the runs that lack the fact.
fn by_name(a: Option<&str>, b: Option<&str>) -> Ordering {
    let rank = |name: Option<&str>| {
        let number = name.and_then(Number::parse);
        (name.is_none(), number.is_none(), number)
    };
    rank(a).cmp(&rank(b)).then(a.cmp(&b))
}
