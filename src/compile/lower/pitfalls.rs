//! Warnings about `sh`, `writes` and `reads` that compile, and select other steps than was meant.

use super::context::Lowerer;
use crate::compile::action_test::{ActionTest, Target};
use crate::compile::predicate::Test;
use crate::compile::program::{Atom, MatcherId};
use crate::compile::tree::{MatcherTree, Node};
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::run::EventKind;
use crate::syntax::ast::{Access, Check, Condition, Matcher, MatcherKind, Text};

impl Lowerer<'_> {
    pub fn warn_of_pitfalls(&mut self, written: &Matcher, tree: &MatcherTree) {
        let faults = match &written.node {
            MatcherKind::Either(options) => self.globs_as_tools(options.iter()),
            MatcherKind::Where(inner, conditions) => {
                let as_field = self.glob_as_field(inner, conditions, written.span);
                Vec::from_iter(as_field.or_else(|| self.function_as_tool(inner, conditions)))
            }
            MatcherKind::Except(base, others) => {
                let mut faults = self.globs_as_tools([&**base].into_iter().chain(others));
                let span = base.span.to(others.last().unwrap_or(base).span);
                if self.is_exception_of(tree, |it| matches!(it, Target::Command(_))) {
                    faults.push(self.step_exception(base, others));
                } else if self.is_exception_of(tree, |it| matches!(it, Target::Write(_))) {
                    faults.push(file_exception("writes", span));
                } else if self.is_exception_of(tree, |it| matches!(it, Target::Read(_))) {
                    faults.push(file_exception("reads", span));
                }
                faults
            }
            _ => Vec::new(),
        };
        self.faults.warnings.extend(faults);
    }

    /// `only sh("ls")` lets `ls && rm -rf src` through.
    pub fn warn_of_actions_in_only(&mut self, written: &[Matcher], listed: MatcherId) {
        // `only any except sh("rm")` forbids steps, and admits none for what they run.
        if written.iter().all(|it| matches!(it.node, MatcherKind::Except(..))) {
            return;
        }
        let listed = self.program.matcher(listed);
        let hint = listed.formula.atoms().iter().find_map(|atom| {
            let Atom::Test(test) = atom else { return None };
            let Test::Action(ActionTest { target, .. }) = self.program.test(*test) else {
                return None;
            };
            Some(match target {
                Target::Command(_) => {
                    r#"for each command, write `never sh(/./ except "ls", "cd")`"#
                }
                Target::Write(_) => r"for each file, write `never any(@writes !~ /^src\//)`",
                Target::Read(_) => r"for each file, write `never any(@reads !~ /^src\//)`",
            })
        });
        let message = "`only` admits a whole step, whatever else the step does";
        let fault = Fault::new(Code::OnlyWholeStep, message, listed.span, "one match is enough");
        self.faults.warnings.extend(hint.map(|hint| fault.hint(hint)));
    }

    /// `writes "*.rs" | "*.py"`
    fn globs_as_tools<'m>(&self, matchers: impl Iterator<Item = &'m Matcher<'m>>) -> Vec<Fault> {
        let (mut keyword, mut faults) = (None, Vec::new());
        for matcher in matchers {
            match (&matcher.node, keyword) {
                (MatcherKind::File(Access::Writes, _), _) => keyword = Some("writes"),
                (MatcherKind::File(Access::Reads, _), _) => keyword = Some("reads"),
                (MatcherKind::Name(name), Some(keyword)) if self.may_be_glob(name) => {
                    let message = format!("`{name}` is taken for a tool's name");
                    faults.push(meant_files(message, matcher.span, keyword, name));
                }
                _ => {}
            }
        }
        faults
    }

    fn may_be_glob(&self, name: &str) -> bool {
        name.starts_with('"') && !self.program.declares(name.trim_matches('"'))
    }

    /// `writes("*.rs")`
    fn glob_as_field(
        &self,
        inner: &Matcher,
        conditions: &[Condition],
        span: Span,
    ) -> Option<Fault> {
        let (MatcherKind::Name(keyword @ ("writes" | "reads")), [Condition::Test(test)]) =
            (&inner.node, conditions)
        else {
            return None;
        };
        let glob = self.program.sources.text(test.span);
        let message =
            format!("this asks whether a tool called `{keyword}` has the argument {glob}");
        (matches!(test.check, Check::Present) && glob.starts_with('"') && glob.ends_with('"'))
            .then(|| meant_files(message, span, keyword, glob))
    }

    fn is_exception_of(&self, tree: &MatcherTree, is_kind: fn(&Target) -> bool) -> bool {
        let selects = |side| self.selects_only(side, is_kind);
        matches!(&tree.node, Node::Except(base, others) if selects(base) && others.iter().all(selects))
    }

    fn selects_only(&self, tree: &MatcherTree, is_kind: fn(&Target) -> bool) -> bool {
        let is_action = |atom: &Atom| {
            matches!(atom, Atom::Test(test) if matches!(
                self.program.test(*test),
                Test::Action(ActionTest { target, .. }) if is_kind(target)
            ))
        };
        match &tree.node {
            Node::Shell { commands, .. } => {
                commands.iter().take(1).all(|(_, it)| is_kind(&Target::Command(it.clone())))
            }
            Node::File(_, target) => is_kind(target),
            Node::Either(options) => options.iter().all(|it| self.selects_only(it, is_kind)),
            Node::Let { formula, .. } => {
                let mut atoms = formula.atoms();
                atoms.retain(|atom| *atom != Atom::Kind(EventKind::Step));
                !atoms.is_empty() && atoms.iter().all(is_action)
            }
            _ => false,
        }
    }

    /// `sh("rm -rf") except sh("rm -rf tmp")` lets `rm -rf tmp && rm -rf src` through.
    fn step_exception(&self, base: &Matcher, others: &[Matcher]) -> Fault {
        let last = others.last().unwrap_or(base);
        let message = "this `except` exempts a whole step, whatever else the step runs";
        let span = base.span.to(last.span);
        let fault = Fault::new(Code::ExceptWholeStep, message, span, "both sides are `sh`");
        let hint = |single: &str| {
            format!(
                "to exempt single commands, write `{single}`; \
                 or drop the `except`, since `<` accepts `a && b` as it is"
            )
        };
        let sides = patterns(base).zip(patterns(last)).filter(|_| others.len() == 1);
        let Some((commands, exceptions)) = sides else {
            return fault.hint(hint(r#"sh("a" except "b")"#));
        };
        let single = format!("sh({} except {})", joined(commands), joined(exceptions));
        let can_apply = |exception: &Text| commands.iter().any(|it| may_overlap(it, exception));
        let text = match exceptions.iter().any(can_apply) {
            true => &single,
            false => self.program.sources.text(base.span),
        };
        // A bracket or a comment between the sides would be lost.
        let between = self.program.sources.text(span.with(base.span.end..last.span.start));
        let fix = (between.trim() == "except").then(|| Replacement::new(span, text));
        fault.hint(hint(&single)).fix(fix)
    }
}

/// `writes "**" except writes "src/**"` lets a patch through that also changes `src`.
fn file_exception(keyword: &str, span: Span) -> Fault {
    let message = format!("this `except` exempts a whole step, whatever else the step {keyword}");
    Fault::new(Code::ExceptWholeStep, message, span, format!("both sides are `{keyword}`"))
        .hint(format!(r"to test each file, use the field, as in `any(@{keyword} !~ /^src\//)`"))
}

fn meant_files(message: String, span: Span, keyword: &str, glob: &str) -> Fault {
    let meant = format!("{keyword} {glob}");
    Fault::new(Code::UnlikelyToolName, message, span, "this selects no file")
        .hint(format!("for files, write `{meant}`"))
        .fix(Replacement::new(span, meant))
}

fn patterns<'m>(matcher: &'m Matcher) -> Option<&'m [Text<'m>]> {
    match &matcher.node {
        MatcherKind::Shell { commands, except } if except.is_empty() => Some(commands),
        _ => None,
    }
}

fn joined(patterns: &[Text]) -> String {
    Vec::from_iter(patterns.iter().map(|it| it.node)).join(", ")
}

/// Whether two patterns, as written, name one program or have a regex among them.
fn may_overlap(first: &Text, second: &Text) -> bool {
    let [first, second] =
        [first, second].map(|it| it.node.strip_prefix('"')?.split([' ', '"']).next());
    first.is_none() || second.is_none() || first == second
}
