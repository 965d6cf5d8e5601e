//! Stage 1: decides what each name means, and checks names against `tools` and each other.

mod values;

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::faults::Faults;
use super::literals::tool_name;
use super::names::{Name, NameSet, short_name};
use crate::diagnostic::{Code, Fault, FileId, Replacement, SourceMap, Span};
use crate::limits;
use crate::syntax::ast::{
    Matcher, MatcherKind, PathItem, Rule, RuleKind, Spanned, Statement, Text,
};
use crate::syntax::{rule_against, spell_name};
use crate::text::closest;

/// What the names of a spec mean.
#[derive(Default)]
pub struct Resolution {
    /// From each use of a `let` to the name in that `let`. Any other name is a tool's.
    pub definitions: HashMap<Span, Span>,
    /// What `tools` declares, if there is such a statement.
    pub declared: Option<NameSet>,
    /// Each tool name and glob that a matcher has, and where it first stands.
    pub mentions: IndexMap<Name, Span>,
}

struct Resolver<'r, 's> {
    sources: &'r SourceMap,
    faults: &'r mut Faults,
    resolution: Resolution,
    /// The latest `let` of each name.
    lets: HashMap<&'s str, Span>,
    values: HashMap<&'s str, Span>,
    labels: HashMap<String, Span>,
    /// The files that have a `tools`.
    declaring: BTreeSet<FileId>,
    globs: usize,
}

/// The statements whose names resolve, and what those names mean.
pub fn resolve<'s>(
    mut statements: Vec<Statement<'s>>,
    sources: &SourceMap,
    faults: &mut Faults,
) -> (Vec<Statement<'s>>, Resolution) {
    let (resolution, lets, values, labels, declaring) = Default::default();
    let mut resolver =
        Resolver { sources, faults, resolution, lets, values, labels, declaring, globs: 0 };
    // `tools` applies to the whole spec, wherever it stands.
    statements.sort_by_key(|statement| !matches!(statement, Statement::Tools(_)));
    statements.retain(|statement| {
        !resolver.faults.is_full() && {
            let result = resolver.statement(statement);
            resolver.faults.record(result).is_some()
        }
    });
    (statements, resolver.resolution)
}

