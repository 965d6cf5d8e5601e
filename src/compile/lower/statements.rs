//! Statements, with what stands around a rule: its label, `per`, threshold and advice.

use super::context::{Lowerer, Owner};
use crate::compile::literals;
use crate::compile::probe::{Place, Want};
use crate::compile::program::{Atom, EVERY_STEP, Part, PartKind, PathForm, Per};
use crate::diagnostic::{Fault, Span};
use crate::field::Expr;
use crate::formula::Formula;
use crate::run::EventKind;
use crate::syntax::ast::{self, RuleStatement, Statement};

/// A rule that has no automata yet. The fields are those of a `Rule`.
pub struct LoweredRule {
    pub name: String,
    pub text: String,
    pub span: Span,
    pub warn: bool,
    pub asks: bool,
    pub threshold: Option<f64>,
    pub of_triggered: bool,
    pub advice: Option<String>,
    pub root: Part,
    pub per: Option<Per>,
}

impl Lowerer<'_> {
    pub fn statement(&mut self, statement: &Statement) -> Result<Option<LoweredRule>, Fault> {
        self.per_keys = None;
        match statement {
            Statement::LetValue(name, value) => self.define_value(name, value)?,
            Statement::Rule(rule) => return self.rule(rule).map(Some),
            Statement::Let(name, matcher) => {
                let tree = self.tree(matcher)?;
                let formula = self.formula(&tree)?;
                self.lets.insert(name.span, formula);
            }
            Statement::ErrorWhen(condition) => {
                let condition = self.condition(condition)?;
                let formula = self.condition_formula(&condition, &self.subject(EVERY_STEP));
                let earlier = self.program.error_when.take();
                self.program.error_when = Some(Formula::any(earlier.into_iter().chain([formula])));
            }
            Statement::UnsetIsOk => self.program.unset_is_ok = true,
            Statement::Tools(_) | Statement::Use(_) | Statement::Test(_) => {}
        }
        Ok(None)
    }

    fn rule(&mut self, statement: &RuleStatement) -> Result<LoweredRule, Fault> {
        let last_key = statement.per.iter().flatten().last();
        let span = statement.rule.span.to(last_key.map_or(statement.rule.span, |key| key.span));
        let text = self.program.text(span);
        let label =
            statement.label.as_ref().map(|it| self.program.sources.label(it.node, span.file));
        let name = label.map_or_else(|| text.clone(), String::from);
        let threshold = statement.percent.as_ref().map(literals::percent).transpose()?;
        let advice = statement.advice.as_ref().map(literals::string).transpose()?;
        let keys = statement.per.iter().map(|options| self.expressions(options, Owner::Event));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        self.per_keys = (!keys.is_empty()).then(|| keys.clone().into());
        let mut root = self.part(&statement.rule)?;
        self.order_actions(&mut root);
        let per = self.per(keys, &statement.per, &root);
        let RuleStatement { asks, of_triggered, .. } = *statement;
        let warn = statement.warn || asks;
        Ok(LoweredRule { name, text, span, warn, asks, threshold, of_triggered, advice, root, per })
    }

    fn per(
        &mut self,
        keys: Vec<Vec<Expr>>,
        written: &[Vec<ast::Expr>],
        root: &Part,
    ) -> Option<Per> {
        if written.is_empty() {
            return None;
        }
        let mut keyless: Vec<_> = root.descendants().flat_map(Part::matchers).collect();
        keyless.retain(|&matcher| matcher != EVERY_STEP);
        let is_only =
            |part: &Part| matches!(part.kind, PartKind::Path { form: PathForm::Only, .. });
        let subjects = if keyless.is_empty() { vec![EVERY_STEP] } else { keyless.clone() };
        keyless.extend(root.descendants().any(is_only).then_some(EVERY_STEP));

        for (key, options) in keys.iter().zip(written) {
            let span = options[0].span.to(options[options.len() - 1].span);
            let place = Place { span, ..self.place(&options[0]) };
            for &matcher in &subjects {
                let mut steps = self.subject(matcher);
                steps.formula =
                    Formula::all([steps.formula, Formula::Atom(Atom::Kind(EventKind::Step))]);
                self.probe(&steps, Want::Value(key.clone()), place.clone());
            }
        }
        Some(Per { keys, keyless })
    }
}
