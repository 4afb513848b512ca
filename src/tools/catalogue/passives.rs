//! Classes, passives and masteries.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::rows;
use super::search::{Query, Searchable};
use crate::bridge;
use crate::bridge::catalogue::{Classes, MasteryEffect, Node, NodeType};
use crate::model::{Error, Game, Result, names};
use crate::tools::{Context, limit};
use crate::workspace::Build;

const KEYSTONES_SHOWN: usize = 10;
const EFFECTS_SHOWN: usize = 20;
const COSTS: &str = "`cost` is the points to allocate it from this build's tree, path included; 0 is allocated.";

args!(ClassesArgs {}, game);

pub async fn list_classes(context: &Context, args: ClassesArgs) -> Result<Classes> {
    let game = context.game(args.game);
    let classes = rows::of_game(context, game, bridge::catalogue::classes()).await?;
    Ok(Classes { game: Some(game), ..Arc::unwrap_or_clone(classes) })
}

impl Searchable for Node {
    fn text(&self) -> (&str, Vec<&str>) {
        (&self.name, self.stats.iter().chain(&self.ascendancy).map(String::as_str).collect())
    }
}

#[derive(Serialize)]
pub struct Nodes {
    nodes: Vec<Node>,
    /// The keystones past the limit, without their stats.
    others: Option<String>,
    omitted: Option<String>,
    basis: Option<&'static str>,
}

impl Nodes {
    fn new(nodes: impl IntoIterator<Item = Node>, omitted: Option<String>) -> Self {
        let nodes: Vec<_> = nodes.into_iter().collect();
        Self { basis: nodes.iter().any(|node| node.cost.is_some()).then_some(COSTS), nodes, others: None, omitted }
    }
}

async fn read_nodes(context: &Context, build: Option<&Build>, game: Option<Game>) -> Result<Arc<Vec<Node>>> {
    rows::of_tree(context, build, game, bridge::catalogue::nodes).await
}

/// Puts what cannot be reached last.
fn nearness(cost: Option<u32>) -> u32 {
    cost.unwrap_or(u32::MAX)
}

args!(AscendancyArgs {
    /// Default: the build's.
    ascendancy: Option<String>,
}, build, game);

pub async fn list_ascendancy_notables(context: &Context, args: AscendancyArgs) -> Result<Nodes> {
    let build = rows::open_build(context, &args.build, args.game)?;
    let nodes = read_nodes(context, build.as_ref(), args.game).await?;
    let known: BTreeSet<_> = nodes.iter().filter_map(|node| node.ascendancy.as_deref()).collect();
    let known = Vec::from_iter(known);
    let own = build.as_ref().and_then(|build| build.revision.summary.ascendancy.clone());
    let asked = args.ascendancy.or(own);
    let query = Query::new(asked.as_deref())?;
    let Some(&ascendancy) = known.iter().find(|name| query.is_name(name)) else {
        let hint = Some(names::suggest(query.text(), &known)).filter(|hint| !hint.is_empty());
        let problem =
            asked.map_or("Name an `ascendancy`.".to_owned(), |name| format!("No ascendancy is named {name:?}."));
        return Err(Error::input(problem + &hint.unwrap_or_else(|| format!(" Choices: {}.", known.join(", ")))));
    };
    let is_listed = |node: &&Node| node.ascendancy.as_deref() == Some(ascendancy) && node.r#type != NodeType::Small;
    let mut notables: Vec<_> =
        nodes.iter().filter(is_listed).map(|node| Node { ascendancy: None, ..node.clone() }).collect();
    notables.sort_by_key(|node| (nearness(node.cost), node.name.clone()));
    Ok(Nodes::new(notables, None))
}

args!(ListArgs {
    /// Words of a name or stat.
    #[schemars(extend("x-aliases" = ["mastery", "name"]))]
    query: Option<String>,
    /// Rows.
    limit: Option<usize>,
}, build, game);

