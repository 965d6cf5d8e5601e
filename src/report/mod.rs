//! One file per output format. Each returns text, and none does any I/O.

pub mod inventory;
pub mod json;
pub mod native;
pub mod style;
pub mod text;
pub mod timeline;
mod wording;
