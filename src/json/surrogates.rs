//! Mends half a surrogate pair, which loggers leave behind when they truncate an emoji.

/// Turns each unpaired `\ud83d` into `\ufffd`. The length is the same, so positions stay true.
pub fn mend_surrogates(json: &mut [u8]) {
    let escapes = memchr::memmem::Finder::new(br"\u");
    let mut at = 0;
    while let Some(found) = escapes.find(&json[at..]) {
        at += found;
        let backslashes = json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
        match (code_unit(json, at), code_unit(json, at + 6)) {
            _ if backslashes % 2 == 1 => {}
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 6,
            (Some(0xd800..=0xdfff), _) => json[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
        at += 2;
    }
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn mends_halves_and_keeps_pairs() {
        let mut json = br#""\ud83d\ude00 \ud83d \uDE00 \\ud83d \ud83d\u0041""#.to_vec();
        super::mend_surrogates(&mut json);
        assert_eq!(json, br#""\ud83d\ude00 \ufffd \ufffd \\ud83d \ufffd\u0041""#);
    }
}
