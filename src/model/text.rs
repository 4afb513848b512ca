//! Shows text that may be a stranger's, such as a build's names and notes, so that it cannot pass for ours or steer a
//! terminal.

use std::borrow::Cow;

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Control characters, and the marks that reverse the direction of what follows.
fn is_unprintable(c: char) -> bool {
    c.is_control() && c != '\t'
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// With a space for each line break, and nothing unprintable.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if !text.contains(|c| is_line_break(c) || is_unprintable(c)) {
        return text.into();
    }
    lines(text).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").into()
}

/// The lines of a text, however they end, with nothing unprintable.
pub fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().flat_map(|line| line.split(is_line_break)).map(|line| line.replace(is_unprintable, ""))
}
