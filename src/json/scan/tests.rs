//! The scanner against jiter, with every set of instructions that this machine has.

use fastrand::Rng;
use fearless_simd::Level;

use super::super::diagnose::diagnose;
use super::scan;
use crate::limits;

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::fallback()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)]
            .into_iter()
            .chain([best.as_sse2().map(Level::Sse2)])
            .flatten(),
    );
    levels
}

/// Returns whether the text is valid.
#[track_caller]
fn agree(text: &[u8], from: usize) -> bool {
    let mut slots = Vec::new();
    let expected = diagnose(text, from, &mut slots).ok().map(|end| (end, slots));
    for level in levels() {
        let mut slots = Vec::new();
        let found = scan(level, text, from, &mut slots).map(|end| (end, slots));
        assert!(found == expected, "{level:?} from {from}: {}", text.escape_ascii());
    }
    expected.is_some()
}

const SCALARS: &str = "0 -0 7 -12 1.5 0.25e-3 1E+9 2e7 true false null NaN Infinity -Infinity";
const BAD_SCALARS: &str = "- 01 -01 1. .5 +1 1e 1e+ 1.e3 -NaN tru nul Inf -Inf 0x1 'a' é";
const PIECES: &str = r#"a é 😀 {[,: \" \\ \\\\ \\\" \/ \b \f \n \r \t \u00e9 \uD83D\ude00 \u0000"#;
const BAD_PIECES: &str =
    "\\x \\u12 \\u+123 \\ud83d \\ude00 \\ud83d\\n \\ud83d\\u0041 \n \0 \\\n \\é";

fn pick<'a>(random: &mut Rng, words: &'a str) -> &'a str {
    random.choice(Vec::from_iter(words.split(' '))).unwrap_or_default()
}

fn string(random: &mut Rng) -> String {
    let piece = |random: &mut Rng| match random.u8(..8) {
        0 => "x".repeat(random.usize(..150)),
        _ => pick(random, PIECES).to_owned(),
    };
    format!("\"{}\"", String::from_iter((0..random.usize(..6)).map(|_| piece(random))))
}

fn value(random: &mut Rng, depth: u8) -> String {
    let space = |random: &mut Rng| ["", "", " ", "\r\n\t", "\n"][random.usize(..5)];
    let items = |random: &mut Rng, has_keys: bool| {
        let item = |random: &mut Rng| {
            let key =
                has_keys.then(|| [space(random), &string(random), space(random), ":"].concat());
            key.unwrap_or_default() + &value(random, depth - 1)
        };
        Vec::from_iter((0..random.usize(..5)).map(|_| item(random))).join(",") + space(random)
    };
    let value = match random.u8(if depth == 0 { 2 } else { 0 }..4) {
        0 => format!("[{}]", items(random, false)),
        1 => format!("{{{}}}", items(random, true)),
        2 => string(random),
        _ => pick(random, SCALARS).to_owned(),
    };
    [space(random), &value, space(random)].concat()
}

#[test]
fn generated_documents_and_their_mutants() {
    let mut refused = 0;
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let before = value(&mut random, 0);
        let text = format!("{before}\n[{}]\n{}", value(&mut random, 4), value(&mut random, 1));
        assert!(agree(text.as_bytes(), before.len()));
        for _ in 0..5 {
            let (mut text, at) =
                (text.clone().into_bytes(), random.usize(before.len()..text.len()));
            match random.u8(..4) {
                0 => text.truncate(at),
                1 => drop(text.remove(at)),
                2 => text[at] = random.u8(..),
                _ => text.insert(at, b"\"\\{}[],:0-.eu \n"[random.usize(..15)]),
            }
            refused += usize::from(!agree(&text, before.len()));
        }
    }
    assert!((1000..2500).contains(&refused), "{refused}");
}

#[test]
fn every_piece_at_every_place_in_a_block() {
    for padding in 0..70 {
        let x = "x".repeat(padding);
        for (pieces, is_valid) in [(PIECES, true), (BAD_PIECES, false)] {
            for piece in pieces.split(' ') {
                assert_eq!(agree(format!(r#"["{x}{piece}", ""]"#).as_bytes(), 0), is_valid);
            }
        }
        for count in [1, 2, 3, 63, 64, 65, 128, 129] {
            let text = format!(r#"{{"{x}{}": 1}}"#, "\\".repeat(count));
            assert_eq!(agree(text.as_bytes(), 0), count % 2 == 0);
        }
    }
}

#[test]
fn scalars_alone_and_in_a_list() {
    for (scalars, is_valid) in [(SCALARS, true), (BAD_SCALARS, false)] {
        for scalar in scalars.split(' ') {
            agree(scalar.as_bytes(), 0);
            assert_eq!(agree(format!("[{scalar}]").as_bytes(), 0), is_valid, "{scalar}");
        }
    }
    assert!(agree(format!("[-{}.5]", "9".repeat(5000)).as_bytes(), 0));
}

#[test]
fn batches_of_any_density_and_nesting_to_the_limit() {
    for item in [r#""""#, r#""\t\t\t\t\t\t\t\t""#, "1", &format!("\"{}\"", "x".repeat(5000))] {
        let list = format!("[{}, \"end\"]", vec![item; 50_000 / item.len()].join(","));
        assert!(agree(list.as_bytes(), 0));
    }
    for depth in [limits::JSON_DEPTH, limits::JSON_DEPTH + 1] {
        let text = "[".repeat(depth) + &"]".repeat(depth);
        assert_eq!(agree(text.as_bytes(), 0), depth == limits::JSON_DEPTH);
    }
}
