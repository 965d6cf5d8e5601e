//! Paths into computed values, computed keys, and filters.

use super::{Computation, Visit, visit_json};
use crate::field::expr::Filter;
use crate::field::path::walk;
use crate::field::{Expr, Fields, Segment, Value};
use crate::json::{Document, Json, Kind, Node};

impl<S: Fields + ?Sized> Computation<'_, S> {
    /// Shows `visit` each list or object that `base` gives.
    fn containers(&self, base: &Expr, visit: &mut dyn FnMut(Node) -> bool) -> bool {
        self.values(base, &mut |value| {
            let is_wrapped = base.is_root() && value.kind() == Kind::String;
            let inner = is_wrapped.then(|| Document::parse(value.text())).flatten();
            match inner.as_ref().map_or(value, |it| Value::Json(it.root())).container() {
                Some(container) => visit(container),
                None => self.obstacle(value, base.is_root()),
            }
        })
    }

    fn enter(&self, container: Node, path: &[Segment], visit: Visit) -> bool {
        walk(container, path, &mut |node, rest| match rest {
            [] => visit(Value::Json(node)),
            _ => self.obstacle(Value::Json(node), false),
        })
    }

    pub(super) fn path(&self, base: &Expr, path: &[Segment], visit: Visit) -> bool {
        self.containers(base, &mut |container| self.enter(container, path, visit))
    }

    pub(super) fn lookup(&self, base: &Expr, key: &Expr, visit: Visit) -> bool {
        self.operand(key, &mut |wanted| {
            if !matches!(wanted.kind(), Kind::String | Kind::Number | Kind::Bool) {
                return self.refuse(key, wanted);
            }
            let name = wanted.key().unwrap_or_default();
            match base {
                Expr::Table(table) if table.is_object() => {
                    table.member(&name).is_some_and(|member| visit_json(&member, visit))
                }
                _ => self.containers(base, &mut |container| {
                    let segment = match container.kind() {
                        Kind::Object => Some(Segment::Key(name.clone())),
                        _ => Segment::index(&name),
                    };
                    match segment {
                        Some(segment) => self.enter(container, &[segment], visit),
                        None => self.refuse(key, wanted),
                    }
                }),
            }
        })
    }

    pub(super) fn filter(&self, filter: &Filter, visit: Visit) -> bool {
        self.containers(&filter.list, &mut |list| {
            let elements = list.children().take_while(|_| self.spend(0));
            let kept = Json::array(elements.filter(|&it| self.keeps(filter, it)).map(Node::json));
            self.spend(0) && visit_json(&kept, visit)
        })
    }

    /// An element that cannot be judged is kept or not as a step would be, and is noted.
    fn keeps(&self, filter: &Filter, element: Node) -> bool {
        let inside = Computation { element: Some(Value::Json(element)), ..*self };
        let judge = |test: usize| inside.judge(&filter.tests[test].0, &filter.tests[test].1);
        let mut first_problem = None;
        let certain = filter.formula.evaluate(&mut |test| {
            let judgement = judge(test);
            let certain = judgement.problem.is_none().then_some(judgement.holds);
            first_problem = first_problem.take().or(judgement.problem);
            certain
        });
        certain.unwrap_or_else(|| {
            if let Some(problem) = first_problem {
                self.notes.unjudged.get_or_init(|| problem);
            }
            filter.formula.holds(|test| judge(test).holds)
        })
    }
}
