//! `matches`, `includes` and `among`.

use std::sync::{Arc, OnceLock};

use super::context::{Lowerer, Owner, Subject};
use crate::compile::names::NameSet;
use crate::compile::probe::Want;
use crate::compile::program::{Atom, MatcherId, PartKind};
use crate::diagnostic::{Code, Fault};
use crate::field::{Expr, Root};
use crate::formula::Formula;
use crate::monitor::{Comparing, Expected, ToolFilter, Unusable};
use crate::run::{EventKind, Run};
use crate::syntax::ast;

/// A matcher as far as a name decides it. Each atom is one of `sets`, or `None` for any other question.
#[derive(Debug)]
struct SelectedNames {
    formula: Formula<Option<usize>>,
    sets: Vec<NameSet>,
}

impl ToolFilter for SelectedNames {
    fn can_select(&self, tool: &str) -> bool {
        self.formula.evaluate(&mut |set| Some(self.sets[set?].matches(tool))) != Some(false)
    }
}

impl Lowerer<'_> {
    pub fn expected(&mut self, written: &ast::Expected) -> Result<PartKind, Fault> {
        let of = self.step_matcher(&written.of, written.inclusion.keyword())?;
        let list = self.expression(&written.list, Owner::Run)?;
        if list.is_fact() {
            self.probe(&Subject::RUN, Want::Value(vec![list.clone()]), self.place(&written.list));
        }
        let mut by = self.expressions(&written.by, Owner::Event)?;
        for (field, written) in by.iter().zip(&written.by) {
            self.probe(&self.subject(of), Want::Value(vec![field.clone()]), self.place(written));
        }
        if by.is_empty() {
            by = vec![Expr::whole(Root::Name), Expr::whole(Root::Args)];
        }
        let rule = Expected {
            of,
            tools: Box::new(self.selected_names(of)),
            inclusion: written.inclusion,
            list,
            source: self.program.text(written.list.span),
            in_order: written.in_order,
            comparing: Comparing { by, loosely: written.loosely },
            constant: OnceLock::new(),
        };
        if !rule.list.is_fact() {
            self.check_written_list(&rule, written)?;
        }
        Ok(PartKind::Data(Arc::new(rule)))
    }

    /// What would be found of a run's list as it is checked is found of the spec's own at once.
    fn check_written_list(
        &mut self,
        rule: &Expected,
        written: &ast::Expected,
    ) -> Result<(), Fault> {
        let (list, source, span) = (rule.calls(&Run::new()), &rule.source, written.list.span);
        if let Some(unusable) = list.unusable {
            let problem = if unusable == Unusable::Missing { Unusable::NoList } else { unusable };
            let fault =
                Fault::new(Code::WrongType, format!("`{source}` {problem}"), span, "not usable");
            return Err(fault.hint(
                r#"write names and calls: `["lookup", {"name": "refund", "args": {"id": 1}}]`"#,
            ));
        }
        if list.is_all_dropped() {
            let message = format!("this selects none of the calls in `{source}`");
            let fault =
                Fault::new(Code::EmptyMatcher, message, written.of.span, "drops the whole list");
            self.faults
                .warnings
                .push(fault.hint("only the calls that the matcher can select take part"));
        }
        Ok(())
    }

    fn selected_names(&self, matcher: MatcherId) -> SelectedNames {
        let mut sets = Vec::new();
        let formula = self.program.matcher(matcher).formula.replace(&mut |atom| match atom {
            Atom::Kind(kind) => Formula::Constant(kind == EventKind::Step),
            Atom::Name(set) => {
                sets.push(self.program.name_sets[set.0].clone());
                Formula::Atom(Some(sets.len() - 1))
            }
            Atom::Status(_) | Atom::Test(_) => Formula::Atom(None),
        });
        SelectedNames { formula, sets }
    }
}
