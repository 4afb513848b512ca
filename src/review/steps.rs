//! What to do next. Each step is the best safe row of one ranking, measured alone on the build as it is configured.

use std::sync::Arc;

use serde::Serialize;

use super::score::{Area, Assessment};
use crate::bridge::character::OptionKind;
use crate::bridge::gems::Wanted;
use crate::bridge::tree::Reach;
use crate::character::gaps::Needs;
use crate::character::{self, options};
use crate::evaluate::Study;
use crate::gear::{anoints, rares, uniques};
use crate::gems::link::{self, Appraised};
use crate::gems::upgrades;
use crate::judge::Aim;
use crate::means::Means;
use crate::model::{Advice, EHP, ErrorKind, Game, Result, change_percent, is_infinite, max_hit, rounded};
use crate::search::{Ranking, Request, Row, rank};
use crate::tree::moves;

/// Less is not worth a player's time.
const LEAST_GAIN_PERCENT: f64 = 1.0;
const STEPS_WANTED: usize = 3;
const FARTHEST_PASSIVE: u32 = 4;
/// Chaos resistance is seldom capped, so advice aims at this much more, about one good suffix.
const CHAOS_SUFFIX: f64 = 30.0;

/// Where steps are looked for, the cheapest to find and to follow first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Source {
    Gaps,
    GemLevels,
    Support,
    Craft,
    Anoint,
    Passive,
    ChaosResistance,
    Aura,
    Affix,
    Jewel,
    Unique,
}

/// How far the search goes once it has three steps.
#[derive(Clone, Copy, PartialEq)]
pub enum Thoroughness {
    Quick,
    /// Through all that costs a player little.
    Full,
    Deep,
}

#[derive(Default, Serialize)]
pub struct Step {
    pub step: String,
    pub metric: Option<String>,
    pub before: Option<f64>,
    pub after: Option<f64>,
    pub gain_percent: Option<f64>,
    pub worse: Vec<String>,
    /// The tool that goes further.
    pub tool: Option<&'static str>,
    #[serde(flatten)]
    pub advice: Advice,
    /// It mends a fault, so it comes before any gain.
    #[serde(skip)]
    pub urgent: bool,
}

#[derive(Default)]
pub struct Steps {
    pub list: Vec<Step>,
    /// The time ran out before every candidate was tried.
    pub ran_out: bool,
}

struct Finder<'a> {
    assessment: &'a Assessment<'a>,
    aim: Aim,
    for_damage: Request,
    for_defence: Request,
    ran_out: bool,
}

impl Step {
    #[must_use]
    pub fn moving(self, metric: &str, before: f64, after: f64) -> Self {
        let gain_percent = change_percent(before, after);
        Self { metric: Some(metric.into()), before: Some(before), after: Some(after), gain_percent, ..self }
    }
}

pub async fn find<'a>(
    study: &Study<'_>,
    assessment: &'a Assessment<'a>,
    aim: &Aim,
    means: &Arc<Means>,
    thoroughness: Thoroughness,
) -> Result<Steps> {
    use Source::*;
    let request = async |aim: Aim| {
        Result::Ok(Request { confirm_first: false, ..character::request_within(study, &aim, 1, means).await? })
    };
    let for_damage = request(aim.clone()).await?;
    let for_defence = if study.revision.stat(EHP) > 0.0 {
        request(Aim { metric: Some(EHP.into()), ..aim.clone() }).await?
    } else {
        for_damage.clone()
    };
    let (mut finder, mut list) =
        (Finder { assessment, aim: aim.clone(), for_damage, for_defence, ran_out: false }, Vec::new());
    for source in [Gaps, GemLevels, Support, Craft, Anoint, Passive, ChaosResistance, Aura, Affix, Jewel, Unique] {
        let is_due = match thoroughness {
            Thoroughness::Quick => false,
            Thoroughness::Full => source <= ChaosResistance,
            Thoroughness::Deep => true,
        };
        if list.len() >= STEPS_WANTED && !is_due {
            break;
        } else if study.timed.should_stop() {
            finder.ran_out = true;
            break;
        }
        match finder.step(&study.within(0.6), source).await {
            // The build has nothing of that kind to change.
            Err(error) if error.kind == ErrorKind::Input => {}
            step => list.extend(step?),
        }
    }
    list.sort_by_key(|step: &Step| (!step.urgent, step.gain_percent.map_or(0, |gain| -rounded(gain))));
    Ok(Steps { list, ran_out: finder.ran_out })
}

