//! A finished character from a skill. Each part of a build is worth little without the others, so the first of them are
//! chosen on loans: modifiers that stand in for what is still to come.

use std::sync::Arc;
use std::time::Duration;

use super::passes::Pass;
use super::{Agenda, Draft, Planner, Terms, parts, steps};
use crate::bridge;
use crate::bridge::character::{Helper, OptionKind};
use crate::character::options;
use crate::evaluate::Study;
use crate::gear::arms;
use crate::judge::{Aim, Depth, Goal, Mending, Playstyle, plans};
use crate::means::Means;
use crate::model::{
    AFFLICTIONS, CustomMod, DPS, Edit, Game, Grade, Move, Result, Revision, SetClass, Tweak, signed_percent,
};
use crate::search::{Estimator, Listing, Request, rank, scores};

pub const USUAL_LEVEL: u32 = 90;
const CLASSES_TRIED: usize = 2;
/// How much damage and defence in equal parts count beside the damage, or beside the defence, for each goal.
const FOR_DAMAGE: f64 = 0.5;
const FOR_BALANCE: f64 = 2.0;
const FOR_DEFENCE: f64 = 1.0;
const SPEED: &str = "EffectiveMovementSpeedMod";
/// With boots, and after what armour takes.
const LEAST_SPEED: f64 = 1.15;
/// Of life and energy shield, what returns each second in Path of Exile 1. In the second game that is the flask's job.
const LEAST_RECOVERY: f64 = 0.04;
/// What auras leave of the mana, for the skills that are not used over and over.
const SPARE_MANA: f64 = 0.06;
const LEAST_GAIN_OF_A_CONDITION: f64 = 0.005;
/// The share of the time for the last touches.
const FINISHING: f64 = 0.06;

pub struct Concept {
    pub skill: String,
    pub keep: Vec<String>,
    pub goal: Option<Goal>,
    pub means: Arc<Means>,
    pub seed: u32,
    pub threads: usize,
}

pub struct Created {
    pub revision: Arc<Revision>,
    /// For an ascendancy that the caller left open.
    pub reason: Option<String>,
    pub links: Vec<String>,
    pub gear: Vec<String>,
    pub passives: Vec<String>,
    pub unmeasured: Vec<String>,
    pub notes: Vec<String>,
}

/// The character in the making.
struct Workshop<'a> {
    planner: Planner<'a>,
    draft: Draft,
    /// Of the whole call.
    time: Duration,
}

/// What the tree and the gear will bring, for choosing the weapon, the ascendancy and the supports.
fn loans_of_the_tree() -> Vec<String> {
    let lines = ["200% increased Damage", "Minions deal 200% increased Damage", "100% increased maximum Life"];
    let upkeep = ["Ignore Attribute Requirements", "Regenerate 2000 Mana per second"];
    lines.into_iter().chain(upkeep).map(String::from).collect()
}

/// What the gear will bring.
fn loans_of_the_gear(level: u32) -> Vec<String> {
    let (square, defences) = (level * level, ["Armour", "Evasion Rating"]);
    let mut lines = vec![
        format!("+{} to maximum Life", 7 * level),
        format!("+{level} to maximum Mana"),
        format!("+{} to all Attributes", level / 2),
        format!("+{} to Accuracy Rating", 5 * level),
        "+140% to all Elemental Resistances".into(),
        "+60% to Chaos Resistance".into(),
        "40% increased Mana Regeneration Rate".into(),
    ];
    lines.extend(defences.map(|name| format!("+{} to {name}", square / 8 + 1)));
    lines
}

fn making(edits: impl IntoIterator<Item = Edit>) -> Move {
    Move { edits: edits.into_iter().collect(), ..Move::default() }
}

fn lending(lines: Vec<String>, edit: fn(CustomMod) -> Edit) -> Vec<Edit> {
    lines.into_iter().map(CustomMod::global).map(edit).collect()
}

impl Concept {
    fn aim(&self) -> Aim {
        let (goal, tie_break) = match self.goal {
            Some(Goal::Dps) => (None, FOR_DAMAGE),
            None | Some(Goal::Balanced) => (None, FOR_BALANCE),
            Some(Goal::Defence) => (self.goal, FOR_DEFENCE),
        };
        Aim { goal, tie_break, keep: self.keep.clone(), ..Aim::default() }
    }

