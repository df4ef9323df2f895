//! A [`Pad`] as the fragment of a URL. `docs/links.md` specifies the format.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use crate::Pad;

const VERSION: u32 = 1;

/// The longest fragment that is offered as a link. It fits in a GitHub comment with room to spare.
pub const MAX_LENGTH: usize = 60_000;

/// The most bytes that a fragment may expand to.
pub const MAX_BYTES: usize = 64 << 20;

/// Markdown and chat clients give meanings to punctuation, so base64's two signs are spelt with a letter and a digit.
const ESCAPES: [(&str, &str); 3] = [("Z", "Z0"), ("+", "Z1"), ("/", "Z2")];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Error {
    NotALink,
    TooNew(u32),
    CutOff,
    Corrupt,
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::NotALink => write!(out, "the link holds no pad: its fragment should start with 'v{VERSION}.'"),
            Error::TooNew(version) => {
                write!(out, "the link is from a newer irpad: it has version {version}, and this one reads {VERSION}")
            }
            Error::CutOff => write!(out, "the link is cut off; ask for the whole of it"),
            Error::Corrupt => write!(out, "the link is damaged"),
            Error::TooLarge => write!(out, "the pad is larger than the limit of {} MiB", MAX_BYTES >> 20),
        }
    }
}

impl std::error::Error for Error {}

/// The fragment, without its `#`. One that is longer than [`MAX_LENGTH`] is better kept in a file.
pub fn encode(pad: &Pad) -> Result<String, Error> {
    let json = serde_json::to_vec(pad).ok().filter(|json| json.len() <= MAX_BYTES).ok_or(Error::TooLarge)?;
    Ok(pack(&json))
}

fn pack(json: &[u8]) -> String {
    let base64 = STANDARD_NO_PAD.encode(compress_to_vec_zlib(json, 6));
    format!("v{VERSION}.{}", ESCAPES.iter().fold(base64, |text, (sign, escape)| text.replace(sign, escape)))
}

/// Takes a URL or its fragment. Line breaks in it and punctuation after it, which mail and chat add, are ignored.
pub fn decode(link: &str) -> Result<Pad, Error> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment).trim();
    let (version, payload) = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.')).ok_or(Error::NotALink)?;
    match version.parse() {
        Ok(VERSION) => {}
        Ok(version) if version > VERSION => return Err(Error::TooNew(version)),
        _ => return Err(Error::NotALink),
    }
    let payload = payload.replace("%20", "");
    let letters: String =
        payload.split_whitespace().flat_map(str::chars).take_while(char::is_ascii_alphanumeric).collect();
    let mut base64 = ESCAPES.iter().rev().fold(letters, |text, (sign, escape)| text.replace(escape, sign));
    // A link that is cut inside a group of four is told from a damaged one by its whole groups.
    let bytes = STANDARD_NO_PAD.decode(&base64).or_else(|_| {
        base64.truncate(base64.len() / 4 * 4);
        STANDARD_NO_PAD.decode(&base64).map_err(|_| Error::Corrupt)
    })?;
    let json = decompress_to_vec_zlib_with_limit(&bytes, MAX_BYTES).map_err(|error| match error.status {
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => Error::CutOff,
        TINFLStatus::HasMoreOutput => Error::TooLarge,
        _ => Error::Corrupt,
    })?;
    serde_json::from_slice(&json).map_err(|_| Error::Corrupt)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pad() -> Pad {
        Pad { source: (0..300).map(|n| format!("%{n} = é{}\n", n * n)).collect::<String>().into(), ..Pad::default() }
    }

    #[test]
    fn a_link_survives_prose() {
        let link = encode(&pad()).unwrap();
        assert!(link[3..].chars().all(|c| c.is_ascii_alphanumeric()));
        let (start, end) = link.split_at(70);
        assert_eq!(decode(&format!("https://example.com/irpad/#{start}\n  {end}).")), Ok(pad()));
    }

    #[test]
    fn no_part_of_a_link_passes_for_the_whole() {
        let link = encode(&pad()).unwrap();
        for length in 3..link.len() - 8 {
            assert_eq!(decode(&link[..length]), Err(Error::CutOff), "{length}");
        }
    }

    #[test]
    fn a_changed_letter_never_gives_another_pad() {
        let link = encode(&pad()).unwrap();
        for at in 3..link.len() {
            let decoded = decode(&format!("{}q{}", &link[..at], &link[at + 1..]));
            assert!(decoded.is_err() || decoded == Ok(pad()), "{at}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_named() {
        assert_eq!(decode("#v2.abc"), Err(Error::TooNew(2)));
        assert_eq!(decode("#heading"), Err(Error::NotALink));
        assert_eq!(decode(&pack(b"{\"stop\": -1}")), Err(Error::Corrupt));
        assert_eq!(decode(&pack(&vec![b' '; MAX_BYTES + 1])), Err(Error::TooLarge));
    }
}
