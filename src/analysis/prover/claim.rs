//! What the prover is asked about.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    Holds,
    Fails,
    Triggered,
}

/// Something about one rule of one of the prover's programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub program: usize,
    pub rule: usize,
    pub stance: Stance,
}

impl Claim {
    pub fn holds(program: usize, rule: usize) -> Self {
        Self { program, rule, stance: Stance::Holds }
    }

    pub fn with(self, stance: Stance) -> Self {
        Self { stance, ..self }
    }
}
