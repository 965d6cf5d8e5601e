//! Every limit on input and on work, in one place. `docs/limits.md` states them for users.
//!
//! The sizes of a layout, and the tuning of a search or a cache, stay with their code.

// Specs

/// Bytes in a spec, with the files that it uses.
pub const SPEC_BYTES: usize = 1 << 20;
/// Files in a spec. Each is held open while the spec compiles, to tell it from the others.
pub const SPEC_FILES: usize = 200;
/// Levels of `use` below a spec's first file.
pub const USE_DEPTH: usize = 32;
/// Bytes in all the runs that a spec's tests write out, as native JSON.
pub const TEST_BYTES: usize = 16 << 20;
/// Levels of brackets, `not`, `after` and the like in one statement.
pub const NESTING: usize = 64;
/// Errors reported for one spec.
pub const DIAGNOSTICS: usize = 50;
/// Names and conditions in all of a spec's matchers, once every `let` is written out.
pub const MATCHER_SIZE: usize = 1_000_000;
/// Operands and operators in one expression, once every `$name` is written out.
pub const EXPRESSION_SIZE: usize = 10_000;
/// Different paths that a spec reads with `last`.
pub const LASTS: usize = 1000;
/// Different globs in a spec. Each becomes a regex.
pub const GLOBS: usize = 1000;
/// Bytes in one compiled regex.
pub const REGEX_BYTES: usize = 10 << 20;
/// Bytes in all of a spec's compiled regexes.
pub const ALL_REGEX_BYTES: usize = 100 << 20;
/// Kinds of event that one rule tells apart.
pub const LETTERS: usize = 4096;
/// States in one automaton.
pub const STATES: usize = 65_536;
/// Table cells and like units of work spent on all of a spec's automata.
pub const COMPILE_WORK: usize = 40_000_000;

// Checking

/// Calls in the longest block that `no loop` looks for.
pub const LOOP_BLOCK: usize = 32;
/// Groups that the lists in a run may start under `per`, over all rules.
pub const LISTED_KEYS: usize = 2_000_000;
/// A key counts once more against that limit for each so many bytes.
pub const KEY_BYTES: usize = 256;
/// Values read, and like units of work, for one computed test of one event.
pub const TEST_WORK: usize = 20_000_000;
/// Bits in the two fractions of one operation.
pub const FRACTION_BITS: usize = 16_384;

// Shell

/// Bytes of shell syntax that are parsed. A longer command is split into words instead.
pub const SHELL_BYTES: usize = 256 << 10;
/// Levels of groups, substitutions and the like that are parsed in shell syntax.
pub const SHELL_NESTING: usize = 64;
/// Actions in all the stretches that a scope cuts from one step, for a `<` inside the scope.
pub const STRETCH_ACTIONS: usize = 200_000;
/// Levels of scripts inside scripts (`bash -c`, `eval`) that are parsed.
pub const SHELL_SCRIPTS: usize = 8;
/// Bytes that may be read or copied for each byte of a shell command.
pub const SHELL_WORK: usize = 16;
/// Bytes that may be, however short the command is.
pub const SHELL_LEAST_WORK: usize = 16 << 10;
/// Programs in one command that are followed, as the three of `sudo uv run pytest` are.
pub const SHELL_PROGRAMS: usize = 16;
/// Functions in one script.
pub const SHELL_FUNCTIONS: usize = 256;
/// The latest successes that are remembered at each point of a script.
pub const SHELL_PROVEN: usize = 128;
/// Words that are looked at where a command's end, or a flag's value, has to be guessed.
pub const SHELL_GUESSED_WORDS: usize = 64;
/// The variables that a command is known to be run with, and the size of each.
pub const SHELL_VARIABLES: usize = 32;
pub const SHELL_VARIABLE_BYTES: usize = 512;
/// Texts that the braces in one glob or file name may stand for.
pub const BRACE_CHOICES: usize = 256;
/// Operands of one command whose braces are expanded.
pub const BRACE_OPERANDS: usize = 32;
/// Bytes in a path that is expanded, or entered as a folder.
pub const PATH_BYTES: usize = 4096;

