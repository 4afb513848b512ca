//! What can roll on a base.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::search::{Query, Searchable};
use crate::bridge;
use crate::bridge::catalogue::{Mod, Pool};
use crate::bridge::gear::WornRare;
use crate::model::{Error, Result};
use crate::tools::{Context, limit};

args!(ModArgs {
    /// From search_item_bases.
    base: Option<String>,
    /// Instead: the item worn there.
    slot: Option<String>,
    /// Words of it; also prefix or suffix.
    query: Option<String>,
    /// Such as crafted, essence, shaper or rune.
    source: Option<String>,
    /// Of the item.
    item_level: Option<u32>,
    /// Default: each group's best.
    all_tiers: Option<bool>,
}, build, game, limit(30));

impl Searchable for Mod {
    fn text(&self) -> (&str, Vec<&str>) {
        (
            &self.id,
            self.lines.iter().chain([&self.kind, &self.group, &self.source, &self.affix]).map(String::as_str).collect(),
        )
    }
}

#[derive(Serialize)]
pub struct Mods {
    base: String,
    worn: Option<WornRare<String>>,
    mods: Vec<ModRow>,
    omitted: Vec<String>,
    /// How many modifiers each source has for this base.
    sources: IndexMap<String, usize>,
}

#[derive(Serialize)]
struct ModRow {
    id: String,
    kind: String,
    /// Unless the id is the group and a number.
    group: Option<String>,
    tier: u32,
    level: u32,
    /// Its spawn weight, where PoB has real ones.
    weight: Option<f64>,
    source: String,
    text: String,
}

impl Mod {
    fn row(&self) -> ModRow {
        let stem = self.id.trim_end_matches(|letter: char| letter == '_' || letter.is_ascii_digit());
        ModRow {
            id: self.id.clone(),
            kind: self.kind.clone(),
            group: (stem != self.group).then(|| self.group.clone()),
            tier: self.tier,
            level: self.level,
            weight: self.weight.filter(|weight| *weight > 1.0),
            source: if self.source == "essence" { self.affix.clone() } else { self.source.clone() },
            text: self.lines.join(" / "),
        }
    }
}

async fn read_pool(context: &Context, args: &ModArgs) -> Result<Pool> {
    if args.slot.is_some() && args.base.is_none() {
        return context.read(&context.build(&args.build)?, bridge::catalogue::mods(None, args.slot.as_deref())).await;
    }
    let base = args.base.as_ref().ok_or_else(|| Error::input("Give a `base`, or the `slot` of a worn item."))?;
    let build = super::rows::open_build(context, &args.build, args.game)?;
    let game = build.map_or_else(|| context.game(args.game), |build| build.revision.game);
    context.workspace().engines.call(game, bridge::catalogue::mods(Some(base), None), &context.job).await
}

pub async fn list_item_mods(context: &Context, args: ModArgs) -> Result<Mods> {
    let query = Query::new(args.query.as_deref())?;
    let Pool { base, mods, worn } = read_pool(context, &args).await?;
    let mut sources = IndexMap::new();
    mods.iter().for_each(|entry| *sources.entry(entry.source.clone()).or_default() += 1);

    let source = args.source.as_ref().map(|source| source.trim().to_lowercase());
    if let Some(unknown) = source.as_ref().filter(|source| !sources.contains_key(*source)) {
        let known = sources.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        refuse!("{base} has no modifiers from the source {unknown:?}. Its sources: {known}.");
    }
    let source = source.or_else(|| query.is_empty().then(|| "explicit".to_owned()));
    let wanted = mods.iter().filter(|entry| {
        source.as_ref().is_none_or(|source| *source == entry.source)
            && args.item_level.is_none_or(|level| entry.level <= level)
    });
    let mut found = query.find(wanted, &format!("modifier of {base}"))?;
    found.sort_by_key(|entry| entry.source != "explicit");

    let (shown, count) = (args.limit(), found.len());
    if !args.all_tiers.unwrap_or(count <= shown) {
        let mut best = found.clone();
        best.sort_by_key(|entry| entry.tier);
        let mut seen = HashSet::new();
        best.retain(|entry| seen.insert((&entry.source, &entry.kind, &entry.group)));
        found.retain(|entry| best.iter().any(|best| best.id == entry.id));
    }
    let lower_tiers = (count > found.len()).then(|| format!("{} lower tiers; set `all_tiers`.", count - found.len()));
    let omitted = limit(&mut found, shown, "modifiers").into_iter().chain(lower_tiers).collect();
    Ok(Mods { base, worn, mods: found.into_iter().map(Mod::row).collect(), omitted, sources })
}
