//! PoB's `manifest.xml`: its version, and the address and hash of each file.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use sha1::{Digest, Sha1};
use url::Url;

use crate::model::{Error, Result};

const MAX_FILES: usize = 20_000;

pub(super) struct Manifest {
    pub version: String,
    pub files: Vec<File>,
    /// Each part's address, with `{branch}` still to be filled in.
    sources: HashMap<String, String>,
}

#[derive(Clone)]
pub(super) struct File {
    pub name: String,
    pub part: String,
    sha1: String,
}

impl Manifest {
    pub fn parse(xml: &str) -> Result<Self> {
        let mut manifest = Self { version: String::new(), files: Vec::new(), sources: HashMap::new() };
        let mut reader = Reader::from_str(xml);
        loop {
            let element = match reader.read_event() {
                Ok(Event::Start(element) | Event::Empty(element)) => element,
                Ok(Event::End(element)) if element.name().0 == "PoBVersion" => break,
                Ok(Event::Eof) | Err(_) => return Err(unusable("it is not a whole manifest")),
                Ok(_) => continue,
            };
            let get = |name| attribute(&element, name).unwrap_or_default();
            match element.name().0 {
                "Version" => manifest.version = get("number"),
                "Source" => _ = manifest.sources.entry(get("part")).or_insert_with(|| get("url")),
                "File" => manifest.files.push(File { name: get("name"), part: get("part"), sha1: get("sha1") }),
                _ => {}
            }
        }
        manifest.check()?;
        Ok(manifest)
    }

    /// The version and the names become paths, and they come from the network.
    fn check(&self) -> Result<()> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-');
        if !self.version.starts_with(|c: char| c.is_ascii_digit()) || !self.version.chars().all(is_plain) {
            return Err(unusable("it has no version number"));
        }
        if self.files.len() > MAX_FILES {
            return Err(unusable(&format!("it lists more than {MAX_FILES} files")));
        }
        let escapes = |name: &str| name.contains(['\\', ':']) || name.split('/').any(|part| ["", ".."].contains(&part));
        match self.files.iter().find(|file| escapes(&file.name)) {
            Some(file) => Err(unusable(&format!("the name {:?} leads out of the folder", file.name))),
            None => Ok(()),
        }
    }

    pub fn address(&self, file: &File, git_ref: &str) -> Result<Url> {
        let unknown = || unusable(&format!("it has no address for {}", file.name));
        let source = self.sources.get(&file.part).ok_or_else(unknown)?;
        let mut url = Url::parse(&source.replace("{branch}", git_ref)).map_err(|_| unknown())?;
        url.path_segments_mut().map_err(|()| unknown())?.pop_if_empty().extend(file.name.split('/'));
        Ok(url)
    }
}

impl File {
    /// The file's place in a download, which is laid out like a checkout.
    pub fn path(&self) -> PathBuf {
        let folder = match self.part.as_str() {
            "default" => "",
            "runtime" => "runtime",
            _ => "src",
        };
        Path::new(folder).join(self.name.replace("{space}", " "))
    }

    /// PoB hashes most text files with CRLF line ends, while its repository serves them with LF.
    pub fn matches(&self, content: &[u8]) -> bool {
        let is_ours = |digest: &[u8]| hex::encode(digest).eq_ignore_ascii_case(&self.sha1);
        let with_crlf = || {
            let mut hasher = Sha1::new();
            for line in content.split_inclusive(|&byte| byte == b'\n') {
                match line.strip_suffix(b"\n") {
                    Some(text) if !text.ends_with(b"\r") => [text, b"\r\n"].iter().for_each(|part| hasher.update(part)),
                    _ => hasher.update(line),
                }
            }
            hasher.finalize()
        };
        is_ours(&with_crlf()) || is_ours(&Sha1::digest(content))
    }
}

pub(super) fn version_in(manifest: &Path) -> Option<String> {
    first_attribute(&fs::read_to_string(manifest).ok()?, "Version", "number")
}

/// One attribute of the first element called `element`. Reading stops there.
pub(super) fn first_attribute(xml: &str, element: &str, name: &str) -> Option<String> {
    let mut reader = Reader::from_str(xml);
    loop {
        match reader.read_event().ok()? {
            Event::Start(start) | Event::Empty(start) if start.name().0 == element => return attribute(&start, name),
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn unusable(reason: &str) -> Error {
    Error::network(format!("Path of Building's list of files cannot be used: {reason}."))
}
