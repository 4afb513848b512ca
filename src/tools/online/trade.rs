//! A search on the trade site for one slot, with each stat weighted by PoB.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::Serialize;

use crate::bridge;
use crate::bridge::online::{TradeSlot, TradeTrial};
use crate::evaluate::{Outcome, Study};
use crate::judge::{Aim, Depth, Goal, Judge};
use crate::model::{Error, Game, Result, Revision, Tweak, Variant, rounded};
use crate::online::pathofexile::Realm;
use crate::online::prices::{Budget, find_league};
use crate::online::trade::{MAX_WEIGHTED_FILTERS, Search, league_as_typed};
use crate::search::Request;
use crate::tools::advising::study;
use crate::tools::{Context, shopping};
use crate::workspace::Build;

/// A weighted sum of 10 is about 1% of the objective.
const SCALE: f64 = 1000.0;
/// A middling roll that is worth less than 0.02% is not worth one of the site's few filters.
const LEAST_GAIN: f64 = 0.0002;
const PLAIN_FILTERS: usize = 3;

/// What a new item must supply: PoB's stat, what it must reach, the site's stat, and its name.
const NEEDS: [(&str, Option<&str>, &str, &str); 6] = [
    ("FireResist", None, "pseudo.pseudo_total_fire_resistance", "% Fire Resistance"),
    ("ColdResist", None, "pseudo.pseudo_total_cold_resistance", "% Cold Resistance"),
    ("LightningResist", None, "pseudo.pseudo_total_lightning_resistance", "% Lightning Resistance"),
    ("Str", Some("ReqStr"), "pseudo.pseudo_total_strength", " Strength"),
    ("Dex", Some("ReqDex"), "pseudo.pseudo_total_dexterity", " Dexterity"),
    ("Int", Some("ReqInt"), "pseudo.pseudo_total_intelligence", " Intelligence"),
];

args!(TradeArgs {
    /// Such as Helmet, Ring 2 or a jewel socket.
    slot: String,
    /// Default: the current challenge league.
    league: Option<String>,
    /// Such as "2 divine"; a bare number is chaos (PoE2: exalted).
    budget: Option<Budget>,
    /// Default: balanced.
    goal: Option<Goal>,
    /// Metric to weight, instead of `goal`.
    weights: Option<BTreeMap<String, f64>>,
    /// Weigh on this base instead of the worn item.
    base: Option<String>,
    /// Fewest links; default: as worn, from 5.
    links: Option<u32>,
    /// Default: pc.
    realm: Option<Realm>,
}, build);

#[derive(Serialize)]
pub struct TradeSearch {
    answer: String,
    url: String,
    plain_url: String,
    plain_filters: Vec<String>,
    league: String,
    budget: Option<String>,
    must_keep: Vec<String>,
    weights: Vec<Weight>,
    basis: String,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Weight {
    stat: String,
    weight: f64,
    /// Of a middling roll.
    gain_percent: f64,
}

struct Weighed<'a> {
    trial: &'a TradeTrial,
    per_unit: f64,
}

struct Need {
    id: &'static str,
    amount: f64,
    label: String,
}

