//! PoB's tables of what each seed does to each passive.
//!
//! A table is a zlib stream, whole in `Name.zip` or cut into `Name.zip.part0` and so on. It has a column for each
//! passive and, in a column, an entry for each seed. An entry is one byte, the effect on a notable. In a table with
//! rolls, the lengths of all entries come first, a byte each. There, two or three bytes are an effect and its rolls,
//! and six or eight are three or four additions and then a roll for each.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::ZlibDecoder;

/// Above PoB's largest table.
const MOST_BYTES: u64 = 512 << 20;

#[derive(Clone, Copy)]
pub struct Layout {
    pub seeds: usize,
    pub columns: usize,
    pub has_rolls: bool,
}

/// Only the columns that were asked for.
pub struct Table(HashMap<usize, Column>);

pub struct Column {
    pub bytes: Vec<u8>,
    /// Where each seed's entry starts, and where the last ends. Empty if every entry is one byte.
    pub starts: Vec<u32>,
}

/// Relative to PoB's script folder, without an extension.
pub fn path_of(jewel: &str) -> PathBuf {
    format!("Data/TimelessJewelData/{}", jewel.replace(' ', "")).into()
}

impl Table {
    /// None if the table is absent, incomplete or of another layout.
    pub fn read(stem: &Path, layout: Layout, wanted: &BTreeSet<usize>) -> Option<Self> {
        let part = |number| fs::read(stem.with_extension(format!("zip.part{number}"))).ok();
        let packed =
            fs::read(stem.with_extension("zip")).unwrap_or_else(|_| (0..).map_while(part).collect::<Vec<_>>().concat());
        let mut bytes = Vec::new();
        ZlibDecoder::new(&packed[..]).take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
        Self::parse(&bytes, layout, wanted)
    }

    fn parse(bytes: &[u8], Layout { seeds, columns, has_rolls }: Layout, wanted: &BTreeSet<usize>) -> Option<Self> {
        let (head, mut entries) = bytes.split_at_checked(seeds * columns)?;
        let mut kept = HashMap::new();
        for (index, chunk) in head.chunks(seeds).enumerate() {
            let (bytes, rest) = if has_rolls { entries.split_at_checked(sum(chunk))? } else { (chunk, entries) };
            entries = rest;
            if wanted.contains(&index) {
                let starts = if has_rolls { starts(chunk) } else { Vec::new() };
                kept.insert(index, Column { bytes: bytes.to_vec(), starts });
            }
        }
        entries.is_empty().then_some(Self(kept))
    }

    pub fn column(&self, index: usize) -> Option<&Column> {
        self.0.get(&index)
    }
}

fn sum(lengths: &[u8]) -> usize {
    // Most columns are of small passives, whose entries all have one length.
    if lengths[1..] == lengths[..lengths.len() - 1] {
        return usize::from(lengths[0]) * lengths.len();
    }
    lengths.iter().map(|&length| usize::from(length)).sum()
}

fn starts(lengths: &[u8]) -> Vec<u32> {
    let mut starts = vec![0; lengths.len() + 1];
    for (index, &length) in lengths.iter().enumerate() {
        starts[index + 1] = starts[index] + u32::from(length);
    }
    starts
}

impl Column {
    pub fn entry(&self, seed: usize) -> &[u8] {
        match self.starts.get(seed..seed + 2) {
            Some(&[start, end]) => &self.bytes[start as usize..end as usize],
            _ => &self.bytes[seed..=seed],
        }
    }
}

/// Each effect in an entry, with its rolls.
pub fn effects_in(entry: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let count = if entry.len() > 3 { entry.len() / 2 } else { entry.len().min(1) };
    let rolls = move |index: usize| if count == 1 { &entry[1..] } else { &entry[count + index..=count + index] };
    (0..count).map(move |index| (entry[index], rolls(index)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROLLED: Layout = Layout { seeds: 2, columns: 2, has_rolls: true };
    const BYTES: [u8; 17] = [3, 6, 2, 2, 50, 30, 4, 1, 2, 3, 7, 8, 9, 40, 5, 41, 6];

    #[test]
    fn entries_of_any_length_are_found_and_taken_apart() {
        let table = Table::parse(&BYTES, ROLLED, &[0, 1].into()).unwrap();
        let effects = |column, seed| effects_in(table.column(column).unwrap().entry(seed)).collect::<Vec<_>>();
        assert_eq!(effects(0, 0), [(50, &[30, 4][..])]);
        assert_eq!(effects(0, 1), [(1, &[7][..]), (2, &[8]), (3, &[9])]);
        assert_eq!(effects(1, 1), [(41, &[6][..])]);
    }

    #[test]
    fn a_table_that_is_cut_short_or_has_another_layout_is_refused() {
        assert!(Table::parse(&BYTES[..16], ROLLED, &[0].into()).is_none());
        assert!(Table::parse(&BYTES, Layout { has_rolls: false, ..ROLLED }, &[0].into()).is_none());
        assert!(Table::parse(&[], ROLLED, &[0].into()).is_none());
    }
}
