//! From a name that a caller gives to a file that is certain to be in the folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Folder, MAX_DEPTH, resolve};
use crate::model::paths::{Files, unwrap_pasted};
use crate::model::{Error, Result};

/// With the extension and a backup's suffix, below the 255 that file systems take.
const LONGEST_PART_BYTES: usize = 200;
/// Windows' rules hold everywhere, as Builds folders are synchronised between machines.
const FORBIDDEN: [char; 7] = ['<', '>', ':', '"', '|', '?', '*'];
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

/// PoB's own autosave is `~~temp~~.xml`.
pub(super) fn is_hidden(file_name: &str) -> bool {
    file_name.starts_with('.') || file_name.starts_with("~~")
}

impl Folder {
    /// A name as `name_of` gives it, from one that may be quoted, use `\`, end in `.xml`, or be the file's full path.
    pub fn tidy(&self, name: &str, files: Files) -> String {
        // The file `Arc.xml.xml` is listed as `Arc.xml`, and a name may have quotes or spaces of its own.
        let listed =
            [name, unwrap_pasted(name)].into_iter().find(|name| self.path_for(name).is_ok_and(|path| path.is_file()));
        if let Some(listed) = listed.filter(|name| !name.contains('\\')) {
            return listed.to_owned();
        }
        let path = files.maybe_path(name).filter(|path| path.is_absolute());
        path.and_then(|path| self.name_of(&resolve(&path))).unwrap_or_else(|| {
            let name = unwrap_pasted(name);
            let stem = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("xml"));
            stem.map_or(name, |(stem, _)| stem).split(['/', '\\']).map(str::trim).collect::<Vec<_>>().join("/")
        })
    }

    /// Where a build with this tidy name is saved. Letter case does not tell two names apart.
    pub fn path_for(&self, name: &str) -> Result<PathBuf> {
        let refuse = |reason: &str| {
            let shown: String = name.chars().take(80).collect();
            Error::input(format!("{shown:?} cannot name a build: {reason}. Give a name such as \"League/My build\"."))
        };
        let parts: Vec<_> = name.split('/').collect();
        if parts.len() > MAX_DEPTH {
            return Err(refuse(&format!("it lies more than {} folders deep", MAX_DEPTH - 1)));
        }
        let mut path = self.root.clone();
        for (index, part) in parts.iter().enumerate() {
            let is_file = index + 1 == parts.len();
            check(part, is_file).map_err(|reason| refuse(&reason))?;
            path = child(&path, &format!("{part}{}", if is_file { ".xml" } else { "" }));
        }
        let path = resolve(&path);
        match self.name_of(&path) {
            Some(_) => Ok(path),
            None => Err(refuse("it is a link that leads out of the Builds folder")),
        }
    }
}

fn check(part: &str, is_file: bool) -> Result<(), String> {
    let stem = part.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_port = port.is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric));
    if part == ".." || (part.is_empty() && !is_file) {
        Err("it is not a path inside the Builds folder".to_owned())
    } else if part.is_empty() {
        Err("it is empty".to_owned())
    } else if let Some(character) = part.chars().find(|c| c.is_control() || FORBIDDEN.contains(c)) {
        Err(format!("Windows allows no {character:?} in a file's name"))
    } else if is_port || DEVICES.contains(&stem.as_str()) {
        Err(format!("Windows reserves the name {stem}"))
    } else if !is_file && part.ends_with('.') {
        Err("Windows allows no dot at the end of a folder's name".to_owned())
    } else if is_hidden(part) {
        Err("a name that starts with . or ~~ is hidden".to_owned())
    } else if part.len() > LONGEST_PART_BYTES {
        Err(format!("it is longer than {LONGEST_PART_BYTES} bytes"))
    } else {
        Ok(())
    }
}

/// The entry of `folder` with that name in any letter case, else a new one.
fn child(folder: &Path, name: &str) -> PathBuf {
    let (exact, wanted) = (folder.join(name), name.to_lowercase());
    if exact.exists() {
        return exact;
    }
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .find(|entry| entry.file_name().to_string_lossy().to_lowercase() == wanted)
        .map_or(exact, |entry| entry.path())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tempfile::TempDir;

    use super::*;
    use crate::model::seeded;

    fn place(folder: &Folder, name: &str) -> Result<PathBuf> {
        folder.path_for(&folder.tidy(name, Files::Open))
    }

    fn folder_in(parent: &TempDir) -> Folder {
        Folder { root: resolve(&parent.path().join("Builds")), game: None }
    }

    #[test]
    fn a_name_means_the_same_however_it_is_typed() {
        let parent = TempDir::new().unwrap();
        let folder = folder_in(&parent);
        let file = folder.root.join("Liga é").join("3.28 Arc.xml");
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, "")).unwrap();
        for name in ["Liga é/3.28 Arc", "\"LIGA É\\3.28 arc.XML\"", " liga é / 3.28 Arc.xml\n", file.to_str().unwrap()]
        {
            assert_eq!(place(&folder, name).unwrap(), file, "{name}");
        }
    }

    #[test]
    fn names_that_are_no_file_in_the_folder_are_refused() {
        let parent = TempDir::new().unwrap();
        let folder = folder_in(&parent);
        let beside = parent.path().join("beside.xml");
        let (long, deep) = ("é".repeat(101), "a/".repeat(9) + "a");
        let names =
            ["", ".xml", "..", "../a", "a/../../b", "..\\a", "/a", "C:\\a", "C:a", "\\\\host\\share\\a", "a//b"];
        let others = ["a/", "a./b", "NUL", "com1.old", "a:b", "a?", "a\0", ".a", "~~temp~~", &long, &deep];
        for name in names.into_iter().chain(others).chain([beside.to_str().unwrap()]) {
            assert!(place(&folder, name).unwrap_err().message.contains("cannot name a build"), "{name}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn links_out_of_the_folder_are_neither_listed_nor_written_through() {
        let parent = TempDir::new().unwrap();
        let folder = folder_in(&parent);
        fs::create_dir(&folder.root).and_then(|()| fs::write(parent.path().join("a.xml"), "")).unwrap();
        std::os::unix::fs::symlink(parent.path(), folder.root.join("out")).unwrap();
        std::os::unix::fs::symlink(parent.path().join("a.xml"), folder.root.join("a.xml")).unwrap();
        for name in ["out/a", "out/new/b", "a"] {
            assert!(place(&folder, name).unwrap_err().message.contains("leads out"), "{name}");
        }
        assert!(folder.entries().unwrap().is_empty());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_name_leaves_the_folder(name in "(\\.\\.|[./\\\\ ~:aé]|\\.xml){0,8}") {
            let parent = TempDir::new().unwrap();
            let folder = folder_in(&parent);
            if let Ok(path) = place(&folder, &name) {
                let below = path.strip_prefix(&folder.root).unwrap();
                prop_assert!(below.components().all(|part| matches!(part, std::path::Component::Normal(_))));
            }
        }
    }
}