pub async fn trade_search(context: &Context, args: TradeArgs) -> Result<TradeSearch> {
    let build = context.build(&args.build)?;
    let (revision, game) = (&build.revision, build.revision.game);
    let weights = args.weights.clone().unwrap_or_default();
    let study = study(context, &args.build, &[], None).await?;
    let judge =
        Request::new(&study, &Aim { goal: args.goal, weights, ..Aim::default() }.or(Goal::Balanced), 1).await?.judge;
    if args.links.is_some_and(|links| links > 6 || game == Game::Poe2) {
        refuse!("`links` is a number up to 6, and only Path of Exile 1 has links.");
    }
    let slot: TradeSlot = context.read(&build, bridge::online::trade_trials(&args.slot, args.base.as_deref())).await?;
    if slot.is_unused {
        refuse!("{} is not in use, so nothing in it has a weight. Swap weapons first.", slot.slot);
    }
    let league = match super::league(context, &args.league) {
        Some(league) => league_as_typed(game, league),
        None => context.job.unless_cancelled(find_league(&context.app.client, game, None)).await?,
    };

    let mut warnings = Vec::new();
    let (stats, shortfall) = weigh(&study, &slot, &judge, &mut warnings).await?;
    let needs = needs(&study, &build, &slot).await?;
    let search = Search {
        game,
        realm: args.realm.unwrap_or_default(),
        league: &league,
        category: &slot.category,
        budget: shopping::on_the_trade_site(context, game, &args.budget, &league, &mut warnings).await?,
        level: revision.summary.level,
        min_links: args.links.or(Some(slot.links).filter(|links| *links >= 5)).filter(|links| *links > 1),
    };
    let site_weights: Vec<(&str, f64)> = stats.iter().map(|stat| (stat.trial.id.as_str(), stat.weight())).collect();
    let (min_sum, floor) = least_sum(&stats, &slot, shortfall, &mut warnings);
    let plain = plain_filters(&stats, &needs, slot.affixes_of_a_kind);
    warnings.extend(
        slot.replaced_unique.iter().map(|name| format!("A rare also loses whatever PoB does not measure of {name}.")),
    );

    let links = search.min_links.map(|links| format!(" with {links} links")).unwrap_or_default();
    Ok(TradeSearch {
        answer: format!(
            "{} items{links} with a weighted sum of at least {min_sum} ({floor}). Log in to pathofexile.com before \
             opening `url`, then click a result's sum to sort by it. `plain_url` works without logging in. Check a \
             find with compare_changes before buying.",
            slot.slot
        ),
        url: search.weighted_link(&site_weights, min_sum)?,
        plain_url: search.plain_link(&plain.iter().map(|need| (need.0, need.1)).collect::<Vec<_>>())?,
        plain_filters: plain.into_iter().map(|filter| filter.2).collect(),
        budget: args.budget.as_ref().map(|budget| budget.in_words(game)),
        league,
        must_keep: needs.into_iter().map(|need| need.label).collect(),
        weights: stats.iter().map(Weighed::row).collect(),
        basis: basis(revision, &slot, &judge, args.goal.is_none() && args.weights.is_none()),
        warnings,
    })
}

/// The stats that help, the best middling roll first, as many as the site takes; and how much worse
/// the reference item is than the worn one.
async fn weigh<'a>(
    study: &Study<'_>,
    slot: &'a TradeSlot,
    judge: &Judge,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Weighed<'a>>, f64)> {
    // An implicit and an explicit stat often share their trial.
    let items: IndexSet<&str> =
        [&slot.reference].into_iter().chain(slot.trials.iter().map(|trial| &trial.item)).map(String::as_str).collect();
    let variants: Vec<Variant> = items.iter().map(|item| slot.holding(item)).collect();
    let outcomes = study.figures(judge, Depth::Offence, &variants, 1.0).await?;
    let score = |item: &str| Some(judge.gain(outcomes[items.get_index_of(item)?].values()?));
    let reference = score(&slot.reference)
        .ok_or_else(|| Error::engine(format!("PoB could not calculate a {} in {}.", slot.base, slot.slot)))?;
    let weighed = slot
        .trials
        .iter()
        .filter_map(|trial| Some(Weighed { trial, per_unit: (score(&trial.item)? - reference) / trial.change }));
    let mut stats: Vec<Weighed> = weighed.filter(|stat| stat.gain() >= LEAST_GAIN).collect();
    if stats.is_empty() {
        refuse!("No stat that can roll in {} improves PoB's numbers for that goal. Try other `weights`.", slot.slot);
    }
    // What the worn item has comes first when the list is cut, or its sum would not compare.
    stats.sort_by_key(|stat| (stat.trial.worn == 0.0, -rounded(stat.gain()), &stat.trial.id));
    if stats.len() > MAX_WEIGHTED_FILTERS {
        warnings.push(format!(
            "The site takes {MAX_WEIGHTED_FILTERS} weights, which leaves out the weakest {}.",
            stats.len() - MAX_WEIGHTED_FILTERS
        ));
        stats.truncate(MAX_WEIGHTED_FILTERS);
    }
    stats.sort_by_key(|stat| (-rounded(stat.gain()), &stat.trial.id));
    let unmeasured =
        slot.unmeasured + outcomes.iter().filter(|outcome| !matches!(outcome, Outcome::Measured(_))).count();
    if unmeasured > 0 {
        warnings.push(format!("{unmeasured} stats that can roll here were not measured, and have no weight."));
    }
    Ok((stats, -reference))
}

