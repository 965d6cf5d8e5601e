//! What a diff could not have caught.

use super::gate::{Case, Measure, Method};
use super::side::Side;
use super::{Diff, DiffVerdict};
use crate::text::{plural, shorten};
use crate::warning::Warning;
use crate::warning::WarningKind::{NoGrades, NothingChecked, Superseded, TooFewTrials, Unmatched};

pub fn find(diff: &Diff, sides: [&Side; 2], cases: &[Case], measures: &[Measure]) -> Vec<Warning> {
    let has_rules = measures.iter().any(|measure| matches!(measure, Measure::Rule(_)));
    let mut warnings = Vec::new();
    if diff.verdict() == DiffVerdict::Inconclusive {
        warnings.push(why_inconclusive(cases, measures, has_rules));
    } else if let Method { untestable_drops: drops @ 1.., .. } = diff.method {
        let drops = plural(drops, "case");
        let message = format!("{drops} got worse over trials too few for any drop to count");
        warnings.push(Warning::new(TooFewTrials, message));
    }
    let mut warn = |kind, message| warnings.push(Warning::new(kind, message));

    let finished = cases.iter().any(|case| case.sides[1].crashes() < case.sides[1].len());
    let has_steps = cases.iter().any(|case| case.sides[1].has_steps());
    if has_rules && finished && !has_steps {
        let message =
            "the candidate's runs have no steps, so no rule about tools can be put to the test";
        warn(NothingChecked, message.to_owned());
    }
    let lost_grades = cases.iter().map(|Case { id, sides: [before, after] }| {
        let was_graded = before.ungraded() == 0 && before.score(Measure::Grade).passes > 0;
        (&***id, if was_graded { after.ungraded() } else { 0 })
    });
    if let Some(runs) = runs_in(lost_grades) {
        warn(Unmatched, format!("the candidate has no grade for {runs} that the baseline passed"));
    }
    let stray_crashes =
        diff.only_in_candidate.iter().map(|id| (&**id, sides[1].cases[id].crashes()));
    if let Some(runs) = runs_in(stray_crashes) {
        let why = "that the baseline lacks, which cannot count against it";
        warn(Unmatched, format!("the candidate crashed in {runs} {why}"));
    }
    for (name, side) in ["baseline", "candidate"].into_iter().zip(sides) {
        let overruled = side.cases.iter().map(|(id, trials)| (&**id, trials.overruled(measures)));
        if let Some(runs) = runs_in(overruled) {
            let what = "a later run with another grade or verdict";
            warn(Superseded, format!("in the {name}, {what} superseded {runs}"));
        }
    }
    if let lacking @ 1.. = diff.only_in_baseline.len() {
        let all = plural(lacking + cases.len(), "case");
        warn(Unmatched, format!("the candidate lacks {lacking} of the baseline's {all}"));
    }
    warnings
}

fn why_inconclusive(cases: &[Case], measures: &[Measure], has_rules: bool) -> Warning {
    let compared = || {
        let measures = measures.iter().filter(|measure| **measure != Measure::Finished);
        let pairs =
            measures.flat_map(|&measure| cases.iter().map(move |case| case.scores(measure)));
        pairs.filter(|pair| pair.iter().all(|score| score.runs > 0))
    };
    if !has_rules && compared().next().is_none() {
        let why =
            "no case is graded on both sides, so without a rule nothing can count as a regression";
        Warning::new(NoGrades, why)
    } else if compared().all(|[before, _]| before.passes == 0) {
        let why = "the baseline passes no grade or rule, so nothing can count as a regression";
        Warning::new(NothingChecked, why)
    } else {
        let why = "the trials are too few for any drop to be told from noise, so even failing them \
                   all would not count as a regression; run more trials or more cases";
        Warning::new(TooFewTrials, why)
    }
}

/// How many runs there are in all, and in which cases, from the count for each case.
fn runs_in<'c>(counts: impl Iterator<Item = (&'c str, usize)>) -> Option<String> {
    let counts: Vec<_> = counts.filter(|(_, runs)| *runs > 0).collect();
    let first = shorten(counts.first()?.0, 60);
    let runs = plural(counts.iter().map(|(_, runs)| runs).sum::<usize>(), "run");
    Some(match counts.len() {
        1 => format!("{runs} of a case (`{first}`)"),
        cases => format!("{runs} of {cases} cases (such as `{first}`)"),
    })
}
