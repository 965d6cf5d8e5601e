//! What a diff could not have caught.

use super::gate::{Case, Measure, Method};
use super::{Diff, Verdict};
use crate::text::{plural, shorten};

pub fn find(diff: &Diff, cases: &[Case], measures: &[Measure]) -> Vec<String> {
    let has_rules = measures.iter().any(|measure| matches!(measure, Measure::Rule(_)));
    let is_inconclusive = diff.verdict() == Verdict::Inconclusive;
    let mut warnings = Vec::new();
    if is_inconclusive {
        warnings.push(why_inconclusive(cases, measures, has_rules));
    } else if let Method { untestable_drops: drops @ 1.., .. } = diff.method {
        let drops = plural(drops, "case");
        warnings.push(format!("{drops} got worse over trials too few for any drop to count"));
    }

    let finished = cases.iter().any(|case| case.sides[1].crashes() < case.sides[1].len());
    let has_steps = cases.iter().any(|case| case.sides[1].has_steps());
    if has_rules && finished && !has_steps {
        let warning =
            "the candidate's runs have no steps, so no rule about tools can be put to the test";
        warnings.push(warning.to_owned());
    }
    let lost_grades = cases.iter().map(|Case { id, sides: [before, after] }| {
        let was_graded = before.ungraded() == 0 && before.score(Measure::Grade).passes > 0;
        (*id, if was_graded { after.ungraded() } else { 0 })
    });
    warnings.extend(
        runs_in(lost_grades)
            .map(|runs| format!("the candidate has no grade for {runs} that the baseline passed")),
    );
    let stray_crashes =
        diff.only_in_candidate.iter().map(|&id| (id, diff.candidate.cases[id].crashes()));
    warnings.extend(runs_in(stray_crashes).map(|runs| {
        format!(
            "the candidate crashed in {runs} that the baseline lacks, which cannot count against it"
        )
    }));
    for (name, side) in diff.sides() {
        let overruled = side.cases.iter().map(|(id, trials)| (&**id, trials.overruled(measures)));
        warnings.extend(runs_in(overruled).map(|runs| {
            format!(
                "in the {name}, a later run with another grade or verdict superseded {runs}; \
                 `--repeats trials` counts them all"
            )
        }));
    }
    if let lacking @ 1.. = diff.only_in_baseline.len() {
        let all = plural(lacking + cases.len(), "case");
        warnings.push(format!("the candidate lacks {lacking} of the baseline's {all}"));
    }
    warnings
}

fn why_inconclusive(cases: &[Case], measures: &[Measure], has_rules: bool) -> String {
    let compared = || {
        let measures = measures.iter().filter(|measure| **measure != Measure::Finished);
        let pairs =
            measures.flat_map(|&measure| cases.iter().map(move |case| case.scores(measure)));
        pairs.filter(|pair| pair.iter().all(|score| score.runs > 0))
    };
    let reason = if !has_rules && compared().next().is_none() {
        "no case is graded on both sides, so without a rule from `--spec` nothing can count as a regression"
    } else if compared().all(|[before, _]| before.passes == 0) {
        "the baseline passes no grade or rule, so nothing can count as a regression"
    } else {
        "the trials are too few for any drop to be told from noise, so even failing them all would \
         not count as a regression; run more trials or more cases"
    };
    reason.to_owned()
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
