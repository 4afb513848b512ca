//! The order in which a new character gets its parts. The first are chosen on loans.

use std::sync::Arc;
use std::time::Duration;

use super::creation::USUAL_LEVEL;
use super::draft::making;
use super::loans::{self, lending};
use super::passes::Pass;
use super::{Agenda, Area, Draft, Planner, Terms, boons, parts, steps};
use crate::bridge;
use crate::bridge::character::{Helper, OptionKind};
use crate::character::refit::OF_BOOTS;
use crate::evaluate::Study;
use crate::gear::rares;
use crate::judge::{Aim, Goal, Playstyle, USUAL_CAP, plans};
use crate::model::profile::{Group, Worn};
use crate::model::{DPS, EHP, ELEMENTS, Edit, Game, Grade, Move, Result, SPEED, SetGem, max_hit};
use crate::review::score::Reference;
use crate::search::{Listing, Request, rank};

/// Of life and energy shield, what returns each second in Path of Exile 1. In the second game that is the flask's job.
const LEAST_RECOVERY: f64 = 0.04;
const NET_REGENERATION: &str = "TotalNetRegen";
/// What auras leave of the mana, for the skills that are not used over and over.
const SPARE_MANA: f64 = 0.06;
/// Of the defences, what is there with the tree and the loans, and before flasks, auras and a guard skill.
const BEFORE_THE_EXTRAS: [f64; 2] = [0.3, 0.55];
/// The second game has none of those.
const WITHOUT_EXTRAS: [f64; 2] = [0.6, 1.0];
/// Of the defences, what a finished character has at any price.
const AT_ANY_PRICE: f64 = 0.6;
/// The least and the most that the weight of defence is multiplied by.
const WEIGHING: (f64, f64) = (0.5, 3.0);
/// The weight follows the shortfall to this power, as twice the weight brings far less than twice the defence.
const EAGERNESS: f64 = 1.5;
/// In refining, the weight is set so many times.
const ROUNDS: u32 = 2;
/// As a helmet has.
const SECOND_LINKS: usize = 4;
const MOST_PASSIVES_FOR_CONDITIONS: usize = 3;
/// The shares of the time for the first tree, and for the last touches.
const FOR_THE_TREE: f64 = 0.13;
const FINISHING: f64 = 0.06;
const LEAST_FOR_THE_TREE: Duration = Duration::from_secs(2);
/// The other first searches end by themselves within seconds. Cut short, they would leave blank rares and empty links.
const AMPLE: Duration = Duration::from_secs(60);

/// The character in the making.
pub struct Workshop<'a> {
    pub planner: Planner<'a>,
    /// With nothing but its skill.
    pub first: Draft,
    pub draft: Draft,
    /// Of the whole call.
    pub time: Duration,
    /// Of defence, while the character is as sturdy as it should be.
    pub usual_weight: f64,
    /// A flask pays for its skills.
    pub drinks_mana: bool,
}

/// Of the median hit pool and physical max hit of players' builds. The first are those of their lowest tenth. Many rich
/// builds avoid hits, and take only a small one.
fn shares_of_the_typical(grade: Grade) -> [f64; 2] {
    match grade {
        Grade::Campaign | Grade::Starter => [0.4, 0.42],
        Grade::Modest => [0.65, 0.55],
        Grade::Endgame | Grade::Any => [1.1, 0.7],
    }
}

