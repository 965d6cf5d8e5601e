//! Values and names worth trying in an example, and the cases in which trying them is a proof.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::check::accepts;
use crate::compile::{Check, Constant, Expr, NameSet, Test, TestId};
use crate::json::Json;
use crate::number::Number;
use crate::syntax::ast::Comparison;

/// The checks of each expression against constants, with the answer that each should give.
pub fn by_expression<'t>(
    answers: &[(TestId, bool)],
    tests: &'t IndexSet<Test>,
) -> IndexMap<&'t Expr, Vec<(&'t Check, bool)>> {
    let mut fields = IndexMap::<_, Vec<_>>::new();
    for &(test, answer) in answers {
        if let Some((field, check)) = tests[test.0].against_constants() {
            fields.entry(field).or_default().push((check, answer));
        }
    }
    fields
}

/// `false` only if no event can give these answers, as with `x > 5` but not `x > 1`.
pub fn are_compatible(answers: &[(TestId, bool)], tests: &IndexSet<Test>) -> bool {
    by_expression(answers, tests).iter().all(|(field, checks)| {
        let can_be_missing = checks.iter().all(|(_, answer)| !answer);
        !is_covered(checks) || field.is_many() || can_be_missing || fitting(checks).next().is_some()
    })
}

/// Whether [`values`] has a value from every range that these checks of one value tell apart.
fn is_covered(checks: &[(&Check, bool)]) -> bool {
    let is_number = |literal: &Constant| matches!(literal, Constant::Number(_));
    let is_word = |literal: &Constant| match literal {
        Constant::String(text) => Number::parse(text.trim()).is_none(),
        _ => false,
    };
    let is_equality = |check: &Check| {
        matches!(check, Check::In(_) | Check::Compare(Comparison::Equal | Comparison::NotEqual, _))
    };
    let all = |fits: &dyn Fn(&Check) -> bool| {
        checks.iter().all(|(check, _)| !constants(check).is_empty() && fits(check))
    };
    all(&|check| constants(check).into_iter().all(is_number))
        || all(&|check| is_equality(check) && constants(check).into_iter().all(is_word))
}

/// What a value is compared with.
fn constants(check: &Check) -> Vec<&Constant> {
    match check {
        Check::Compare(..) | Check::In(_) => {
            check.operands().iter().filter_map(Expr::as_constant).collect()
        }
        _ => Vec::new(),
    }
}

/// The values among those worth trying that give each check its answer.
pub fn fitting<'c>(checks: &'c [(&Check, bool)]) -> impl Iterator<Item = Json<'static>> + 'c {
    values(checks)
        .into_iter()
        .filter(|value| checks.iter().all(|&(check, answer)| accepts(check, value) == answer))
}

pub fn values(checks: &[(&Check, bool)]) -> Vec<Json<'static>> {
    let (mut numbers, mut texts, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
    for &(check, answer) in checks {
        for literal in constants(check) {
            match literal {
                Constant::Number(number) => numbers.push(number.clone()),
                Constant::String(text) => texts.extend([text.clone(), format!("{text}x")]),
                Constant::Bool(_) | Constant::Null => {}
            }
        }
        match check {
            Check::Contains(Expr::Constant(Constant::String(text))) if answer => {
                wanted.push(vec![text.clone()])
            }
            Check::Matches { pattern, negated } if answer != *negated => {
                wanted.push(matches_of(&pattern.tree))
            }
            _ => {}
        }
    }
    numbers.sort();
    let beside =
        numbers.iter().flat_map(|number| [0, 1, -1].map(|step| number.clone() + step.into()));
    let between = numbers
        .windows(2)
        .map(|pair| (pair[0].clone() + pair[1].clone()) * Number::parse("0.5").unwrap_or_default());
    let firsts: Vec<&str> = wanted.iter().filter_map(|options| Some(&**options.first()?)).collect();
    let backwards: Vec<&str> = firsts.iter().rev().copied().collect();
    texts.extend(
        wanted
            .iter()
            .flatten()
            .flat_map(|text| [text.clone(), format!("{text} x"), format!("x {text}")]),
    );
    texts.extend(
        [firsts.join(" "), backwards.join(" "), firsts.concat(), backwards.concat()]
            .into_iter()
            .filter(|text| !text.is_empty()),
    );
    // A text that equals no literal.
    texts.push(
        "x".repeat(
            1 + texts
                .iter()
                .filter(|text| text.bytes().all(|byte| byte == b'x'))
                .map(String::len)
                .max()
                .unwrap_or(0),
        ),
    );
    let others = [true.into(), false.into(), "".into(), "?".into(), serde_json::Value::Null]
        .map(|value: serde_json::Value| Json::from_value(value));
    beside
        .chain(between)
        .map(|number| Json::number(&number))
        .chain(texts.iter().map(|text| Json::string(text)))
        .chain(others)
        .collect()
}

