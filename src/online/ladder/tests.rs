use super::*;
use crate::online::recording;

fn ndic(names: &[&str]) -> Vec<u8> {
    let mut lengths = Vec::new();
    names.iter().for_each(|name| prost::encode_length_delimiter(name.len(), &mut lengths).unwrap());
    let header = [2, 0, names.len() as u32, 0, 0, 16, 1, lengths.len() as u32, 0, 0].map(u32::to_le_bytes);
    [b"NDIC", header.as_flattened(), &lengths, names.concat().as_bytes()].concat()
}

#[test]
fn both_dictionary_formats_are_read_and_no_cut_one_is() {
    let long = "é".repeat(100);
    let whole = ndic(&["Deadeye", "", &long]);
    assert_eq!(dictionary::parse(&whole).unwrap(), ["Deadeye", "", &long]);
    assert!((0..whole.len()).all(|length| dictionary::parse(&whole[..length]).is_err()));
    assert_eq!(dictionary::parse(b"\x0a\x01c\x12\x01A\x12\x02BB").unwrap(), ["A", "BB"]);
    assert!(dictionary::parse(b"<html>").is_err());
}

#[test]
fn recorded_replies_are_read() {
    let Some(classes) = recording("poe-ninja-builds/poe1-dictionary-class.ndic") else { return };
    let classes = dictionary::parse(&classes).unwrap();
    assert_eq!((classes.len(), &*classes[0], &*classes[27]), (28, "Ascendant", "Witch"));

    for (name, total) in [("poe1-search-Deadeye-2026-04", 10_332), ("poe2-search-2026-06", 124_242)] {
        let search = Search::parse(&recording(&format!("poe-ninja-builds/{name}.pb")).unwrap()).unwrap();
        assert_eq!((search.total(), search.rows().len()), (total, 100));
        assert_eq!(search.rows()[0], Row { name: "Character001".into(), account: "Account001-0001".into() });
        assert!(search.dimension("items").unwrap().1.count() > 400);
    }
    for name in ["poe1-index-state-2026-07", "poe2-index-state-2026-11"] {
        let index: Index = json(HOST, &recording(&format!("poe-ninja-builds/{name}.json")).unwrap()).unwrap();
        assert_eq!(index.build_leagues.len(), 9);
    }
    let snapshots: Vec<Snapshot> =
        json(HOST, &recording("poe-ninja-builds/poe2-snapshot-versions.json").unwrap()).unwrap();
    assert_eq!(snapshots[0].snapshot_name, "runes-of-aldur");
}