// Reading

/// Levels of nesting in JSON.
pub const JSON_DEPTH: usize = 128;
/// Values in one JSON document.
pub const JSON_VALUES: usize = 16_000_000;
/// Bytes in one run, or in a file that has to be held whole.
pub const RUN_BYTES: usize = 512 << 20;
/// Events in one run, or in a file that has to be held whole.
pub const RUN_EVENTS: usize = 4_000_000;
/// Runs in a file that has to be held whole.
pub const HELD_RUNS: usize = 500_000;
/// Levels of JSON in a string whose escapes are decoded for a search of its text.
pub const ESCAPE_DEPTH: usize = 4;
/// Records before the first that is recognised. A file with so many is taken for no trace.
pub const UNRECOGNISED_RECORDS: usize = 10_000;
/// Bytes of a log that are searched for the record that names its conversation.
pub const LINK_BYTES: u64 = 32 << 20;
/// Lines of a log that are searched for that record.
pub const LINK_LINES: usize = 200;
/// Earlier events with the same ids that one is compared with, so that the work stays linear.
pub const COPIES_COMPARED: usize = 64;
/// Bytes of a result that are searched for a guard's denial.
pub const DENIAL_BYTES: usize = 512;
/// Bytes at the end of a coding agent's own log in which a hook looks for outcomes.
pub const HOST_LOG_BYTES: u64 = 512 << 10;
/// The same, for a command that has just ended, whose line may hold a long output.
pub const HOST_LOG_LINE_BYTES: u64 = 8 << 20;
/// How long a proxy waits for another to let go of its journal.
pub const JOURNAL_WAIT: std::time::Duration = std::time::Duration::from_secs(5);
/// Digits and powers of ten in a number. More are cut, so that arithmetic stays quick.
pub const NUMBER_DIGITS: usize = 1000;
/// Levels of sub-agents' files that are followed up to a parent.
pub const SUB_AGENT_DEPTH: usize = 64;

/// Items in a list of expected calls.
pub const EXPECTED_CALLS: usize = 100_000;
/// Sets of keys that the expected calls of one tool give under `loosely`. Each step tries them all.
pub const LOOSE_KEY_SETS: usize = 2000;

// Guarding

/// A rule's tests of one call's outcome. With more, a guard lets the call run.
pub const OPEN_TESTS: usize = 10;
/// Groups of one rule whose unmet obligations a guard lists.
pub const OWED_GROUPS: usize = 20;
/// The latest events, from which an objection is worded.
pub const RECENT_EVENTS: usize = 100;
/// A result up to this size is kept for as long as its step is.
pub const SHORT_RESULT_BYTES: usize = 256;
/// The longer results that a guard keeps once no rule needs them.
pub const KEPT_RESULT_BYTES: usize = 4 << 20;
/// The events since a call that has not ended, in a journal's cache. A later outcome has it rebuilt.
pub const CACHED_EVENTS: usize = 300;
/// The size of those events.
pub const CACHED_BYTES: usize = 256 << 10;
/// So many are waited for whatever their size.
pub const CACHED_LARGE_EVENTS: usize = 16;
/// Table steps spent on the search for a remedy.
pub const REMEDY_WORK: usize = 200_000;

// Analysis

/// Units of work for one question of `explain`, `lint` or `compare`.
pub const QUESTION_WORK: usize = 3_000_000;
/// Units of work for all of one command's questions.
pub const ANALYSIS_WORK: usize = 60_000_000;
/// Events in an example.
pub const EXAMPLE_EVENTS: u64 = 20_000;
/// States in a diagram.
pub const STATES_DRAWN: usize = 256;
/// Bytes in the joint automaton of globs. Past this they are taken to be independent.
pub const GLOB_AUTOMATON_BYTES: usize = 1 << 20;
/// Combinations of values that are tried for one computed test of one example event.
pub const OPERAND_ATTEMPTS: usize = 500;
/// Example events of one question for which those are tried.
pub const OPERAND_DRAFTS: usize = 32;
/// Items in a list that is made up for an example.
pub const EXAMPLE_LIST: usize = 1000;
/// Sets of rules that are tried to cut a contradiction down to a smallest one.
pub const CONTRADICTION_SUBSETS: usize = 2000;

