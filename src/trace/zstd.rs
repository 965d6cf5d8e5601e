//! The `zstd` crate's `Decoder` for WebAssembly, where that crate would need a C compiler.
//!
//! ruzstd is several times slower, so it serves only here. It reads a single frame, and a file may
//! have many.

use std::io::{self, BufRead, BufReader, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub struct Decoder<R> {
    source: BufReader<R>,
    frame: Box<FrameDecoder>,
}

impl<R: Read> Decoder<R> {
    pub fn new(source: R) -> io::Result<Self> {
        let mut decoder = Self { source: BufReader::new(source), frame: Box::default() };
        decoder.start_frame().map(|()| decoder)
    }

    fn start_frame(&mut self) -> io::Result<()> {
        use FrameDecoderError::ReadFrameHeaderError as Header;
        match self.frame.reset(&mut self.source) {
            Err(Header(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                let skipped =
                    io::copy(&mut (&mut self.source).take(length.into()), &mut io::sink())?;
                if skipped < length.into() { Err(damaged("incomplete frame")) } else { Ok(()) }
            }
            started => started.map_err(damaged),
        }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                let block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.source, block).map_err(damaged)?;
            } else if (self.frame.get_checksum_from_data())
                .is_some_and(|stated| Some(stated) != self.frame.get_calculated_checksum())
            {
                return Err(damaged("wrong checksum"));
            } else if self.source.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.frame.read(buffer)
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("damaged or incomplete zstd data: {cause}"))
}
