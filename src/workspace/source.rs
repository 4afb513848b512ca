//! Turns what a player pastes into a build's XML.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::Origin;
use crate::model::document::{MAX_BYTES, too_large};
use crate::model::paths::{Files, unwrap_pasted};
use crate::model::{Document, Error, Job, Result, code};
use crate::net;
use crate::online::share::Link;

const LONGEST_PATH: usize = 1024;
const SOURCES: &str = "Pass a share code, a share link, the build's XML, or the path of a file that holds one.";

#[derive(Debug)]
enum Source<'a> {
    Xml(&'a str),
    Code(&'a str),
    Link(Link),
    File(PathBuf),
}

pub async fn read(source: &str, files: Files, client: &net::Client, job: &Job) -> Result<(Document, Origin)> {
    match recognise(source, files)? {
        Source::Xml(xml) => Ok((Document::parse(xml)?, Origin::Xml)),
        Source::Code(text) => Ok((from_code(text)?, Origin::Code)),
        Source::Link(link) => {
            let body = job.unless_cancelled(link.download(client)).await?;
            Ok((from_text(&body, &link.to_string())?, Origin::Link(link.to_string())))
        }
        Source::File(path) => {
            let document = from_text(&read_text(&path)?, &path.display().to_string())?;
            Ok((document, Origin::File(std::path::absolute(&path).unwrap_or(path))))
        }
    }
}

/// A user's text file, of at most 32 MB: UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let shown = path.display();
    if path.is_dir() {
        refuse!("{shown} is a folder. Pass one of the files in it.");
    } else if !path.is_file() {
        refuse!("There is no file at {shown}. Check the path, and give it in full.");
    }
    let file = std::fs::File::open(path).map_err(|error| Error::input(format!("Could not open {shown}: {error}.")))?;
    read_all(file, &shown.to_string())
}

/// The same from any reader. `place` names it in errors.
pub fn read_all(reader: impl Read, place: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Error::input(format!("Could not read {place}: {error}.")))?;
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => refuse!(
            "{place} is not valid {} text, so its accents would be lost. It may be in an older encoding such as \
             Windows-1252 (\"ANSI\" in Notepad). Save it as UTF-8.",
            encoding.name()
        ),
    }
}

/// The build in a file or a download, which holds XML or a code. `place` names it in errors.
pub fn from_text(text: &str, place: &str) -> Result<Document> {
    let text = unwrap_pasted(text);
    if text.starts_with('<') {
        Document::parse(text)
    } else if code::looks_like_code(text) {
        from_code(text)
    } else {
        refuse!(
            "{place} {}. Export the build from Path of Building again.",
            if text.is_empty() { "is empty" } else { "holds neither build XML nor a share code" }
        )
    }
}

fn from_code(text: &str) -> Result<Document> {
    let bytes = code::decode(text)?;
    // An old PoB made such codes, and whoever holds one cannot make it again in UTF-8.
    let (xml, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    let loss = "The share code holds characters that are not UTF-8, such as accents in Windows-1252. They are lost.";
    Ok(Document { dropped: Vec::from_iter(is_garbled.then(|| loss.to_owned())), ..Document::parse(&xml)? })
}

fn recognise(source: &str, files: Files) -> Result<Source<'_>> {
    if source.len() > MAX_BYTES {
        return Err(too_large());
    }
    let text = unwrap_pasted(source);
    let may_be_path = text.len() <= LONGEST_PATH && !text.contains('\n');
    let exists = || files.maybe_path(text).is_some_and(|path| path.exists());
    if text.is_empty() {
        refuse!("The source is empty. {SOURCES}");
    } else if text.starts_with('<') && !text.starts_with("<http") {
        return Ok(Source::Xml(text));
    } else if may_be_path && (text.starts_with("file:") || exists()) {
        return files.path(text).map(Source::File);
    } else if let Some(link) = Link::parse(text)? {
        return Ok(Source::Link(link));
    }
    let has_extension = may_be_path && Path::new(text).extension().is_some_and(|extension| !extension.is_empty());
    let is_base64 = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_+/=\r\n".contains(c));
    if code::looks_like_code(text) && !has_extension {
        Ok(Source::Code(text))
    } else if is_base64 && text.len() > 200 {
        Err(Error::input(
            "This looks like a build code without its beginning: codes start with \"eN\" or \"eJ\". \
             Copy the whole code again.",
        ))
    } else if has_extension || (may_be_path && text.contains(['/', '\\'])) {
        files.path(text).map(Source::File)
    } else {
        Err(Error::input(format!("The source is not a build in any form that this server knows. {SOURCES}")))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    fn pasted(text: impl Strategy<Value = String>) -> impl Strategy<Value = (String, String)> {
        let wrappings = vec![
            ("", ""),
            ("\u{feff}", "\r\n"),
            ("  \"", "\"\n"),
            ("'", "'"),
            ("“", "”"),
            ("`", "`"),
            ("```\n", "\n```"),
            ("```text\r\n", "\r\n```\r\n"),
        ];
        (text, prop::sample::select(wrappings)).prop_map(|(text, (open, close))| (format!("{open}{text}{close}"), text))
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn codes_are_recognised_in_either_alphabet(
            (source, text) in pasted((".{1,2000}", any::<bool>()).prop_map(|(xml, standard)| {
                let code = code::encode(&xml);
                if standard { code.replace('-', "+").replace('_', "/") } else { code }
            }))
        ) {
            prop_assert!(matches!(recognise(&source, Files::Open), Ok(Source::Code(found)) if found == text));
        }

        #[test]
        fn xml_is_recognised((source, text) in pasted("<(\\?xml|PathOfBuilding2?)[ -~\n]{0,80}>")) {
            prop_assert!(matches!(recognise(&source, Files::Open), Ok(Source::Xml(found)) if found == text));
        }

        #[test]
        fn links_are_recognised((source, _) in pasted("(https://pobb\\.in/|pastebin\\.com/|pob://pobbin/)[A-Za-z0-9]{8}")) {
            prop_assert!(matches!(recognise(&source, Files::Open), Ok(Source::Link(_))));
        }

        #[test]
        fn paths_are_recognised((source, text) in pasted("(C:\\\\Builds\\\\|/builds/|eN)[a-zé ü]{0,20}[a-z]\\.(xml|txt)")) {
            prop_assert!(matches!(recognise(&source, Files::Open), Ok(Source::File(path)) if path == Path::new(&text)));
            prop_assert!(recognise(&source, Files::Closed).unwrap_err().message.contains("off over HTTP"));
        }

        #[test]
        fn anything_else_is_an_error_that_says_what_to_pass(source in "[f-z]{2,9}( [a-z]{2,9}){1,9}") {
            prop_assert!(recognise(&source, Files::Open).unwrap_err().message.contains("Pass a share code"));
        }
    }
}
