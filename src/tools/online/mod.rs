//! Prices, trade links, character import and what other players use.

mod character;
mod folder;
mod popular;
mod prices;
mod trade;

use super::{Context, Effect, Tool, Toolset, handler};

pub(super) const TOOLSET: Toolset = Toolset {
    name: "online",
    tools: &[
        Tool {
            name: "trade_search",
            effect: Effect::ReadsOnline,
            description: "Trade site links for upgrades in one slot, each stat weighted by PoB for this build.",
            handler: handler!(trade::trade_search, trade::TradeArgs),
        },
        Tool {
            name: "price_check",
            effect: Effect::ReadsOnline,
            description: "poe.ninja's prices for uniques, gems and currency by name, or for every unique that the build wears.",
            handler: handler!(prices::price_check, prices::PriceArgs),
        },
        Tool {
            name: "import_character",
            effect: Effect::OpensOnline,
            description: "Open a character as a build. Given only an account, lists its characters. Never ask for a \
                POESESSID cookie.",
            handler: handler!(character::import_character, character::ImportArgs),
        },
        Tool {
            name: "popular_builds",
            effect: Effect::ReadsOnline,
            description: "The share of builds using each ascendancy, main skill, keystone, unique, anoint, mastery and gem.",
            handler: handler!(popular::popular_builds, popular::PopularArgs),
        },
        Tool {
            name: "load_ladder_build",
            effect: Effect::OpensOnline,
            description: "Open one of the builds that popular_builds counts: the top one, or by rank, name or chance.",
            handler: handler!(popular::load_ladder_build, popular::LadderArgs),
        },
    ],
};

/// The league that a `league` argument names, else the one in the settings.
pub(super) fn league<'a>(context: &'a Context, argument: &'a Option<String>) -> Option<&'a str> {
    [argument, &context.app.settings.online.league]
        .into_iter()
        .flatten()
        .map(|name| name.trim())
        .find(|name| !name.is_empty())
}
