//! Compiles statements in order, and goes on past a broken one.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::alphabet::Alphabet;
use super::leaves::Leaves;
use super::machines::{Builder, too_big};
use super::names::Name;
use super::program::{
    Atom, EVERY_STEP, Matcher, Part, PartKind, PathForm, Per, Program, Rule, Want,
};
use super::{Field, literals};
use crate::automaton::Budget;
use crate::diagnostic::{Code, Fault, SourceMap, Span};
use crate::formula::Formula;
use crate::limits;
use crate::run::EventKind;
use crate::syntax::ast::{self, RuleStatement, Statement, Text};

/// The program so far, and what is in scope. Its methods are spread over this module's files.
pub struct Compiler {
    pub program: Program,
    pub bindings: HashMap<String, Formula<Atom>>,
    pub globs: usize,
    pub matcher_room: usize,
    pub regex_room: usize,
    labels: HashMap<String, Span>,
    budget: Budget,
}

pub fn compile(
    statements: &[Statement],
    sources: Arc<SourceMap>,
    faults: &mut Vec<Fault>,
) -> Program {
    let mut compiler = Compiler::new(sources);
    // `tools` speaks for the whole spec, wherever it stands.
    let is_tools = |statement: &&Statement| matches!(statement, Statement::Tools(_));
    let (tools, others): (Vec<_>, Vec<_>) = statements.iter().partition(is_tools);
    for statement in tools.into_iter().chain(others) {
        faults.extend(compiler.statement(statement).err());
        if faults.len() >= limits::DIAGNOSTICS {
            break;
        }
    }
    compiler.program
}

