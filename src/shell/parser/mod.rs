//! Bash's syntax to a tree, by recursive descent.
//!
//! There is no lexer, because what a character means depends on where it stands: a word may hold
//! whole commands, and a here-document's text starts at the next line end. `commands` reads down to
//! the single command, `words` reads quotes and substitutions, and `redirections` reads those and
//! here-documents. Each function gives `None` at a syntax error or a limit, which ends the parse.
//!
//! A script is untrusted, so nesting is limited, and so is the one place that reads text twice.

mod commands;
mod cursor;
mod redirections;
mod words;

use self::cursor::Parser;
use super::tree::List;
use crate::limits;

/// The tree of `text`, or `None` if it does not parse within the limits.
pub fn parse(text: &str) -> Option<List> {
    if text.len() > limits::SHELL_BYTES {
        return None;
    }
    Parser::new(text).script()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tree::{Body, Link, Target};
    use crate::shell::{ActionKind, Script};

    fn order(text: &str) -> String {
        let mut script = Script::default();
        assert!(parse(text).is_some(), "{text}");
        script.add_text(text);
        let programs = script.actions.iter().filter_map(|action| match &action.kind {
            ActionKind::Command(command) => Some(&*command.line.words[0]),
            _ => None,
        });
        Vec::from_iter(programs).join(" ")
    }

    #[test]
    fn commands_come_in_running_order() {
        for script in [
            "a; b && c | d",
            "d $(b `a`) \"${x:-$(c)}\"",
            "X=$(b) c $(a); d",
            "{ b; c; } >$(a)\nd",
            "b <<E; c\n$(a)\nE\nd",
            "c <<E <<-'F' |\n`a` $((1 + $(b)))\nE\n\t$(x)\n\tF\nd",
            "if a; then b; elif c; then X=1; else d; fi",
            "for x in $(a); do b; done; until c; do d; done",
            "for ((i = $(a); i < 3; i++)) { b; }; select x; do c; done; time -p (d)",
            "case $(a) in (x | $(b)) c ;& y) ;; *) d\nesac",
            "X=$(case x in x) a;; esac) Y=(1 $(b) # c)\n) c; [[ x =~ ^(y|z)$ && -n $(d) ]]",
            "((a); b); X=$((c) | d); ((x = (1 << 2)))",
            "f() { b; }; function g { c; }; function h() (d); ! a !(x|y)",
            "b \"$(a <<'E'\nit's )\nE)\"; {fd}>x c; 2>&1 d # x",
        ] {
            assert_eq!(order(script), "a b c d", "{script}");
        }
    }

    #[test]
    fn operators_are_kept() {
        let tree = parse("! a | b 2>log <in >&2 >&both || c && d & e").unwrap();
        let [chain, last] = &tree.0[..] else { panic!("{tree:?}") };
        assert!(chain.background && chain.first.negated && !last.background);
        assert_eq!(Vec::from_iter(chain.rest.iter().map(|it| it.0)), [Link::Or, Link::And]);
        let redirections = &chain.first.commands[1].redirections;
        assert_eq!(redirections[0].descriptor.as_deref(), Some("2"));
        assert!(matches!(
            Vec::from_iter(redirections.iter().map(|it| &it.target))[..],
            [Target::Write(_), Target::Read(_), Target::Descriptor(_), Target::Write(_)]
        ));
        assert!(matches!(last.first.commands[0].body, Body::Simple { .. }));
    }

    #[test]
    fn spelling_leaves_no_mark() {
        for (one, other) in [
            ("a 'b c' d", r#"\a b\ c $"d""#),
            ("a 'b\n\t'\\''AA\u{e9}'", r"a $'b\n\t\'\x41\101\u00e9'"),
            ("a && b; c", "a &&\r\n  # why\n b\n\nc\\\n;"),
            ("a <<<'\"b\" $\n'", "a <<-E\n\t\"b\" \\\n\\$\n\tE"),
        ] {
            assert_eq!(parse(one).unwrap(), parse(other).unwrap());
        }
    }

    #[test]
    fn errors_and_deep_nesting_give_no_tree() {
        for text in ["a 'b", "a &&", "; a", "a )", "fi", "a >", "a <<E\nb", "cat <<'' ", "a ${b"] {
            assert_eq!(parse(text), None, "{text}");
        }
        for open in ["(", "{ ", "$(", "$((", "${a:-", "\"$(", "<(", "a=(", "f() ", "if ", "@("] {
            assert_eq!(parse(&open.repeat(50_000)), None, "{open}");
        }
        // Each `$((` is read as arithmetic first.
        assert_eq!(parse(&format!("{}a{}", "$((".repeat(30), ") )".repeat(30))), None);
    }
}
