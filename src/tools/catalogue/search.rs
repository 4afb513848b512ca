//! The one search of the catalogue. Every word must occur, in any order and case; slips count if nothing else does.

use std::cmp::Reverse;

use crate::model::{Result, names};

const LONGEST_QUERY: usize = 300;
/// Words that players type and the game's text may lack.
const FILLERS: [&str; 6] = ["a", "and", "of", "the", "to", "with"];
const SPELLINGS: [(&str, &str); 4] =
    [("armor", "armour"), ("defense", "defence"), ("helm", "helmet"), ("max", "maximum")];

pub trait Searchable {
    /// Its name, and its other lines. Words that share a line rank higher than scattered ones.
    fn text(&self) -> (&str, Vec<&str>);
}

pub struct Query {
    text: String,
    words: Vec<String>,
}

/// How well a row matches; the fields are in order of importance.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_the_name: bool,
    whole_words: usize,
    all_in_name: bool,
    as_phrase: bool,
    most_in_one_line: usize,
}

impl Query {
    /// No query matches everything.
    pub fn new(text: Option<&str>) -> Result<Self> {
        let text = text.unwrap_or_default().trim();
        if text.chars().count() > LONGEST_QUERY {
            refuse!("A query takes at most {LONGEST_QUERY} characters.");
        }
        let mut words = words(text);
        // Rolls differ from the ranges that the catalogue shows.
        let says_little = |word: &String| FILLERS.contains(&word.as_str()) || word.parse::<u32>().is_ok();
        if !words.iter().all(says_little) {
            words.retain(|word| !says_little(word));
        }
        Ok(Self { text: text.to_owned(), words })
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_name(&self, name: &str) -> bool {
        !self.is_empty() && words(name).concat() == words(&self.text).concat()
    }

    /// Whether `text` has every word as it was typed.
    pub fn is_in(&self, text: &str) -> bool {
        let present = words(text);
        !self.is_empty() && self.words.iter().all(|wanted| present.iter().any(|word| is_like(wanted, word, false)))
    }

    /// The matching rows, best first; equally good ones keep their order.
    pub fn search<'a, T: Searchable>(&self, rows: impl IntoIterator<Item = &'a T>) -> Vec<&'a T> {
        let rows: Vec<_> = rows.into_iter().collect();
        if self.is_empty() {
            return rows;
        }
        let texts: Vec<Vec<_>> = rows
            .iter()
            .map(|row| row.text())
            .map(|(name, lines)| [name].into_iter().chain(lines).map(words).collect())
            .collect();
        let phrase = words(&self.text);
        let ranked = |forgiving| -> Vec<_> {
            let ranks = texts.iter().map(|text| self.rank(text, &phrase, forgiving));
            ranks.zip(&rows).filter_map(|(rank, row)| Some((Reverse(rank?), *row))).collect()
        };
        let mut found = Some(ranked(false)).filter(|found| !found.is_empty()).unwrap_or_else(|| ranked(true));
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found.into_iter().map(|(_, row)| row).collect()
    }

    /// Like `search`, but finding nothing is an error that names the closest `what`.
    pub fn find<'a, T: Searchable>(&self, rows: impl IntoIterator<Item = &'a T>, what: &str) -> Result<Vec<&'a T>> {
        let rows: Vec<_> = rows.into_iter().collect();
        let found = self.search(rows.iter().copied());
        if found.is_empty() {
            let hint = names::suggest(&self.text, &rows.iter().map(|row| row.text().0).collect::<Vec<_>>());
            refuse!("No {what} matches {:?}.{hint}", self.text);
        }
        Ok(found)
    }

    /// `text` is the words of the name, then those of each line.
    fn rank(&self, text: &[Vec<String>], phrase: &[String], forgiving: bool) -> Option<Rank> {
        let has = |line: &[String], wanted: &str| line.iter().any(|word| is_like(wanted, word, forgiving));
        let count = |line: &Vec<String>| self.words.iter().filter(|wanted| has(line, wanted)).count();
        let is_the_name = text[0].concat() == phrase.concat();
        let has_all = self.words.iter().all(|wanted| text.iter().any(|line| has(line, wanted)));
        (is_the_name || has_all).then(|| Rank {
            is_the_name,
            whole_words: self.words.iter().filter(|wanted| text.iter().any(|line| line.contains(wanted))).count(),
            all_in_name: count(&text[0]) == self.words.len(),
            as_phrase: text.iter().any(|line| line.windows(phrase.len()).any(|window| window == phrase)),
            most_in_one_line: text.iter().map(count).max().unwrap_or_default(),
        })
    }
}

/// In lower case and the singular, without apostrophes.
fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "").replace('ö', "o").replace('ä', "a");
    let word = |word: &str| {
        let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s')).unwrap_or(word);
        SPELLINGS.iter().find(|(typed, _)| *typed == singular).map_or(singular, |(_, proper)| proper).to_owned()
    };
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(word).collect()
}

fn is_like(wanted: &str, word: &str, forgiving: bool) -> bool {
    let slips = [4, 8].iter().filter(|&&length| wanted.len() >= length).count();
    word.starts_with(wanted)
        || forgiving
            && slips > 0
            && (word.contains(wanted)
                || word.len().abs_diff(wanted.len()) <= slips && strsim::osa_distance(wanted, word) <= slips)
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Searchable for (&str, &str) {
        fn text(&self) -> (&str, Vec<&str>) {
            (self.0, self.1.lines().collect())
        }
    }

    fn found(query: &str) -> Vec<&'static str> {
        let rows = [
            ("Arctic Armour", "Chills enemies"),
            ("Arc", "Lightning chains"),
            ("Scattered", "maximum Mana\nLife Regeneration"),
            ("Kaom's Heart", "+1000 to maximum Life"),
            ("Headhunter", "Steals modifiers"),
        ];
        Query::new(Some(query)).unwrap().search(&rows).into_iter().map(|row| row.0).collect()
    }

    #[test]
    fn the_name_itself_comes_first() {
        assert_eq!(found("ARC"), ["Arc", "Arctic Armour"]);
    }

    #[test]
    fn words_of_one_line_beat_scattered_ones() {
        assert_eq!(found("+70 to max life"), ["Kaom's Heart", "Scattered"]);
    }

    #[test]
    fn forgives_order_spacing_and_slips_but_not_nonsense() {
        assert_eq!(found("heart kaoms"), ["Kaom's Heart"]);
        assert_eq!(found("head hunter"), ["Headhunter"]);
        assert_eq!(found("artic armor"), ["Arctic Armour"]);
        assert_eq!(found("qqqq"), [""; 0]);
    }
}
