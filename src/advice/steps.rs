//! What to do next. Each step is measured alone, on the build as it is configured.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::candidate::{Candidate, Row};
use super::costs::{self, Costs, change_percent, max_hit, stat};
use super::links::upgrades::{self, Upgrade};
use super::links::{Link, Wanted, plan};
use super::objective::{Aim, Objective, is_infinite, log_ratio, rounded};
use super::passives::{self, Reach};
use super::ranking::{Ranking, Rules, rank};
use super::score::{Area, Assessment};
use super::study::Study;
use super::{gaps, rares};
use crate::evaluate::{Tweak, Variant};
use crate::judge::ELEMENTS;
use crate::model::{DPS, Edit, Result};

const EHP: &str = "TotalEHP";
/// Less is not worth a player's time.
const LEAST_GAIN_PERCENT: f64 = 1.0;
/// The first of this many rows that is a plain gain becomes the step.
const ROWS: usize = 4;
const FARTHEST_PASSIVE: u32 = 4;
/// Chaos resistance is seldom capped, so advice aims at this much more, about one good suffix.
const CHAOS_SUFFIX: f64 = 30.0;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Depth {
    /// A few calculations.
    Quick,
    /// Scans too: a support, and what fills a free point, affix or anointment.
    Full,
    /// Also what replaces a craft or an anointment.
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
    pub edits: Vec<Edit>,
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

#[derive(Deserialize)]
struct Anoints {
    candidates: Vec<Candidate>,
    current: Vec<String>,
}

impl Step {
    pub fn new(step: String, tool: &'static str) -> Self {
        Self { step, tool: Some(tool), ..Self::default() }
    }

    #[must_use]
    pub fn moving(self, metric: &str, before: f64, after: f64) -> Self {
        let gain_percent = change_percent(before, after);
        Self { metric: Some(metric.into()), before: Some(before), after: Some(after), gain_percent, ..self }
    }

    fn is_worthwhile(&self) -> bool {
        self.gain_percent.is_some_and(|gain| gain >= LEAST_GAIN_PERCENT)
    }
}

fn maximise(study: &Study, metric: &str) -> Result<Objective> {
    Objective::new(&Aim { metric: Some(metric.into()), ..Aim::default() }, &study.revision)
}

pub async fn find(study: &Study<'_>, assessment: &Assessment<'_>, depth: Depth) -> Result<Steps> {
    let search = depth > Depth::Quick;
    let mut steps = Steps::default();
    let standard = gaps::Standard::of(study, None).await?;
    let repair = if search { repair(study, standard).await? } else { None };
    steps.list.extend(match repair {
        Some(step) => vec![step],
        None => open_gaps(study, standard).await?,
    });
    steps.list.extend(chaos_resistance(study, assessment).await?);
    let link = Link::read(study, &Wanted { present_only: !search, ..Wanted::default() }).await?;
    if let Some(link) = &link {
        steps.list.extend(gem_upgrades(study, link).await?);
    }
    if search {
        let weaker = if assessment.area(Area::Offence) <= assessment.area(Area::Defence) { DPS } else { EHP };
        steps.take_passive(study, weaker).await?;
        steps.swap_support(study, link.as_ref()).await?;
        steps.craft(study, depth).await?;
        steps.anoint(study, weaker, depth).await?;
    }
    steps.point_onward(assessment, link.as_ref());
    steps.list.sort_by_key(|step| (!step.urgent, step.gain_percent.map_or(0, |gain| -rounded(gain))));
    Ok(steps)
}

/// What more of a resistance would do for that max hit.
async fn more_resistance(study: &Study<'_>, kind: &str, amount: f64, step: Step) -> Result<Step> {
    let (metric, lines) = (max_hit(kind), vec![format!("+{amount:.0}% to {kind} Resistance")]);
    let after = study.measure_one(Variant::Probe(vec![Tweak::Mods { lines }]), std::slice::from_ref(&metric)).await?;
    Ok(step.moving(&metric, study.revision.stat(&metric), after[&metric]))
}

async fn open_gaps(study: &Study<'_>, standard: gaps::Standard) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for gap in standard.gaps(&study.revision.stats) {
        let missing = gap.need - gap.have;
        let step = |text| Step { urgent: true, ..Step::new(text, "fix_gaps") };
        match ELEMENTS.iter().find(|element| gap.stat.starts_with(**element)) {
            Some(element) => {
                let text = format!("Cap {} resistance with {missing:.0}% more", element.to_lowercase());
                let step = more_resistance(study, element, missing, step(text)).await?;
                // Some builds take the element as another, or have the resistance fixed.
                steps.extend(step.is_worthwhile().then_some(step));
            }
            None => {
                let text = format!("Get {missing:.0} more {} to meet requirements", gap.stat);
                steps.push(step(text).moving(
                    &gap.stat[..if gap.stat == "Omniscience" { 4 } else { 3 }],
                    gap.have,
                    gap.need,
                ));
            }
        }
    }
    Ok(steps)
}

