//! A part of an expression that is no part of its meaning.

use std::fmt;
use std::hash::{Hash, Hasher};

/// A spelling, or an index into one program's tables. It is left out of `==`, hashes and `Debug`,
/// by which the expressions of two programs are compared.
#[derive(Clone, Default)]
pub struct Ignored<T>(pub T);

impl<T> PartialEq for Ignored<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Ignored<T> {}

impl<T> Hash for Ignored<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<T> fmt::Debug for Ignored<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}
