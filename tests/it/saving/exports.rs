//! `export_build` with a path replaces only what it could have written.

use std::fs;

use serde_json::json;

use super::folder::xml;
use crate::support::copy::files_in;
use crate::support::process::Process;
use crate::support::{Session, pob, sample};

tests![
    an_export_replaces_only_a_build_or_an_export_and_backs_it_up,
    the_planners_folder_is_made,
    a_long_export_goes_to_a_file_only_in_a_text_reply
];

async fn an_export_replaces_only_a_build_or_an_export_and_backs_it_up() {
    let (session, folder) = (Session::on(sample("poe1")).await, tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name);
    let to = |name: &str, format: &str| json!({ "path": path(name), "format": format, "overwrite": true });
    let others: [(&str, &[u8]); 5] = [
        ("profile", b"export PATH=/opt/bin"),
        ("store.sqlite", b"SQLite format 3\0\xff"),
        ("index.html", b"<!DOCTYPE html><html></html>"),
        ("package.json", br#"{"name": "mine"}"#),
        ("pom.xml", b"<project/>"),
    ];
    for (name, content) in others {
        fs::write(path(name), content).unwrap();
        assert!(session.error("export_build", to(name, "xml")).await.contains("neither a build nor"), "{name}");
        assert_eq!(fs::read(path(name)).unwrap(), content);
    }
    assert!(session.error("export_build", to(".profile", "code")).await.contains("starts with a dot"));
    assert!(session.error("export_build", to("absent/Arc.xml", "xml")).await.contains("does not exist"));
    assert_eq!(files_in(folder.path()).len(), others.len());

    fs::write(path("Other.xml"), xml("poe2")).unwrap();
    #[cfg(unix)]
    fs::set_permissions(path("Other.xml"), std::os::unix::fs::PermissionsExt::from_mode(0o664)).unwrap();
    let permissions = fs::metadata(path("Other.xml")).unwrap().permissions();
    assert!(session.error("export_build", json!({ "path": path("Other.xml") })).await.contains("pass `overwrite`"));
    for format in ["code", "html", "xml"] {
        let old = fs::read(path("Other.xml")).unwrap();
        let backup = session.call("export_build", to("Other.xml", format)).await["backup"].take();
        assert_eq!(fs::read(backup.as_str().unwrap()).unwrap(), old, "{format}");
        assert_eq!(fs::metadata(path("Other.xml")).unwrap().permissions(), permissions);
    }
}

async fn the_planners_folder_is_made() {
    let (session, folder) = (Session::on(sample("poe2")).await, tempfile::tempdir().unwrap());
    let path = folder.path().join("My Games/BuildPlanner/Mine.build");
    let arguments = json!({ "format": "planner", "path": path, "overwrite": true });
    assert!(session.call("export_build", arguments.clone()).await["backup"].is_null());
    assert!(session.call("export_build", arguments).await["backup"].is_string() && path.is_file());
}

async fn a_long_export_goes_to_a_file_only_in_a_text_reply() {
    let notes = "A long guide. ".repeat(2_500);
    for (flags, is_inline) in [(&[][..], false), (&["--json"], true), (&["--read-only"], true)] {
        let mut server = Process::start(pob::command().args(flags).args(["--workers", "1"]));
        server.call("load_build", json!({ "source": sample("poe1") })).unwrap();
        server.call("apply_changes", json!({ "edits": [{ "op": "set_notes", "text": notes }] })).unwrap();
        assert!(server.call("export_build", json!({})).unwrap().contains("eN"));
        let reply = server.call("export_build", json!({ "format": "xml" })).unwrap();
        assert_eq!(reply.contains(notes.trim()), is_inline, "{flags:?}");
        if !is_inline {
            let path = reply.lines().find_map(|line| line.strip_prefix("path: ")).unwrap();
            assert!(path.contains("exports") && fs::read_to_string(path).unwrap().contains(notes.trim()));
        }
    }
}
