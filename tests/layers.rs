//! Holds the imports of Rust and Lua to the code map in `docs/architecture.md`.

use std::fs;
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

/// Each file under a folder: its path from there, and its text.
fn files(root: &str) -> impl Iterator<Item = (Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
    WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()).map(move |entry| {
        let parts = entry.path().strip_prefix(&root).unwrap().iter().map(|part| part.to_string_lossy().into_owned());
        (parts.collect(), fs::read_to_string(entry.path()).unwrap())
    })
}

/// `import` finds the name of a folder, or a list of them, in a file's text.
fn check(root: &str, outside_the_map: &[&str], import: &str) {
    let row = Regex::new(&format!(r"(?m)^\| `{root}/(\w+)")).unwrap();
    let map: Vec<_> = row.captures_iter(include_str!("../docs/architecture.md")).map(|row| row[1].to_owned()).collect();
    let place = |name: &str| map.iter().position(|folder| folder == name.trim_end_matches(".lua"));
    let (import, mut seen) = (Regex::new(import).unwrap(), vec![false; map.len()]);
    for (path, text) in files(root).filter(|(path, _)| !outside_the_map.contains(&path[0].as_str())) {
        let own = place(&path[0]).unwrap_or_else(|| panic!("{root}/{} is not in the code map", path[0]));
        seen[own] = true;
        for found in import.captures_iter(&text) {
            for name in found[1].trim_matches(['{', '}']).split(", ") {
                assert!(place(name) >= Some(own), "{root}/{} imports {name:?}, which is not below it", path.join("/"));
            }
        }
    }
    assert!(seen.len() > 10 && seen.iter().all(|&seen| seen), "the code map names what is gone: {map:?} {seen:?}");
}

#[test]
fn rust_imports_run_down_the_code_map() {
    check("src", &["lib.rs", "main.rs"], r"\bcrate::(\{[^;]*|\w+)");
}

#[test]
fn lua_imports_run_down_the_code_map() {
    check("lua/bridge", &[], r#"require\("bridge\.(\w*)"#);
}

#[test]
fn one_folder_knows_each_protocol() {
    for (word, folder) in
        [("rmcp::", "server"), ("mlua::", "engine"), ("Request::new(\"", "engine"), ("Call::new(", "bridge")]
    {
        let naming: Vec<_> = files("src").filter(|(_, text)| text.contains(word)).map(|(path, _)| path).collect();
        assert!(!naming.is_empty() && naming.iter().all(|path| path[0] == folder), "{word} in {naming:?}");
    }
}
