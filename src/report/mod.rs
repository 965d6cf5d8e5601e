//! One file per output format, and what they share. Each returns text, and none does any I/O.

pub mod analysis;
pub mod diff;
pub mod github;
pub mod html;
pub mod inventory;
pub mod json;
pub mod junit;
pub mod markdown;
pub mod native;
pub mod style;
pub mod text;
pub mod timeline;
pub mod wording;