impl<'s> Resolver<'_, 's> {
    fn statement(&mut self, statement: &Statement<'s>) -> Result<(), Fault> {
        match statement {
            Statement::Tools(names) => names.iter().try_for_each(|name| self.declare(name)),
            Statement::Let(name, matcher) => self.define(name, matcher),
            Statement::Rule(statement) => {
                statement.label.iter().try_for_each(|label| self.label(label))?;
                self.expressions(statement.per.iter().flatten())?;
                self.rule(&statement.rule)
            }
            Statement::LetValue(name, value) => self.define_value(name, value),
            Statement::ErrorWhen(condition) => self.conditions([condition]),
            Statement::UnsetIsOk | Statement::Use(_) | Statement::Test(_) => Ok(()),
        }
    }

    fn define(&mut self, name: &Text<'s>, matcher: &Matcher) -> Result<(), Fault> {
        if spell_name(name.node) != name.node {
            let message = format!("`{}` cannot name a matcher", name.node);
            return Err(Fault::new(
                Code::InvalidLetName,
                message,
                name.span,
                "a keyword or a glob",
            ));
        }
        // A use above the `let` has quietly been taken for a tool of that name.
        if let Some(&earlier) = self.resolution.mentions.get(&Name::Exact(name.node.to_owned()))
            && self.sources.text(earlier) == name.node
        {
            let message = format!("`{}` means a tool here, as its `let` comes later", name.node);
            let fault = Fault::new(Code::LetAfterUse, message, earlier, "taken for a tool's name");
            let fault = fault.also(name.span, "defined here").hint("move the `let` up");
            self.faults.warnings.push(fault);
        }
        let result = self.matcher(matcher);
        // Define it even if it is broken, so that its uses are not reported as unknown tools.
        self.lets.insert(name.node, name.span);
        result
    }

    fn label(&mut self, label: &Text<'s>) -> Result<(), Fault> {
        let name = self.sources.label(label.node, label.span.file).into_owned();
        let Some(earlier) = self.labels.insert(name, label.span) else { return Ok(()) };
        let message = format!("two rules have the label `{}`", label.node);
        let fault = Fault::new(Code::DuplicateLabel, message, label.span, "used again here");
        let fault = fault.also(earlier, "first used here");
        Err(match earlier.file == label.span.file {
            true => fault,
            false => fault.hint("rename one: reports and tests name a rule by its label alone"),
        })
    }

    fn rule(&mut self, rule: &Rule) -> Result<(), Fault> {
        match &rule.node {
            RuleKind::Order { head, links, since } => self
                .matchers([head].into_iter().chain(links.iter().map(|link| &link.1)).chain(since)),
            RuleKind::Response { cause, effect, .. } => self.matchers([cause, effect]),
            RuleKind::From { user, field, source } => {
                self.matchers([user, source]).and_then(|()| self.expressions([field]))
            }
            RuleKind::Sum { of, field, .. } => {
                self.matcher(of).and_then(|()| self.expressions([field]))
            }
            RuleKind::Fact(test) => self.expressions(test.sides()),
            RuleKind::Called(matcher)
            | RuleKind::Never(matcher)
            | RuleKind::First(matcher)
            | RuleKind::Last(matcher) => self.matcher(matcher),
            RuleKind::Only(matchers) => self.matchers(matchers),
            RuleKind::Count(matcher, _) => self.matchers(matcher),
            RuleKind::Path(items) => self.matchers(items.iter().filter_map(|item| match item {
                PathItem::Steps(matcher, _) => Some(matcher),
                PathItem::Gap => None,
            })),
            RuleKind::After(scope) | RuleKind::Before(scope) => {
                self.matchers([&scope.anchor].into_iter().chain(&scope.limit))?;
                self.rule(&scope.body)
            }
            RuleKind::NoLoop { sameness, .. } | RuleKind::NoRepeat { sameness, .. } => {
                self.expressions(&sameness.by)?;
                self.matchers(&sameness.except)
            }
            RuleKind::Expected(expected) => {
                self.matcher(&expected.of)?;
                self.expressions([&expected.list].into_iter().chain(&expected.by))
            }
            RuleKind::Not(inner) | RuleKind::Timed(inner, _) => self.rule(inner),
            RuleKind::And(rules) | RuleKind::Or(rules) => {
                rules.iter().try_for_each(|rule| self.rule(rule))
            }
            RuleKind::If(premise, then) => self.rule(premise).and_then(|()| self.rule(then)),
            RuleKind::NoErrors | RuleKind::SurfacedErrors => Ok(()),
        }
    }

    fn matchers<'m>(
        &mut self,
        all: impl IntoIterator<Item = &'m Matcher<'m>>,
    ) -> Result<(), Fault> {
        all.into_iter().try_for_each(|matcher| self.matcher(matcher))
    }

    fn matcher(&mut self, matcher: &Matcher) -> Result<(), Fault> {
        match &matcher.node {
            MatcherKind::Name(node) => self.name(&Spanned { node, span: matcher.span }),
            MatcherKind::Ok(inner) | MatcherKind::Failed(inner) => self.matcher(inner),
            MatcherKind::Where(inner, conditions) => {
                self.matcher(inner).and_then(|()| self.conditions(conditions))
            }
            MatcherKind::Either(options) => self.matchers(options),
            MatcherKind::Except(base, others) => self.matchers([&**base].into_iter().chain(others)),
            MatcherKind::Any
            | MatcherKind::User
            | MatcherKind::Assistant
            | MatcherKind::Span
            | MatcherKind::Shell { .. }
            | MatcherKind::File(..) => Ok(()),
        }
    }

    fn name(&mut self, text: &Text) -> Result<(), Fault> {
        if let Some(&definition) = self.lets.get(text.node) {
            self.resolution.definitions.insert(text.span, definition);
            return Ok(());
        }
        let name = tool_name(text)?;
        if !self.resolution.mentions.contains_key(&name) {
            self.count_glob(&name, text.span)?;
            self.check_declared(&name, text.span)?;
            if self.resolution.declared.is_none() {
                self.faults.warnings.extend(unlikely_tool(text));
            }
            self.resolution.mentions.insert(name, text.span);
        } else if self.resolution.mentions[&name].file != text.span.file {
            self.check_declared(&name, text.span)?;
            // The first file's own mention is the one that its author can act on.
            if text.span.file == FileId::ROOT {
                self.resolution.mentions.insert(name, text.span);
            }
        }
        Ok(())
    }

    fn count_glob(&mut self, name: &Name, span: Span) -> Result<(), Fault> {
        self.globs += usize::from(matches!(name, Name::Glob(_)));
        if self.globs > limits::GLOBS && matches!(name, Name::Glob(_)) {
            return Err(Fault::new(
                Code::LimitExceeded,
                format!("the spec passes the limit of {} globs", limits::GLOBS),
                span,
                "one too many",
            ));
        }
        Ok(())
    }

    fn declare(&mut self, text: &Text) -> Result<(), Fault> {
        let tool = tool_name(text)?;
        self.count_glob(&tool, text.span)?;
        self.declaring.insert(text.span.file);
        let declared = self.resolution.declared.get_or_insert_default();
        let short = short_name(tool.text()).map(str::to_owned);
        match tool {
            Name::Exact(name) => declared.exact.extend([name].into_iter().chain(short)),
            Name::Glob(glob) => declared.globs.extend([glob].into_iter().chain(short)),
        }
        Ok(())
    }

    fn check_declared(&self, name: &Name, span: Span) -> Result<(), Fault> {
        let Some(declared) = &self.resolution.declared else { return Ok(()) };
        let is_declared = match name {
            Name::Exact(name) => declared.matches(name),
            Name::Glob(glob) => {
                let used = NameSet::from_iter([name.clone()]);
                declared.exact.iter().any(|tool| used.matches(tool))
                    || declared.globs.iter().any(|tool| globs_overlap(tool, glob))
            }
        };
        if is_declared {
            return Ok(());
        }
        let tools = declared.exact.iter().map(String::as_str);
        let known = tools.chain(self.lets.keys().copied());
        let meant = closest(name.text(), known);
        // A shared file may be about tools that this agent lacks. Only a likely slip counts there.
        let is_bound = self.declaring.contains(&span.file)
            || !self.sources.file(span.file).uses.is_disjoint(&self.declaring);
        if !is_bound && meant.is_none() {
            return Ok(());
        }
        let message = format!("`{}` matches none of the declared tools", name.text());
        let fault = Fault::new(Code::UndeclaredTool, message, span, "unknown tool");
        Err(fault
            .hint("correct it, or add it to `tools`")
            .suggest(meant, |meant| Some(Replacement::new(span, spell_name(meant)))))
    }
}

/// A name that is more likely a habit from elsewhere, and so would never match.
fn unlikely_tool(text: &Text) -> Option<Fault> {
    let hint = match rule_against(text.node) {
        Some(rule) => format!("write `{rule}`, or quote the name if a tool has it"),
        None if text.node.ends_with(")\"") => {
            "for a command write `sh(\"git push\")`, and for an argument `Edit(file_path ~ /x/)`"
                .into()
        }
        None => return None,
    };
    let message = format!("`{}` is taken for a tool's name", text.node.trim_matches('"'));
    Some(
        Fault::new(Code::UnlikelyToolName, message, text.span, "matches only a tool of this name")
            .hint(hint),
    )
}

/// Two globs share a name if their heads and their tails agree: the stars can absorb the rest.
fn globs_overlap(a: &str, b: &str) -> bool {
    let agree = |x: &mut dyn Iterator<Item = char>, y: &mut dyn Iterator<Item = char>| {
        x.zip(y).take_while(|&(x, y)| x != '*' && y != '*').all(|(x, y)| x == y)
    };
    agree(&mut a.chars(), &mut b.chars()) && agree(&mut a.chars().rev(), &mut b.chars().rev())
}