/// The plan of `fix_gaps`, if it closes every gap with the points that there are.
async fn repair(study: &Study<'_>, standard: gaps::Standard) -> Result<Option<Step>> {
    let before = &study.revision.stats;
    if standard.gaps(before).is_empty() {
        return Ok(None);
    }
    let plan = gaps::plan(&within(study, 0.4), standard, None).await?;
    if plan.edits.is_empty() || plan.points > passives::free_points(study) as usize {
        return Ok(None);
    }
    let after = study.measure_one(Variant::Edits(plan.edits.clone()), &costs::metrics()).await?;
    let changes: Vec<_> = plan.steps.iter().map(|step| format!("{} on {}", step.change, step.place)).collect();
    let text = format!("Close the resistance and attribute gaps: {}", changes.join("; "));
    let step = Step {
        worse: Costs::between(before, &after).worse,
        edits: plan.edits,
        urgent: true,
        ..Step::new(text, "fix_gaps")
    };
    Ok(standard.gaps(&after).is_empty().then(|| step.moving(EHP, stat(before, EHP), after[EHP])))
}

async fn chaos_resistance(study: &Study<'_>, assessment: &Assessment<'_>) -> Result<Option<Step>> {
    let lags = assessment.measures.iter().any(|one| one.name == "chaos_max_hit" && one.value < one.typical);
    let have = study.revision.stat("ChaosResist");
    if !lags || have >= CHAOS_SUFFIX || is_infinite(study.revision.stat(&max_hit("Chaos"))) {
        return Ok(None);
    }
    let text = format!("Raise chaos resistance from {have:.0}% to {:.0}%", have + CHAOS_SUFFIX);
    let step = more_resistance(study, "Chaos", CHAOS_SUFFIX, Step::new(text, "fix_gaps")).await?;
    Ok(step.is_worthwhile().then_some(step))
}

/// A step that raises DPS. `probe` stands in for the edits, unless the what-if calculator is off for this build.
async fn for_damage(study: &Study<'_>, text: String, probe: Option<Variant>, edits: Vec<Edit>) -> Result<Step> {
    let before = &study.revision.stats;
    let is_exact = rounded(log_ratio(stat(before, DPS), study.baseline(&[DPS.into()]).await?[DPS])) == 0;
    let variant = probe.filter(|_| is_exact).unwrap_or_else(|| Variant::Edits(edits.clone()));
    let after = study.measure_one(variant, &costs::metrics()).await?;
    let step = Step { worse: Costs::between(before, &after).worse, edits, ..Step::new(text, "optimize_skills") };
    Ok(step.moving(DPS, stat(before, DPS), after[DPS]))
}

async fn gem_upgrades(study: &Study<'_>, link: &Link) -> Result<Option<Step>> {
    let upgrades = upgrades::worthwhile(study, link, &maximise(study, DPS)?).await?;
    if upgrades.is_empty() {
        return Ok(None);
    }
    let text = format!("Raise {}", upgrades.iter().map(Upgrade::label).collect::<Vec<_>>().join(", "));
    let probe = Variant::Probe(upgrades.iter().map(Upgrade::tweak).collect());
    let step = for_damage(study, text, Some(probe), upgrades.iter().map(Upgrade::edit).collect()).await?;
    Ok(step.is_worthwhile().then_some(step))
}

fn rules(study: &Study, metric: &str) -> Result<Rules> {
    Ok(Rules { confirm_first: false, ..Rules::new(maximise(study, metric)?, ROWS) })
}

/// The study with this share of the time that is left.
fn within<'a>(study: &Study<'a>, share: f64) -> Study<'a> {
    Study { timed: study.share(share), ..study.clone() }
}

impl Steps {
    async fn take_passive(&mut self, study: &Study<'_>, metric: &str) -> Result<()> {
        let reach = Reach { max_points: passives::free_points(study).min(FARTHEST_PASSIVE), ..Reach::default() };
        let mut near = passives::additions(study, &reach).await?;
        // A keystone is a decision, and giving anything up needs the tree optimiser's guards.
        near.retain(|candidate| candidate.details.kind.is_none() && candidate.details.replaces.is_none());
        if !near.is_empty() {
            let ranking = rank(&within(study, 0.3), &Rules { per_point: true, ..rules(study, metric)? }, near).await?;
            self.take(ranking, metric, "optimize_passive_tree", |row| {
                let (stats, points) =
                    (row.details.stats.as_deref().unwrap_or_default(), row.details.points.unwrap_or(1));
                format!("Spend {points} point{} on {} ({stats})", if points == 1 { "" } else { "s" }, row.name)
            });
        }
        Ok(())
    }

