//! Proposes bounds on a whole run.

use super::candidate::Candidate;
use super::corpus::Corpus;
use super::scoring::Scorer;
use crate::error::InferError;
use crate::json::Json;
use crate::number::Number;
use crate::run::Run;

/// The bounds that are tried for errors and for rounds of a loop.
const BOUNDS: [usize; 12] = [0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30];

type Fact = for<'r> fn(&'r Run<'static>) -> &'r Option<Json<'static>>;

const FACTS: [(&str, &str, Fact); 3] = [
    ("cost", "", |run| &run.cost),
    ("tokens", "", |run| &run.tokens),
    ("duration", "s", |run| &run.duration),
];

pub fn propose<'s>(corpus: &Corpus, scorer: &Scorer) -> Result<Vec<Candidate<'s>>, InferError> {
    let lengths = |runs: &[&Run]| Vec::from_iter(runs.iter().map(|run| run.steps().count()));
    let longest = lengths(&corpus.good).into_iter().max().unwrap_or(0);
    let steps = corpus.cap(longest, &lengths(&corpus.failed));
    let mut rules = Vec::new();

    let errors = scorer.score(BOUNDS.map(|most| format!("count(failed any) <= {most}")))?;
    let has_errors = errors.iter().any(|score| score.broken + score.catches() > 0);
    let bound = |index: usize| {
        // A failed run's number of errors is known only as the highest bound that it breaks.
        let steps_up =
            (index..BOUNDS.len() - 1).filter(|&r| errors[r].catches() > errors[r + 1].catches());
        corpus.cap(BOUNDS[index].max(1), &Vec::from_iter(steps_up.map(|r| BOUNDS[r] + 1)))
    };
    let most = errors.iter().position(|score| score.broken == 0).filter(|_| has_errors);
    let most = most.map(bound).filter(|&most| most < steps);
    rules.extend(most.map(|most| format!("count(failed any) <= {most}")));

    // Loop rules are slow to check and the first nearly always holds, so they go one by one.
    for rounds in BOUNDS.into_iter().filter(|&rounds| rounds > 0) {
        let scores = scorer.score([format!("no loop[{}]", rounds + 1)])?;
        if scores.iter().all(|score| score.broken == 0) {
            let too_many = corpus.cap(rounds, &[]) + 1;
            rules.extend((too_many <= steps).then(|| format!("no loop[{too_many}]")));
            break;
        }
    }

    for (fact, unit, read) in FACTS {
        let values =
            corpus.good.iter().filter_map(|run| read(run).as_ref()?.parse().root().as_number());
        let bound = values.max().and_then(|most| round_up(corpus.with_slack(most.to_f64())));
        rules.extend(bound.map(|bound| format!("{fact} <= {bound}{unit}")));
    }
    let others = rules.into_iter().map(Candidate::Budget);
    Ok([Candidate::Steps(steps)].into_iter().chain(others).collect())
}

/// Up to two significant digits. `None` for what no real budget is.
fn round_up(value: f64) -> Option<Number> {
    let value = Some(value).filter(|value| (1e-9..1e15).contains(value))?;
    let power = value.log10().floor() as i32 - 1;
    // The small subtraction keeps a rounding error from adding one to the last digit.
    let digits = (value / 10_f64.powi(power) - 1e-9).ceil();
    Number::parse(&format!("{digits}e{power}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn bounds_are_round_numbers() {
        let shown = |value| super::round_up(value).map(|bound| bound.to_string());
        for (value, bound) in [(0.01234, "0.013"), (0.07, "0.07"), (99.5, "100"), (4321.0, "4400")]
        {
            assert_eq!(shown(value).as_deref(), Some(bound));
        }
        assert_eq!([0.0, -1.0, f64::NAN, f64::INFINITY].map(shown), [None, None, None, None]);
    }
}
