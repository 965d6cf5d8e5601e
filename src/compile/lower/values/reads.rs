//! The fields that a computed test needs, so that a misspelt one is noticed like any other.

use crate::compile::lower::context::Lowerer;
use crate::compile::probe::{Place, Want};
use crate::field::{Expr, Field, Last, Operator, Segment};
use crate::syntax::ast::{self, ExprKind};

/// A field of the event that is tested, or of the one that a `last` finds.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Origin<'e> {
    last: Option<&'e Last>,
    field: Field,
}

impl Lowerer<'_> {
    /// What `sides` need of the tested event. What they need of earlier ones is recorded at once.
    pub fn wants(&mut self, sides: &[Expr], written: &ast::Expr) -> Vec<(Want, Place)> {
        let mut origins = indexmap::IndexSet::new();
        for side in sides {
            let origin = follow(side, None, &mut origins);
            origins.extend(origin);
        }
        let (place, mut wants) = (self.place(written), Vec::new());
        let narrowed = |key: Option<&Segment>| {
            let starts_so = |it: &&ast::Expr| match (&it.node, key) {
                (ExprKind::Field { root, .. }, Some(Segment::Key(key))) => root.node == key,
                _ => false,
            };
            let span = written.descendants().find(starts_so).map_or(written.span, |it| it.span);
            Place { span, ..place.clone() }
        };
        for Origin { last, field } in origins.into_iter().take(MOST_FIELDS) {
            let place = narrowed(field.path.first().filter(|_| last.is_none()));
            let want = Want::Value(vec![Expr::Field(field)]);
            match last {
                Some(last) => self.probe(&self.last_subject(last), want, place),
                None => wants.push((want, place)),
            }
        }
        let keys = sides.iter().flat_map(Expr::lasts).flat_map(|last| &last.keys[..]);
        let keys = indexmap::IndexSet::<_>::from_iter(keys).into_iter().take(MOST_FIELDS);
        wants.extend(keys.map(|key| (Want::Value(key.clone()), place.clone())));
        wants
    }
}

/// The fields of one side that are looked for. Each takes a copy of the side's keys.
const MOST_FIELDS: usize = 32;

/// The field that `expr` is or selects from, if any. Others that it reads go to `found`.
fn follow<'e>(
    expr: &'e Expr,
    element: Option<&Origin<'e>>,
    found: &mut indexmap::IndexSet<Origin<'e>>,
) -> Option<Origin<'e>> {
    let extended = |mut origin: Origin<'e>, path: &[Segment]| {
        origin.field.path.extend_from_slice(path);
        origin
    };
    let (own, element, others) = match expr {
        Expr::Field(field) => return Some(Origin { last: None, field: field.clone() }),
        Expr::Last(last) => return Some(Origin { last: Some(last), field: last.field.clone()? }),
        Expr::Element => return element.cloned(),
        Expr::Apply(Operator::Path(path), base) => {
            return Some(extended(follow(base.first()?, element, found)?, path));
        }
        Expr::Filter(filter) => {
            let list = follow(&filter.list, element, found);
            let each = list.clone().map(|list| extended(list, &[Segment::Each]));
            (list, each, expr.operands().split_off(1))
        }
        _ => (None, element.cloned(), expr.operands()),
    };
    for operand in others {
        let origin = follow(operand, element.as_ref(), found);
        found.extend(origin);
    }
    own
}
