//! One file per output format, and what they share. Each returns text, and none does any I/O.

mod analysis;
mod changes;
mod diff;
mod failures;
mod github;
mod groups;
mod html;
mod inventory;
mod json;
mod junit;
mod known;
mod layout;
mod markdown;
mod methods;
mod native;
mod notation;
mod style;
mod test_results;
mod text;
mod timeline;
mod transcript;
mod wording;

pub use self::layout::Layout;
