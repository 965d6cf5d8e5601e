//! Reads a document with jiter, which is slower than `scan` but can say what is wrong with it.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::slot::Slot;
use crate::limits;

#[derive(Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub cause: String,
    /// The text ended inside the value.
    pub cut_off: bool,
    /// It may be valid, but is too large or too deep.
    pub past_limit: bool,
}

impl SyntaxError {
    fn past_limit(reader: &Jiter, cause: String) -> Box<Self> {
        Box::new(Self { offset: reader.current_index(), cause, cut_off: false, past_limit: true })
    }
}

impl From<JiterError> for Box<SyntaxError> {
    #[cold]
    fn from(error: JiterError) -> Self {
        use JsonErrorType as E;
        let cut_off = matches!(
            error.error_type,
            JiterErrorType::JsonError(
                E::EofWhileParsingList
                    | E::EofWhileParsingObject
                    | E::EofWhileParsingString
                    | E::EofWhileParsingValue
            )
        );
        let cause = match error.error_type {
            _ if cut_off => "it is cut off before its end".to_owned(),
            JiterErrorType::JsonError(E::ControlCharacterWhileParsingString) => {
                "a string is cut off, or has a raw line break or control character".to_owned()
            }
            JiterErrorType::JsonError(E::ExpectedSomeIdent | E::ExpectedSomeValue) => {
                "expected a value".to_owned()
            }
            other => other.to_string(),
        };
        Box::new(SyntaxError { offset: error.index, cause, cut_off, past_limit: false })
    }
}

/// Fills the empty `slots` with those of the value at or after `from`, and returns where it ends.
#[cold]
pub fn diagnose(
    text: &[u8],
    from: usize,
    slots: &mut Vec<Slot>,
) -> Result<usize, Box<SyntaxError>> {
    let mut reader = Jiter::new(&text[from..]).with_allow_inf_nan();
    if u32::try_from(text.len()).is_err() {
        return Err(SyntaxError::past_limit(&reader, "it is larger than 4 GB".to_owned()));
    }
    let mut recorder = Recorder { slots, text, from };
    let outcome = match reader.peek() {
        Ok(peek) => recorder.value(&mut reader, peek, (0, 0), 0),
        Err(error) => Err(error.into()),
    };
    if let Err(mut error) = outcome {
        error.offset = (error.offset + recorder.from).min(text.len());
        return Err(error);
    }
    let end = recorder.from + reader.current_index();
    slots[0].is_one_line = !text[from..end].contains(&b'\n');
    Ok(end)
}

struct Recorder<'t, 'a> {
    slots: &'t mut Vec<Slot>,
    text: &'a [u8],
    /// Where in `text` the reader started.
    from: usize,
}

impl<'a> Recorder<'_, 'a> {
    fn value(
        &mut self,
        reader: &mut Jiter<'a>,
        peek: Peek,
        (key_start, key_end): (u32, u32),
        depth: usize,
    ) -> Result<(), Box<SyntaxError>> {
        let start = (self.from + reader.current_index()) as u32;
        let first = self.text[start as usize];
        let slot =
            Slot { start, end: start, key_start, key_end, size: 1, first, ..Slot::default() };
        match peek {
            Peek::Object | Peek::Array => return self.container(reader, peek, slot, depth),
            Peek::String => drop(reader.known_bytes()?),
            _ if peek.is_num() => {
                if let Err(error) = reader.known_number_bytes(peek) {
                    self.long_number(reader, start as usize, error)?;
                }
            }
            _ => reader.known_skip(peek)?,
        }
        self.slots.push(Slot { end: (self.from + reader.current_index()) as u32, ..slot });
        Ok(())
    }

    /// jiter refuses over 4,300 digits before the point, which JSON allows. A reader keeps no state
    /// but its place, so a new one can take over at the last of those digits.
    fn long_number(
        &mut self,
        reader: &mut Jiter<'a>,
        start: usize,
        error: JiterError,
    ) -> Result<(), JiterError> {
        if error.error_type != JiterErrorType::JsonError(JsonErrorType::NumberOutOfRange) {
            return Err(error);
        }
        let digits = self.text[start + 1..].iter().take_while(|byte| byte.is_ascii_digit());
        self.from = start + digits.count();
        *reader = Jiter::new(&self.text[self.from..]).with_allow_inf_nan();
        reader.next_number_bytes().map(drop)
    }

    fn container(
        &mut self,
        reader: &mut Jiter<'a>,
        peek: Peek,
        mut slot: Slot,
        depth: usize,
    ) -> Result<(), Box<SyntaxError>> {
        if depth >= limits::JSON_DEPTH {
            let cause = format!("it is nested deeper than the limit of {}", limits::JSON_DEPTH);
            return Err(SyntaxError::past_limit(reader, cause));
        }
        let index = self.slots.len();
        self.slots.push(slot.clone());
        if peek == Peek::Object {
            let mut key = reader.next_object_bytes()?;
            while let Some(name) = key {
                // jiter hands out keys as slices, and the tape wants offsets.
                let start = (name.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
                let span = (start, start + name.len() as u32);
                slot.keys.add(name);
                let peek = reader.peek()?;
                self.value(reader, peek, span, depth + 1)?;
                self.check_size(reader)?;
                key = reader.next_key_bytes()?;
            }
        } else {
            let mut item = reader.known_array()?;
            while let Some(peek) = item {
                self.value(reader, peek, (0, 0), depth + 1)?;
                self.check_size(reader)?;
                item = reader.array_step()?;
            }
        }
        let end = (self.from + reader.current_index()) as u32;
        self.slots[index] = Slot { end, size: (self.slots.len() - index) as u32, ..slot };
        Ok(())
    }

    fn check_size(&self, reader: &Jiter) -> Result<(), Box<SyntaxError>> {
        if self.slots.len() <= limits::JSON_VALUES {
            return Ok(());
        }
        let cause = format!("it has more values than the limit of {}", limits::JSON_VALUES);
        Err(SyntaxError::past_limit(reader, cause))
    }
}
