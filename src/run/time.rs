//! Times as traces and specs write them.

use jiff::Timestamp;
use jiff::tz::Offset;

/// A date, or a date and time, as in ISO 8601. One with no offset is in UTC.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    text.parse().or_else(|_| Offset::UTC.to_timestamp(text.parse()?)).ok()
}