impl Compiler {
    fn new(sources: Arc<SourceMap>) -> Self {
        let formula = Formula::Atom(Atom::Kind(EventKind::Step));
        let program = Program {
            sources,
            rules: Vec::new(),
            matchers: vec![Matcher { formula, noun: "step".to_owned(), span: Span::START }],
            name_sets: Default::default(),
            tests: Default::default(),
            error_when: None,
            unset_is_ok: false,
            declared: None,
            mentions: IndexMap::new(),
            probes: Vec::new(),
            warnings: Vec::new(),
        };
        Self {
            program,
            bindings: HashMap::default(),
            globs: 0,
            matcher_room: limits::MATCHER_SIZE,
            regex_room: limits::ALL_REGEX_BYTES,
            labels: HashMap::default(),
            budget: Budget::default(),
        }
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Fault> {
        match statement {
            Statement::Tools(names) => names.iter().try_for_each(|name| self.declare(name))?,
            Statement::Let(name, matcher) => self.bind(name, matcher)?,
            Statement::ErrorWhen(condition) => {
                let condition = self.condition(condition, &self.subject(EVERY_STEP))?;
                let earlier = self.program.error_when.take();
                self.program.error_when =
                    Some(Formula::any(earlier.into_iter().chain([condition])));
            }
            Statement::UnsetIsOk => self.program.unset_is_ok = true,
            Statement::Rule(rule) => {
                let rule = self.rule(rule)?;
                self.program.rules.push(rule);
            }
        }
        Ok(())
    }

    fn bind(&mut self, name: &Text, matcher: &ast::Matcher) -> Result<(), Fault> {
        if crate::syntax::spell_name(name.node) != name.node {
            let message = format!("`{}` cannot name a matcher", name.node);
            return Err(Fault::new(
                Code::InvalidLetName,
                message,
                name.span,
                "a keyword or a glob",
            ));
        }
        // A use above the `let` has quietly been taken for a tool of that name.
        if let Some(&earlier) = self.program.mentions.get(&Name::Exact(name.node.to_owned()))
            && self.program.sources.text(earlier) == name.node
        {
            let message = format!("`{}` means a tool here, as its `let` comes later", name.node);
            let fault = Fault::new(Code::LetAfterUse, message, earlier, "taken for a tool's name");
            let fault = fault.also(name.span, "defined here").hint("move the `let` up");
            self.program.warnings.push(fault);
        }
        let formula = self.formula(matcher);
        // Bind it even if it is broken, so that its uses are not reported as unknown tools.
        let bound = formula.clone().unwrap_or(Formula::Atom(Atom::Kind(EventKind::Step)));
        self.bindings.insert(name.node.to_owned(), bound);
        formula.map(drop)
    }

    fn rule(&mut self, statement: &RuleStatement) -> Result<Rule, Fault> {
        let last_key = statement.per.iter().flatten().last();
        let span = statement.rule.span.to(last_key.map_or(statement.rule.span, |key| key.span));
        let text = self.program.text(span);
        let name = match &statement.label {
            Some(label) => self.claim(label)?,
            None => text.clone(),
        };
        let threshold = statement.percent.as_ref().map(literals::percent).transpose()?;
        let advice = statement.advice.as_ref().map(literals::string).transpose()?;
        let mut root = self.part(&statement.rule)?;
        let per = self.per(&statement.per, &root)?;
        let alphabet = self.alphabet(&root)?;
        Builder { alphabet: &alphabet, budget: &mut self.budget }.build(&mut root)?;
        self.warn_of_empty_matchers(&alphabet);

        let mut leaves = Leaves::default();
        let formula = leaves.formula(&root, |leaf| leaf);
        let (trigger, leaves, warn) = (leaves.trigger(&root), leaves.0, statement.warn);
        Ok(Rule {
            name,
            text,
            span,
            warn,
            threshold,
            advice,
            root,
            alphabet,
            per,
            leaves,
            formula,
            trigger,
        })
    }

    fn alphabet(&mut self, root: &Part) -> Result<Alphabet, Fault> {
        let written = root.descendants().flat_map(Part::matchers);
        let formula = |id| &self.program.matcher(id).formula;
        let is_batched = |part: &Part| matches!(part.kind, PartKind::Order(order) if order.apart);
        let batched = root.descendants().any(is_batched);
        Alphabet::new(written, formula, &self.program.name_sets, batched, &mut self.budget)
            .map_err(|limit| too_big(limit, root.span))
    }

    fn claim(&mut self, label: &Text) -> Result<String, Fault> {
        match self.labels.insert(label.node.to_owned(), label.span) {
            None => Ok(label.node.to_owned()),
            Some(earlier) => {
                let message = format!("two rules have the label `{}`", label.node);
                Err(Fault::new(Code::DuplicateLabel, message, label.span, "used again here")
                    .also(earlier, "first used here"))
            }
        }
    }

    fn per(&mut self, written: &[Vec<ast::Field>], root: &Part) -> Result<Option<Per>, Fault> {
        if written.is_empty() {
            return Ok(None);
        }
        let mut keyless: Vec<_> = root.descendants().flat_map(Part::matchers).collect();
        keyless.retain(|&matcher| matcher != EVERY_STEP);
        let is_only =
            |part: &Part| matches!(part.kind, PartKind::Path { form: PathForm::Only, .. });
        let subjects = if keyless.is_empty() { vec![EVERY_STEP] } else { keyless.clone() };
        keyless.extend(root.descendants().any(is_only).then_some(EVERY_STEP));

        let mut keys = Vec::new();
        for options in written {
            let fields: Vec<Field> =
                options.iter().map(super::conditions::field).collect::<Result<_, _>>()?;
            let span = options[0].span.to(options[options.len() - 1].span);
            for &matcher in &subjects {
                let (formula, text) = self.subject(matcher);
                let steps = Formula::all([formula, Formula::Atom(Atom::Kind(EventKind::Step))]);
                self.probe(&(steps, text), Want::Value(fields.clone()), span, options.first());
            }
            keys.push(fields);
        }
        Ok(Some(Per { keys, keyless }))
    }

    fn warn_of_empty_matchers(&mut self, alphabet: &Alphabet) {
        for matcher in
            alphabet.matchers().filter(|&matcher| alphabet.letters_of(matcher).is_clear())
        {
            let span = self.program.matcher(matcher).span;
            self.program.warnings.push(Fault::new(
                Code::EmptyMatcher,
                "no event can match this",
                span,
                "it rules itself out",
            ));
        }
    }
}