    /// The edits that put plain weapons in its hands, and have PoB show the skill as it is played.
    async fn arming(&self, skilled: &Study<'_>) -> Result<Vec<Edit>> {
        let aim = Aim { guards: Some(false), mending: Mending::Everything, keep: Vec::new(), ..self.aim() };
        let mut edits = arms::choose(skilled, &aim).await?;
        let mut armed = skilled.after(&edits).await?;
        if armed.revision.stat(DPS) <= 0.0 {
            let request = Request::new(&armed, &Aim { guards: Some(false), ..Aim::default() }, 1).await?;
            if let Ok(found) = options::rank_options(&armed, &request, OptionKind::Minion, None, None).await {
                edits.extend(found.ranking.results.into_iter().flat_map(|row| row.advice.edits));
                armed = skilled.after(&edits).await?;
            }
        }
        let style = Playstyle::of(&armed.revision);
        if style.lead().is_none_or(|lead| lead.dps <= 0.0) {
            let skill = &armed.revision.summary.main_skill.name;
            refuse!("PoB calculates no damage for {skill} by itself, so no build can be made around it.");
        }
        edits.extend(style.lead_as_main());
        Ok(edits)
    }

    /// The edit for the ascendancy whose passives give the skill the most, and the same in words.
    async fn choose_ascendancy(&self, armed: &Study<'_>, classes: &[String]) -> Result<(Edit, String)> {
        let (level, mut found) = (armed.revision.summary.level, Vec::new());
        let loans = lending([loans_of_the_tree(), loans_of_the_gear(level)].concat(), Edit::AddCustomMod);
        for class in classes.iter().take(CLASSES_TRIED) {
            let class = Edit::SetClass(SetClass { class: class.clone() });
            let study = armed.after(&[&[class], &loans[..]].concat()).await?;
            let request = Request::new(&study, &Aim { keep: Vec::new(), ..self.aim() }, 1).await?;
            // A levelling character is chosen for the ascendancy that it will have.
            let moves =
                options::candidates(&study, &request, OptionKind::Ascendancy, None, Some(USUAL_LEVEL)).await?.moves;
            let variants: Vec<_> = moves.iter().map(Move::variant).collect();
            let outcomes = study.calculate(&request.judge, Depth::Character, &variants, f64::INFINITY).await?;
            for (change, values) in moves.iter().zip(&outcomes).filter_map(|(one, made)| Some((one, made.values()?))) {
                let (worth, gain) = (request.judge.standing(values).worth, request.judge.gain(values));
                found.push((worth, change.name.clone(), gain, 2.0 * request.judge.balance(values) - gain));
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = std::collections::HashSet::new();
        found.retain(|(_, name, ..)| seen.insert(name.clone()));
        let said = |(_, name, first, second): &(f64, String, f64, f64)| {
            let [first, second] = [first, second].map(|gain| signed_percent(gain.exp_m1() * 100.0));
            let (damage, defence) = if self.goal == Some(Goal::Defence) { (second, first) } else { (first, second) };
            format!("{name} {damage} damage and {defence} defence")
        };
        let Some(best) = found.first() else { refuse!("No ascendancy was found for that skill. Name one.") };
        let reason = format!(
            "Of the {} ascendancies whose classes suit the gem, its passives give the bare skill the most: {}.",
            found.len(),
            found.iter().take(3).map(said).collect::<Vec<_>>().join("; ")
        );
        Ok((Edit::SetClass(SetClass { class: best.1.clone() }), reason))
    }
}

/// `blank` is a character with nothing but its level, and perhaps its ascendancy.
pub async fn create(blank: &Study<'_>, concept: Concept) -> Result<Created> {
    let time = blank.timed.time_left().unwrap_or_default();
    let (opening, mut reason) = (blank.read(bridge::character::opening(&concept.skill, &concept.keep)).await?, None);
    // Passives wait for the class.
    let (passives, others): (Vec<_>, Vec<_>) = opening.edits.into_iter().partition(Edit::is_of_the_tree);
    let mut skilled = blank.after(&others).await?;
    if blank.revision.summary.ascendancy.is_none() {
        let armed = skilled.after(&concept.arming(&skilled).await?).await?;
        let (edit, words) = concept.choose_ascendancy(&armed, &opening.classes).await?;
        (skilled, reason) = (skilled.after(&[edit]).await?, Some(words));
    }
    let skilled = skilled.after(&passives).await?;
    let first =
        Draft::new(skilled.revision.clone(), skilled.read(bridge::character::profile()).await?, Default::default());
    let arming = making(concept.arming(&skilled).await?);
    let Some(mut armed) = first.after(&skilled, &[arming]).await? else {
        refuse!("No weapon was found for that skill.")
    };
    armed.anchor = plans::for_a_new_character(&armed.revision).into();

    let (aim, Concept { means, seed, threads, .. }) = (concept.aim(), concept);
    let links = match (armed.revision.game, means.grade) {
        (Game::Poe1, Grade::Campaign) => Some(if armed.revision.summary.level < 25 { 3 } else { 4 }),
        (Game::Poe2, Grade::Campaign) => Some(3),
        (_, Grade::Starter) => Some(5),
        _ => None,
    };
    let planner = Planner {
        study: Study { job: skilled.job.clone().with_progress(|_| {}), ..skilled },
        most_points: armed.revision.summary.points.available,
        start: armed.clone(),
        terms: Terms { aim, means, areas: Vec::new(), max_respec: None, seed, threads },
        is_new: true,
        links,
    };
    let mut workshop = Workshop { planner, draft: armed, time };
    workshop.lay_out().await?;
    workshop.equip().await?;
    workshop.refine().await?;
    workshop.hand_over(&first, reason).await
}

impl Workshop<'_> {
    fn study(&self) -> Study<'_> {
        self.planner.study_of(&self.draft, self.time / 10)
    }

