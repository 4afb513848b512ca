//! Shows numbers, and text that may be a stranger's, such as a build's names and notes, so that it cannot pass for
//! ours or steer a terminal.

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

/// With thousands separators, and as many decimals as a player would read.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size >= 1e300 {
        return if value > 0.0 { "infinite" } else { "-infinite" }.to_owned();
    }
    let decimals = [1000.0, 100.0, 0.1, 0.01].iter().take_while(|&&step| size < step).count();
    let rounded = format!("{size:.decimals$}");
    let (whole, fraction) = rounded.split_once('.').unwrap_or((&rounded, ""));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let digits = format!("{}.{fraction}", groups.join(","));
    let digits = digits.trim_end_matches('0').trim_end_matches('.');
    format!("{}{digits}", if value < 0.0 && digits != "0" { "-" } else { "" })
}

/// Such as `+12%` or `-0.8%`.
pub fn signed_percent(percent: f64) -> String {
    let decimals = usize::from(percent.abs() < 9.95) + usize::from(percent.abs() < 0.095);
    if percent.abs() < 0.005 { "no change".into() } else { format!("{percent:+.decimals$}%") }
}

/// Such as `a, b and 3 more`.
pub fn first_few(names: impl IntoIterator<Item = impl Into<String>>, most: usize, separator: &str) -> String {
    let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
    let more = names.split_off(most.min(names.len())).len();
    names.join(separator) + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// On one line, and with an ellipsis where it is cut.
pub fn shorten(text: &str, most: usize) -> String {
    let text = one_line(text);
    text.char_indices().nth(most).map_or_else(|| text.to_string(), |(end, _)| format!("{}…", &text[..end]))
}

/// In UTC, to the second.
pub fn timestamp(unix_ms: i64) -> String {
    jiff::Timestamp::from_second(unix_ms / 1000).unwrap_or_default().to_string()
}
