//! The manual's examples. A `traj` block must compile, and a `console` block must print what it shows.
//!
//! `TRAJC_BLESS=1 cargo test docs` rewrites the `console` blocks.

use std::path::PathBuf;

use crate::support::{read, root};

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)))
        .collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let (page, fence) = (page.replace("\r\n", "\n"), format!("```{language}\n"));
    page.split(&fence).skip(1).map(|rest| rest.split_once("```").unwrap().0.to_owned()).collect()
}

#[test]
fn specs_compile() {
    let specs: Vec<String> = pages().iter().flat_map(|page| blocks(&read(page), "traj")).collect();
    assert!(!specs.is_empty());
    for text in specs {
        let warnings = trajc::Spec::compile(&text).unwrap().warnings();
        assert!(warnings.is_empty(), "{}", warnings[0]);
    }
}

#[cfg(unix)]
#[test]
fn commands_print_what_is_shown() {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_trajc"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let transcript = |line: &str| {
        let script = format!("exec 2>&1; {}", line.replace("cargo run -q --", "trajc"));
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", &script])
            .current_dir(root())
            .env("PATH", &path)
            .env_remove("COLUMNS")
            .env_remove("CLICOLOR_FORCE");
        format!("$ {line}\n{}", String::from_utf8(shell.output().unwrap().stdout).unwrap())
    };
    for page in pages() {
        for shown in blocks(&read(&page), "console") {
            let real: String =
                shown.lines().filter_map(|line| line.strip_prefix("$ ")).map(transcript).collect();
            if real != shown && std::env::var_os("TRAJC_BLESS").is_some() {
                std::fs::write(
                    &page,
                    read(&page).replace(&format!("{shown}```"), &format!("{real}```")),
                )
                .unwrap();
            } else {
                assert!(
                    real == shown,
                    "{} shows\n{shown}\nbut this is printed:\n{real}",
                    page.display()
                );
            }
        }
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for page in pages() {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{link} in {page:?}");
        }
    }
}