    async fn make(&mut self, changes: &[Move]) -> Result<()> {
        if changes.iter().any(|change| !change.edits.is_empty()) {
            let edits = Move::joined(changes).edits;
            let study = &self.planner.study;
            let revision = study.workspace.preview(&self.draft.revision, &edits, &study.job).await?.after;
            self.draft = self.draft.made_into(study, revision, changes).await?;
        }
        Ok(())
    }

    /// For this share of the call's time, and whatever it gives.
    async fn run(&mut self, pass: Pass, share: f64) -> Result<()> {
        let (study, began) = (&self.planner.study, std::time::Instant::now());
        let spent = self.time.saturating_sub(study.timed.time_left().unwrap_or_default());
        study.timed.report(
            &format!("Choosing {}", pass.name()),
            spent.as_millis() as u64,
            self.time.as_millis() as u64,
        );
        if pass.is_open(&self.planner, &self.draft)
            && let Some(next) = pass.run(&self.planner, &self.draft, self.time.mul_f64(share)).await?.draft
        {
            self.draft = next;
        }
        let (dps, ehp) = (self.draft.revision.stat(DPS), self.draft.revision.stat(crate::model::EHP));
        tracing::debug!(pass = pass.name(), took = began.elapsed().as_secs_f64(), dps, ehp, "pass");
        Ok(())
    }

    fn require(&mut self, metric: &str, least: f64) {
        Arc::make_mut(&mut self.draft.anchor).floors.insert(metric.to_owned(), least);
    }

    /// The weapon, the ascendancy, the link and the tree.
    async fn lay_out(&mut self) -> Result<()> {
        let (level, game) = (self.draft.revision.summary.level, self.draft.revision.game);
        let loans = [loans_of_the_tree(), loans_of_the_gear(level)].concat();
        self.make(&[making(lending(loans, Edit::AddCustomMod))]).await?;
        self.run(Pass::Weapon, 0.05).await?;
        self.run(Pass::Options(OptionKind::Ascendancy), 0.05).await?;
        self.run(Pass::Link(self.draft.revision.summary.main_skill.group.unwrap_or(1)), 0.07).await?;
        let pool = self.draft.revision.stat("Life");
        self.make(&[making(lending(loans_of_the_tree(), Edit::RemoveCustomMod))]).await?;
        if game == Game::Poe1 && self.draft.revision.summary.stage.act.is_none() {
            plans::require_recovery(Arc::make_mut(&mut self.draft.anchor), LEAST_RECOVERY * pool);
        }
        self.run(Pass::Tree, 0.17).await?;
        self.make(&[making(lending(loans_of_the_gear(level), Edit::RemoveCustomMod))]).await
    }

    /// The gear, the flasks, and the skills beside the main one.
    async fn equip(&mut self) -> Result<()> {
        self.require(SPEED, if self.draft.revision.summary.stage.act.is_some() { 1.05 } else { LEAST_SPEED });
        self.run(Pass::RaresAfresh, 0.2).await?;
        let mut changes = self.study().read(bridge::character::first_flasks()).await?;
        for role in [Helper::Curse, Helper::Guard, Helper::Travel] {
            changes.extend(self.helper(role).await?);
        }
        self.make(&changes).await?;
        let (speed, mana) = (self.draft.revision.stat(SPEED), self.draft.revision.stat("Mana"));
        self.require(SPEED, 0.98 * speed);
        if self.draft.revision.game == Game::Poe1 {
            self.require("ManaUnreserved", SPARE_MANA * mana);
            self.require("FreezeAvoidChance", 100.0);
            self.run(Pass::Options(OptionKind::Pantheon), 0.03).await?;
        }
        self.run(Pass::Auras, 0.05).await?;
        for name in
            AFFLICTIONS.map(|name| format!("{name}AvoidChance")).into_iter().chain(["CorruptedBloodImmunity".into()])
        {
            let (now, whole) = (self.draft.revision.stat(&name), if name.ends_with("Chance") { 100.0 } else { 1.0 });
            self.require(&name, if now >= whole { whole } else { 0.0 });
        }
        self.settle().await
    }

