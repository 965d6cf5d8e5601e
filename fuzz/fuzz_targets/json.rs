//! The JSON scanner must accept what jiter accepts, with the same tape, and nothing else.

#![no_main]

use fearless_simd::Level;

// The scanner is private, so its source is compiled once more here.
#[path = "../../src/json"]
mod json {
    pub mod diagnose;
    pub mod scan;
    pub mod slot;
}
#[path = "../../src/limits.rs"]
mod limits;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut slots = Vec::new();
    let expected = json::diagnose::diagnose(text, 0, &mut slots).ok().map(|end| (end, slots));
    for level in [Level::new(), Level::baseline(), Level::fallback()] {
        let mut slots = Vec::new();
        let found = json::scan::scan(level, text, 0, &mut slots).map(|end| (end, slots));
        assert_eq!(found, expected, "{level:?}");
    }
});