    async fn swap_support(&mut self, study: &Study<'_>, link: Option<&Link>) -> Result<()> {
        let Some(link) = link.filter(|link| link.group.is_some()) else { return Ok(()) };
        let (swap, ran_out) = plan::best_swap(&within(study, 0.6), link, &maximise(study, DPS)?).await?;
        self.ran_out |= ran_out;
        let Some(plan::Swap { new, old, loses_unmeasured, probe, edits }) = swap else { return Ok(()) };
        let text = match &old {
            Some(old) => format!("Replace {old} with {new} in the main link"),
            None => format!("Add {new} to the main link"),
        };
        let mut step = for_damage(study, text, probe, edits).await?;
        step.worse
            .extend(old.filter(|_| loses_unmeasured).map(|old| format!("loses what {old} does, which is unmeasured")));
        self.list.extend(step.is_worthwhile().then_some(step));
        Ok(())
    }

    async fn craft(&mut self, study: &Study<'_>, depth: Depth) -> Result<()> {
        let filter = rares::Filter { bench_only: true, ..rares::Filter::default() };
        let worn = rares::list(study, &filter).await?.into_iter().flat_map(|rare| rare.affixes);
        let exclude = worn.filter(|affix| affix.crafted && depth < Depth::Deep).map(|affix| affix.text).collect();
        let ranking =
            rares::rank_upgrades(&within(study, 0.5), &Rules { exclude, ..rules(study, EHP)? }, &filter).await?;
        self.take(ranking, EHP, "optimize_gear", |row| {
            let old = row.details.replaces.as_ref().map(|old| format!(", in place of \"{old}\"")).unwrap_or_default();
            format!("Craft \"{}\" on {}{old}", row.name, row.details.slot.as_deref().unwrap_or_default())
        });
        Ok(())
    }

    async fn anoint(&mut self, study: &Study<'_>, metric: &str, depth: Depth) -> Result<()> {
        let Anoints { candidates, current } = study.read("analyse.anoints.candidates", json!({})).await?;
        if current.is_empty() || depth == Depth::Deep {
            let old = current.first().map(|old| format!(", in place of {old}")).unwrap_or_default();
            self.take(rank(study, &rules(study, metric)?, candidates).await?, metric, "rank_anoints", |row| {
                format!("Anoint {} ({}){old}", row.name, row.details.recipe.as_deref().unwrap_or_default())
            });
        }
        Ok(())
    }

    /// Takes the best row that makes nothing worse. Trade-offs are for the rankings themselves.
    fn take(&mut self, ranking: Ranking, metric: &str, tool: &'static str, words: impl Fn(&Row) -> String) {
        self.ran_out |= ranking.incomplete.is_some();
        let sound = ranking
            .results
            .into_iter()
            .filter(|row| row.breaks.is_empty() && row.worse.is_empty() && row.unconfirmed.is_none());
        let mut steps = sound.map(|row| {
            let step = Step::new(words(&row), tool).moving(metric, row.before, row.after);
            let lost = row.unmeasured.into_iter().filter(|line| line.starts_with("loses"));
            Step { worse: lost.collect(), edits: row.edits, ..step }
        });
        self.list.extend(steps.find(Step::is_worthwhile));
    }

    /// Steps that only a longer search can spell out.
    fn point_onward(&mut self, assessment: &Assessment, link: Option<&Link>) {
        let points = &assessment.standard.survey.points;
        let unspent = points.available - points.used;
        if unspent > 0 {
            let text = format!("Spend the free passive points: {unspent} of {}", points.available);
            self.list.push(Step { urgent: unspent > 2, ..Step::new(text, "auto_allocate_passives") });
        }
        if let Some(link) = link.filter(|link| link.free > 0) {
            let text = format!("Fill the free sockets linked to {}: {}", link.name, link.free);
            self.list.push(Step::new(text, "optimize_skills"));
        }
        let areas = [
            (Area::Gear, "Upgrade the gear", "optimize_gear"),
            (Area::Passives, "Rework the tree", "optimize_passive_tree"),
            (Area::Skills, "Rework the main link", "optimize_skills"),
        ];
        let (area, text, tool) = areas.into_iter().min_by_key(|one| rounded(assessment.area(one.0))).expect("three");
        self.list
            .push(Step::new(format!("{text}, which has the lowest sub-score, {:.2}", assessment.area(area)), tool));
    }
}
