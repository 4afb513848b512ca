use std::fs;

use serde_json::json;

use crate::support::{Session, assert_same_stats, sample};

tests![a_build_loads_alike_however_it_is_pasted_or_saved, what_is_no_whole_build_is_refused_with_the_way_out];

async fn a_build_loads_alike_however_it_is_pasted_or_saved() {
    let xml = fs::read_to_string(sample("poe1")).unwrap().replace("A sample", "Ä sample");
    let session = Session::on(&xml).await;
    let (stats, code, notes) =
        (session.stats().await, session.code().await, session.content("get_notes", json!({})).await);

    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        path.display().to_string()
    };
    let windows = format!("\u{feff}{}", xml.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let standard = code.replace('-', "+").replace('_', "/");
    let lines: Vec<_> = standard.trim_end_matches('=').as_bytes().chunks(76).map(String::from_utf8_lossy).collect();
    let sources = [
        format!("```\n{}\n```", lines.join("\r\n")),
        format!(" \"{code}\"\n"),
        format!("```xml\n{xml}```"),
        format!("\"{}\"", file("mon bûild préféré.xml", windows.as_bytes())),
        file("notepad.xml", &utf16),
        file("code.txt", format!("{code}\r\n").as_bytes()),
    ];
    for source in sources {
        session.load(&source).await;
        assert_same_stats(&session.stats().await, &stats, &source[..20]);
        assert_eq!(session.content("get_notes", json!({})).await, notes);
    }
}

async fn what_is_no_whole_build_is_refused_with_the_way_out() {
    let session = Session::on(sample("poe1")).await;
    let (xml, code) = (fs::read_to_string(sample("poe1")).unwrap(), session.code().await);
    let nested = xml.replace("<Notes>", &format!("{}<Notes>", "<a>".repeat(100_000)));
    let cases = [
        (&code[..code.len() / 2], "compressed data ends early. Copy the whole code again"),
        (&code[7..], "without its beginning"),
        (&format!("{}…", &code[..300]), "not valid base64: it has '…' after 300 characters"),
        (&xml[..xml.len() / 2], "XML ends early"),
        (&xml.replace("</Tree>", "</Bush>"), "malformed at line 6"),
        ("<!DOCTYPE html>\n<html lang=en><body><p>Just a moment<br></body></html>", "a web page, not a build"),
        ("<Settings/>", "root element is <Settings>"),
        ("<PathOfBuilding/>", "no <Build> section"),
        (&nested, "more than 32 levels of nesting"),
        (&xml.replace("<Notes>", &format!("<Notes>{}", "x".repeat(33 << 20))), "over 32 MB"),
        (&xml.replace("<Notes>", &format!("{}<Notes>", " ".repeat(1 << 20))), "more than 2000 blank characters"),
        (&xml.replace("3_28", "9_99"), "passive tree 9_99, which Path of Building"),
        ("no such folder/build.xml", "There is no file at"),
        ("https://pobb.in/abcdefgh", "offline"),
        ("please load my build", "Pass a share code"),
        ("", "empty"),
    ];
    for (source, expected) in cases {
        let error = session.error("load_build", json!({ "source": source })).await;
        assert!(error.contains(expected), "{expected:?} is not in: {error}");
    }
    assert_eq!(session.call("get_skills", json!({})).await["main_skill"]["name"], "Arc");
}
