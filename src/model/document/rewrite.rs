//! Rewrites a build's XML piece by piece.

use std::borrow::Cow;

use quick_xml::escape::{escape, resolve_xml_entity};
use quick_xml::events::{BytesRef, BytesStart, Event};

use super::element::pieces;

/// `&#x10FFFF;` is the longest that means a character.
const LONGEST_REFERENCE: usize = 12;

/// The same build in the part of XML that PoB reads rightly. PoB drops a reference such as `&#233;`, and all from a
/// bare `&` to the next `;`. It also ends a tag at a `>` inside a value.
pub fn for_pob(xml: &str) -> String {
    let mut out = String::with_capacity(xml.len());
    for (event, begin, end) in pieces(xml) {
        match event {
            Event::Start(tag) => write_tag(&mut out, &tag, ">"),
            Event::Empty(tag) => write_tag(&mut out, &tag, "/>"),
            Event::Text(_) | Event::GeneralRef(_) => out += &plain_references(&xml[begin..end]),
            Event::CData(text) => out += &escape(&*text),
            Event::End(_) | Event::Comment(_) => out += &xml[begin..end],
            _ => {}
        }
    }
    legal(out)
}

/// Without the characters that no XML can hold.
pub(super) fn legal(mut xml: String) -> String {
    let is_legal = |c: char| matches!(c, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
    // The test of bytes is quick, and nearly every build passes it.
    if xml.bytes().any(|byte| byte == 0xef || byte < b' ' && byte != b'\t' && byte != b'\n') {
        xml.retain(is_legal);
    }
    xml
}

/// Without what its author wrote in words: the notes and any comments.
pub fn without_notes(xml: &str) -> String {
    let (mut out, mut depth_in_notes) = (String::with_capacity(xml.len()), 0);
    for (event, begin, end) in pieces(xml) {
        match event {
            Event::Start(tag) if depth_in_notes > 0 || tag.name().0 == "Notes" => depth_in_notes += 1,
            Event::End(_) if depth_in_notes > 0 => depth_in_notes -= 1,
            Event::Comment(_) => {}
            _ if depth_in_notes == 0 => out += &xml[begin..end],
            _ => {}
        }
    }
    out
}

fn write_tag(out: &mut String, tag: &BytesStart, ending: &str) {
    out.extend(["<", tag.name().0]);
    for attribute in tag.attributes().with_checks(false).flatten() {
        let mut value = plain_references(&attribute.value);
        if value.contains(['<', '>', '"']) {
            value = value.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").into();
        }
        out.extend([" ", attribute.key.0, "=\"", &value, "\""]);
    }
    *out += ending;
}

/// With no references but XML's five named ones.
fn plain_references(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once('&') else { return text.into() };
    let mut out = first.to_owned();
    for part in rest.split('&') {
        let reference = part.split_once(';').filter(|(name, _)| name.len() <= LONGEST_REFERENCE);
        match reference {
            Some((name, _)) if resolve_xml_entity(name).is_some() => out.extend(["&", part]),
            Some((name, after)) if let Ok(Some(character)) = BytesRef::new(name).resolve_char_ref() => {
                out.extend([&*escape(character.to_string().replace('\r', "")), after]);
            }
            _ => out.extend(["&amp;", part]),
        }
    }
    out.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_pob_would_misread_is_spelt_as_it_reads_it() {
        let xml = "<a t = 'x > \"&#233;\"'>Caf&#xE9; &#60;R&D; &amp; Q&A\u{fffe}&#27;<![CDATA[<&#1;]]><!--&--></a>";
        let expected = "<a t=\"x &gt; &quot;é&quot;\">Café &lt;R&amp;D; &amp; Q&amp;A&lt;&amp;#1;<!--&--></a>";
        assert_eq!(for_pob(xml), expected);
        assert_eq!(for_pob(expected), expected);
    }

    #[test]
    fn notes_and_comments_go_at_any_depth() {
        let xml = "<a><Notes>x<b>y</b>z</Notes><!--x--><c><Notes><Note/></Notes>kept</c></a>";
        assert_eq!(without_notes(xml), "<a><c>kept</c></a>");
    }
}
