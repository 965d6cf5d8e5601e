//! Protobuf's wire format, written out as JSON.

use std::io;

use super::schema::{Message, Type};
use crate::json::Json;
use crate::limits;

pub struct Damage {
    pub offset: usize,
    pub cause: &'static str,
}

impl From<Damage> for io::Error {
    fn from(Damage { offset, cause }: Damage) -> Self {
        let text = format!("this is not valid OTLP protobuf of traces, at byte {offset}: {cause}");
        Self::new(io::ErrorKind::InvalidData, text)
    }
}

/// Some bytes, and where they start in the file.
#[derive(Clone, Copy)]
pub struct Wire<'b> {
    pub bytes: &'b [u8],
    pub offset: usize,
}

enum Value<'b> {
    Varint(u64),
    Fixed64(u64),
    Fixed32,
    Sized(Wire<'b>),
}

impl<'b> Wire<'b> {
    fn damage(&self, cause: &'static str) -> Damage {
        Damage { offset: self.offset, cause }
    }

    fn take(&mut self, count: u64) -> Result<Self, Damage> {
        let parts =
            usize::try_from(count).ok().and_then(|count| self.bytes.split_at_checked(count));
        let (bytes, rest) =
            parts.ok_or_else(|| self.damage("a field runs past the end of its message"))?;
        let taken = Self { bytes, ..*self };
        *self = Self { bytes: rest, offset: self.offset + bytes.len() };
        Ok(taken)
    }

    pub fn varint(&mut self) -> Result<u64, Damage> {
        let last = self.bytes.iter().take(10).position(|byte| byte & 0x80 == 0);
        let length = last.ok_or_else(|| self.damage("a number does not end"))? + 1;
        Ok(self
            .take(length as u64)?
            .bytes
            .iter()
            .rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)))
    }

    fn field(&mut self) -> Result<(u64, Value<'b>), Damage> {
        let (start, tag) = (*self, self.varint()?);
        let value = match tag & 7 {
            _ if tag >> 3 == 0 => return Err(start.damage("expected a field")),
            0 => Value::Varint(self.varint()?),
            1 => Value::Fixed64(
                self.take(8)?.bytes.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte)),
            ),
            2 => Value::Sized(self.varint().and_then(|length| self.take(length))?),
            5 => self.take(4).map(|_| Value::Fixed32)?,
            _ => return Err(start.damage("expected a field")),
        };
        Ok((tag >> 3, value))
    }

    /// Writes these bytes, which are one `message`, as an object.
    pub fn write(self, message: &Message, depth: usize, out: &mut String) -> Result<(), Damage> {
        if depth > limits::JSON_DEPTH {
            return Err(self.damage("values are nested too deeply"));
        }
        out.push('{');
        // The items of a list may lie between other fields, so there is a pass for each field.
        for (wanted, name, kind) in message.0 {
            let (mut rest, mut count, is_list) = (self, 0, matches!(kind, Type::Many(_)));
            let mut start = out.len();
            while !rest.bytes.is_empty() {
                let (place, (number, value)) = (rest, rest.field()?);
                if number != *wanted {
                    continue;
                }
                if count == 0 {
                    out.extend([
                        if out.ends_with('{') { "\"" } else { ",\"" },
                        name,
                        if is_list { "\":[" } else { "\":" },
                    ]);
                    start = out.len();
                } else if is_list {
                    out.push(',');
                } else {
                    // Of a field that is repeated, the last counts.
                    out.truncate(start);
                }
                count += 1;
                place.write_value(value, kind, depth, out)?;
            }
            out.extend((is_list && count > 0).then_some(']'));
        }
        out.push('}');
        Ok(())
    }

    fn write_value(
        self,
        value: Value,
        kind: &Type,
        depth: usize,
        out: &mut String,
    ) -> Result<(), Damage> {
        let json = match (kind, value) {
            (Type::One(message) | Type::Many(message), Value::Sized(inner)) => {
                return inner.write(message, depth + 1, out);
            }
            (Type::Text, Value::Sized(text)) => Json::string(&String::from_utf8_lossy(text.bytes)),
            (Type::Bytes(length), Value::Sized(Wire { bytes, .. })) => {
                if !bytes.is_empty() && length.is_some_and(|length| length != bytes.len()) {
                    return Err(self.damage("an id has the wrong length"));
                }
                Json::string(&String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))))
            }
            (Type::Bool, Value::Varint(flag)) => Json::from_value(flag != 0),
            (Type::Integer, Value::Varint(number)) => Json::from_value(number as i64),
            (Type::Time, Value::Fixed64(time)) => Json::from_value(time),
            (Type::Double, Value::Fixed64(bits)) => Json::from_value(f64::from_bits(bits)),
            _ => {
                return Err(
                    self.damage("a field has the wrong type, as in a file of logs or metrics")
                );
            }
        };
        out.push_str(json.raw());
        Ok(())
    }
}
