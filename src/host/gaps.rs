//! What a guard cannot enforce in each host. Nobody should count on a rule that is only there.

use crate::compile::{Atom, Expr, Fact, Program, Root, Rule};
use crate::field::Fields;
use crate::guard::Guard;
use crate::run::EventKind::{self, Assistant, Span, User};
use crate::run::{Run, Status};
use crate::spec::Spec;
use crate::warning::{Warning, WarningKind};

/// Where a guard runs, which decides what it can see and do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Host {
    /// In the caller's own program, as a [`Guard`].
    Library,
    /// As a coding agent's [`Hook`](crate::Hook).
    Hook,
    /// In front of a server, as an [`McpProxy`](crate::McpProxy).
    Proxy,
}

impl Spec {
    /// What a guard in `host` cannot enforce. It enforces every rule that is not named here.
    ///
    /// ```
    /// let spec = trajc::Spec::compile("lookup < refund; user < refund")?;
    /// assert!(spec.unenforced(trajc::Host::Library).is_empty());
    /// assert_eq!(spec.unenforced(trajc::Host::Proxy)[0].rule(), Some("user < refund"));
    /// # Ok::<(), trajc::Error>(())
    /// ```
    pub fn unenforced(&self, host: Host) -> Vec<Warning> {
        host.unenforced(&self.program, &self.guard_facts)
    }
}

impl Guard {
    /// Like [`Spec::unenforced`], given the facts that this guard has from its history.
    pub fn unenforced(&self) -> Vec<Warning> {
        Host::Library.unenforced(self.program(), self.run())
    }
}

impl Host {
    fn unenforced(self, program: &Program, facts: &Run) -> Vec<Warning> {
        let name = self.name();
        let warning = |message| Warning::new(WarningKind::Unenforced, message);
        let rules = program.rules.iter().filter_map(|rule| {
            let gap = self.gap(rule, program, facts)?;
            Some(warning(format!("a {name} cannot enforce `{}`: {gap}", rule.name)).of(&rule.name))
        });
        let statements = [
            program.error_when.is_some().then_some("error when"),
            program.unset_is_ok.then_some("unset is ok"),
        ];
        let idle = statements.into_iter().flatten().filter(|_| self != Self::Library).map(|it| {
            warning(format!("`{it}` changes nothing here: a {name} is told each call's status"))
        });
        rules.chain(idle).collect()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Library => "guard",
            Self::Hook => "hook",
            Self::Proxy => "proxy",
        }
    }

    fn unseen(self) -> &'static [EventKind] {
        match self {
            Self::Library => &[],
            Self::Hook => &[Span],
            Self::Proxy => &[User, Assistant, Span],
        }
    }

    pub(super) fn guard(self, spec: &Spec) -> Guard {
        spec.guard().without_rules_on(self.unseen())
    }

    fn gap(self, rule: &Rule, program: &Program, facts: &Run) -> Option<String> {
        let unseen = self.unseen().iter().find(|&&kind| rule.reads(kind, program));
        let is_known = |fact: &Expr| {
            facts.any(fact, &mut |_| true)
                || (self != Self::Proxy && !fact.reads(|it| it.root != Root::Fact(Fact::Output)))
        };
        let gap = match (unseen, rule.facts(program).find(|fact| !is_known(fact))) {
            (Some(Span), _) => "it sees no spans, so the rule is off",
            (Some(_), _) => "it sees no messages, so the rule is off",
            (None, Some(fact)) => return Some(format!("it does not know the run's `{fact}`")),
            _ if !rule.stops_calls() && !rule.warn => "with a threshold under 100% it only warns",
            _ if self == Self::Hook && rule.reads(Assistant, program) => {
                "it sees only the last assistant message of a turn"
            }
            _ if self == Self::Proxy && rule.has_obligations() => {
                "it can deny calls, but not make the agent meet an obligation"
            }
            _ if rule.breaks_only_afterwards(program) && rule.stops_calls() => {
                if rule.data_rules().any(|data| data.reads_time() && data.can_fail_at_end()) {
                    "no denial can meet a deadline, so a missed one is reported and denies nothing"
                } else if rule.atoms(program).any(|atom| atom == Atom::Status(Status::Ok)) {
                    "a call might fail, so it denies nothing; to prevent a call, leave `ok` off it"
                } else {
                    "only an outcome or a message breaks it, so it is reported and denies nothing"
                }
            }
            _ if self == Self::Proxy && rule.asks => "it cannot ask the user, so it denies",
            _ => return None,
        };
        Some(gap.to_owned())
    }
}
