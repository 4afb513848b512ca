use super::*;
use crate::online::recording;

fn ndic(names: &[&str]) -> Vec<u8> {
    let mut lengths = Vec::new();
    names.iter().for_each(|name| prost::encode_length_delimiter(name.len(), &mut lengths).unwrap());
    let header = [2, 0, names.len() as u32, 0, 0, 16, 1, lengths.len() as u32, 0, 0].map(u32::to_le_bytes);
    [b"NDIC", header.as_flattened(), &lengths, names.concat().as_bytes()].concat()
}

#[test]
fn a_dictionary_is_read_and_no_cut_one_is() {
    let long = "é".repeat(100);
    let whole = ndic(&["Deadeye", "", &long]);
    assert_eq!(dictionary::parse(&whole).unwrap(), ["Deadeye", "", &long]);
    assert!((0..whole.len()).all(|length| dictionary::parse(&whole[..length]).is_err()));
    assert!(dictionary::parse(b"<html>").is_err());
}

#[test]
#[ignore = "needs the recordings in ../shared/reference/samples"]
fn recorded_replies_are_read() {
    let classes = recording("poe-ninja-builds/poe1-dictionary-class.ndic");
    let classes = dictionary::parse(&classes).unwrap();
    assert_eq!((classes.len(), &*classes[0], &*classes[27]), (28, "Ascendant", "Witch"));

    let retired = Search::parse(&recording("poe-ninja-builds/poe2-search-2026-06.pb"));
    assert!(retired.is_err_and(|error| error.message.contains("no characters or classes")));
    for name in ["poe1-index-state-2026-07", "poe2-index-state-2026-11"] {
        let index: Index = json(HOST, &recording(&format!("poe-ninja-builds/{name}.json"))).unwrap();
        assert_eq!(index.build_leagues.len(), 9);
    }
    let snapshots: Vec<Snapshot> = json(HOST, &recording("poe-ninja-builds/poe2-snapshot-versions.json")).unwrap();
    assert_eq!(snapshots[0].snapshot_name, "runes-of-aldur");
}