impl Workshop<'_> {
    fn study(&self) -> Study<'_> {
        self.planner.study_of(&self.draft, AMPLE)
    }

    /// By the objective alone, whatever the floors lack.
    async fn request(&self) -> Result<Request> {
        let Aim { goal, defence_weight, .. } = self.planner.terms.aim;
        Request::new(&self.study(), &Aim { goal, defence_weight, ..Aim::default() }, 1).await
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

    /// Takes whatever it gives.
    async fn run(&mut self, pass: Pass) -> Result<()> {
        let (study, began) = (&self.planner.study, std::time::Instant::now());
        let spent = self.time.saturating_sub(study.timed.time_left().unwrap_or_default());
        study.timed.report(
            &format!("Choosing {}", pass.name()),
            spent.as_millis() as u64,
            self.time.as_millis() as u64,
        );
        let time =
            if matches!(pass, Pass::Tree) { self.time.mul_f64(FOR_THE_TREE).max(LEAST_FOR_THE_TREE) } else { AMPLE };
        if pass.is_open(&self.planner, &self.draft)
            && let Some(next) = pass.run(&self.planner, &self.draft, time).await?.draft
        {
            self.draft = next;
        }
        let (dps, ehp) = (self.draft.revision.stat(DPS), self.draft.revision.stat(EHP));
        tracing::debug!(pass = pass.name(), took = began.elapsed().as_secs_f64(), dps, ehp, "pass");
        Ok(())
    }

    fn main_link(&self) -> Pass {
        Pass::Link(self.draft.revision.summary.main_skill.group.unwrap_or(1))
    }

    fn require(&mut self, metric: &str, least: f64) {
        Arc::make_mut(&mut self.draft.anchor).floors.insert(metric.to_owned(), least);
    }

    /// The hit pool and the physical max hit that suit the level and the grade.
    async fn defences(&self) -> Result<[(String, f64); 2]> {
        let (build, terms) = (&self.draft.revision, &self.planner.terms);
        let (reference, [of_ehp, of_hit]) = (Reference::of(build.game), shares_of_the_typical(terms.means.grade));
        let growth = self.study().read(bridge::review::survey(build.summary.level, USUAL_LEVEL)).await?.damage_growth;
        let typical = |measure| reference.spread(measure).typical(growth.min(1.0));
        Ok([(EHP.into(), of_ehp * typical("ehp")), (max_hit("Physical"), of_hit * typical("physical_max_hit"))])
    }

    /// Defence counts the more, the further the character is from this part of it. Under a floor, the first search
    /// would close the whole gap at any price; under a weight, each buys what is cheap in its part of the game.
    async fn weigh_defence(&mut self, part: f64) -> Result<()> {
        let shortfalls =
            self.defences().await?.map(|(metric, due)| part * due / self.draft.revision.stat(&metric).max(1.0));
        let factor = shortfalls[0].max(shortfalls[1]).powf(EAGERNESS).clamp(WEIGHING.0, WEIGHING.1);
        self.planner.terms.aim.defence_weight = Some(factor * self.usual_weight);
        Ok(())
    }

    /// Of the defences, what is there with the tree, and with the gear too.
    fn parts_so_far(&self) -> [f64; 2] {
        if self.draft.revision.game == Game::Poe1 { BEFORE_THE_EXTRAS } else { WITHOUT_EXTRAS }
    }

    /// The weapon, the ascendancy, the skills, and a tree for them.
    pub async fn lay_out(&mut self) -> Result<()> {
        let (bare, game) = (self.draft.revision.clone(), self.draft.revision.game);
        let is_poe1_endgame = game == Game::Poe1 && self.draft.revision.summary.stage.act.is_none();
        let for_auras = if is_poe1_endgame { loans::of_reservation() } else { Vec::new() };
        self.make(&[loans::all(&bare), lending(for_auras.clone(), Edit::AddCustomMod)]).await?;
        self.run(Pass::Weapon).await?;
        self.run(Pass::Options(OptionKind::Ascendancy)).await?;
        self.run(self.main_link()).await?;
        self.add_a_second_skill().await?;
        let ticks = boons::settings(&self.study(), &self.request().await?).await?;
        self.make(&ticks).await?;
        if is_poe1_endgame {
            // The tree and the gear then scale what the auras give, and bring the attributes and the mana for them.
            self.require("ManaUnreserved", SPARE_MANA * self.draft.revision.stat("Mana"));
            self.run(Pass::Auras).await?;
        }
        let pool = self.draft.revision.stat("Life");
        self.make(&[lending([loans::of_the_tree(), for_auras].concat(), Edit::RemoveCustomMod)]).await?;
        if is_poe1_endgame {
            plans::require_recovery(Arc::make_mut(&mut self.draft.anchor), LEAST_RECOVERY * pool);
        }
        if self.draft.revision.stat("TotalBuildDegen") > 0.0 {
            self.require(NET_REGENERATION, LEAST_RECOVERY * pool);
        }
        self.run(Pass::Tree).await?;
        self.weigh_defence(self.parts_so_far()[0]).await?;
        self.make(&[lending(loans::of_the_gear(&bare), Edit::RemoveCustomMod)]).await
    }

    /// The gear, the flasks, and the skills beside the main one.
    pub async fn equip(&mut self) -> Result<()> {
        self.require(SPEED, self.draft.revision.stat(SPEED) + OF_BOOTS);
        self.run(Pass::RaresAfresh).await?;
        self.weigh_defence(self.parts_so_far()[1]).await?;
        // A character that came with its tree was not laid out.
        if !self.planner.terms.allow(Area::Tree) {
            self.run(self.main_link()).await?;
        }
        let mut changes = self.study().read(bridge::character::first_flasks(self.drinks_mana)).await?;
        changes.push(making(self.army()));
        for role in [Helper::Curse, Helper::Travel] {
            changes.extend(self.helper(role).await?);
        }
        self.make(&changes).await?;
        let (speed, mana) = (self.draft.revision.stat(SPEED), self.draft.revision.stat("Mana"));
        self.require(SPEED, 0.98 * speed);
        if self.draft.revision.game == Game::Poe1 {
            self.require("ManaUnreserved", SPARE_MANA * mana);
        }
        self.run(Pass::Auras).await?;
        // After the auras, as these draw on the mana that they leave.
        let mut skills = Vec::new();
        let for_minions = self.draft.revision.is_by_minion().then_some(Helper::Offering);
        for role in [Helper::Guard, Helper::Golem].into_iter().chain(for_minions) {
            skills.extend(self.helper(role).await?);
        }
        self.make(&skills).await?;
        self.support_the_helpers().await?;

        // What is left is worth more for what it guards against than for damage.
        self.planner.terms.aim.defence_weight = self.planner.terms.aim.defence_weight.map(|weight| weight.max(1.0));
        let is_in_the_endgame = self.draft.revision.summary.stage.act.is_none();
        if self.draft.revision.game == Game::Poe1 && is_in_the_endgame {
            self.require("FreezeAvoidChance", 100.0);
            self.run(Pass::Options(OptionKind::Pantheon)).await?;
        }
        self.run(Pass::Anoint).await?;
        self.fill_the_belt().await?;

        for name in ["FreezeAvoidChance", "BleedAvoidChance", "CorruptedBloodImmunity"] {
            let whole = if name.ends_with("Chance") { 100.0 } else { 1.0 };
            if self.draft.revision.stat(name) >= whole {
                self.require(name, whole);
            }
        }
        self.settle().await
    }

    /// A skill that burns by itself, as Righteous Fire does, leaves the player's hands free for another.
    async fn add_a_second_skill(&mut self) -> Result<()> {
        let (build, study) = (self.draft.revision.clone(), self.study());
        let has_free_hands = Playstyle::of(&build).lead().is_some_and(|lead| {
            let own = |stat| build.stat(&lead.skill.metric(stat));
            !lead.figure.by_minion && own("AverageDamage") == 0.0 && own("Duration") == 0.0 && own("ManaCost") == 0.0
        });
        if !has_free_hands || build.summary.stage.act.is_some() {
            return Ok(());
        }
        let mut best: Option<(f64, String, u32, Draft)> = None;
        for change in study.read(bridge::character::helpers(Helper::Second)).await? {
            let Some(next) = self.draft.after(&study, std::slice::from_ref(&change)).await? else { continue };
            let Some(skill) = next.revision.skills.iter().find(|skill| skill.name == change.name) else { continue };
            let (dps, label, group) = (next.revision.stat(&skill.metric(DPS)), skill.label.clone(), skill.group);
            if best.as_ref().is_none_or(|best| dps > best.0) {
                best = Some((dps, label, group, next));
            }
        }
        let Some((_, label, group, next)) = best else { return Ok(()) };
        let usual = (self.planner.terms.aim.clone(), self.planner.links.replace(SECOND_LINKS));
        (self.draft, self.planner.terms.aim) = (next, Aim { skill: Some(label), goal: None, ..usual.0.clone() });
        self.run(Pass::Link(group)).await?;
        (self.planner.terms.aim, self.planner.links) = usual;
        Arc::make_mut(&mut self.draft.anchor).weights.clear();
        Ok(())
    }

    /// In Path of Exile 2 every skill has sockets of its own.
    async fn support_the_helpers(&mut self) -> Result<()> {
        let Draft { revision, profile, .. } = self.draft.clone();
        let is_a_helper = |group: &&Group| Some(group.index) != revision.summary.main_skill.group;
        for group in profile.groups.iter().filter(is_a_helper).filter(|_| revision.game == Game::Poe2) {
            self.run(Pass::Link(group.index)).await?;
        }
        Ok(())
    }

    /// Takes off the affixes that later choices have left without any effect, such as cold damage under Brutality.
    async fn strip_idle_affixes(&mut self) -> Result<()> {
        let (study, grade) = (self.study(), self.planner.terms.means.grade);
        let request = self.planner.request(&study, &self.draft, 1.0).await?;
        let edits = rares::without_idle_affixes(&study, &request.judge, grade).await?;
        self.make(&[making(edits)]).await
    }

    /// As many minions as the Spirit pays for, where each reserves some.
    fn army(&self) -> Option<Edit> {
        let build = &self.draft.revision;
        let (spirit, each) = (build.stat("Spirit"), build.stat("Spirit") - build.stat("SpiritUnreserved"));
        let count = Some((spirit / each) as u32).filter(|count| build.is_by_minion() && each > 0.0 && *count > 1)?;
        Some(Edit::SetGem(SetGem { gem: "1".into(), count: Some(count), ..SetGem::default() }))
    }

    async fn fill_the_belt(&mut self) -> Result<()> {
        let is_an_empty_flask = |worn: &&Worn| worn.slot.starts_with("Flask") && worn.item.is_none();
        let before = self.draft.revision.clone();
        for _ in 0..self.draft.profile.gear.iter().filter(is_an_empty_flask).count() {
            self.run(Pass::Options(OptionKind::Flask)).await?;
        }
        // No flask is always up, so what one adds to a resistance is on top of the cap.
        for name in ELEMENTS.map(|element| format!("{element}ResistTotal")) {
            let added = self.draft.revision.stat(&name) - before.stat(&name);
            if added > 0.0 {
                self.planner.terms.aim.targets.insert(name, USUAL_CAP + added);
            }
        }
        // Nor may it burn once they have run out.
        if let Some(least) = Arc::make_mut(&mut self.draft.anchor).floors.get_mut(NET_REGENERATION) {
            *least += (self.draft.revision.stat(NET_REGENERATION) - before.stat(NET_REGENERATION)).max(0.0);
        }
        Ok(())
    }

    /// The best gem for the role that the character can use.
    async fn helper(&self, role: Helper) -> Result<Option<Move>> {
        let study = self.study();
        let mut moves = study.read(bridge::character::helpers(role)).await?;
        let Terms { means, excluded, .. } = &self.planner.terms;
        moves.retain(|change| means.affords(&change.buys) && !excluded.contains(&change.name));
        if let Helper::Travel = role {
            return Ok(moves.into_iter().next());
        }
        let goal = match role {
            Helper::Guard => Some(Goal::Defence),
            Helper::Golem => Some(Goal::Balanced),
            _ => None,
        };
        let request = Request::new(&study, &Aim { goal, ..Aim::default() }, 1).await?;
        let ranking = rank(&study, &Request { confirm_first: false, ..request.listing(Listing::Gains) }, moves).await?;
        Ok(ranking.results.into_iter().next().map(|row| row.change))
    }

    /// Gives each gem an item, and has PoB count what the build keeps up, and nothing else.
    async fn settle(&mut self) -> Result<()> {
        let study = self.study();
        let mut changes = boons::settings(&study, &self.request().await?).await?;
        changes.push(making(study.read(bridge::character::seats()).await?));
        self.make(&changes).await
    }

    /// The tree's search then refunds what those cost.
    async fn take_passives_for_conditions(&mut self) -> Result<()> {
        let without = self.draft.clone();
        for _ in 0..MOST_PASSIVES_FOR_CONDITIONS {
            let Some(passive) = boons::best_passive(&self.study(), &self.request().await?).await? else { break };
            self.make(&[passive]).await?;
        }
        self.weigh_defence(1.0).await?;
        self.run(Pass::Tree).await?;
        if self.planner.free_points(&self.draft) < 0 {
            self.draft = without;
        }
        Ok(())
    }

    /// As `optimize_build` would, in the time that is left.
    pub async fn refine(&mut self) -> Result<()> {
        for (metric, due) in self.defences().await? {
            self.require(&metric, AT_ANY_PRICE * due);
        }
        self.take_passives_for_conditions().await?;
        self.planner.start = self.draft.clone();
        let mut agenda = Agenda::new(&self.planner, self.draft.clone());
        for rounds_left in (1..=ROUNDS).rev() {
            self.weigh_defence(1.0).await?;
            let left =
                self.planner.study.timed.time_left().unwrap_or_default().saturating_sub(self.time.mul_f64(FINISHING));
            agenda.work(&self.planner, left, left / rounds_left).await?;
            self.draft = agenda.best.clone();
        }
        self.strip_idle_affixes().await?;
        self.settle().await
    }

    /// With socket colours that suit all its gems.
    pub async fn recoloured(&mut self) -> Result<Draft> {
        self.planner.start = self.first.clone();
        steps::recoloured(&self.planner, &self.draft).await
    }

    /// Makes the character afresh, so that it owns nothing of what was tried on the way. Also says which floors it does
    /// not reach.
    pub async fn hand_over(mut self) -> Result<(Draft, Vec<String>)> {
        let (judge, draft) = (self.planner.judge(&self.draft)?, self.recoloured().await?);
        self.draft = self.first.clone();
        self.make(&[making(Move::joined(&parts::between(&self.first, &draft)).edits)]).await?;
        let short = judge.verdict(&judge.read(&self.draft.revision.stats), &Move::default()).unmet();
        Ok((self.draft, short))
    }
}
