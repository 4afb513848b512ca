//! `explain_defences`.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::bridge::tree::Reach;
use crate::evaluate::Study;
use crate::gear::rares;
use crate::judge::Aim;
use crate::means::Means;
use crate::model::{
    DAMAGE_TYPES, EHP, ELEMENTS, Game, Grade, Result, Revision, WEAKEST_ON_THE_WORST_DAY, is_infinite, max_hit, number,
    on_the_worst_day,
};
use crate::review::bosses::{self, BossDegeneration, BossHit, Bosses};
use crate::review::flasks::{self, Reliance};
use crate::search::{Request, Row};
use crate::tools::Context;
use crate::tools::advise::figures::{AVOIDANCE, Defence, MITIGATION, RECOVERY};
use crate::tools::advising::study;
use crate::tools::shopping::{Purse, Usual};
use crate::tree::moves;
use crate::{bridge, character};

const FIXES_OF_EACH_KIND: usize = 2;
const NEAR_POINTS: u32 = 4;
/// How far the elements' max hits may differ for other reasons than their resistances.
const MOST_APART: f64 = 3.0;

const POOLS: [(&str, &str); 4] =
    [("life", "LifeUnreserved"), ("energy_shield", "EnergyShield"), ("ward", "Ward"), ("mana", "ManaUnreserved")];

args!(Args {}, build, guards, given, grade, seconds(15));

type Figures = IndexMap<&'static str, f64>;

#[derive(Serialize)]
pub struct Defences {
    answer: String,
    ehp: f64,
    worst_day_ehp: f64,
    /// The damage type whose max hit the fixes raise.
    weakest: &'static str,
    max_hits: Vec<Hit>,
    bosses: Vec<BossHit>,
    over_time: Vec<BossDegeneration>,
    flasks: Vec<Reliance>,
    pools: Figures,
    mitigation: Figures,
    avoidance_percent: Figures,
    recovery: Figures,
    immune_to: Vec<&'static str>,
    exposed_to: Vec<String>,
    stun_threshold: f64,
    fixes: Vec<Row>,
    /// Of the fixes.
    grade: Grade,
    notes: Vec<String>,
    basis: String,
}

#[derive(Serialize)]
struct Hit {
    r#type: &'static str,
    max_hit: f64,
    worst_day_max_hit: f64,
    resistance: Option<f64>,
    under_cap: Option<f64>,
    over_cap: Option<f64>,
    /// How much damage over time the pools absorb.
    over_time: f64,
}

fn hit(revision: &Revision, kind: &'static str) -> Hit {
    let positive = |name: String| Some(revision.stat(&name)).filter(|&value| value > 0.0);
    Hit {
        r#type: kind,
        max_hit: revision.stat(&max_hit(kind)),
        worst_day_max_hit: revision.stat(&on_the_worst_day(&max_hit(kind))),
        resistance: (kind != "Physical").then(|| revision.stat(&format!("{kind}Resist"))),
        under_cap: positive(format!("Missing{kind}Resist")).filter(|_| !is_infinite(revision.stat(&max_hit(kind)))),
        over_cap: positive(format!("{kind}ResistOverCap")),
        over_time: revision.stat(&format!("{kind}DotEHP")),
    }
}

