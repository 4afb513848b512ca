//! Links to searches on the trade site. Making one takes no request.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::pathofexile::Realm;
use crate::model::{Error, Game, Result};

/// The most that logged-in searches have been seen to take, in both games.
pub(crate) const MAX_WEIGHTED_FILTERS: usize = 29;
/// No item asks for a higher level.
const HIGHEST_ITEM_LEVEL: u32 = 85;

/// What every link for one slot has in common.
pub(crate) struct Search<'a> {
    pub game: Game,
    pub realm: Realm,
    pub league: &'a str,
    /// The site's id, such as `armour.helmet`.
    pub category: &'a str,
    /// In the game's everyday currency, into which the site converts the others. Naming a currency would find only
    /// the listings in that one.
    pub budget: Option<f64>,
    /// The character's.
    pub level: u32,
    pub min_links: Option<u32>,
}

impl Search<'_> {
    /// Items whose weighted sum of stats is at least `min_sum`. The site wants a login for these.
    pub fn weighted_link(&self, weights: &[(&str, f64)], min_sum: f64) -> Result<String> {
        let filters: Vec<Value> =
            weights.iter().map(|(id, weight)| json!({ "id": id, "value": { "weight": weight } })).collect();
        self.link(json!({ "type": "weight", "value": { "min": min_sum }, "filters": filters }))
    }

    /// Items that reach all of these values; a negative one is reached from above. Needs no login.
    pub fn plain_link(&self, stats: &[(&str, f64)]) -> Result<String> {
        let filter = |&(id, value): &(&str, f64)| json!({ "id": id, "value": { if value < 0.0 { "max" } else { "min" }: value } });
        self.link(json!({ "type": "and", "filters": stats.iter().map(filter).collect::<Vec<_>>() }))
    }

    fn link(&self, stats: Value) -> Result<String> {
        let mut filters = json!({
            "type_filters": { "filters": { "category": { "option": self.category }, "rarity": { "option": "nonunique" } } },
        });
        if let Some(budget) = self.budget {
            filters["trade_filters"] = json!({ "filters": { "price": { "max": budget } } });
        }
        if self.level < HIGHEST_ITEM_LEVEL {
            filters["req_filters"] = json!({ "filters": { "lvl": { "max": self.level } } });
        }
        if let Some(links) = self.min_links {
            filters["socket_filters"] = json!({ "filters": { "links": { "min": links } } });
        }
        // Instant buyout, where the listed price is the real one.
        let query = json!({ "status": { "option": "securable" }, "stats": [stats], "filters": filters });

        let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
        let packed = gzip.write_all(query.to_string().as_bytes()).and_then(|()| gzip.finish());
        let token = URL_SAFE_NO_PAD.encode(packed.map_err(|error| Error::internal(error.to_string()))?);
        let path = match (self.game, self.realm) {
            (Game::Poe2, _) => "trade2/search/poe2".to_owned(),
            (Game::Poe1, Realm::Pc) => "trade/search".to_owned(),
            (Game::Poe1, console) => format!("trade/search/{}", console.id()),
        };
        let league = percent_encoding::utf8_percent_encode(self.league, percent_encoding::NON_ALPHANUMERIC);
        Ok(format!("https://www.pathofexile.com/{path}/{league}/{token}"))
    }
}

/// A league's name as the site spells it, as far as that can be told without asking.
pub(crate) fn league_as_typed(game: Game, typed: &str) -> String {
    let words: Vec<&str> = typed.split_whitespace().collect();
    let is_careless = typed == typed.to_lowercase();
    let spell = |(index, &word): (usize, &&str)| match word.to_lowercase().as_str() {
        "hc" | "hardcore" if words.len() == 1 || (index == 0 && game == Game::Poe1) => "Hardcore".to_owned(),
        "hc" | "hardcore" if index == 0 => "HC".to_owned(),
        "of" | "the" if index > 0 => word.to_owned(),
        _ if is_careless => word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect(),
        _ => word.to_owned(),
    };
    words.iter().enumerate().map(spell).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn query_of(link: &str) -> Value {
        let packed = URL_SAFE_NO_PAD.decode(link.rsplit('/').next().unwrap()).unwrap();
        serde_json::from_reader(flate2::read::GzDecoder::new(&packed[..])).unwrap()
    }

    fn search<'a>(game: Game, league: &'a str, budget: f64) -> Search<'a> {
        let (category, budget) = ("accessory.ring", Some(budget));
        Search { game, realm: Realm::Pc, league, category, budget, level: 70, min_links: None }
    }

    #[test]
    fn a_link_is_the_sites_own_token_of_the_query() {
        let link =
            search(Game::Poe2, "Runes of Aldur", 600.0).weighted_link(&[("explicit.stat_1", 1.5)], 30.0).unwrap();
        assert!(link.starts_with("https://www.pathofexile.com/trade2/search/poe2/Runes%20of%20Aldur/H4sI"), "{link}");
        let expected = json!({
            "status": { "option": "securable" },
            "stats": [{ "type": "weight", "value": { "min": 30.0 }, "filters": [{ "id": "explicit.stat_1", "value": { "weight": 1.5 } }] }],
            "filters": {
                "type_filters": { "filters": { "category": { "option": "accessory.ring" }, "rarity": { "option": "nonunique" } } },
                "trade_filters": { "filters": { "price": { "max": 600.0 } } },
                "req_filters": { "filters": { "lvl": { "max": 70 } } },
            },
        });
        assert_eq!(query_of(&link), expected);
    }

    #[test]
    fn a_league_stays_one_part_of_the_path() {
        let console = Search { realm: Realm::Sony, ..search(Game::Poe1, "A/B?#", 50.0) };
        let link = console.plain_link(&[("a", 5.0), ("b", -3.0)]).unwrap();
        assert!(link.starts_with("https://www.pathofexile.com/trade/search/sony/A%2FB%3F%23/H4sI"), "{link}");
        let query = query_of(&link);
        assert_eq!(query["filters"]["trade_filters"]["filters"]["price"], json!({ "max": 50.0 }));
        assert_eq!(query["stats"][0]["filters"][1], json!({ "id": "b", "value": { "max": -3.0 } }));
    }

    #[test]
    fn carelessly_typed_leagues_get_the_sites_spelling() {
        assert_eq!(league_as_typed(Game::Poe2, " hardcore runes of aldur"), "HC Runes of Aldur");
        assert_eq!(league_as_typed(Game::Poe1, "HC Covens"), "Hardcore Covens");
        assert_eq!(league_as_typed(Game::Poe2, "hardcore"), "Hardcore");
        assert_eq!(league_as_typed(Game::Poe1, "my League (PL123)"), "my League (PL123)");
    }
}
