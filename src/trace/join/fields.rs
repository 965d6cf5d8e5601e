//! Numbers and texts as bytes, written so that records sort by their leading numbers.

pub fn put_numbers<const N: usize>(out: &mut Vec<u8>, numbers: [u64; N]) {
    numbers.iter().for_each(|number| out.extend(number.to_be_bytes()));
}

pub fn put_text(out: &mut Vec<u8>, text: &[u8]) {
    put_numbers(out, [text.len() as u64]);
    out.extend(text);
}

/// What is left to read of a record. Past its end, fields are zero or empty.
pub struct Fields<'b>(pub &'b [u8]);

impl<'b> Fields<'b> {
    pub fn numbers<const N: usize>(&mut self) -> [u64; N] {
        std::array::from_fn(|_| self.take(8).try_into().map_or(0, u64::from_be_bytes))
    }

    pub fn text(&mut self) -> &'b [u8] {
        let [length] = self.numbers();
        self.take(length as usize)
    }

    fn take(&mut self, length: usize) -> &'b [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(length.min(self.0.len()));
        taken
    }
}
