//! Which of a name's priced lines a person or an item means.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Listing, Market};
use crate::bridge::online::Unique;
use crate::model::names::fold;
use crate::model::{Result, names};

static LINKS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b([1-6])[ -]?l(?:ink(?:ed|s)?)?\b").expect("the pattern is valid"));
/// A number, or a range such as `(10-20)`.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\((-?[\d.]+)-(-?[\d.]+)\)|(\d+(?:\.\d+)?)").expect("the pattern is valid"));

impl Market {
    /// Every line for `text`, cheapest first. The text is a name, perhaps with links, a variant or a
    /// base: "Shavronne's Wrappings 6L", "Impresence (Chaos)", "Empower 4".
    pub fn search(&self, text: &str) -> Result<Vec<&Listing>> {
        let links: Option<u32> = LINKS.captures(text).and_then(|found| found[1].parse().ok());
        let Some((all, detail)) = self.named(text) else {
            let known: Vec<&String> = self.listings.values().map(|lines| &lines[0].name).collect();
            let hint = names::suggest(&LINKS.replace(text, ""), &known);
            refuse!("poe.ninja has no price for {text:?} in {}.{hint}", self.league);
        };

        let has_links =
            |line: &&Listing| links.is_none_or(|links| line.links == Some(links).filter(|links| *links >= 5));
        let fitting =
            |fits: &dyn Fn(&Listing) -> bool| all.iter().filter(has_links).filter(|line| fits(line)).collect();
        let wanted = fold(&detail);
        let either = |line: &Listing, test: &dyn Fn(&str) -> bool| {
            line.variant.iter().chain(&line.base).any(|text| test(&fold(text)))
        };
        let mut lines: Vec<&Listing> = fitting(&|line| either(line, &|text| text == wanted));
        if lines.is_empty() {
            lines = fitting(&|line| wanted.is_empty() || either(line, &|text| text.contains(&wanted)));
        }
        if lines.is_empty() {
            let known: Vec<String> = all.iter().take(12).map(Listing::kind).collect();
            let (name, known) = (&all[0].name, known.join("; "));
            refuse!("poe.ninja has no price for {text:?}. For {name} it has: {known}.");
        }
        lines.sort_by(|a, b| a.price.total_cmp(&b.price));
        Ok(lines)
    }

    pub fn knows(&self, text: &str) -> bool {
        self.named(text).is_some()
    }

    /// The lines of the longest name that `text` starts with, and the words after it.
    fn named(&self, text: &str) -> Option<(&[Listing], String)> {
        let without_links = LINKS.replace(text, " ");
        let words: Vec<&str> = without_links.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect();
        (1..=words.len().min(12)).rev().find_map(|count| {
            let name = words[..count].concat();
            let all = ["", "support", "orb"].iter().find_map(|end| self.listings.get(&(fold(&name) + end)))?;
            Some((&all[..], words[count..].join(" ")))
        })
    }

    /// The lines that fit `item` best, cheapest first. Several mean that its variant is not certain.
    pub fn unique(&self, item: &Unique) -> Vec<&Listing> {
        let links = Some(item.links).filter(|links| *links >= 5);
        let mods: Vec<Pattern> = item.mods.iter().map(|line| Pattern::of(line)).collect();
        let text = fold(&item.mods.concat());
        let fit = |line: &Listing| {
            let is_on_item = |wanted: &&String| {
                let wanted = Pattern::of(wanted);
                mods.iter().any(|pattern| pattern.overlaps(&wanted))
            };
            let found = line.mods.iter().filter(is_on_item).count() as i64;
            let mod_score =
                line.variant.as_ref().filter(|_| !mods.is_empty()).map_or(0, |_| 2 * found - line.mods.len() as i64);
            let names_variant =
                line.mods.is_empty() && line.variant.as_deref().is_some_and(|variant| has_variant(&text, variant));
            let same_base = line.base.as_deref().is_none_or(|base| fold(base) == fold(&item.base));
            (same_base, mod_score, names_variant, line.links == links, !line.foil)
        };
        let all = self.listings.get(&fold(&item.name)).map_or(&[][..], Vec::as_slice);
        let best = all.iter().map(fit).max();
        let mut lines: Vec<&Listing> = all.iter().filter(|line| Some(fit(line)) == best).collect();
        lines.sort_by(|a, b| a.price.total_cmp(&b.price));
        lines
    }

