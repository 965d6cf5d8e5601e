//! Boolean formulas over any kind of atom, evaluated with "not known yet" as a third value.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula<A> {
    Constant(bool),
    Atom(A),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<A: Copy> Formula<A> {
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true, Self::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false, Self::Any)
    }

    fn join(
        parts: impl IntoIterator<Item = Self>,
        neutral: bool,
        wrap: fn(Vec<Self>) -> Self,
    ) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(value) if value == neutral => {}
                Self::Constant(_) => return part,
                Self::All(inner) if neutral => kept.extend(inner),
                Self::Any(inner) if !neutral => kept.extend(inner),
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 | 1 => kept.pop().unwrap_or(Self::Constant(neutral)),
            _ => wrap(kept),
        }
    }

    pub fn negate(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Not(inner) => *inner,
            _ => Self::Not(Box::new(self)),
        }
    }

    /// The formula's value, if the atoms that are known decide it.
    pub fn evaluate(&self, value: &mut impl FnMut(A) -> Option<bool>) -> Option<bool> {
        let (parts, neutral) = match self {
            Self::Constant(constant) => return Some(*constant),
            Self::Atom(atom) => return value(*atom),
            Self::Not(inner) => return inner.evaluate(value).map(|holds| !holds),
            Self::All(parts) => (parts, true),
            Self::Any(parts) => (parts, false),
        };
        let mut result = Some(neutral);
        for part in parts {
            match part.evaluate(value) {
                Some(holds) if holds != neutral => return Some(holds),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }

    #[inline]
    pub fn holds(&self, mut value: impl FnMut(A) -> bool) -> bool {
        // Nearly every formula that is asked once a run is one of these two.
        match self {
            Self::Constant(constant) => *constant,
            Self::Atom(atom) => value(*atom),
            _ => self.evaluate(&mut |atom| Some(value(atom))) == Some(true),
        }
    }

    /// What is left of the formula once the known atoms are filled in.
    pub fn assume(&self, value: &impl Fn(A) -> Option<bool>) -> Self {
        self.replace(&mut |atom| value(atom).map_or(Self::Atom(atom), Self::Constant))
    }

    /// The formula with a formula in place of each atom.
    pub fn replace<B: Copy>(&self, with: &mut impl FnMut(A) -> Formula<B>) -> Formula<B> {
        match self {
            Self::Constant(constant) => Formula::Constant(*constant),
            Self::Atom(atom) => with(*atom),
            Self::Not(inner) => inner.replace(with).negate(),
            Self::All(parts) => Formula::all(parts.iter().map(|part| part.replace(with))),
            Self::Any(parts) => Formula::any(parts.iter().map(|part| part.replace(with))),
        }
    }

    /// As [`replace`](Self::replace), and tells `with` whether the atom is outside every "not".
    pub fn replace_marked<B: Copy>(
        &self,
        with: &mut impl FnMut(A, bool) -> Formula<B>,
    ) -> Formula<B> {
        match self {
            Self::Constant(constant) => Formula::Constant(*constant),
            Self::Atom(atom) => with(*atom, true),
            Self::Not(inner) => inner.replace(&mut |atom| with(atom, false)).negate(),
            Self::All(parts) => Formula::all(parts.iter().map(|it| it.replace_marked(with))),
            Self::Any(parts) => Formula::any(parts.iter().map(|it| it.replace_marked(with))),
        }
    }

    /// Every atom, from left to right, with repeats.
    pub fn atoms(&self) -> Vec<A> {
        let (mut atoms, mut pending) = (Vec::new(), vec![self]);
        while let Some(formula) = pending.pop() {
            match formula {
                Self::Constant(_) => {}
                Self::Atom(atom) => atoms.push(*atom),
                Self::Not(inner) => pending.push(inner),
                Self::All(parts) | Self::Any(parts) => pending.extend(parts.iter().rev()),
            }
        }
        atoms
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Constant(_) | Self::Atom(_) => 1,
            Self::Not(inner) => 1 + inner.depth(),
            Self::All(parts) | Self::Any(parts) => {
                1 + parts.iter().map(Self::depth).max().unwrap_or(0)
            }
        }
    }
}
