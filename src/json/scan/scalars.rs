//! Checks numbers, words and the rarer escapes, a byte at a time.

/// Where the number or word ends that starts at `at`. Python's `NaN` and `Infinity` are words too.
#[inline(always)]
pub fn end(text: &[u8], at: usize) -> Option<usize> {
    let word = |word: &[u8]| text[at..].starts_with(word).then_some(at + word.len());
    match *text.get(at)? {
        b'0'..=b'9' => number_end(text, at),
        b't' => word(b"true"),
        b'f' => word(b"false"),
        b'n' => word(b"null"),
        b'-' => number_end(text, at + 1).or_else(|| word(b"-Infinity")),
        _ => word(b"NaN").or_else(|| word(b"Infinity")),
    }
}

#[inline(always)]
fn number_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = digits_end(text, start)?;
    if text[start] == b'0' && at > start + 1 {
        return None;
    }
    if text.get(at) == Some(&b'.') {
        at = digits_end(text, at + 1)?;
    }
    if matches!(text.get(at), Some(b'e' | b'E')) {
        at = digits_end(text, at + 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}

/// `None` unless there is a digit at `start`.
#[inline(always)]
fn digits_end(text: &[u8], start: usize) -> Option<usize> {
    let count = text.get(start..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (count > 0).then_some(start + count)
}

/// Where the escape ends whose letter is at `at`. `None` for a control character, escaped or not.
pub fn escape_end(text: &[u8], at: usize) -> Option<usize> {
    match text[at] {
        b'/' | b'b' | b'f' | b'r' | b't' => Some(at + 1),
        _ => match code_unit(text, at - 1)? {
            0xd800..=0xdbff => {
                matches!(code_unit(text, at + 5)?, 0xdc00..=0xdfff).then_some(at + 11)
            }
            0xdc00..=0xdfff => None,
            _ => Some(at + 5),
        },
    }
}

/// The value of a `\uXXXX` that starts at `at`.
pub fn code_unit(text: &[u8], at: usize) -> Option<u32> {
    let digits = text.get(at..at + 6)?.strip_prefix(br"\u")?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)?))
}
