//! Paths as text, with `/` between their parts. They are another machine's, so no disk is asked.

/// `path` as seen from `folder`, with no `.` or needless `..`. A final `/` stays.
pub fn join(folder: &str, path: &str) -> String {
    let path = path.strip_prefix("file://").unwrap_or(path).replace('\\', "/");
    let here = ["$PWD", "${PWD}", "$(pwd)", "`pwd`"].iter().find_map(|it| after(&path, it));
    let home = ["$HOME", "${HOME}"].iter().find_map(|it| after(&path, it));
    let whole = match (here, home) {
        (Some(rest), _) if folder.is_empty() => format!(".{rest}"),
        (Some(rest), _) => format!("{folder}{rest}"),
        (_, Some(rest)) => format!("~{rest}"),
        // `/C:/a`, from a URL.
        _ if path.strip_prefix('/').is_some_and(has_drive) => path[1..].to_owned(),
        _ if folder.is_empty() || is_absolute(&path) => path,
        _ => format!("{folder}/{path}"),
    };
    let mut parts = Vec::<&str>::new();
    for part in whole.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|it| *it != ".." && !is_absolute(it)) => {
                parts.pop();
            }
            ".." if parts.is_empty() && whole.starts_with('/') => {}
            _ => parts.push(part),
        }
    }
    let start = if whole.starts_with('/') { "/" } else { "" };
    let end = if whole.ends_with('/') && !parts.is_empty() { "/" } else { "" };
    [start, &parts.join("/"), end].concat()
}

/// `path` from `folder` on, if it is inside it. Both come from [`join`].
pub fn inside<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let folder = folder.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    // Git Bash spells `C:/a` as `/c/a`, which is just as long.
    let is_same = start == folder
        || has_drive(folder)
            && [folder, &format!("/{}{}", &folder[..1], &folder[2..])]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(start));
    is_same.then(|| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') })?
}

pub fn is_device(path: &str) -> bool {
    let name = file_name(path);
    path.starts_with("/dev/") && !path.starts_with("/dev/shm/")
        || ["nul", "$null"].iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// `rm` for `/bin/rm`.
pub fn file_name(path: &str) -> &str {
    let path = path.trim_end_matches(['/', '\\']);
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || after(path, "~").is_some() || has_drive(path)
}

/// What follows the first part of `path`, if that is `first`.
fn after<'p>(path: &'p str, first: &str) -> Option<&'p str> {
    path.strip_prefix(first).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
