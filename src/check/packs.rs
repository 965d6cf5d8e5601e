//! What is said otherwise of a pack's rules, which their user did not write and cannot edit.

use super::verdict::Witness;
use crate::compile::{PartKind, Probe, Program, Rule, Want};
use crate::diagnostic::{Code, Fault};

/// The gist of a `never` lists its patterns, which in a pack are long. The label says more.
pub fn with_short_gist(mut witness: Witness, rule: &Rule, program: &Program) -> Witness {
    let is_ban = matches!(rule.root.kind, PartKind::Count { .. });
    if is_ban && program.sources.file(rule.span.file).is_pack {
        "a call that the rule forbids".clone_into(&mut witness.gist);
    }
    witness
}

/// A warning at the `use` of each pack about commands that met none. `is_unseen` tells of each probe
/// whether the runs had steps, and none had what it reads.
pub fn blind(program: &Program, is_unseen: impl Fn(usize) -> bool) -> Vec<Fault> {
    let packs = program.sources.files().filter(|(_, file)| file.is_pack);
    let blind = packs.filter(|&(pack, _)| {
        let is_its_action = |(_, probe): &(usize, &Probe)| {
            probe.place.span.file == pack && matches!(probe.want, Want::Action(_))
        };
        let mut probes = program.probes.iter().enumerate().filter(is_its_action).peekable();
        probes.peek().is_some() && probes.all(|(index, _)| is_unseen(index))
    });
    let warning = |name: &str, span| {
        let message =
            format!("`{name}` is about shell commands, and no step in these runs has one");
        let hint = "remove this line if the agent has no shell; \
                    otherwise record each script as the argument `command` or `cmd`";
        Fault::new(Code::FieldNotSeen, message, span, "its rules on commands have nothing to check")
            .hint(hint)
    };
    blind.filter_map(|(_, file)| Some(warning(&file.name, file.used_at?))).collect()
}
