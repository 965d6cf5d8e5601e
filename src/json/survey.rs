//! One vectorised pass over JSON that is yet to be parsed, for what has to be known beforehand.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Survey {
    pub line_breaks: usize,
    /// It has `\ud` or `\uD`, and so may need [`mend_surrogates`](super::mend_surrogates).
    pub has_surrogates: bool,
}

impl Survey {
    pub fn of(text: &[u8]) -> Self {
        dispatch!(Level::new(), simd => survey(simd, text))
    }
}

#[inline(always)]
fn survey<S: Simd>(simd: S, mut text: &[u8]) -> Survey {
    const LOWER_CASE: u8 = b'a' - b'A';
    let (mut line_breaks, mut surrogates) = (0, 0);
    // Two bytes more than a block, for an escape that starts at its end.
    while let Some(window) = text.first_chunk::<66>() {
        let first = u8x64::from_slice(simd, &window[..64]);
        let second = u8x64::from_slice(simd, &window[1..65]);
        let third = u8x64::from_slice(simd, &window[2..]) | LOWER_CASE;
        line_breaks += first.simd_eq(b'\n').to_bitmask().count_ones() as usize;
        surrogates |=
            (first.simd_eq(b'\\') & second.simd_eq(b'u') & third.simd_eq(b'd')).to_bitmask();
        text = &text[64..];
    }
    let is_surrogate = |three: &[u8]| matches!(three, [b'\\', b'u', b'd' | b'D']);
    Survey {
        line_breaks: line_breaks + text.iter().filter(|&&byte| byte == b'\n').count(),
        has_surrogates: surrogates != 0 || text.windows(3).any(is_surrogate),
    }
}

#[cfg(test)]
mod tests {
    use super::Survey;

    #[test]
    fn finds_a_surrogate_at_any_place() {
        for before in 0..140 {
            for (escape, has_surrogates) in [(r"\ud", true), (r"\uD", true), (r"\u2", false)] {
                let text = ["\n".repeat(before), escape.into(), "\n".repeat(140 - before)].concat();
                assert_eq!(
                    Survey::of(text.as_bytes()),
                    Survey { line_breaks: 140, has_surrogates }
                );
            }
        }
    }
}