impl Finder<'_> {
    async fn step(&mut self, study: &Study<'_>, source: Source) -> Result<Option<Step>> {
        let is_frail = self.assessment.area(Area::Defence) < self.assessment.area(Area::Offence);
        let mut request = match source {
            Source::Craft => &self.for_defence,
            Source::Anoint | Source::Passive if is_frail => &self.for_defence,
            _ => &self.for_damage,
        }
        .clone();
        let of_kind = async |kind| Result::Ok(options::rank_options(study, &request, kind, None, None).await?.ranking);
        let (verb, tool, ranking) = match source {
            Source::Gaps | Source::ChaosResistance => return self.close_gaps(study, source).await,
            Source::GemLevels => {
                let link = link::require(study, Wanted { present_only: true, ..Wanted::default() }).await?;
                let raised =
                    upgrades::together(&upgrades::worthwhile(study, &link, &request.judge, &request.means).await?);
                (
                    "Raise",
                    "optimize_skills",
                    rank(study, &request, Vec::from_iter((!raised.edits.is_empty()).then_some(raised))).await?,
                )
            }
            Source::Support => {
                let link = link::require(study, Wanted::within(&request.means)).await?;
                ("Link", "optimize_skills", Appraised::new(study, &link, &mut request).await?.rank_all(&request).await?)
            }
            Source::Craft | Source::Affix => {
                let filter = rares::Filter { bench_only: source == Source::Craft, ..rares::Filter::default() };
                (
                    if filter.bench_only { "Craft" } else { "Get" },
                    "rank_gear_upgrades",
                    rares::rank_upgrades(study, &request, &filter).await?,
                )
            }
            Source::Anoint => ("Anoint", "rank_anoints", anoints::rank_anoints(study, &request, None).await?.0),
            Source::Passive => {
                let reach = Reach { max_points: FARTHEST_PASSIVE, ..Reach::default() };
                let tool =
                    if request.judge.free_points() > 2 { "auto_allocate_passives" } else { "optimize_passive_tree" };
                ("Take", tool, moves::rank_additions(study, &request, &reach).await?)
            }
            Source::Aura if study.revision.game == Game::Poe2 => {
                ("Use", "rank_options", of_kind(OptionKind::Spirit).await?)
            }
            Source::Aura => ("Use", "rank_options", of_kind(OptionKind::Aura).await?),
            Source::Jewel => ("Socket", "rank_options", of_kind(OptionKind::Jewel).await?),
            Source::Unique => {
                ("Wear", "optimize_gear", uniques::rank_uniques(study, &request, &Default::default()).await?)
            }
        };
        let Ranking { results, incomplete, .. } = ranking;
        self.ran_out |= incomplete.is_some();
        let worthwhile =
            results.into_iter().find(|row| row.gain_percent.is_some_and(|gain| gain >= LEAST_GAIN_PERCENT));
        Ok(worthwhile.map(|row| Step {
            step: in_words(verb, &row),
            metric: Some(request.judge.shown().into()),
            before: Some(row.before),
            after: Some(row.after),
            gain_percent: row.gain_percent,
            worse: row
                .worse
                .into_iter()
                .chain(row.change.unmeasured_lost.iter().map(|lost| format!("loses {lost}, which is unmeasured")))
                .collect(),
            tool: Some(tool),
            advice: row.advice,
            urgent: false,
        }))
    }

    /// The plan of `fix_gaps`, if it is safe.
    async fn close_gaps(&self, study: &Study<'_>, source: Source) -> Result<Option<Step>> {
        let (before, have) = (&study.revision.stats, study.revision.stat("ChaosResist"));
        let mut needs = Needs::of(study, None).await?;
        if source == Source::ChaosResistance {
            let lags =
                self.assessment.measures.iter().any(|one| one.name == "chaos_max_hit" && one.value < one.typical);
            let is_wanted = lags && have < CHAOS_SUFFIX && !is_infinite(study.revision.stat(&max_hit("Chaos")));
            needs.chaos_resistance = (is_wanted && needs.gaps(before).is_empty()).then_some(have + CHAOS_SUFFIX);
        }
        if needs.gaps(before).is_empty() || (source == Source::ChaosResistance && needs.chaos_resistance.is_none()) {
            return Ok(None);
        }
        let (optimum, repairs) = needs.close(study, self.aim.clone(), None, self.for_damage.means.grade).await?;
        let (after, Some(row)) = (&optimum.change.after, optimum.best.filter(|row| row.verdict.is_safe())) else {
            return Ok(None);
        };
        let (aim, metric) = match source {
            Source::ChaosResistance => ("Raise chaos resistance", max_hit("Chaos")),
            _ if needs.gaps(&after.stats).is_empty() => ("Close the resistance and attribute gaps", EHP.into()),
            _ => ("Narrow the resistance and attribute gaps", EHP.into()),
        };
        let changes: Vec<_> = repairs.iter().map(ToString::to_string).collect();
        let (step, urgent) = (format!("{aim}. {}", changes.join("; ")), source == Source::Gaps);
        let step =
            Step { step, worse: row.worse, tool: Some("fix_gaps"), advice: row.advice, urgent, ..Step::default() };
        Ok(Some(step.moving(&metric, study.revision.stat(&metric), after.stat(&metric))))
    }
}

/// Such as `Craft +40 to maximum Life (Boots), in place of +20 to Strength`.
fn in_words(verb: &str, row: &Row) -> String {
    let details = &row.details;
    let points = details
        .points
        .filter(|&points| points > 0)
        .map(|points| format!("{points} point{}", if points == 1 { "" } else { "s" }));
    let asides = [details.slot.clone(), details.variant.clone(), details.recipe.clone(), points, details.stats.clone()];
    let asides = asides.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let mut words =
        if asides.is_empty() { format!("{verb} {}", row.name) } else { format!("{verb} {} ({asides})", row.name) };
    words.extend(details.replaces.iter().map(|old| format!(", in place of {old}")));
    words.extend(details.repairs.iter().map(|repair| format!(". Also {repair}")));
    words
}
