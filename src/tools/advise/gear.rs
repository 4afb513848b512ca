//! `optimize_gear`.

use serde::Serialize;

use crate::bridge::gear::{Brief, Slot};
use crate::character;
use crate::character::refit::Refit;
use crate::gear::design::TIE_BREAK;
use crate::gear::outfit::Step;
use crate::gear::plan::{self, Purchases, RARES_IN_A_BUDGET, Wishes};
use crate::gear::wardrobe;
use crate::judge::Aim;
use crate::model::Result;
use crate::online::prices::Goods;
use crate::search::Request;
use crate::tools::Context;
use crate::tools::advising::{basis, obstacle, study};
use crate::tools::plans::{Plan, Planned};
use crate::tools::shopping::Usual;

args!(Args {
    /// Default: all but flasks and jewels.
    #[serde(default)]
    #[schemars(extend("x-aliases" = ["slot"]))]
    slots: Vec<String>,
    /// Of rares, as for design_rare.
    affixes: Option<usize>,
    /// Of their affixes; 1 is best.
    tier: Option<usize>,
    /// False for rares alone.
    uniques: Option<bool>,
    /// Uniques to skip.
    #[serde(default)]
    exclude: Vec<String>,
    /// Replace what is worn above the grade, or excluded.
    #[serde(default)]
    downgrade: bool,
}, advice(40), prices);

#[derive(Serialize)]
pub struct ShoppingPlan {
    steps: Vec<Step>,
}

pub async fn optimize_gear(context: &Context, args: Args) -> Result<Planned<ShoppingPlan>> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let (purse, aim) = (args.purse(), Aim { tie_break: TIE_BREAK, ..args.aim() });
    let usual = if args.downgrade { Usual::BelowWorn } else { Usual::AsWorn };
    let means = purse.means(context, &study, &[Goods::Uniques, Goods::Anoints], usual).await?;
    let request = Request { exclude: args.exclude, ..character::request_within(&study, &aim, 1, &means).await? };
    let slots = wardrobe::slots(&study, &request.judge, &args.slots, Slot::is_usual).await?;
    let open: Vec<_> = slots.iter().filter(|slot| slot.wanted).map(|slot| slot.name.clone()).collect();
    let grade = means.grade_of_rares(open.len().min(RARES_IN_A_BUDGET));
    let wishes = Wishes {
        brief: Brief::new(args.affixes, args.tier, grade, purse.is_default())?,
        uniques: args.uniques.unwrap_or(true),
        upgrades: args.affixes.or(args.tier).is_none(),
        slots: args.slots,
        aim,
    };
    let is_worn = |slot: &Slot| slot.worn.as_ref().is_some_and(|name| request.excludes(name));
    let hint = (!args.downgrade && slots.iter().any(is_worn))
        .then(|| "`downgrade` replaces a worn item that `exclude` names.".into());
    let refit = match args.downgrade {
        true => {
            Some(Refit::downgrading(&study, &request, &wishes.aim, (!wishes.slots.is_empty()).then_some(&open)).await?)
        }
        false => Refit::dressing(&study, &wishes.aim, &open).await?,
    };
    let (Purchases { optimum, steps, mut notes, is_cut_short }, request) = match refit {
        Some(refit) => refit.plan(&study, &request, &wishes).await?,
        None => (plan::make(&study, &request, slots, &wishes).await?, request),
    };

    let replaces = steps.iter().any(|step| step.replaces.is_some()) && !args.downgrade;
    notes.extend(
        replaces
            .then(|| "Anoints, runes and a rare's eldritch implicits are carried over.".into())
            .into_iter()
            .chain(hint),
    );
    let plan = Plan::new(&request.judge, &optimum, notes, basis(&study, &args.given)).within(&means);
    let mut answer = match &steps[..] {
        [] if args.downgrade => format!("Nothing that is worn and can be replaced is above the grade {}.", means.grade),
        [] => format!("Keep what you wear. {}", obstacle(&optimum.others, &request.judge)),
        steps => format!("Get {}", plan.summary(steps)),
    };
    answer.extend((!plan.unmet.is_empty()).then(|| format!(" Not met: {}.", plan.unmet.join("; "))));
    answer += if args.downgrade && !steps.is_empty() { " To keep both versions, apply add_loadout first." } else { "" };
    Ok(plan.reply(answer, ShoppingPlan { steps }, is_cut_short))
}
