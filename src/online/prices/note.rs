//! What an item is listed for, as its note or its tab's name says after `~price` or `~b/o`.

use super::Budget;
use crate::model::Game;

/// Older tags, which the trade site still reads, with today's ids.
const OLD_TAGS: [(&str, &str); 4] = [("alc", "alch"), ("chrom", "chrome"), ("fuse", "fusing"), ("jew", "jewellers")];

#[derive(Debug, PartialEq)]
pub(crate) struct Price {
    pub amount: f64,
    /// The trade site's id.
    pub currency: String,
}

impl Price {
    /// An amount or a fraction, then a currency. What follows them is the player's own text.
    pub fn of_note(note: &str, game: Game) -> Option<Self> {
        let usual = |text: &str| {
            let budget = text.parse::<Budget>().ok()?;
            Some(Self { amount: budget.amount, currency: budget.currency_in(game).to_owned() })
        };
        let words: Vec<_> = note.split_whitespace().collect();
        let (amount, per) = words.first()?.split_once('/').unwrap_or((words[0], "1"));
        let per = per.parse::<f64>().ok().filter(|per| *per >= 1.0)?;
        let price = usual(note).or_else(|| {
            let is_attached = amount.ends_with(char::is_alphabetic);
            let tag = words.get(1).filter(|_| !is_attached).map_or("", |tag| tag.trim_end_matches([',', '.', '!']));
            let id = OLD_TAGS.iter().find(|(old, _)| *old == tag).map_or(tag, |(_, id)| id);
            usual(&format!("{amount} {tag}")).or_else(|| Some(Self { currency: id.to_owned(), ..usual(amount)? }))
        })?;
        Some(Self { amount: price.amount / per, ..price })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_is_read_as_the_trade_site_reads_it() {
        for (note, amount, currency) in [
            ("5 chaos", 5.0, "chaos"),
            ("5 chaos rings", 5.0, "chaos"),
            ("5c rings", 5.0, "chaos"),
            ("2 divine orbs", 2.0, "divine"),
            ("1/2 divine", 0.5, "divine"),
            ("1.5 exa (3)", 1.5, "exalted"),
            ("3 alch", 3.0, "alch"),
            ("3 fuse each", 3.0, "fusing"),
            ("1 greater-exalted-orb", 1.0, "greater-exalted-orb"),
        ] {
            assert_eq!(Price::of_note(note, Game::Poe1), Some(Price { amount, currency: currency.into() }), "{note}");
        }
        for note in ["", "offers", "1/0 chaos", "-5 chaos"] {
            assert_eq!(Price::of_note(note, Game::Poe1), None, "{note}");
        }
    }
}
