//! Paths, and other short values, as people paste them.

use std::path::PathBuf;

use super::{Error, Result};

const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('„', '“'), ('«', '»')];

/// The one gate between a caller's text and this machine's files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Files {
    Open,
    /// Over HTTP, where the caller may be anyone and the files are the host's.
    Closed,
}

impl Files {
    /// For text that can only be a path.
    pub fn path(self, text: &str) -> Result<PathBuf> {
        self.maybe_path(text).ok_or_else(Self::refusal)
    }

    /// For text that may be a path or something else.
    pub fn maybe_path(self, text: &str) -> Option<PathBuf> {
        (self == Self::Open).then(|| user_path(text))
    }

    pub fn refusal() -> Error {
        Error::input("File paths are off over HTTP: this server reads and writes no files. Use the text itself.")
    }
}

/// Removes surrounding space, byte order and direction marks, quotes and a Markdown code fence.
pub fn unwrap_pasted(text: &str) -> &str {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{202a}' | '\u{202c}'));
    if let Some(fenced) = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```")) {
        let fenced = fenced.trim_matches('`');
        let is_language = |line: &str| line.len() < 12 && line.trim().chars().all(|c| c.is_ascii_lowercase());
        let body = fenced.split_once('\n').filter(|(first, _)| is_language(first)).map_or(fenced, |(_, body)| body);
        return unquote(body.trim());
    }
    unquote(text)
}

fn unquote(mut text: &str) -> &str {
    while let Some(inner) = QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close)) {
        text = inner.trim();
    }
    text
}

/// A path that may be quoted, start with `~`, or be a `file:` link. For the command line: a tool goes through `Files`.
pub fn user_path(text: &str) -> PathBuf {
    let text = unwrap_pasted(text);
    let from_link = text.starts_with("file:").then(|| url::Url::parse(text).ok()?.to_file_path().ok()).flatten();
    from_link.unwrap_or_else(|| PathBuf::from(&*shellexpand::tilde(text)))
}
