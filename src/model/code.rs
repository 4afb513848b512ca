//! Share codes: URL-safe base64 of zlib-compressed XML.

use std::io::{Read, Write};

use base64::Engine as _;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, URL_SAFE};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

use super::document::{MAX_BYTES, too_large};
use super::{Error, Result};

/// Lenient about its last character, so that a cut code is reported as cut.
const DECODER: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

pub fn encode(xml: &str) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
    let compressed = encoder.write_all(xml.as_bytes()).and_then(|()| encoder.finish());
    URL_SAFE.encode(compressed.expect("writing to memory cannot fail"))
}

/// Whether the text opens as every code does: with one of zlib's four headers.
pub fn looks_like_code(text: &str) -> bool {
    ["eN", "eJ", "eF", "eA"].iter().any(|header| text.starts_with(header))
}

/// The bytes of the XML in a code. Takes either alphabet, any padding, and what wrapping adds.
pub fn decode(code: &str) -> Result<Vec<u8>> {
    let code = code.replace("%3D", "=").replace("%3d", "=");
    let mut symbols = Vec::with_capacity(code.len());
    for symbol in code.chars() {
        match symbol {
            '+' => symbols.push(b'-'),
            '/' => symbols.push(b'_'),
            'A'..='Z' | 'a'..='z' | '0'..='9' | '-' | '_' => symbols.push(symbol as u8),
            // Padding, Markdown's escapes, and the invisible marks at which pages break long words.
            '=' | '\\' | '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' => {}
            _ if symbol.is_whitespace() => {}
            _ => {
                refuse!(
                    "The build code is not valid base64: it has {symbol:?} after {} characters. \
                     Copy the whole code again, with nothing around it.",
                    symbols.len()
                );
            }
        }
    }
    if symbols.len() % 4 == 1 {
        symbols.pop();
    }
    let compressed = DECODER
        .decode(symbols)
        .map_err(|error| Error::input(format!("The build code is not valid base64: {error}.")))?;

    let mut xml = Vec::new();
    match ZlibDecoder::new(compressed.as_slice()).take(MAX_BYTES as u64 + 1).read_to_end(&mut xml) {
        Ok(length) if length > MAX_BYTES => Err(too_large()),
        Ok(_) => Ok(xml),
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Err(Error::input(
            "The build code is valid base64 but its compressed data ends early. Copy the whole code again, \
             or pass a share link or a file instead.",
        )),
        Err(_) => Err(Error::input(
            "The build code is valid base64 but its compressed data is damaged: characters are missing or changed. \
             Copy the whole code again, or pass a share link or a file instead.",
        )),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_spelling_of_a_code_decodes_alike(
            xml in ".{1,400}", standard: bool, padded: bool, width in 1..90usize, newline in "\n|\r\n| |\u{200b}",
        ) {
            let mut code = encode(&xml);
            prop_assert!(looks_like_code(&code));
            if standard {
                code = code.replace('-', "+").replace('_', "/");
            }
            let code = if padded { code.as_str() } else { code.trim_end_matches('=') };
            let lines: Vec<_> = code.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
            prop_assert_eq!(decode(&lines.join(&newline)).unwrap(), xml.as_bytes());
        }

        #[test]
        fn a_cut_code_is_always_refused_as_cut(xml in ".{1,400}", share in 0.0..1.0f64) {
            let code = encode(&xml);
            let symbols = code.trim_end_matches('=').len();
            let error = decode(&code[..4 + ((symbols - 4) as f64 * share) as usize]).unwrap_err();
            prop_assert!(error.message.contains("ends early"), "{}", error);
        }

        #[test]
        fn a_changed_code_never_gives_another_build(xml in ".{50,400}", at: prop::sample::Index, symbol in "[A-Za-z0-9]") {
            let mut code = encode(&xml);
            let at = at.index(code.len());
            code.replace_range(at..=at, &symbol);
            prop_assert!(decode(&code).ok().is_none_or(|decoded| decoded == xml.as_bytes()));
        }
    }

    #[test]
    fn a_code_that_inflates_past_the_limit_is_refused() {
        let error = decode(&encode(&" ".repeat(MAX_BYTES + 1))).unwrap_err();
        assert!(error.message.contains("32 MB"), "{error}");
    }
}