    /// The best gem for the role that the character can use.
    async fn helper(&self, role: Helper) -> Result<Option<Move>> {
        let study = self.study();
        let mut moves = study.read(bridge::character::helpers(role)).await?;
        moves.retain(|change| self.planner.terms.means.affords(&change.buys));
        if let Helper::Travel = role {
            return Ok(moves.into_iter().next());
        }
        let goal = matches!(role, Helper::Guard).then_some(Goal::Defence);
        let request = Request::new(&study, &Aim { goal, ..Aim::default() }, 1).await?;
        let ranking = rank(&study, &Request { confirm_first: false, ..request.listing(Listing::Gains) }, moves).await?;
        Ok(ranking.results.into_iter().next().map(|row| row.change))
    }

    /// Gives each gem an item, and has PoB count what the build keeps up, and nothing else.
    async fn settle(&mut self) -> Result<()> {
        let study = self.study();
        let (within_reach, unsourced) = study.read(bridge::character::conditions_within_reach()).await?;
        let tick = |key: &String| Move {
            probe: vec![Tweak::Config { key: key.clone(), value: Some(true.into()) }],
            ..making([Edit::set_config(key, true)])
        };
        let request = Request::new(&study, &Aim::default(), 1).await?;
        let ticks: Vec<_> = within_reach.iter().map(tick).collect();
        let scored = scores(&study, &request, &ticks).await?.best_first.into_iter();
        let mut changes: Vec<_> =
            scored.filter(|one| one.1 >= LEAST_GAIN_OF_A_CONDITION).map(|one| one.0.clone()).collect();
        changes.push(making(unsourced.iter().map(|key| Edit::set_config(key, serde_json::Value::Null))));
        changes.push(making(study.read(bridge::character::seats()).await?));
        self.make(&changes).await
    }

    /// As `optimize_build` would, in the time that is left.
    async fn refine(&mut self) -> Result<()> {
        self.planner.start = self.draft.clone();
        let left =
            self.planner.study.timed.time_left().unwrap_or_default().saturating_sub(self.time.mul_f64(FINISHING));
        let mut agenda = Agenda::new(&self.planner, self.draft.clone());
        agenda.work(&self.planner, left).await?;
        self.draft = agenda.best;
        self.settle().await
    }

    /// Makes the character afresh from `first`, so that it owns nothing of what was tried on the way.
    async fn hand_over(mut self, first: &Draft, reason: Option<String>) -> Result<Created> {
        let judge = self.planner.judge(&self.draft)?;
        self.planner.start = first.clone();
        let draft = steps::recoloured(&self.planner, &self.draft).await?;
        let edits = Move::joined(&parts::between(first, &draft)).edits;
        self.draft = first.clone();
        self.make(&[making(edits)]).await?;
        let Draft { revision, profile, .. } = &self.draft;

        let short = judge.verdict(&judge.read(&revision.stats), &Move::default()).unmet();
        let mut notes = Vec::from_iter((!short.is_empty()).then(|| format!("Not reached: {}.", short.join("; "))));
        let (immune, exposed): (Vec<_>, Vec<_>) =
            AFFLICTIONS.into_iter().partition(|name| revision.stat(&format!("{name}AvoidChance")) >= 100.0);
        let listed = |names: Vec<&str>| if names.is_empty() { "none".into() } else { names.join(", ").to_lowercase() };
        notes.push(format!("With its flasks up it avoids: {}. Still open: {}.", listed(immune), listed(exposed)));
        let link = |group: &crate::model::profile::Group| {
            let gems = group.gems.iter().map(|gem| gem.label()).collect::<Vec<_>>().join(", ");
            group.slot.as_ref().map_or(gems.clone(), |slot| format!("{slot}: {gems}"))
        };
        let worn = profile
            .gear
            .iter()
            .filter_map(|worn| Some(format!("{}: {}", worn.slot, parts::in_words(worn.item.as_ref()?))));
        let landmarks = profile.nodes.iter().filter(|node| ["Ascendancy", "Keystone"].contains(&node.kind.as_str()));
        Ok(Created {
            revision: revision.clone(),
            reason,
            links: profile.groups.iter().map(link).collect(),
            gear: worn.collect(),
            passives: landmarks.map(|node| node.name.clone()).collect(),
            unmeasured: self.study().read(bridge::character::uncalculated_lines()).await?,
            notes,
        })
    }
}
