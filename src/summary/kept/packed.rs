//! Text in a form that is small, safe in a page, and that a browser can unpack by itself.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::DeflateEncoder;

/// Raw deflate, in base64.
pub fn pack(text: &[u8]) -> String {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    // Writing to memory cannot fail.
    let deflated = encoder.write_all(text).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(deflated.unwrap_or_default())
}