pub async fn list_keystones(context: &Context, args: ListArgs) -> Result<Nodes> {
    let query = Query::new(args.query.as_deref())?;
    let build = rows::open_build(context, &args.build, args.game)?;
    let nodes = read_nodes(context, build.as_ref(), args.game).await?;
    let mut keystones: Vec<_> = nodes.iter().filter(|node| node.r#type == NodeType::Keystone).collect();
    keystones.sort_by_key(|node| (nearness(node.cost), &node.name));
    let mut found = query.find(keystones, "keystone")?;
    let others = found.split_off(args.limit.unwrap_or(KEYSTONES_SHOWN).min(found.len()));
    let brief =
        |node: &&Node| node.cost.map_or_else(|| node.name.clone(), |cost| format!("{} (cost {cost})", node.name));
    let others = others.iter().map(brief).collect::<Vec<_>>().join(", ");
    let omitted = (!others.is_empty()).then(|| "The stats of the others; raise `limit` or name one.".to_owned());
    Ok(Nodes { others: omitted.is_some().then_some(others), ..Nodes::new(found.into_iter().cloned(), omitted) })
}

args!(FindArgs {
    /// Words of a name or stat, or an id.
    query: String,
    /// Default: all.
    r#type: Option<NodeType>,
}, build, game, limit(15));

pub async fn find_passive_nodes(context: &Context, args: FindArgs) -> Result<Nodes> {
    let query = Query::new(Some(&args.query))?;
    let build = rows::open_build(context, &args.build, args.game)?;
    let nodes = read_nodes(context, build.as_ref(), args.game).await?;
    if let Some(node) = nodes.iter().find(|node| query.text().parse() == Ok(node.id)) {
        return Ok(Nodes::new([node.clone()], None));
    }
    let mut wanted: Vec<_> = nodes.iter().filter(|node| args.r#type.is_none_or(|kind| kind == node.r#type)).collect();
    wanted.sort_by_key(|node| (node.cost == Some(0), nearness(node.cost), node.ascendancy.is_some(), node.r#type));
    let mut found = query.find(wanted, "passive")?;
    // Small passives are named after their stat, which would put them all before the notables that have it.
    let is_named = |node: &Node| node.r#type != NodeType::Small && query.is_name(&node.name);
    let is_out_of_reach = |node: &Node| node.cost.is_none() && (build.is_some() || node.ascendancy.is_some());
    found.sort_by_key(|node| (!is_named(node), is_out_of_reach(node), node.r#type == NodeType::Small));

    let mut distinct: IndexMap<_, Node> = IndexMap::new();
    for node in found {
        let own_row = (node.r#type == NodeType::Socket).then_some(node.id);
        let first = distinct.entry((&node.name, &node.stats, &node.ascendancy, node.cost == Some(0), own_row));
        first.and_modify(|first| *first.alike.get_or_insert(0) += 1).or_insert_with(|| node.clone());
    }
    let mut found: Vec<_> = distinct.into_values().collect();
    let omitted = limit(&mut found, args.limit(), "passives");
    Ok(Nodes::new(found, omitted))
}

impl Searchable for MasteryEffect {
    fn text(&self) -> (&str, Vec<&str>) {
        (&self.mastery, self.stats.iter().map(String::as_str).collect())
    }
}

#[derive(Serialize)]
pub struct MasteryEffects {
    effects: Vec<MasteryEffect>,
    omitted: Option<String>,
    /// Without a query: the names to ask for.
    masteries: Option<String>,
    basis: Option<&'static str>,
}

pub async fn list_mastery_effects(context: &Context, args: ListArgs) -> Result<MasteryEffects> {
    let query = Query::new(args.query.as_deref())?;
    let build = rows::open_build(context, &args.build, args.game)?;
    let all: Arc<Vec<MasteryEffect>> =
        rows::of_tree(context, build.as_ref(), args.game, bridge::catalogue::mastery_effects).await?;
    if all.is_empty() {
        refuse!("This game's passive tree has no masteries.");
    }
    let mut effects: Vec<_> = all.iter().collect();
    effects.sort_by_key(|effect| (nearness(effect.cost), &effect.mastery));
    let mut found = query.find(effects, "mastery effect")?;
    let omitted = limit(&mut found, args.limit.unwrap_or(EFFECTS_SHOWN), "effects");
    let names: BTreeSet<_> = all.iter().map(|effect| effect.mastery.trim_end_matches(" Mastery")).collect();
    Ok(MasteryEffects {
        effects: found.into_iter().cloned().collect(),
        omitted,
        masteries: query.is_empty().then(|| Vec::from_iter(names).join(", ")),
        basis: build.map(|_| COSTS),
    })
}
