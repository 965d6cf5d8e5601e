//! Phrases that several reports share.

use crate::summary::{Example, RuleSummary};

/// A share as a whole percentage that never rounds to 0 or 100 from in between.
pub fn percent(share: f64) -> String {
    let rounded = (share * 100.0).round();
    match rounded {
        100.0 if share < 1.0 => format!("{:.1}", (share * 1000.0).floor() / 10.0),
        0.0 if share > 0.0 => format!("{:.1}", (share * 1000.0).ceil() / 10.0),
        _ => format!("{rounded}"),
    }
}

/// `needs 99.5%`
pub fn needs(rule: &RuleSummary) -> String {
    format!("needs {}%", (rule.threshold * 1e8).round() / 1e6)
}

/// `case refund_07, trial 2`, if the run has a case.
pub fn case(example: &Example) -> Option<String> {
    let trial = example.trial.map(|trial| format!(", trial {trial}")).unwrap_or_default();
    example.case.as_ref().map(|case| format!("case {case}{trial}"))
}

/// A reason as a sentence of its own. One that starts with a name keeps that name's letter case.
pub fn sentence(reason: &str) -> String {
    const OPENERS: &[&str] =
        &["step", "steps", "the", "there", "for", "after", "before", "between", "from", "with"];
    let mut sentence = format!("{reason}.");
    if OPENERS.contains(&reason.split(' ').next().unwrap_or_default()) {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_failure_is_never_rounded_away() {
        assert_eq!(
            [0.0, 0.0001, 0.85, 0.9999, 1.0].map(super::percent),
            ["0", "0.1", "85", "99.9", "100"]
        );
    }
}