/// An element under its cap comes first, as the game's hits assume the cap. Otherwise, the lowest max hit.
fn weakest(hits: &[Hit]) -> (&Hit, String) {
    let lowest = |a: &&Hit, b: &&Hit| a.max_hit.total_cmp(&b.max_hit);
    let elements = || hits.iter().filter(|hit| ELEMENTS.contains(&hit.r#type));
    // A build may take an element in some other way, and leave its resistance low on purpose.
    let after_resistance = |hit: &Hit| hit.max_hit * (100.0 - hit.resistance.unwrap_or_default());
    let rests_on_it = |hit: &Hit| elements().all(|other| after_resistance(hit) <= MOST_APART * after_resistance(other));
    let uncapped = elements().min_by(lowest).filter(|hit| hit.under_cap >= Some(5.0) && rests_on_it(hit));
    let hit = uncapped.or_else(|| hits.iter().min_by(lowest)).expect("there are five damage types");
    let cause = match (hit.resistance, hit.under_cap) {
        (Some(value), Some(missing)) => format!(", as the resistance is {value}%, {missing} under its cap"),
        _ => String::new(),
    };
    let (kind, most) = (hit.r#type.to_lowercase(), number(hit.max_hit));
    (hit, format!("The weakest layer is against {kind} damage: one hit above {most} kills{cause}."))
}

fn worst_day(revision: &Revision, hits: &[Hit], bosses: &Bosses) -> String {
    let hit = hits.iter().min_by(|a, b| a.worst_day_max_hit.total_cmp(&b.worst_day_max_hit)).expect("there are five");
    let (kind, most) = (hit.r#type.to_lowercase(), number(revision.stat(WEAKEST_ON_THE_WORST_DAY)));
    let survived = bosses.survived().map(|[usual, top, worst]| {
        let at_the_top = if top < usual { format!(", {top} at their top roll,") } else { String::new() };
        let all = bosses.hits.len();
        format!(" It survives {usual} of {all} boss hits on a usual day{at_the_top} and {worst} on its worst.")
    });
    format!(
        "{} On the worst day one {kind} hit above {most} kills if it crits; the goal `survival` raises this.",
        survived.unwrap_or_default()
    )
}

fn notes(of_bosses: &Bosses, has_flasks: bool) -> Vec<String> {
    let worst_day = "On the worst day flasks, charms and guard skills are down, the character is shocked unless immune, \
        and each hit that can crit does. Its max hits are of the damage after the crit.";
    let uptime = "Uptime is PoB's, from the charges that come without kills, as against a lone boss.";
    let untried =
        (of_bosses.untried > 0).then(|| format!("Time ran out with {} boss skills untried.", of_bosses.untried));
    [worst_day, of_bosses.note, "PoB has figures for no other hit or beam of a boss than those listed."]
        .into_iter()
        .chain(has_flasks.then_some(uptime))
        .map(String::from)
        .chain(untried)
        .collect()
}

async fn fixes(study: &Study<'_>, aim: Aim, means: &Arc<Means>) -> Result<Vec<Row>> {
    let request =
        Request { confirm_first: false, ..character::request_within(study, &aim, FIXES_OF_EACH_KIND, means).await? };
    let filter = rares::Filter { bench_only: study.revision.game == Game::Poe1, ..rares::Filter::default() };
    let crafts = rares::rank_upgrades(&study.within(0.6), &request, &filter).await?.results;
    let near = moves::rank_additions(study, &request, &Reach { max_points: NEAR_POINTS, ..Reach::default() }).await?;
    Ok([crafts, near.results].concat())
}

pub async fn explain_defences(context: &Context, args: Args) -> Result<Defences> {
    let study = study(context, &args.build, &args.given, args.seconds()).await?;
    let revision = &study.revision;
    let figures = |all: &[Defence]| -> Figures {
        all.iter().map(|&(field, (_, name, _))| (field, revision.stat(name))).filter(|one| one.1 != 0.0).collect()
    };
    let max_hits: Vec<_> = DAMAGE_TYPES.into_iter().map(|kind| hit(revision, kind)).collect();
    let (weakest, mut answer) = weakest(&max_hits);
    let weakest = weakest.r#type;
    if revision.stat("TotalBuildDegen") > 0.0 && revision.stat("TotalNetRegen") < 0.0 {
        answer += &format!(" The build also degenerates by {} a second.", number(-revision.stat("TotalNetRegen")));
    }

    let bosses = bosses::face(&study, &study.read(bridge::review::maps()).await?.boss_skills, &[]).await?;
    answer += &worst_day(revision, &max_hits, &bosses);

    let active = study.read(bridge::review::active_flasks()).await?;
    let (immune_to, exposed_to) = flasks::immunities(&study, &active).await?;
    let notes = notes(&bosses, active.iter().any(|flask| flask.uptime_percent.is_some()));
    let means = Purse::of(args.grade).means(context, &study, &[], Usual::AsWorn).await?;
    Ok(Defences {
        answer,
        grade: means.grade,
        ehp: revision.stat(EHP),
        worst_day_ehp: revision.stat(&on_the_worst_day(EHP)),
        weakest,
        max_hits,
        bosses: bosses.hits,
        over_time: bosses.over_time,
        flasks: flasks::reliances(&study, active).await?,
        notes,
        pools: figures(&POOLS.map(|(field, name)| (field, ("", name, "")))),
        mitigation: figures(MITIGATION),
        avoidance_percent: figures(AVOIDANCE),
        recovery: figures(RECOVERY),
        immune_to,
        exposed_to,
        stun_threshold: revision.stat("StunThreshold"),
        fixes: fixes(&study, Aim { metric: Some(max_hit(weakest)), ..args.guarded() }, &means).await?,
        basis: format!(
            "Against: {}. Flasks, guard skills and conditions count as the build sets them; audit_config checks the \
             conditions. The fixes' `before` and `after` are the {} max hit.",
            revision.summary.enemy,
            weakest.to_lowercase()
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_low_resistance_is_no_weakness_where_the_max_hit_does_not_follow_it() {
        let weakest_with = |lightning: f64| {
            let rows =
                [("Physical", 5e3, 0.0), ("Fire", 4e4, 75.0), ("Cold", 4e4, 75.0), ("Lightning", lightning, -25.0)];
            let hits = rows.map(|(kind, max_hit, resistance)| Hit {
                r#type: kind,
                max_hit,
                worst_day_max_hit: max_hit,
                resistance: (kind != "Physical").then_some(resistance),
                under_cap: (resistance < 0.0).then_some(75.0 - resistance),
                over_cap: None,
                over_time: 0.0,
            });
            weakest(&hits).0.r#type
        };
        assert_eq!([8e3, 3.8e4].map(weakest_with), ["Lightning", "Physical"]);
    }
}
