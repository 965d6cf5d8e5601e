//! What a hook or a proxy cannot enforce. Nobody should count on a rule that is only there.

use crate::analysis::{Finding, ToolList};
use crate::cli::terminal;
use crate::compile::{Atom, Expr, Fact, Program, Root, Rule};
use crate::guard::Guard;
use crate::run::EventKind::{self, Assistant, Span, User};
use crate::run::Status;
use crate::spec::Spec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Hook,
    Proxy,
}

impl Host {
    fn name(self) -> &'static str {
        match self {
            Self::Hook => "hook",
            Self::Proxy => "proxy",
        }
    }

    fn unseen(self) -> &'static [EventKind] {
        match self {
            Self::Hook => &[Span],
            Self::Proxy => &[User, Assistant, Span],
        }
    }

    pub fn guard(self, spec: &Spec) -> Guard {
        spec.guard().blind_to(self.unseen())
    }

    pub fn warn_of_gaps(self, spec: &Spec) {
        let (program, host) = (&*spec.program, self.name());
        for rule in &program.rules {
            if let Some(gap) = self.gap(rule, program) {
                terminal::warn(&format!("a {host} cannot enforce `{}`: {gap}", rule.name));
            }
        }
        let statements = [
            program.error_when.is_some().then_some("error when"),
            program.unset_is_ok.then_some("unset is ok"),
        ];
        for statement in statements.into_iter().flatten() {
            terminal::warn(&format!(
                "`{statement}` changes nothing here: a {host} is told each call's status"
            ));
        }
    }

    fn gap(self, rule: &Rule, program: &Program) -> Option<String> {
        let unseen = self.unseen().iter().find(|&&kind| rule.reads(kind, program));
        let is_known = |fact: &Expr| {
            self == Self::Hook && !fact.reads(|it| it.root != Root::Fact(Fact::Output))
        };
        let gap = match (unseen, rule.facts(program).find(|fact| !is_known(fact))) {
            (Some(Span), _) => "it sees no spans, so the rule is off",
            (Some(_), _) => "it sees no messages, so the rule is off",
            (None, Some(fact)) => return Some(format!("it does not know the run's `{fact}`")),
            _ if rule.only_warns() && !rule.warn => "with a threshold under 100% it only warns",
            _ if rule.reads(Assistant, program) => {
                "it sees only the last assistant message of a turn"
            }
            _ if self == Self::Proxy && rule.has_obligations() => {
                "it can deny calls, but not make the agent meet an obligation"
            }
            _ if rule.breaks_only_afterwards(program) && !rule.only_warns() => {
                if rule.atoms(program).any(|atom| atom == Atom::Status(Status::Ok)) {
                    "a call might fail, so it denies nothing; to prevent a call, leave `ok` off it"
                } else {
                    "only an outcome or a message breaks it, so it is reported and denies nothing"
                }
            }
            _ => return None,
        };
        Some(gap.to_owned())
    }
}

/// A name that is close to none of a server's tools may be another server's, and is passed over.
pub fn warn_of_misspellings(spec: &Spec, tool_list: &str) {
    let findings = ToolList::parse(tool_list).map(|tools| spec.check_tools(&tools));
    for diagnostic in findings.iter().flatten().map(Finding::diagnostic) {
        if let Some(hint) = diagnostic.hint() {
            let (file, line) = (&spec.program.sources.root().name, diagnostic.line());
            terminal::warn(&format!("{file}:{line}: {}; {hint}", diagnostic.message()));
        }
    }
}
