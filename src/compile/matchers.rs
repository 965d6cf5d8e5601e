//! Matchers to formulas over atoms.

use super::conditions::Subject;
use super::names::{Name, NameSet, short_name};
use super::program::{Atom, EVERY_STEP, Matcher, MatcherId, NamesId, Want};
use super::statements::Compiler;
use super::{literals, nouns};
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::formula::Formula;
use crate::limits;
use crate::run::{EventKind, Status};
use crate::syntax::ast::{self, MatcherKind, Spanned, Text};
use crate::syntax::{rule_against, spell_name};
use crate::text::closest;

fn name(text: &Text) -> Result<Name, Fault> {
    let is_glob = text.node.contains('*') && !text.node.starts_with('"');
    literals::string(text).map(if is_glob { Name::Glob } else { Name::Exact })
}

impl Compiler {
    pub fn matcher(&mut self, matcher: &ast::Matcher) -> Result<MatcherId, Fault> {
        let formula = self.formula(matcher)?;
        let noun = nouns::noun(matcher, &self.program);
        Ok(self.add_matcher(formula, noun, matcher.span))
    }

    pub fn optional_matcher(
        &mut self,
        matcher: Option<&ast::Matcher>,
    ) -> Result<Option<MatcherId>, Fault> {
        matcher.map(|matcher| self.matcher(matcher)).transpose()
    }

    pub fn add_matcher(&mut self, formula: Formula<Atom>, noun: String, span: Span) -> MatcherId {
        self.program.matchers.push(Matcher { formula, noun, span });
        MatcherId(self.program.matchers.len() - 1)
    }

    /// A matcher in a rule that looks at steps alone. `rule` is that rule's keyword.
    pub fn step_matcher(&mut self, matcher: &ast::Matcher, rule: &str) -> Result<MatcherId, Fault> {
        let id = self.matcher(matcher)?;
        let is_no_step = |atom: &Atom| matches!(atom, Atom::Kind(kind) if *kind != EventKind::Step);
        if self.program.matcher(id).formula.atoms().iter().any(is_no_step) {
            let message = format!("`{rule}` looks at steps alone");
            let fault = Fault::new(
                Code::StepsOnly,
                message,
                matcher.span,
                "this names a message or a span",
            );
            return Err(fault.hint("`<`, `->`, `called` and `never` work on every kind of event"));
        }
        Ok(id)
    }

    pub fn subject(&self, id: MatcherId) -> Subject {
        let matcher = self.program.matcher(id);
        let text =
            if id == EVERY_STEP { "any".to_owned() } else { self.program.text(matcher.span) };
        (matcher.formula.clone(), text)
    }

    pub fn formula(&mut self, matcher: &ast::Matcher) -> Result<Formula<Atom>, Fault> {
        let kind = |kind| Formula::Atom(Atom::Kind(kind));
        Ok(match &matcher.node {
            MatcherKind::Name(text) => self.resolve(&Spanned { node: text, span: matcher.span })?,
            MatcherKind::Any => kind(EventKind::Step),
            MatcherKind::User => kind(EventKind::User),
            MatcherKind::Assistant => kind(EventKind::Assistant),
            MatcherKind::Span => kind(EventKind::Span),
            MatcherKind::Shell(commands) => self.shell(commands, matcher.span)?,
            MatcherKind::Ok(inner) => self.with_status(inner, Status::Ok, matcher.span)?,
            MatcherKind::Failed(inner) => self.with_status(inner, Status::Error, matcher.span)?,
            MatcherKind::Where(inner, conditions) => {
                let subject = (self.formula(inner)?, self.program.text(inner.span));
                let conditions =
                    conditions.iter().map(|condition| self.condition(condition, &subject));
                let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
                Formula::all([subject.0].into_iter().chain(conditions))
            }
            MatcherKind::Either(options) => self.either(options)?,
            MatcherKind::Except(base, others) => {
                Formula::all([self.formula(base)?, self.either(others)?.negate()])
            }
        })
    }

    fn with_status(
        &mut self,
        inner: &ast::Matcher,
        status: Status,
        span: Span,
    ) -> Result<Formula<Atom>, Fault> {
        let subject = (self.formula(inner)?, self.program.text(inner.span));
        self.probe(
            &subject,
            if status == Status::Ok { Want::Success } else { Want::Status },
            span,
            None,
        );
        Ok(Formula::all([subject.0, Formula::Atom(Atom::Status(status))]))
    }

