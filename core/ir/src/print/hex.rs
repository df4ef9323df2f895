//! The hex digits of constants, which can be most of a file.

use std::io;

use crate::prelude::*;

/// Calls back with the digits, a part at a time.
fn encode<E>(bytes: &[u8], mut take: impl FnMut(&[u8]) -> std::result::Result<(), E>) -> std::result::Result<(), E> {
    const CHUNK: usize = 1 << 15;
    let mut digits = vec![0; 2 * CHUNK.min(bytes.len())];
    bytes.chunks(CHUNK).try_for_each(|chunk| {
        let digits = &mut digits[..2 * chunk.len()];
        _ = const_hex::encode_to_slice_upper(chunk, digits);
        take(digits)
    })
}

/// Data that is not yet written out, each with its place in the text.
#[derive(Default)]
pub(super) struct Held {
    parts: Vec<(usize, Buffer)>,
    pub digits: usize,
}

/// Printed IR whose large constants are only spelt out as it is written.
pub struct LazyText {
    pub(super) text: String,
    pub(super) held: Held,
}

impl LazyText {
    pub fn write_to(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        let (text, mut done) = (self.text.as_bytes(), 0);
        for (place, data) in &self.held.parts {
            sink.write_all(&text[std::mem::replace(&mut done, *place)..*place])?;
            encode(data, |digits| sink.write_all(digits))?;
        }
        sink.write_all(&text[done..])
    }
}

impl Printer<'_> {
    pub(super) fn hex(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.reserve(2 * bytes.len());
        _ = encode(bytes, |digits| str::from_utf8(digits).map(|digits| self.out.push_str(digits)));
        self
    }

    pub(super) fn shared_hex(&mut self, data: &Buffer) -> &mut Self {
        const LEAST_HELD: usize = 1 << 12;
        let Some(held) = self.held.as_mut().filter(|_| data.len() >= LEAST_HELD) else { return self.hex(data) };
        held.parts.push((self.out.len(), data.clone()));
        held.digits = held.digits.saturating_add(2 * data.len());
        self
    }
}
