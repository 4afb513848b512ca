//! `optimize_skills`.

use serde::Serialize;

use crate::bridge::gems::Wanted;
use crate::character;
use crate::gems::link::{self, Appraised};
use crate::gems::plan::{LinkPlan, LinkStep, optimise_link};
use crate::model::{Grade, Result};
use crate::online::prices::Goods;
use crate::search::Request;
use crate::tools::Context;
use crate::tools::advising::{basis, figures, obstacle, study};
use crate::tools::plans::{Plan, Planned};
use crate::tools::shopping::Usual;

args!(Args {
    /// Number or skill; default: main.
    group: Option<String>,
    /// Plan for this many gems.
    links: Option<usize>,
    /// Supports to avoid.
    #[serde(default)]
    exclude: Vec<String>,
    /// Add only these.
    #[serde(default)]
    only: Vec<String>,
}, plan(20), prices);

#[derive(Serialize)]
pub struct Optimised {
    group: u32,
    remove: Vec<String>,
    add: Vec<String>,
    raise: Vec<String>,
    /// The supports of the new link, in the order to add them.
    link_order: Vec<LinkStep>,
    combinations_tried: usize,
}

pub async fn optimize_skills(context: &Context, args: Args) -> Result<Planned<Optimised>> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let usual = if args.only.is_empty() { Usual::AsWorn } else { Usual::Fixed(Grade::Any) };
    let means = args.purse().means(context, &study, &[Goods::Gems], usual).await?;
    let link = link::require(&study, Wanted { group: args.group.clone(), ..Wanted::within(&means) }).await?;
    let request = character::request_within(&study, &link.focus(&study, args.aim()), 1, &means).await?;
    let mut request = Request { exclude: args.exclude, ..request };
    let appraised = Appraised::new(&study, &link, &mut request).await?;
    let LinkPlan { optimum, removed: remove, added: add, upgrades: raise, order, notes, sets_tried, ran_out } =
        optimise_link(&appraised, &request, &args.only, args.links).await?;

    let listed = |verb: &str, names: &[String]| (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")));
    let changes = [listed("remove", &remove), listed("add", &add), listed("raise", &raise)];
    let changes = changes.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let answer = optimum.best.as_ref().map_or_else(
        || format!("Keep the link of {}. {}", link.name, obstacle(&optimum.others, &request.judge)),
        |row| format!("For {}: {changes}. {}.", link.name, figures(row, &request.judge)),
    );
    let mut plan = Plan::new(&request.judge, &optimum, notes, basis(&study, &args.given)).within(&means);
    let lacking = add.len().saturating_sub(remove.len() + link.free);
    plan.breaks.extend((lacking > 0).then(|| format!("linked sockets that the item lacks: {lacking}")));
    let (group, link_order, combinations_tried) = (appraised.group, order, sets_tried);
    Ok(plan.reply(answer, Optimised { group, remove, add, raise, link_order, combinations_tried }, ran_out))
}
