//! Searching uniques and item bases.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use super::search::{Query, Searchable};
use super::{gems, rows};
use crate::bridge;
use crate::bridge::catalogue::{Base, Unique, Variant};
use crate::model::{Game, Result, text};
use crate::tools::{Context, limit};

const UNIQUES_SHOWN: usize = 5;
const BASES_SHOWN: usize = 15;
/// The variants shown of the best match, and of each other one.
const VARIANTS_SHOWN: [usize; 2] = [15, 3];
const LONGEST_DETAIL: usize = 110;

args!(TypedArgs {
    /// Words, in any order.
    query: Option<String>,
    /// Such as Ring, Bow or "Helmet (Armour)".
    #[schemars(extend("x-aliases" = ["item_type", "slot"]))]
    r#type: Option<String>,
    /// Highest required level.
    max_level: Option<u32>,
    /// Rows.
    limit: Option<usize>,
}, game);

/// A name with lines of text, for searching parts of rows, or rows of several kinds at once.
struct Entry<'a, T> {
    name: &'a str,
    lines: Vec<&'a str>,
    value: T,
}

impl<T> Searchable for Entry<'_, T> {
    fn text(&self) -> (&str, Vec<&str>) {
        (self.name, self.lines.clone())
    }
}

impl Searchable for Unique {
    fn text(&self) -> (&str, Vec<&str>) {
        let variants = self.variants.iter().flat_map(|variant| [&variant.name].into_iter().chain(&variant.mods));
        (
            &self.name,
            [&self.base, &self.r#type].into_iter().chain(&self.mods).chain(variants).map(String::as_str).collect(),
        )
    }
}

impl Searchable for Base {
    fn text(&self) -> (&str, Vec<&str>) {
        (&self.name, [&self.r#type].into_iter().chain(&self.stats).chain(&self.implicit).map(String::as_str).collect())
    }
}

pub async fn uniques(context: &Context, game: Game) -> Result<Arc<Vec<Unique>>> {
    rows::of_game(context, game, bridge::catalogue::uniques()).await
}

async fn bases(context: &Context, game: Game) -> Result<Arc<Vec<Base>>> {
    rows::of_game(context, game, bridge::catalogue::bases()).await
}

impl TypedArgs {
    /// The rows of the type and level asked for; `facts` gives those of a row.
    fn narrow<'a, T>(&self, rows: &'a [T], facts: fn(&T) -> (&str, u32)) -> Result<Vec<&'a T>> {
        let types: Vec<_> =
            rows.iter().map(|row| Entry { name: facts(row).0, lines: Vec::new(), value: row }).collect();
        let query = Query::new(self.r#type.as_deref())?;
        let mut of_type = query.find(&types, "type of item")?;
        // "Helmet (Armour)" as the rows spell it means that alone, and not the hybrids that have its words too.
        if of_type.first().is_some_and(|best| best.name.contains('(') && query.is_name(best.name)) {
            of_type.retain(|entry| query.is_name(entry.name));
        }
        Ok(of_type
            .into_iter()
            .map(|entry| entry.value)
            .filter(|row| self.max_level.is_none_or(|max| facts(row).1 <= max))
            .collect())
    }
}

#[derive(Serialize)]
pub struct Uniques {
    game: Game,
    uniques: Vec<UniqueRow>,
    omitted: Option<String>,
}

#[derive(Serialize)]
struct UniqueRow {
    name: String,
    base: String,
    r#type: String,
    level: Option<u32>,
    /// Only if it cannot be had in today's game.
    obtainable: Option<bool>,
    mods: Vec<String>,
    variants_at_once: Option<usize>,
    variants: Vec<VariantRow>,
    omitted: Option<String>,
}

#[derive(Serialize)]
struct VariantRow {
    variant: String,
    mods: Vec<String>,
}

impl Unique {
    fn row(&self, query: &Query, variants_shown: usize) -> UniqueRow {
        let common: Vec<_> = [&self.name, &self.base, &self.r#type].into_iter().chain(&self.mods).collect();
        let entries = self.variants.iter().map(|variant| {
            let lines = common.iter().copied().chain(&variant.mods).map(String::as_str).collect();
            Entry { name: &variant.name, lines, value: variant }
        });
        let entries: Vec<_> = entries.collect();
        let mut variants = query.search(&entries);
        if variants.is_empty() {
            variants = entries.iter().collect();
        }
        let left_out = self.variants.len() - variants.len().min(variants_shown);
        let row =
            |entry: &Entry<&Variant>| VariantRow { variant: entry.name.to_owned(), mods: entry.value.mods.clone() };
        UniqueRow {
            name: self.name.clone(),
            base: self.base.clone(),
            r#type: self.r#type.clone(),
            level: self.level,
            obtainable: (!self.obtainable).then_some(false),
            mods: self.mods.clone(),
            variants_at_once: Some(self.variants_at_once).filter(|&count| count > 1),
            variants: variants.into_iter().take(variants_shown).map(row).collect(),
            omitted: (left_out > 0).then(|| format!("{left_out} more variants; search for its name and their words.")),
        }
    }
}

pub async fn search_uniques(context: &Context, args: TypedArgs) -> Result<Uniques> {
    let query = Query::new(args.query.as_deref())?;
    let game = context.game(args.game);
    let all = uniques(context, game).await?;
    let mut wanted = args.narrow(&all, |unique| (&unique.r#type, unique.level.unwrap_or_default()))?;
    wanted.sort_by_key(|unique| (!unique.obtainable, unique.variants.len() > VARIANTS_SHOWN[0]));
    let mut found = query.find(wanted, "unique")?;
    let omitted = limit(&mut found, args.limit.unwrap_or(UNIQUES_SHOWN), "uniques");
    let rows = found.iter().enumerate().map(|(place, unique)| unique.row(&query, VARIANTS_SHOWN[place.min(1)]));
    Ok(Uniques { game, uniques: rows.collect(), omitted })
}

#[derive(Serialize)]
pub struct Bases {
    game: Game,
    bases: Vec<Base>,
    omitted: Option<String>,
}

pub async fn search_item_bases(context: &Context, args: TypedArgs) -> Result<Bases> {
    let query = Query::new(args.query.as_deref())?;
    let game = context.game(args.game);
    let all = bases(context, game).await?;
    let mut wanted = args.narrow(&all, |base| (&base.r#type, base.level))?;
    // "Helmet" or "wand" is in the names of only some bases of that type, and says nothing about them.
    let is_type = |base: &&Base| query.is_in(&base.r#type);
    let names_a_type = wanted.iter().any(is_type) && !wanted.iter().any(|base| query.is_name(&base.name));
    wanted.sort_by_key(|base| (base.hidden, Reverse(base.level)));
    let mut found =
        if names_a_type { wanted.into_iter().filter(is_type).collect() } else { query.find(wanted, "base")? };
    let omitted = limit(&mut found, args.limit.unwrap_or(BASES_SHOWN), "bases");
    Ok(Bases { game, bases: found.into_iter().cloned().collect(), omitted })
}

args!(
    AnyArgs {
        /// Words, in any order.
        query: String,
    },
    game,
    limit(15)
);

#[derive(Serialize)]
pub struct Anything {
    game: Game,
    results: Vec<AnyRow>,
    omitted: Option<String>,
}

#[derive(Serialize)]
struct AnyRow {
    name: String,
    kind: &'static str,
    detail: String,
}

pub async fn search_items(context: &Context, args: AnyArgs) -> Result<Anything> {
    fn entry<'a>(row: &'a impl Searchable, kind: &'static str) -> Entry<'a, &'static str> {
        Entry { name: row.text().0, lines: row.text().1, value: kind }
    }
    let (query, game) = (Query::new(Some(&args.query))?, context.game(args.game));
    let (uniques, bases, gems) =
        (uniques(context, game).await?, bases(context, game).await?, gems::all(context, game).await?);
    let entries: Vec<_> = (gems.iter().map(|gem| entry(gem, "gem")))
        .chain(uniques.iter().map(|unique| entry(unique, "unique")))
        .chain(bases.iter().map(|base| entry(base, "base")))
        .collect();
    let mut found = query.find(&entries, "unique, base or gem")?;
    let omitted = limit(&mut found, args.limit(), "results");
    let row = |found: &Entry<&'static str>| {
        // What it is, then the line that matched if one did.
        let lines: Vec<_> = found.lines.iter().map(|line| Entry { name: line, lines: Vec::new(), value: () }).collect();
        let (kind, rest) = lines.split_at(lines.len().min(2));
        let matched = query.search(rest).into_iter().take(1);
        let detail = kind.iter().chain(matched).map(|line| line.name).collect::<Vec<_>>().join("; ");
        AnyRow { name: found.name.to_owned(), kind: found.value, detail: text::shorten(&detail, LONGEST_DETAIL) }
    };
    Ok(Anything { game, results: found.into_iter().map(row).collect(), omitted })
}
