//! The stable name of each kind of diagnostic. `docs/diagnostics.md` says what each means.

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// A name is never changed or given another meaning, since programs match on it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        #[test]
        fn the_manual_lists_exactly_these_codes() {
            let rows = include_str!("../../docs/diagnostics.md").lines();
            let first_cells = rows.filter_map(|row| row.strip_prefix("| `")?.split_once("` |"));
            assert_eq!(Vec::from_iter(first_cells.map(|(code, _)| code)), [$($name),*]);
        }
    };
}

codes! {
    UnreadableText = "unreadable-text",
    UnclosedBracket = "unclosed-bracket",
    UnexpectedToken = "unexpected-token",
    UnknownKeyword = "unknown-keyword",
    ForeignSyntax = "foreign-syntax",
    NameNeedsQuotes = "name-needs-quotes",

    NoRule = "no-rule",
    LimitExceeded = "limit-exceeded",
    InvalidNumber = "invalid-number",
    InvalidString = "invalid-string",
    InvalidRegex = "invalid-regex",
    InvalidCommand = "invalid-command",
    InvalidGlob = "invalid-glob",
    InvalidLetName = "invalid-let-name",
    DuplicateLabel = "duplicate-label",
    UndeclaredTool = "undeclared-tool",
    UnknownAttribute = "unknown-attribute",
    UnknownValue = "unknown-value",
    UnknownFunction = "unknown-function",
    WrongType = "wrong-type",
    MisplacedValue = "misplaced-value",
    ImpossibleValue = "impossible-value",
    StepsOnly = "steps-only",
    SinceOnChain = "since-on-chain",
    InvalidWindow = "invalid-window",
    NotAllowedInScope = "not-allowed-in-scope",
    NotAllowedInFilter = "not-allowed-in-filter",
    FormatterBug = "formatter-bug",

    UnreadableFile = "unreadable-file",
    UnknownPack = "unknown-pack",
    UseCycle = "use-cycle",
    DuplicateLet = "duplicate-let",
    NoTest = "no-test",
    UnknownLabel = "unknown-label",
    InvalidRun = "invalid-run",

    LetAfterUse = "let-after-use",
    UnlikelyToolName = "unlikely-tool-name",
    QuotedField = "quoted-field",
    StarInField = "star-in-field",
    ElementsApart = "elements-apart",
    GlobInPath = "glob-in-path",
    StarInCommand = "star-in-command",
    OnlyWholeStep = "only-whole-step",
    OperatorInRegex = "operator-in-regex",
    ExceptWholeStep = "except-whole-step",
    WholeSteps = "whole-steps",
    EmptyMatcher = "empty-matcher",

    ToolNotSeen = "tool-not-seen",
    FieldNotSeen = "field-not-seen",
    NumberNotSeen = "number-not-seen",
    StatusNotSeen = "status-not-seen",
    Unjudged = "unjudged",
    NeverTriggered = "never-triggered",

    Contradiction = "contradiction",
    RedundantRule = "redundant-rule",
    AlwaysTrue = "always-true",
    UncallableTool = "uncallable-tool",
    UnknownTool = "unknown-tool",
    UnknownField = "unknown-field",
}
