//! Prices, trade links, character import and what other players use.

mod character;
mod folder;
mod popular;
mod prices;
mod trade;

use super::{Context, Toolset, toolset};

pub(super) const TOOLSET: Toolset = toolset! { "online":
    /// Trade site links for upgrades in one slot, each stat weighted by PoB. To judge listings, use choose_best_gear.
    "Trade search" trade::trade_search(trade::TradeArgs): ReadsOnline;
    /// poe.ninja's prices for uniques, gems and currency by name, or for every worn unique. Rares have none.
    "Prices" prices::price_check(prices::PriceArgs): ReadsOnline;
    /// Open an in-game character as a build. Given only an account, lists its characters. Never ask for a POESESSID
    /// cookie.
    "Import a character" character::import_character(character::ImportArgs): OpensOnline;
    /// What do others play? The share of builds using each ascendancy, skill, keystone, unique, anoint, mastery and
    /// gem.
    "Popular choices" popular::popular_builds(popular::PopularArgs): ReadsOnline;
    /// Open one of the builds that popular_builds counts, to compare with: the top one, or by rank, name or chance.
    "Open a ladder build" popular::load_ladder_build(popular::LadderArgs): OpensOnline;
};

/// The league that a `league` argument names, else the one in the settings.
pub(super) fn league<'a>(context: &'a Context, argument: &'a Option<String>) -> Option<&'a str> {
    [argument, &context.app.settings.online.league]
        .into_iter()
        .flatten()
        .map(|name| name.trim())
        .find(|name| !name.is_empty())
}
