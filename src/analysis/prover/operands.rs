//! Values for the fields of a computed test, found by trying a few for each. The checker confirms
//! every example, so a poor guess costs only an "unknown".

use std::sync::Arc;

use indexmap::IndexMap;

use super::draft::{EventDraft, JsonTree};
use super::samples;
use crate::compile::{Check, Constant, Expr, Field};
use crate::field::{Filter, Function, Last, Operator};
use crate::json::Json;
use crate::limits;
use crate::number::Number;

/// An example event for the matcher of each `last`, by its identity.
pub type Sources = IndexMap<Arc<str>, EventDraft>;

/// What is tried for each field, which is the event's own or else that of a `last`.
type Candidates<'t> = IndexMap<(Option<&'t Last>, &'t Field), Vec<Json<'static>>>;

/// The draft with each combination of likely values for the test's fields.
pub fn attempts<'t>(
    draft: &'t EventDraft,
    (left, check): (&'t Expr, &'t Check),
    sources: &'t Sources,
) -> impl Iterator<Item = EventDraft> {
    let sides = || [left].into_iter().chain(check.operands());
    let (mut candidates, scalars) = (Candidates::new(), scalars(sides()));
    collect(left, &scalars, &scalars, &mut candidates);
    let is_list =
        |it: &Expr| matches!(check, Check::MemberOf(_) | Check::ContainsAll(_)) && !it.is_many();
    for right in check.operands() {
        let wanted = if is_list(right) { lists_of(&scalars) } else { scalars.clone() };
        collect(right, &wanted, &scalars, &mut candidates);
    }
    let count = candidates.values().fold(1_usize, |count, it| count.saturating_mul(it.len()));
    (0..count.min(limits::OPERAND_ATTEMPTS)).filter_map(move |mut number| {
        candidates.iter().try_fold(draft.clone(), |draft, ((last, field), values)| {
            let (field, value) =
                (Expr::Field((*field).clone()), values[number % values.len()].clone());
            number /= values.len();
            Some(match last {
                Some(last) => draft.with_earlier(last, sources.get(&last.identity)?, &field, value),
                None => draft.with(&field, value),
            })
        })
    })
}

/// Small numbers, and the constants of the test with the numbers just above them.
fn scalars<'t>(sides: impl Iterator<Item = &'t Expr>) -> Vec<Json<'static>> {
    let mut values = vec![Json::from_value(1), Json::from_value(2)];
    for constant in sides.flat_map(Expr::descendants).filter_map(Expr::as_constant).take(3) {
        let near =
            |number: &Number| [1, 0].map(|step| Json::number(&(number.clone() + step.into())));
        match constant {
            Constant::Number(number) => values.extend(near(number)),
            Constant::String(text) => values.insert(0, Json::string(text)),
            Constant::Bool(_) | Constant::Null => {}
        }
    }
    values.extend([0, 1000].map(Json::from_value));
    values.dedup();
    values
}

fn lists_of(items: &[Json<'static>]) -> Vec<Json<'static>> {
    let lists =
        items.iter().take(2).flat_map(|item| [1, 2].map(|length| vec![item.clone(); length]));
    lists.map(Json::array).collect()
}

/// `wanted` are the values that suit the place where `expr` stands.
fn collect<'t>(
    expr: &'t Expr,
    wanted: &[Json<'static>],
    scalars: &[Json<'static>],
    found: &mut Candidates<'t>,
) {
    let mut add = |last, field| {
        if !wanted.is_empty() {
            found.entry((last, field)).or_insert_with(|| wanted.to_vec());
        }
    };
    match (expr, &expr.operands()[..]) {
        (Expr::Field(field), _) => add(None, field),
        (Expr::Last(last), _) => last.field.iter().for_each(|field| add(Some(&**last), field)),
        (Expr::Len(inner), _) => collect(inner, &lists_of(scalars), scalars, found),
        (Expr::Filter(filter), _) => {
            collect(&filter.list, &lists_of(&[element(filter)]), scalars, found);
        }
        (Expr::Apply(Operator::Lookup, _), [base, key]) => {
            collect(base, &[], scalars, found);
            collect(key, &keys(base), scalars, found);
        }
        (Expr::Apply(Operator::Path(path), _), [base]) => {
            let around = |value: &Json<'static>| JsonTree::with(None, path, value.clone()).json();
            collect(base, &Vec::from_iter(wanted.iter().map(around)), scalars, found);
        }
        (Expr::Apply(Operator::Function(Function::Json), _), [text]) => {
            let texts = Vec::from_iter(wanted.iter().map(|value| Json::string(value.raw())));
            collect(text, &texts, scalars, found);
        }
        (Expr::Apply(Operator::Function(Function::Time), _), [text]) => {
            collect(text, &["2000-01-01", "2100-01-01"].map(Json::string), scalars, found);
        }
        (Expr::Apply(Operator::Match(pattern), _), [text]) => {
            let texts = samples::matches_of(&pattern.tree);
            collect(text, &Vec::from_iter(texts.iter().map(|it| Json::string(it))), scalars, found);
        }
        (_, operands) => operands.iter().for_each(|it| collect(it, scalars, scalars, found)),
    }
}

/// The first key at the level of a table that `container` has reached, or else an index.
fn keys(container: &Expr) -> Vec<Json<'static>> {
    let is_lookup = |it: &&Expr| matches!(it, Expr::Apply(Operator::Lookup, _));
    let table = container.descendants().find_map(|it| match it {
        Expr::Table(table) => Some(table.json().into_owned()),
        _ => None,
    });
    let key = table.and_then(|table| {
        let (document, levels) = (table.parse(), container.descendants().filter(is_lookup).count());
        let inner = (0..levels).try_fold(document.root(), |node, _| node.children().next())?;
        inner.members().next().map(|member| Json::string(&member.key()))
    });
    vec![key.unwrap_or_else(|| Json::from_value(0))]
}

/// An element that passes those tests of a filter that have constants on the right.
fn element(filter: &Filter) -> Json<'static> {
    let add = |tree, (left, check): &(Expr, Check)| {
        let path = if let Expr::Apply(Operator::Path(path), _) = left { &path[..] } else { &[] };
        let checks = [(check, true)];
        match samples::fitting(&checks).next() {
            Some(value) => Some(JsonTree::with(tree, path, value)),
            None => tree,
        }
    };
    filter.tests.iter().fold(None, add).map_or_else(|| Json::from_value(1), |tree| tree.json())
}