// Reports

/// Cases whose trials are told apart, unless a flag needs them all. This bounds memory.
pub const CASES: usize = 200_000;
/// Unread calls and skipped files that are named in warnings. The rest are counted.
pub const UNREAD_SHOWN: usize = 20;
/// Bytes in a statement for which a fix is guessed. Each guess costs a parse.
pub const FIX_BYTES: usize = 2000;
/// Values that are searched for the one nearest to a value with no source.
pub const NEAREST_CANDIDATES: usize = 100_000;
/// Events that a failure names as related. The latest are kept.
pub const RELATED_EVENTS: usize = 100;
/// Tool names kept to suggest from. The alphabetically first are kept.
pub const SUGGESTED_TOOLS: usize = 10_000;
/// Field names kept to suggest from, for each field that a rule reads.
pub const SUGGESTED_FIELDS: usize = 100;
/// Tools in an inventory.
pub const INVENTORY_TOOLS: usize = 10_000;
/// Fields of one tool, and keys of metadata, in an inventory.
pub const INVENTORY_FIELDS: usize = 40;
/// Groups in one check.
pub const GROUPS: usize = 1000;
/// Groups that text and Markdown show.
pub const GROUPS_SHOWN: usize = 20;
/// Characters of a fact that name its group.
pub const GROUP_NAME: usize = 200;
/// The largest k of pass^k.
pub const PASS_K: u64 = 100;
/// Bytes of whole runs in an HTML report, once packed, unless the caller sets another size.
pub const HTML_BYTES: usize = 40 << 20;
/// Cases of one status that a diff shows in full. The rest are only named.
pub const CASES_IN_FULL: usize = 20;
/// Steps of two runs that a diff aligns, which is quadratic at worst.
pub const STEPS_ALIGNED: usize = 200;
/// Bytes in the `trajc show` command that a report prints. A longer one is left out.
pub const SHOW_COMMAND_BYTES: usize = 1000;

// Inference

/// Runs with one grade that `infer` keeps. Of more it draws a sample.
pub const INFER_RUNS: usize = 2000;
/// Bytes in the runs with one grade that `infer` keeps.
pub const INFER_BYTES: usize = 64 << 20;
/// Tools that an inferred spec declares.
pub const INFER_TOOLS: usize = 500;
/// Bytes in a tool's name or a field's path that an inferred spec writes.
pub const INFER_NAME: usize = 200;
/// Tools for which `infer` seeks rules. The pairs of them grow with its square.
pub const INFER_TOOLS_STUDIED: usize = 50;
/// Fields that `infer` studies. Arguments can have data for keys, and so any number of fields.
pub const INFER_FIELDS: usize = 2000;
/// Levels of arguments that `infer` studies.
pub const INFER_DEPTH: usize = 4;
/// Bytes in a value that `infer` takes for an id.
pub const INFER_ID: usize = 100;
/// Bytes in a run's input that `infer` searches for ids.
pub const INFER_INPUT: usize = 1 << 16;
/// Skipped runs or files that are named. The rest are counted.
pub const SKIPPED_SHOWN: usize = 50;
/// Threads that read. Cutting chunks is serial, so more would only wait for it.
pub const THREADS: usize = 32;
/// Bytes that each stage of joining pieces keeps in memory. More go to a temporary file.
pub const SPOOL_BYTES: usize = 8 << 20;
/// Bytes of input that threads work on at once. Past this, none takes another chunk.
pub const BYTES_IN_FLIGHT: usize = 12 << 20;
