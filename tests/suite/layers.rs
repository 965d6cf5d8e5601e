//! Data flows one way: a module imports only from those that `src/lib.rs` lists before it.

use std::path::Path;

use crate::support::{read, root};

/// The code in a file or a folder, without comments.
fn code(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "rs") => {
            read(path).lines().filter(|line| !line.trim_start().starts_with("//")).collect()
        }
        Err(_) => String::new(),
    }
}

#[test]
fn no_module_imports_from_a_later_one() {
    let (source, list) = (root().join("src"), read(root().join("src/lib.rs")));
    let modules = list.lines().map(|line| line.trim_start_matches("pub "));
    let modules =
        Vec::from_iter(modules.filter_map(|it| it.strip_prefix("mod ")?.strip_suffix(';')));
    assert!(modules.len() > 10);
    for (place, module) in modules.iter().enumerate() {
        let folder = source.join(module);
        let code = code(&if folder.is_dir() { folder } else { folder.with_extension("rs") });
        for path in code.split("crate::").skip(1) {
            let imported = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(modules[..=place].contains(&imported), "{module} imports crate::{imported}");
        }
    }
}