    /// The price of a unique from PoB's list, and whether it is only a lower bound.
    pub fn cheapest_unique(&self, name: &str, variant: Option<&str>, links: u32) -> Option<(f64, bool)> {
        let kinds = self.unique(&Unique { name: name.to_owned(), links, ..Unique::default() });
        // PoB's name for a variant often holds poe.ninja's, as "Chaos" for Impresence.
        let wanted = variant.map(fold).filter(|variant| !variant.ends_with("current"));
        let named = kinds.iter().find(|kind| {
            let listed = kind.variant.as_deref().map(fold);
            listed.zip(wanted.as_ref()).is_some_and(|(listed, wanted)| wanted.contains(&listed))
        });
        let line = named.or(kinds.first())?;
        let is_uncertain =
            named.is_none() && (wanted.is_some() || kinds.iter().any(|kind| kind.variant != line.variant));
        Some((line.price, is_uncertain || (links >= 5 && line.links != Some(links))))
    }

    /// The cheapest gem that is at `level` or, not being corrupted, can be levelled to it.
    pub fn gem(&self, name: &str, level: u32) -> Option<&Listing> {
        let lines = ["support", ""].iter().find_map(|end| self.listings.get(&(fold(name) + end)))?;
        let will_do = |line: &&Listing| !line.corrupted || line.gem_level.is_none_or(|listed| listed >= level);
        lines.iter().filter(will_do).min_by(|a, b| a.price.total_cmp(&b.price))
    }

    /// A rune or a tattoo; or an oil or an emotion by its short name: "Golden" for Golden Oil, "Ire" for Diluted Liquid Ire.
    pub fn ingredient(&self, name: &str) -> Option<f64> {
        let (oil, ending) = (format!("{name} Oil"), format!(" {name}"));
        if let Some(lines) = [&oil, name].iter().find_map(|name| self.listings.get(&fold(name))) {
            return Some(lines[0].price);
        }
        let lines = self.listings.values().flatten();
        let named = lines.filter(|line| line.base.is_none() && line.name.ends_with(&ending));
        named.min_by_key(|line| (line.name.len(), &line.name)).map(|line| line.price)
    }
}

impl Listing {
    /// What sets this line apart from others of its name.
    fn kind(&self) -> String {
        let links = self.links.map(|links| format!("{links}L"));
        let parts: Vec<String> = self.variant.iter().cloned().chain(links).collect();
        if parts.is_empty() { self.base.clone().unwrap_or_else(|| "plain".to_owned()) } else { parts.join(" ") }
    }
}

/// For lines without mods: "3 passives" on Voices is "Adds 3 Small Passive Skills" on the item, and a
/// Forbidden jewel's variant is the notable that it allocates.
fn has_variant(folded_mods: &str, variant: &str) -> bool {
    let variant = fold(variant);
    let wanted = variant.strip_suffix("passives").map_or_else(|| variant.clone(), |count| format!("adds{count}small"));
    folded_mods.contains(&wanted)
}

/// A mod line's words, and the range of each of its numbers.
struct Pattern {
    words: String,
    ranges: Vec<(f64, f64)>,
}

impl Pattern {
    fn of(line: &str) -> Self {
        let range = |found: regex_lite::Captures| {
            let number = |index| found.get(index).or(found.get(3)).and_then(|text| text.as_str().parse::<f64>().ok());
            let (a, b) = (number(1)?, number(2)?);
            Some((a.min(b), a.max(b)))
        };
        Self {
            words: fold(&NUMBER.replace_all(line, "")),
            ranges: NUMBER.captures_iter(line).filter_map(range).collect(),
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.words == other.words && self.ranges.iter().zip(&other.ranges).all(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
    }
}
