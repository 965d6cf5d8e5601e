//! What the prover is asked about.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimKind {
    Holds,
    Fails,
    Triggered,
}

/// Something about one rule of one of the prover's programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub program: usize,
    pub rule: usize,
    pub kind: ClaimKind,
}

impl Claim {
    pub fn holds(program: usize, rule: usize) -> Self {
        Self { program, rule, kind: ClaimKind::Holds }
    }

    pub fn with(self, kind: ClaimKind) -> Self {
        Self { kind, ..self }
    }
}
