//! The files that a patch changes.

const BEGIN: &str = "*** Begin Patch";
const HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// Whether `text` is in the form that `apply_patch` takes, or is a diff as Git writes it.
pub fn is_patch(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(BEGIN) || text.starts_with("diff --git ")
}

/// The files of such a patch, or of any unified diff.
pub fn files(text: &str) -> Vec<&str> {
    if text.contains(BEGIN) {
        let header = |line| HEADERS.iter().find_map(|header| str::strip_prefix(line, header));
        return text.lines().map(str::trim_start).filter_map(header).map(str::trim).collect();
    }
    let mut files = Vec::new();
    for (line, next) in text.lines().zip(text.lines().skip(1)) {
        let pair = |old, new| line.strip_prefix(old).zip(next.strip_prefix(new));
        if let Some((old, new)) = pair("--- ", "+++ ") {
            files.extend([diff_name(old, "a/"), diff_name(new, "b/")]);
        } else if let Some((old, new)) = pair("rename from ", "rename to ") {
            files.extend([old, new]);
        }
    }
    files.dedup();
    files
}

/// A tab and a time may follow the name.
fn diff_name<'t>(header: &'t str, side: &str) -> &'t str {
    let name = header.split('\t').next().unwrap_or(header).trim().trim_matches('"');
    name.strip_prefix(side).unwrap_or(name)
}
