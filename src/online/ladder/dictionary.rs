//! The lists of names that a search refers to by index, in the site's NDIC format.

use super::HOST;
use crate::model::Result;
use crate::net::changed_format;

const NDIC_VERSION: usize = 2;
const NDIC_HEADER_BYTES: usize = 36;

pub(super) fn parse(body: &[u8]) -> Result<Vec<String>> {
    ndic(body).filter(|_| body.starts_with(b"NDIC")).ok_or_else(|| changed_format(HOST, "not a dictionary"))
}

/// After the header come a seek table, each name's length as a varint, and the names end to end.
fn ndic(body: &[u8]) -> Option<Vec<String>> {
    let number = |offset: usize| Some(u32::from_le_bytes(*body.get(offset..)?.first_chunk()?) as usize);
    let (version, count, blocks, lengths_bytes) = (number(4)?, number(12)?, number(28)?, number(32)?);
    let after_seek_table = body.get(NDIC_HEADER_BYTES..)?.get(blocks.checked_mul(8)?..)?;
    let (mut lengths, mut text) = after_seek_table.split_at_checked(lengths_bytes)?;
    let mut names = Vec::new();
    for _ in 0..count {
        let name = text.split_off(..prost::decode_length_delimiter(&mut lengths).ok()?)?;
        names.push(str::from_utf8(name).ok()?.to_owned());
    }
    (version == NDIC_VERSION && text.is_empty()).then_some(names)
}
