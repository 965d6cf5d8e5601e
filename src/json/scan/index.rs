//! Finds where strings end, 64 bytes at a time.
//!
//! Each kind of byte becomes a mask with a bit for every byte of the block. Arithmetic on the masks
//! tells which bytes are escaped and which are in a string, with no branch for any one of them.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

const BLOCK: usize = 64;
/// A batch ends after so many stops or blocks, so little is indexed past a document's end.
const BATCH_STOPS: usize = 128;
const BATCH_BLOCKS: usize = 64;

/// The offsets at which the plain text of a string stops: its closing quote, a control character,
/// or the byte after a backslash, unless that makes a simple escape.
pub struct Index<'a> {
    level: Level,
    text: &'a [u8],
    /// The start of the next block.
    at: usize,
    /// 1 if the next block's first byte is escaped.
    is_escaped: u64,
    /// All ones if the next block starts in a string.
    in_string: u64,
    pub stops: [u32; BATCH_STOPS + BLOCK],
}

impl<'a> Index<'a> {
    /// `from` is in no string, and `text` is shorter than 4 GB.
    pub fn new(level: Level, text: &'a [u8], from: usize) -> Self {
        let stops = [0; BATCH_STOPS + BLOCK];
        Self { level, text, at: from, is_escaped: 0, in_string: 0, stops }
    }

    /// Puts the next batch in `stops`, and returns how many there are. 0 means that the text has no more.
    #[inline(never)]
    pub fn advance(&mut self) -> usize {
        dispatch!(self.level, simd => self.batch(simd))
    }

    #[inline(always)]
    fn batch<S: Simd>(&mut self, simd: S) -> usize {
        let (mut count, mut blocks) = (0, 0);
        let (mut at, mut is_escaped, mut in_string) = (self.at, self.is_escaped, self.in_string);
        while let Some(rest @ [_, ..]) = self.text.get(at..) {
            let bytes = match rest.first_chunk::<BLOCK>() {
                Some(block) => u8x64::from_slice(simd, block),
                None => u8x64::from_slice(simd, &padded(rest)),
            };
            let mut quotes = bytes.simd_eq(b'"').to_bitmask();
            let backslashes = bytes.simd_eq(b'\\').to_bitmask();
            let controls = bytes.simd_lt(b' ').to_bitmask();
            let mut unusual = controls;
            if backslashes | is_escaped != 0 {
                let escaped = escaped(backslashes, &mut is_escaped);
                let common = quotes | backslashes | bytes.simd_eq(b'n').to_bitmask();
                quotes &= !escaped;
                unusual |= escaped & !common;
            }
            if quotes | unusual != 0 {
                // An opening quote is inside, and a closing one is not.
                let inside = running_parity(quotes) ^ in_string;
                in_string = ((inside as i64) >> 63) as u64;
                let stops = (quotes & !inside) | (unusual & inside);
                count += write_offsets(stops, at as u32, &mut self.stops[count..count + BLOCK]);
            }
            (at, blocks) = (at + BLOCK, blocks + 1);
            let may_end_document =
                controls != 0 && controls & (bytes.simd_eq(b'{').to_bitmask() >> 1) != 0;
            if count >= BATCH_STOPS || (count > 0 && (blocks >= BATCH_BLOCKS || may_end_document)) {
                break;
            }
        }
        (self.at, self.is_escaped, self.in_string) = (at, is_escaped, in_string);
        count
    }
}

fn padded(rest: &[u8]) -> [u8; BLOCK] {
    let mut block = [b' '; BLOCK];
    block[..rest.len()].copy_from_slice(rest);
    block
}

/// The bytes that follow a run of backslashes of odd length.
#[inline(always)]
fn escaped(backslashes: u64, first_is_escaped: &mut u64) -> u64 {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let backslashes = backslashes & !*first_is_escaped;
    let starts = backslashes & !(backslashes << 1);
    // Adding a run's first bit carries to the byte after it. An odd run ends on the other parity.
    let after_even_starts = backslashes.wrapping_add(starts & EVEN) & !backslashes;
    let (sum, spills) = backslashes.overflowing_add(starts & !EVEN);
    let escaped = (after_even_starts & !EVEN) | (sum & !backslashes & EVEN) | *first_is_escaped;
    *first_is_escaped = u64::from(spills);
    escaped
}

/// Each bit becomes the parity of the bits up to and with it.
#[inline(always)]
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ (bits << shift))
}

/// Writes eight at a time, needed or not, which costs less than a branch for each. Returns how many count.
#[inline(always)]
fn write_offsets(mut bits: u64, base: u32, out: &mut [u32]) -> usize {
    let count = bits.count_ones() as usize;
    for eight in out.chunks_exact_mut(8) {
        for offset in eight {
            *offset = base.wrapping_add(bits.trailing_zeros());
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
    count
}
