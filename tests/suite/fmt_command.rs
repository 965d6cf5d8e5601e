//! `trajc fmt`

use std::fs;

use crate::support::{folder, root, trajc, trajc_in};

const MESSY: &[u8] = b"# Refunds\nlookup<refund;steps<=5\n";
const TIDY: &[u8] = b"# Refunds\nlookup < refund\nsteps <= 5\n";

#[test]
fn the_example_specs_are_formatted() {
    let examples = fs::read_dir(root().join("examples")).unwrap();
    let files = examples.flat_map(|entry| fs::read_dir(entry.unwrap().path())).flatten();
    let paths = files.map(|file| file.unwrap().path().display().to_string());
    let specs: Vec<String> = paths.filter(|path| path.ends_with(".traj")).collect();
    assert!(!specs.is_empty());
    let mut arguments = vec!["fmt", "--check", "tests/conformance/airline.traj"];
    arguments.extend(specs.iter().map(String::as_str));
    let output = trajc(&arguments, "");
    assert_eq!(output.status, 0, "{output}");
}

#[test]
fn files_are_rewritten_only_if_they_change() {
    let folder = folder(&[("messy.traj", MESSY), ("tidy.traj", TIDY)]);
    let (tidy, long_ago) = (folder.path().join("tidy.traj"), std::time::UNIX_EPOCH);
    fs::File::options().write(true).open(&tidy).unwrap().set_modified(long_ago).unwrap();
    let output = trajc_in(folder.path(), &["fmt", "messy.traj", "tidy.traj"], "");
    assert_eq!(output.to_string(), "[exit status 0]");
    assert_eq!(fs::read(folder.path().join("messy.traj")).unwrap(), TIDY);
    assert_eq!(tidy.metadata().unwrap().modified().unwrap(), long_ago);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn check_shows_the_change_and_does_not_make_it() {
    let folder = folder(&[("messy.traj", MESSY), ("tidy.traj", TIDY)]);
    let output = trajc_in(folder.path(), &["fmt", "--check", "messy.traj", "tidy.traj"], "");
    let diff = "--- messy.traj\n+++ messy.traj\n@@ -1,2 +1,3 @@\n # Refunds\n\
        -lookup<refund;steps<=5\n+lookup < refund\n+steps <= 5\n";
    assert_eq!((output.status, output.stdout.as_str()), (1, diff));
    assert_eq!(fs::read(folder.path().join("messy.traj")).unwrap(), MESSY);
}

#[test]
fn standard_input_goes_to_standard_output() {
    for input in [MESSY, TIDY] {
        let output = trajc(&["fmt", "-"], input);
        assert_eq!((output.status, output.stdout.as_bytes()), (0, TIDY));
    }
    assert_eq!(trajc(&["fmt", "--check", "-"], TIDY).to_string(), "[exit status 0]");
    assert_eq!(trajc(&["fmt", "--check", "-"], MESSY).status, 1);
    let broken = trajc(&["fmt", "-"], "nevr a");
    broken.assert_refused(&["<stdin>:1:1", "never"]);
    assert_eq!(broken.stdout, "");
}

#[test]
fn what_cannot_be_formatted_is_left_alone_and_the_rest_is_done() {
    let huge = "é".repeat(1 << 20);
    let bad: [(&str, &[u8]); 3] = [
        ("broken.traj", b"a<b\nnevr  c"),
        ("latin.traj", b"a<b # caf\xe9"),
        ("huge.traj", huge.as_bytes()),
    ];
    let folder = folder(&[&bad[..], &[("specs/messy.traj", MESSY)]].concat());
    let paths =
        ["broken.traj", "latin.traj", "huge.traj", "gone.traj", "specs", "specs/messy.traj"];
    for command in [&["fmt", "--check"][..], &["fmt"]] {
        trajc_in(folder.path(), &[command, &paths].concat(), "").assert_refused(&[
            "broken.traj:2:1",
            "latin.traj is not UTF-8",
            "larger than the limit",
            "cannot read the spec gone.traj",
            "specs is a folder",
        ]);
    }
    assert_eq!(fs::read(folder.path().join("specs/messy.traj")).unwrap(), TIDY);
    for (name, bytes) in bad {
        assert!(fs::read(folder.path().join(name)).unwrap() == bytes, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder(&[("real/spec.traj", MESSY), ("locked.traj", MESSY)]);
    let [real, link, locked] =
        ["real/spec.traj", "link.traj", "locked.traj"].map(|name| folder.path().join(name));
    symlink("real/spec.traj", &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o444)).unwrap();
    trajc_in(folder.path(), &["fmt", "locked.traj", "link.traj"], "")
        .assert_refused(&["locked.traj: it is read-only"]);
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o664);
    assert_eq!([fs::read(real).unwrap(), fs::read(locked).unwrap()], [TIDY, MESSY]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_loses_nothing() {
    let folder = folder(&[("messy.traj", MESSY)]);
    // With no room for any file, a write fails as it does on a full disk.
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" fmt messy.traj";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_trajc")]).current_dir(folder.path());
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write messy.traj"));
    assert_eq!(fs::read(folder.path().join("messy.traj")).unwrap(), MESSY);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
