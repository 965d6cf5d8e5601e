//! Says what a file is when it is not JSON.

use crate::text::shorten;

/// What a text is, if it does not even start like JSON.
pub fn other_content(text: &str) -> Option<String> {
    let mut lines = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').lines();
    let line = lines.next().filter(|line| !line.starts_with(['{', '[']))?;
    let columns = |line: &str| [',', ';', '\t'].map(|separator| line.matches(separator).count());
    let next = lines.next().map_or([usize::MAX; 3], columns);
    let is_table = columns(line).into_iter().zip(next).any(|(head, row)| head > 0 && row >= head);
    let start = shorten(line, 40);
    Some(match () {
        () if line.starts_with("PK\x03\x04") => {
            "it is a zip archive, and no Inspect log; unpack it first".to_owned()
        }
        () if line.contains('\0') => "it is binary data, and a trace is JSON".to_owned(),
        () if crate::syntax::looks_like_a_spec(text) => {
            "it looks like a spec, and a trace is JSON".to_owned()
        }
        () if is_table => format!("it looks like CSV (`{start}`), and a trace is JSON"),
        () => format!("it starts with `{start}`, and a trace is JSON"),
    })
}
