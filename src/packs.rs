//! The specs that ship inside trajc, for `use std.NAME`.
//!
//! A pack is rules and their tests, and nothing else. It has no `let` and names no tool, so it
//! cannot clash with a spec that uses it, or change what that spec's own rules mean.

/// Each pack's name and text.
pub const PACKS: &[(&str, &str)] = &[
    ("std.destructive", include_str!("../packs/destructive.traj")),
    ("std.git", include_str!("../packs/git.traj")),
    ("std.loops", include_str!("../packs/loops.traj")),
    ("std.secrets", include_str!("../packs/secrets.traj")),
];

pub fn text(name: &str) -> Option<&'static str> {
    PACKS.iter().find(|(pack, _)| *pack == name).map(|(_, text)| *text)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    PACKS.iter().map(|(name, _)| *name)
}