/// The weighted sum to ask for, and what it stands for.
fn least_sum(stats: &[Weighed], slot: &TradeSlot, shortfall: f64, warnings: &mut Vec<String>) -> (f64, &'static str) {
    let best_rolls = |count| {
        stats.iter().filter(|stat| stat.trial.affix.is_some()).take(count).map(Weighed::gain).sum::<f64>() * SCALE
    };
    let own_sum = || stats.iter().map(|stat| stat.weight() * stat.trial.worn).sum();
    let worn = if slot.is_worn { own_sum() } else { shortfall * SCALE };
    if worn < 1.0 || (!slot.is_worn && worn < best_rolls(2)) {
        (best_rolls(2).floor().max(1.0), "two good rolls")
    } else if slot.is_worn || worn <= best_rolls(6) {
        (worn.floor(), "what the worn item is worth")
    } else {
        let name = slot.replaced_unique.as_deref().unwrap_or("The worn item");
        warnings.push(format!(
            "{name} is worth a sum of about {worn:.0}, which few rares reach. Most results will be worse."
        ));
        (best_rolls(4).floor().max(1.0), "four good rolls")
    }
}

/// The resistances and attributes that the build would lack without the worn item's mods.
async fn needs(study: &Study<'_>, build: &Build, slot: &TradeSlot) -> Result<Vec<Need>> {
    let (metrics, variants) = (NEEDS.map(|need| need.0), [slot.holding(&slot.blank)]);
    let outcomes = study.outcomes(&variants, &metrics, &study.job).await?;
    let need = |((metric, required, id, unit), without): ((&str, Option<&str>, &'static str, &str), &f64)| {
        let now = build.revision.stat(metric);
        let amount = (required.map_or(now, |required| build.revision.stat(required).min(now)) - without).ceil();
        (amount > 0.0 && !slot.is_flask).then(|| Need { id, amount, label: format!("+{amount}{unit}") })
    };
    Ok(NEEDS.into_iter().zip(outcomes[0].values().unwrap_or_default()).filter_map(need).collect())
}

/// The site's stat, its least value and that in words: what the build needs, then the best other stats.
fn plain_filters<'a>(stats: &[Weighed<'a>], needs: &[Need], affixes_of_a_kind: usize) -> Vec<(&'a str, f64, String)> {
    let is_new = |stat: &&Weighed| {
        let TradeTrial { name, affix, .. } = stat.trial;
        let is_covered =
            |need: &Need| need.label.split(' ').nth(1).is_some_and(|word| name.contains(&format!("to {word}")));
        affix.is_some() && !needs.iter().any(is_covered)
    };
    // Stats that the worn item has are known to roll together on such a base.
    let mut best: Vec<&Weighed> = stats.iter().filter(is_new).collect();
    best.sort_by_key(|stat| stat.trial.worn == 0.0);
    // Resistances and attributes are suffixes.
    let (mut prefixes, mut suffixes) = (0, needs.len());
    best.retain(|stat| {
        let count = if stat.trial.affix.as_deref() == Some("prefix") { &mut prefixes } else { &mut suffixes };
        *count += 1;
        *count <= affixes_of_a_kind
    });
    let filter = |stat: &&Weighed<'a>| {
        let TradeTrial { id, name, roll, worn, .. } = stat.trial;
        let least = if *worn == 0.0 { *roll } else { *worn };
        (id.as_str(), least, format!("{name}: {least}"))
    };
    let room = if needs.len() > 1 { PLAIN_FILTERS - 1 } else { PLAIN_FILTERS };
    needs
        .iter()
        .map(|need| (need.id, need.amount, need.label.clone()))
        .chain(best.iter().take(room).map(filter))
        .collect()
}

fn basis(revision: &Revision, slot: &TradeSlot, judge: &Judge, is_default: bool) -> String {
    let aim = if is_default { "DPS and defence equally".to_owned() } else { judge.label_in_full().to_owned() };
    let item = if slot.is_worn { "the worn" } else { "a blank" };
    format!("Weighed for {aim} on {item} {}; 10 in the sum is about 1%. {}", slot.base, revision.basis())
}

impl TradeSlot {
    fn holding(&self, item: &str) -> Variant {
        let item = Tweak::Item { slot: self.slot.clone(), text: Some(item.to_owned()) };
        let in_use = self.is_flask.then(|| Tweak::Flask { slot: self.slot.clone(), active: true });
        Variant::Probe([item].into_iter().chain(in_use).collect())
    }
}

impl Weighed<'_> {
    fn gain(&self) -> f64 {
        self.per_unit * self.trial.roll
    }

    /// To four decimals, which keeps the link short.
    fn weight(&self) -> f64 {
        (self.per_unit * SCALE * 1e4).round() / 1e4
    }

    fn row(&self) -> Weight {
        let source = if self.trial.id.starts_with("implicit") { " (implicit)" } else { "" };
        Weight {
            stat: format!("{}{source}", self.trial.name),
            weight: self.weight(),
            gain_percent: 100.0 * self.gain().exp_m1(),
        }
    }
}
