//! The many ways in which people spell keys, statuses and grades.

use jiff::Timestamp;

use super::error::{Problem, ReadResult};
use crate::json::{Kind, Node};
use crate::run::Status;

/// Looks `word` up in `table` as it is, and then in lower case with no `_`, `-` or spaces.
#[inline(always)]
pub fn any_case<T>(word: &[u8], table: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
    table(word).or_else(|| {
        let mut folded = smallvec::SmallVec::<[u8; 32]>::new();
        let letters = word.iter().filter(|byte| !matches!(byte, b'_' | b'-' | b' '));
        folded.extend(letters.take(32).map(u8::to_ascii_lowercase));
        table(&folded)
    })
}

/// A string's content as it is written, which is enough to recognise a keyword.
#[inline]
pub fn word<'a>(node: Node<'_, 'a>) -> &'a [u8] {
    match node.raw_bytes() {
        [b'"', inside @ .., b'"'] => inside,
        other => other,
    }
}

/// An object's `type`, or nothing.
pub fn type_of<'a>(node: Node<'_, 'a>) -> &'a [u8] {
    node.get("type").map(word).unwrap_or_default()
}

/// A status that cannot be understood is refused: taking it for unset could hide a failure.
pub fn status(node: Node) -> ReadResult<Status> {
    let known = any_case(word(node), |word| match word {
        b"ok" | b"success" | b"succeeded" | b"successful" | b"completed" | b"complete"
        | b"done" | b"passed" | b"pass" | b"finished" | b"true" | b"statuscodeok"
        | b"statuscode.ok" => Some(Status::Ok),
        b"error" | b"failed" | b"failure" | b"fail" | b"errored" | b"err" | b"exception"
        | b"timeout" | b"timedout" | b"cancelled" | b"canceled" | b"aborted" | b"denied"
        | b"declined" | b"rejected" | b"blocked" | b"false" | b"statuscodeerror"
        | b"statuscode.error" => Some(Status::Error),
        b"" | b"unset" | b"unknown" | b"none" | b"null" | b"nan" | b"pending" | b"running"
        | b"started" | b"inprogress" | b"incomplete" | b"skipped" | b"statuscodeunset"
        | b"statuscode.unset" => Some(Status::Unset),
        _ => None,
    });
    let coded = || match whole_number(node)? {
        0 => Some(Status::Unset),
        1 | 200..400 => Some(Status::Ok),
        2 | 400.. => Some(Status::Error),
        _ => None,
    };
    known
        .or_else(coded)
        .ok_or_else(|| Problem::expected("a status such as \"ok\", \"error\" or 503", node))
}

/// Whether a status says that the call has not ended, or never began.
pub fn is_running(status: Node) -> bool {
    let known = any_case(word(status), |word| {
        matches!(
            word,
            b"pending" | b"running" | b"started" | b"inprogress" | b"incomplete" | b"skipped"
        )
        .then_some(())
    });
    known.is_some()
}

/// `None` for a word that is neither a pass nor a failure.
pub fn grade(node: Node) -> Option<bool> {
    let known = any_case(word(node), |word| match word {
        b"pass" | b"passed" | b"true" | b"success" | b"ok" | b"yes" | b"correct" | b"c" => {
            Some(true)
        }
        b"fail" | b"failed" | b"false" | b"failure" | b"error" | b"no" | b"incorrect" | b"i" => {
            Some(false)
        }
        _ => None,
    });
    known.or_else(|| Some(float(node)? >= 1.0))
}

/// A number, or a string that spells one.
pub fn float(node: Node) -> Option<f64> {
    std::str::from_utf8(word(node)).ok()?.trim().parse().ok().filter(|value: &f64| !value.is_nan())
}

/// `3`, `3.0` or `"3"`.
pub fn whole_number(node: Node) -> Option<u64> {
    let exact = std::str::from_utf8(word(node)).ok()?.parse().ok();
    exact.or_else(|| {
        float(node).filter(|value| *value >= 0.0 && value.fract() == 0.0).map(|value| value as u64)
    })
}

/// `true`, `"True"` or `1`, and their opposites.
pub fn flag(node: Node) -> Option<bool> {
    any_case(word(node), |word| match word {
        b"true" | b"1" | b"yes" => Some(true),
        b"false" | b"0" | b"no" => Some(false),
        _ => None,
    })
}

#[inline]
pub fn is_empty(node: Node) -> bool {
    match node.kind() {
        Kind::Null => true,
        Kind::String => word(node).is_empty(),
        Kind::Array | Kind::Object => node.children().next().is_none(),
        Kind::Bool | Kind::Number => false,
    }
}

/// The total in a `usage` object of any vendor.
pub fn tokens(usage: Node) -> Option<u64> {
    let (mut total, mut sum) = (None, None);
    for member in usage.members() {
        let is_total = any_case(member.raw_key(), |key| match key {
            b"totaltokens" | b"totaltokencount" | b"total" => Some(true),
            b"inputtokens" | b"outputtokens" | b"prompttokens" | b"completiontokens" | b"input" | b"output"
            // Anthropic leaves cached input out of `input_tokens`; the others count it in.
            | b"cachereadinputtokens" | b"cachecreationinputtokens" => Some(false),
            _ => None,
        });
        match (is_total, whole_number(member)) {
            (Some(true), count) => total = count,
            (Some(false), Some(count)) => sum = Some(count.saturating_add(sum.unwrap_or(0))),
            _ => {}
        }
    }
    total.or(sum)
}

/// A date and time as in ISO 8601. One with no offset is in UTC.
pub fn timestamp(node: Node) -> Option<Timestamp> {
    crate::run::parse_time(&node.as_str()?)
}

/// A date and time as in ISO 8601, or seconds since 1970.
pub fn time(node: Node) -> Option<Timestamp> {
    if node.is(Kind::Number) { time_in(node, 1.0) } else { timestamp(node) }
}

/// A count since 1970, of units of which a second has `per_second`. It is kept to a microsecond.
pub fn time_in(node: Node, per_second: f64) -> Option<Timestamp> {
    let microseconds = float(node).filter(|count| count.is_finite())? * (1e6 / per_second);
    Timestamp::from_microsecond(microseconds.round() as i64).ok()
}
