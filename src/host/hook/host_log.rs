//! The end of the host's own log, which tells what the host does not tell a hook.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::json::{Document, Node};

/// The last `limit` bytes of the log that the event names. Empty if they cannot be read, so that
/// calls stay without a status.
pub fn end(input: Node, limit: u64) -> String {
    let read = |path: &Path| -> io::Result<Vec<u8>> {
        // Opening a named pipe would wait for its writer.
        let length = path.metadata().ok().filter(std::fs::Metadata::is_file).map(|it| it.len());
        let start = length.ok_or(io::ErrorKind::NotFound)?.saturating_sub(limit);
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = input.str("transcript_path").and_then(|path| read(Path::new(&*path)).ok());
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

/// The lines that have `word`. The first and the last may be cut, and are then left out.
pub fn records<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = Document<'t>> {
    text.lines().filter(move |line| line.contains(word)).filter_map(|it| Document::parse(it.into()))
}
