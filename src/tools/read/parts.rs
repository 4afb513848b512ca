//! The tools that show one part of a build: skills, items, tree, sets, notes.

use serde::Serialize;

use super::BuildArgs;
use super::playstyle::Needs;
use crate::bridge;
use crate::bridge::build::{Item, Items, PassiveTree, Set, Skills, Slot};
use crate::model::{Result, names};
use crate::tools::Context;

const UNWORN_SHOWN: usize = 40;
const NOTES_PAGE: usize = 18_000;

#[derive(Serialize)]
pub struct SkillsAndNeeds {
    #[serde(flatten)]
    skills: Skills,
    needs: Vec<Needs>,
}

pub async fn get_skills(context: &Context, args: BuildArgs) -> Result<SkillsAndNeeds> {
    let build = context.build(&args.build)?;
    let skills = context.read(&build, bridge::build::skills()).await?;
    Ok(SkillsAndNeeds { skills, needs: Needs::of(&build.revision) })
}

args!(ItemsArgs {
    /// Part of a slot or name.
    filter: Option<String>,
    /// Of unworn items; default 40.
    limit: Option<usize>,
}, build);

pub async fn get_items(context: &Context, args: ItemsArgs) -> Result<Items> {
    let mut all: Items = context.read(&context.build(&args.build)?, bridge::build::items()).await?;
    if let Some(filter) = args.filter.as_deref().map(str::trim) {
        let labels = |item: &Item| item.slot.iter().chain([&item.name]).cloned().collect::<Vec<_>>();
        let known: Vec<_> = all.items.iter().chain(&all.unworn).flat_map(labels).collect();
        let matches =
            |item: &Item| labels(item).iter().any(|label| label.to_lowercase().contains(&filter.to_lowercase()));
        all.items.retain(matches);
        all.unworn.retain(matches);
        if all.items.is_empty() && all.unworn.is_empty() {
            let hint = names::suggest_or_list(filter, &known);
            refuse!("No item has {filter:?} in its slot or name.{hint}");
        }
    } else {
        for item in &mut all.unworn {
            (item.text, item.unsupported) = (None, Vec::new());
        }
    }
    all.omitted = crate::tools::limit(&mut all.unworn, args.limit.unwrap_or(UNWORN_SHOWN), "unworn items");
    Ok(all)
}

#[derive(Serialize)]
pub struct Slots {
    slots: Vec<Slot>,
}

pub async fn list_item_slots(context: &Context, args: BuildArgs) -> Result<Slots> {
    Ok(Slots { slots: context.read(&context.build(&args.build)?, bridge::build::slots()).await? })
}

pub async fn get_passive_tree(context: &Context, args: BuildArgs) -> Result<PassiveTree> {
    context.read(&context.build(&args.build)?, bridge::build::passives()).await
}

#[derive(Serialize)]
pub struct Sets {
    sets: Vec<Set>,
}

async fn list_sets(context: &Context, args: BuildArgs, kind: &str) -> Result<Sets> {
    Ok(Sets { sets: context.read(&context.build(&args.build)?, bridge::build::sets(kind)).await? })
}

pub async fn list_item_sets(context: &Context, args: BuildArgs) -> Result<Sets> {
    list_sets(context, args, "item_set").await
}

pub async fn list_config_sets(context: &Context, args: BuildArgs) -> Result<Sets> {
    list_sets(context, args, "config_set").await
}

pub async fn list_tree_specs(context: &Context, args: BuildArgs) -> Result<Sets> {
    list_sets(context, args, "tree_spec").await
}

args!(NotesArgs {
    /// Characters to skip, for long notes.
    offset: Option<usize>,
}, build);

#[derive(Serialize)]
pub struct Notes {
    answer: Option<&'static str>,
    notes: String,
    omitted: Option<String>,
}

pub async fn get_notes(context: &Context, args: NotesArgs) -> Result<Notes> {
    let whole: String = context.read(&context.build(&args.build)?, bridge::build::notes()).await?;
    let (start, length) = (args.offset.unwrap_or(0), whole.chars().count());
    let end = start.saturating_add(NOTES_PAGE);
    Ok(Notes {
        answer: (start >= length).then_some(if length == 0 {
            "The build has no notes."
        } else {
            "The notes end earlier."
        }),
        notes: whole.chars().skip(start).take(NOTES_PAGE).collect(),
        omitted: (length > end).then(|| format!("{} more characters; continue with offset {end}.", length - end)),
    })
}