    /// Joins the plain names among `options` into one set.
    fn either(&mut self, options: &[ast::Matcher]) -> Result<Formula<Atom>, Fault> {
        let (mut names, mut others) = (Vec::new(), Vec::new());
        for option in options {
            match self.formula(option)? {
                Formula::Atom(Atom::Name(id)) => {
                    let before = names.len();
                    names.extend(self.program.name_sets[id.0].names());
                    self.use_room(names.len() - before, option.span)?;
                }
                other => others.push(other),
            }
        }
        let named = (!names.is_empty()).then(|| self.named(names));
        Ok(Formula::any(named.into_iter().chain(others)))
    }

    fn named(&mut self, names: Vec<Name>) -> Formula<Atom> {
        let (index, _) = self.program.name_sets.insert_full(names.into_iter().collect());
        Formula::Atom(Atom::Name(NamesId(index)))
    }

    fn resolve(&mut self, text: &Text) -> Result<Formula<Atom>, Fault> {
        if let Some(bound) = self.bindings.get(text.node).cloned() {
            let size =
                if bound.depth() > limits::NESTING { usize::MAX } else { bound.atoms().len() };
            self.use_room(size, text.span)?;
            return Ok(bound);
        }
        let name = name(text)?;
        if !self.program.mentions.contains_key(&name) {
            self.count_glob(&name, text.span)?;
            self.check_declared(&name, text.span)?;
            self.program
                .warnings
                .extend(unlikely_tool(text).filter(|_| self.program.declared.is_none()));
            self.program.mentions.insert(name.clone(), text.span);
        }
        Ok(self.named(vec![name]))
    }

    /// Each `let` can double the one before it.
    fn use_room(&mut self, size: usize, span: Span) -> Result<(), Fault> {
        self.matcher_room = self.matcher_room.checked_sub(size).ok_or_else(|| {
            let message = format!(
                "with every `let` written out, this passes the limit of {} names or {} levels",
                limits::MATCHER_SIZE,
                limits::NESTING
            );
            Fault::new(Code::LimitExceeded, message, span, "too large")
        })?;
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

    pub fn declare(&mut self, text: &Text) -> Result<(), Fault> {
        let tool = name(text)?;
        self.count_glob(&tool, text.span)?;
        let declared = self.program.declared.get_or_insert_default();
        let short = short_name(tool.text()).map(str::to_owned);
        match tool {
            Name::Exact(name) => declared.exact.extend([name].into_iter().chain(short)),
            Name::Glob(glob) => declared.globs.extend([glob].into_iter().chain(short)),
        }
        Ok(())
    }

    fn check_declared(&self, name: &Name, span: Span) -> Result<(), Fault> {
        let Some(declared) = &self.program.declared else { return Ok(()) };
        let is_declared = match name {
            Name::Exact(name) => declared.matches(name),
            Name::Glob(glob) => {
                let used = NameSet::from_iter([name.clone()]);
                declared.exact.iter().any(|tool| used.matches(tool))
                    || declared.globs.iter().any(|tool| globs_meet(tool, glob))
            }
        };
        if is_declared {
            return Ok(());
        }
        let tools = declared.exact.iter().map(String::as_str);
        let known = tools.chain(self.bindings.keys().map(String::as_str));
        let message = format!("`{}` matches none of the declared tools", name.text());
        let fault = Fault::new(Code::UndeclaredTool, message, span, "unknown tool");
        Err(fault
            .hint("correct it, or add it to `tools`")
            .suggest(closest(name.text(), known), |meant| {
                Some(Replacement::new(span, spell_name(meant)))
            }))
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
fn globs_meet(a: &str, b: &str) -> bool {
    let agree = |x: &mut dyn Iterator<Item = char>, y: &mut dyn Iterator<Item = char>| {
        x.zip(y).take_while(|&(x, y)| x != '*' && y != '*').all(|(x, y)| x == y)
    };
    agree(&mut a.chars(), &mut b.chars()) && agree(&mut a.chars().rev(), &mut b.chars().rev())
}