/// A few short texts that a regex probably matches. Look-arounds are ignored, so each must be tried.
pub fn matches_of(tree: &Hir) -> Vec<String> {
    const MOST: usize = 8;
    let mut texts: Vec<String> = match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into_owned()],
        HirKind::Class(class) => {
            let Some(class) = (match class {
                Class::Unicode(class) => Some(class.clone()),
                Class::Bytes(class) => class.to_unicode_class(),
            }) else {
                return Vec::new();
            };
            let has =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let readable = ('a'..='z').chain('0'..='9').chain(' '..='~').find(has);
            readable
                .or(class.iter().next().map(|range| range.start()))
                .map(String::from)
                .into_iter()
                .collect()
        }
        HirKind::Repetition(repetition) if repetition.min == 0 => vec![String::new()],
        HirKind::Repetition(repetition) => {
            let fits = |text: &String| text.len() * repetition.min as usize <= 4096;
            matches_of(&repetition.sub)
                .into_iter()
                .filter(fits)
                .map(|text| text.repeat(repetition.min as usize))
                .collect()
        }
        HirKind::Capture(capture) => matches_of(&capture.sub),
        HirKind::Alternation(options) => options.iter().take(MOST).flat_map(matches_of).collect(),
        HirKind::Concat(parts) => parts.iter().fold(vec![String::new()], |heads, part| {
            let tails = matches_of(part);
            heads
                .iter()
                .flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}")))
                .take(MOST)
                .collect()
        }),
    };
    texts.truncate(MOST);
    texts
}

/// A tool's name for each combination of `sets` that some likely name is in.
pub fn names(sets: &[&NameSet]) -> BTreeMap<FixedBitSet, String> {
    let exact = || sets.iter().flat_map(|set| &set.exact).cloned();
    let globs: Vec<&String> = sets.iter().flat_map(|set| &set.globs).collect();
    let filled = |filler: &'static str| globs.iter().map(move |glob| glob.replace('*', filler));
    let plain: Vec<String> =
        exact().chain(filled("x")).chain(filled("")).chain(filled("y")).collect();
    let merged = globs.iter().take(20).flat_map(|glob| {
        plain.iter().take(100).flat_map(move |name| {
            [
                glob.replace('*', name),
                glob.replacen('*', name, 1).replace('*', "x"),
                glob.replace('*', "x") + name,
            ]
        })
    });
    let prefixed = globs.iter().take(20).flat_map(|glob| {
        exact().take(100).map(move |name| format!("mcp__{}__{name}", glob.replace('*', "x")))
    });
    let unrelated = ["other", "another", "x", "0"].map(str::to_owned);
    let mut names = BTreeMap::new();
    for name in plain
        .iter()
        .cloned()
        .chain(unrelated)
        .chain(merged)
        .chain(prefixed)
        .filter(|name| !name.is_empty())
    {
        let mut class = FixedBitSet::with_capacity(sets.len());
        class.extend((0..sets.len()).filter(|&set| sets[set].matches(&name)));
        names.entry(class).or_insert(name);
    }
    names
}
