//! A pack's user cannot edit it, so what it never saw is said once, at its `use`.

use crate::compile::{Probe, Program, Want};
use crate::diagnostic::{Code, Fault};

/// A warning for each pack about commands and files that met none. `is_unseen` tells of each probe
/// whether the runs had steps, and none had what it reads.
pub fn warnings(program: &Program, is_unseen: impl Fn(usize) -> bool) -> Vec<Fault> {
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
