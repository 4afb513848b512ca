//! One search of one part of the game, from a draft to a better one.

use std::time::Duration;

use futures::FutureExt;

use super::packages::{self, Package};
use super::{Area, Draft, Planner, sockets, weapon_sets};
use crate::bridge;
use crate::bridge::character::OptionKind;
use crate::bridge::gear::{Brief, Slot};
use crate::bridge::gems::Wanted;
use crate::character::options;
use crate::evaluate::Study;
use crate::gear::plan::{Purchases, RARES_IN_A_BUDGET, Wishes};
use crate::gear::{self, anoints, rares, uniques, wardrobe};
use crate::gems::link::{self, Appraised};
use crate::gems::{self, auras};
use crate::jewels::timeless;
use crate::judge::Depth;
use crate::model::{Details, Edit, Game, Move, Result, Variant, Ware};
use crate::search::{Estimator, Listing, Optimum, Ranking, Request, rank};
use crate::tree::plan::{Avoid, Scope, deadline};
use crate::tree::{self, Kind};

/// Less is not worth a player's time.
const LEAST_GAIN: f64 = 0.004;
/// Of a ranking. Those that go together are all taken.
const ROWS: usize = 4;
/// Of the budget that is left, what a pass may spend unless it buys weapons, armour or jewellery.
const SHARE_OF_THE_BUDGET: f64 = 0.35;
const POINTS_FOR_A_TIMELESS_JEWEL: usize = 5;

#[derive(Clone)]
pub enum Pass {
    /// Of the socket group with this number.
    Link(u32),
    Auras,
    Tree,
    /// One modifier on a worn rare.
    Affixes,
    Rares,
    /// Every slot without a unique gets a new rare.
    RaresAfresh,
    /// The main hand alone. For a new character, afresh.
    Weapon,
    Uniques,
    UniqueJewels,
    Anoint,
    Timeless,
    Options(OptionKind),
    /// Finds packages around keystones.
    Mechanisms,
    /// Finds the package for low life.
    LowLife,
    /// Path of Exile 2's passives that count only with the weapons in hand.
    WeaponSet,
    /// The weapons that are not in hand, and their passives.
    OtherWeapons,
    /// The rares buy defence, and the tree spends it.
    Reinforcement,
    /// New rares, and a tree for them.
    Rebuild,
    Package(Box<Package>),
}

#[derive(Default)]
pub struct Finding {
    pub draft: Option<Draft>,
    /// What would gain more once other parts have made up for it.
    pub packages: Vec<Package>,
    pub is_cut_short: bool,
}

/// What a pass works with.
struct Bench<'p, 'a> {
    planner: &'p Planner<'a>,
    draft: &'p Draft,
    study: Study<'a>,
    request: Request,
}

/// What an edit changes. Edits of different subjects do not get in each other's way.
pub fn subject(edit: &Edit) -> String {
    match edit {
        _ if let Some(slot) = edit.slot() => if slot.starts_with("Weapon") { "hands" } else { slot }.to_owned(),
        Edit::SetConfig(setting) => setting.key.clone(),
        Edit::SetTattoo(tattoo) => tattoo.node.clone(),
        Edit::SetGem(gem) => format!("{:?} {}", gem.group, gem.gem),
        _ if edit.is_of_the_tree() => "tree".into(),
        _ => "gems".into(),
    }
}

pub fn overlap(first: &Move, second: &Move) -> bool {
    first.edits.iter().map(subject).any(|own| second.edits.iter().any(|other| subject(other) == own))
}

fn passives_gained(change: &Move) -> isize {
    let gained = |edit: &Edit| match edit {
        Edit::AllocatePath(path) => path.nodes.len().cast_signed() - path.remove.len().cast_signed(),
        _ => 0,
    };
    change.edits.iter().map(gained).sum()
}

impl Pass {
    pub fn name(&self) -> String {
        match self {
            Self::Link(group) => format!("the link of group {group}"),
            Self::Auras => "auras".into(),
            Self::Tree => "the tree".into(),
            Self::Affixes | Self::Reinforcement => "crafts".into(),
            Self::Rares | Self::RaresAfresh | Self::Weapon | Self::Rebuild => "rares".into(),
            Self::Uniques => "uniques".into(),
            Self::UniqueJewels => "unique jewels".into(),
            Self::Anoint => "anoints".into(),
            Self::Timeless => "timeless jewels".into(),
            Self::Options(kind) => serde_json::json!(kind).as_str().unwrap_or_default().replace('_', " ") + " options",
            Self::Mechanisms => "keystones".into(),
            Self::LowLife => "low life".into(),
            Self::WeaponSet => "weapon set passives".into(),
            Self::OtherWeapons => "the other weapon set".into(),
            Self::Package(package) => package.change.name.clone(),
        }
    }

    /// Whether the terms and the game allow it.
    pub fn is_open(&self, planner: &Planner, draft: &Draft) -> bool {
        use OptionKind::*;
        let (allow, is_poe1) = (|area| planner.terms.allow(area), draft.revision.game == Game::Poe1);
        // What the plan itself has placed can move without a refund.
        let has_points = planner.free_points(draft) > 0 || draft.passives_beyond(&planner.start).next().is_some();
        let may_refund = planner.refunds_left(draft) > Some(0) || has_points;
        let may_respec = allow(Area::Tree) && may_refund;
        match self {
            Self::Link(_) | Self::Options(GemUpgrade | Minion) => allow(Area::Gems),
            Self::Auras | Self::Options(Aura | Spirit) => allow(Area::Auras),
            Self::Tree => allow(Area::Masteries) && may_refund,
            Self::Affixes | Self::Rares | Self::RaresAfresh | Self::Weapon | Self::Uniques => allow(Area::Gear),
            Self::Rebuild => allow(Area::Gear),
            Self::Options(Implicit) => allow(Area::Gear) && is_poe1,
            Self::UniqueJewels | Self::Options(Jewel | JewelSetup) => allow(Area::Jewels),
            Self::Timeless | Self::Options(ClusterNotable) => allow(Area::Jewels) && is_poe1,
            Self::Anoint => allow(Area::Anoints),
            // With the flasks off, a new one would gain by being switched on.
            Self::Options(Flask) => allow(Area::Flasks) && draft.revision.summary.has_flasks_on,
            Self::Options(Rune) => allow(Area::Runes) && !is_poe1,
            Self::Options(Tattoo) => allow(Area::Tree) && is_poe1,
            Self::Options(Ascendancy) => allow(Area::Ascendancy),
            Self::Options(Bandit | Pantheon) => planner.is_new && is_poe1,
            Self::Options(Skill) => false,
            Self::LowLife => allow(Area::Auras) && is_poe1 && !planner.is_new,
            Self::WeaponSet => allow(Area::Tree) && weapon_sets::has_passives(&draft.revision),
            Self::OtherWeapons => {
                (allow(Area::Tree) || allow(Area::Gear)) && weapon_sets::share_of_the_other(&draft.revision) > 0.0
            }
            Self::Reinforcement => may_respec && allow(Area::Gear),
            Self::Mechanisms => may_respec,
            Self::Package(package) => may_respec || !package.needs_the_tree(),
        }
    }

    /// A pass that finds nothing of its kind in the build finds no draft.
    pub async fn run(&self, planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Finding> {
        let found = match self {
            Self::Package(package) => package.carry_out(planner, draft, time).boxed().await,
            Self::Rebuild => packages::rebuild(planner, draft, time).boxed().await,
            Self::Reinforcement => packages::reinforce(planner, draft, time).boxed().await,
            Self::Tree => sockets::with_the_tree(planner, draft, time).boxed().await,
            Self::WeaponSet => weapon_sets::in_hand(planner, draft, time).boxed().await,
            Self::OtherWeapons => weapon_sets::the_other(planner, draft, time).boxed().await,
            _ => self.search(planner, draft, time).await,
        };
        found.or_else(|error| {
            tracing::debug!(%error, "a pass failed");
            if error.kind.is_about_the_input() { Ok(Finding::default()) } else { Err(error) }
        })
    }

    /// The same for a pass that runs no other.
    pub async fn search(&self, planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Finding> {
        let buys_gear = matches!(self, Self::Rares | Self::RaresAfresh | Self::Uniques);
        let study = planner.study_of(draft, time);
        let request = planner.request(&study, draft, if buys_gear { 1.0 } else { SHARE_OF_THE_BUDGET }).await?;
        let bench = Bench { planner, draft, study, request: Request { limit: ROWS, ..request } };
        let Bench { study, request, .. } = &bench;
        let ranking = match self {
            Self::Link(group) => return bench.link(*group).boxed().await,
            Self::Tree => return bench.tree().boxed().await,
            Self::Rares | Self::RaresAfresh => {
                return bench.rares(&[], matches!(self, Self::RaresAfresh)).boxed().await;
            }
            Self::Weapon => return bench.rares(&["weapon".into()], planner.is_new).boxed().await,
            Self::Mechanisms => return packages::of_keystones(study, request).boxed().await,
            Self::Options(kind) => return bench.options(*kind).boxed().await,
            Self::LowLife => {
                return packages::of_low_life(study, request, Self::Mechanisms.is_open(planner, draft)).boxed().await;
            }
            Self::Package(_) | Self::Reinforcement | Self::Rebuild | Self::WeaponSet | Self::OtherWeapons => {
                return Ok(Finding::default());
            }
            Self::Uniques | Self::UniqueJewels => bench.uniques(matches!(self, Self::UniqueJewels)).boxed().await?,
            Self::Auras => auras::rank_sets(study, &bench.for_one_row(), None).boxed().await?.ranking,
            Self::Affixes => rares::rank_upgrades(study, request, &Default::default()).boxed().await?,
            Self::Anoint => anoints::rank_anoints(study, request, None).boxed().await?.0,
            Self::Timeless => {
                let max_points = if planner.terms.allow(Area::Tree) { POINTS_FOR_A_TIMELESS_JEWEL } else { 0 };
                let wanted = timeless::Wanted { jewel: None, socket: None, seed: None, max_points };
                let mut found = timeless::search(study, &bench.for_one_row(), &wanted).boxed().await?;
                found.ranking.trade_offs.append(&mut found.with_more_points);
                found.ranking
            }
        };
        bench.take_from(ranking).await
    }
}

impl Bench<'_, '_> {
    fn for_one_row(&self) -> Request {
        Request { limit: 1, ..self.request.clone() }
    }

    fn is_wanted(&self, change: &Move) -> bool {
        // PoB counts the skills that such a unique grants as always active.
        let grants_skills = change.inexact && change.filled_slot().is_some_and(|slot| !slot.starts_with("Jewel"));
        let is_a_setting = change.edits.iter().all(Edit::is_a_setting);
        !self.planner.is_new || is_a_setting || (change.unmeasured.is_empty() && !grants_skills)
    }

    /// The first row, and each later one that still gains beside those before it.
    async fn take_from(&self, ranking: Ranking) -> Result<Finding> {
        let Self { planner, draft, study, request } = self;
        let is_a_gain = |row: &&crate::search::Row| row.verdict.is_safe() && row.verdict.standing.worth >= LEAST_GAIN;
        let (mut taken, mut worth) = (Vec::<Move>::new(), 0.0);
        for row in ranking.results.iter().filter(is_a_gain).filter(|row| self.is_wanted(&row.change)) {
            let all = Move::joined(taken.iter().chain([&row.change]));
            let verdict = match taken[..] {
                [] => Some(row.verdict.clone()),
                _ if taken.iter().any(|one| one.probe.is_empty() || overlap(one, &row.change)) => None,
                _ if row.change.probe.is_empty() || (request.means.budget.is_some() && !request.affords(&all)) => None,
                _ => {
                    let probe = [Variant::Probe(all.probe.clone())];
                    let outcomes = study.calculate(&request.judge, Depth::Everything, &probe, f64::INFINITY).await?;
                    outcomes[0].values().map(|values| request.judge.verdict(values, &all))
                }
            };
            if let Some(verdict) = verdict.filter(|one| one.is_safe() && one.standing.worth >= worth + LEAST_GAIN) {
                taken.push(row.change.clone());
                worth = verdict.standing.worth;
            }
        }
        let mut next = if taken.is_empty() { None } else { draft.after(study, &taken).await? };
        let is_safe = |next: &Draft| matches!(planner.compare(draft, next), Ok(Some((_, true))));
        if taken.len() > 1 && !next.as_ref().is_some_and(is_safe) {
            next = draft.after(study, &taken[..1]).await?;
        }
        let others = ranking.trade_offs.iter().chain(&ranking.blocked).filter(|row| self.is_wanted(&row.change));
        let packages = others.filter_map(Package::of_row).collect();
        Ok(Finding { draft: next, packages, is_cut_short: ranking.incomplete.is_some() })
    }

    /// `changes` say what the plan buys for each place; without any, the plan does itself.
    async fn take(&self, optimum: Optimum, mut changes: Vec<Move>, is_cut_short: bool) -> Result<Finding> {
        let packages = optimum.trade_offs().iter().filter_map(Package::of_row).collect();
        let Some(row) = optimum.best else { return Ok(Finding { draft: None, packages, is_cut_short }) };
        let whole = if changes.is_empty() { row.change } else { Move { edits: row.advice.edits, ..Move::default() } };
        changes.insert(0, whole);
        let draft = self.draft.made_into(&self.study, optimum.change.after, &changes).await?;
        Ok(Finding { draft: Some(draft), packages, is_cut_short })
    }

    async fn link(&self, group: u32) -> Result<Finding> {
        let Self { planner, study, .. } = self;
        let wanted = Wanted { group: Some(group.to_string()), ..Wanted::within(&self.request.means) };
        let (link, mut request) = (link::require(study, wanted).await?, self.for_one_row());
        if self.draft.profile.groups.iter().all(|one| Some(one.index) != link.group) {
            return Ok(Finding::default());
        }
        request.exclude.retain(|name| link.options.iter().any(|option| option.name == *name));
        let links = planner.links.map(|most| most.clamp(link.gems.len(), link.gems.len() + link.free));
        let appraised = Appraised::new(study, &link, &mut request).await?;
        let plan = gems::plan::optimise_link(&appraised, &request, &[], links).await?;
        self.take(plan.optimum, Vec::new(), plan.ran_out).await
    }

    async fn tree(&self) -> Result<Finding> {
        let Self { planner, draft, study, .. } = self;
        let (start, terms, mut avoid) = (&planner.start, &planner.terms, Vec::new());
        let placed: Vec<_> = match planner.is_new {
            true => draft.profile.nodes.iter().map(|node| node.id).collect(),
            false => draft.passives_beyond(start).map(|node| node.id).collect(),
        };
        if !planner.is_new && !terms.allow(Area::Tree) {
            let nodes = study.read(bridge::tree::graph(false)).await?.nodes;
            avoid.extend(nodes.iter().filter(|node| node.kind != Kind::Mastery).map(|node| node.id.to_string()));
        }
        let avoid = Avoid { named: &avoid, unmeasured: planner.is_new };
        let (points, refunds) = (planner.free_points(draft), planner.refunds_left(draft).unwrap_or_default());
        let effort = planner.effort(draft);
        let (scope, ends) = (Scope::Respec { points, refunds, placed: &placed }, deadline(study, 0.0));
        let mut plan = tree::plan::plan(study, &self.for_one_row(), scope, avoid, effort, ends).await?;
        plan.optimum.others = Ranking::default();
        self.take(plan.optimum, Vec::new(), !plan.is_exhausted).await
    }

    async fn rares(&self, names: &[String], is_afresh: bool) -> Result<Finding> {
        let (Self { planner, study, .. }, request) = (self, self.for_one_row());
        let mut slots = wardrobe::slots(study, &request.judge, names, Slot::is_usual).await?;
        for slot in &mut slots {
            slot.wanted &= slot.worn.is_some() || slot.hand.is_none();
            slot.must_change = is_afresh && slot.wanted && !slot.is_unique;
            slot.wanted &= slot.must_change || !is_afresh;
        }
        let count = slots.iter().filter(|slot| slot.wanted).count();
        let grade = request.means.grade_of_rares(if is_afresh { count } else { count.min(RARES_IN_A_BUDGET) });
        let brief = Brief { is_for_a_new_character: planner.is_new, ..Brief::new(None, None, grade, false)? };
        let wishes = Wishes { aim: planner.aim(), brief, uniques: false, upgrades: false, slots: Vec::new() };
        let request = request.listing(if is_afresh { Listing::LeastLoss } else { Listing::Gains });
        let Purchases { optimum, steps, is_cut_short, .. } = gear::plan::make(study, &request, slots, &wishes).await?;
        let bought = steps.into_iter().map(|step| {
            let details = Details { slot: Some(step.slot), sockets: step.sockets, ..Details::default() };
            Move { details, buys: step.buys, unmeasured: step.unmeasured, ..Move::default() }
        });
        let found = self.take(optimum, bought.collect(), is_cut_short).await?;
        // A trade-off among whole sets does not say what it buys.
        Ok(Finding { packages: Vec::new(), ..found })
    }

    async fn uniques(&self, are_jewels: bool) -> Result<Ranking> {
        let Self { study, request, .. } = self;
        let slots = study.read(bridge::gear::slots(&[])).await?;
        let is_closed = |slot: &Slot| {
            (slot.is_unmeasured && request.judge.is_guarded()) || slot.takes_flasks || slot.takes_jewels != are_jewels
        };
        let closed = slots.into_iter().filter(is_closed).map(|slot| slot.name).collect();
        let slots = Vec::from_iter(are_jewels.then(|| "jewels".to_owned()));
        uniques::rank_uniques(study, request, &uniques::Filter { slots, closed, ..Default::default() }).await
    }

    async fn options(&self, kind: OptionKind) -> Result<Finding> {
        let Self { planner, draft, study, request } = self;
        let mut moves = options::candidates(study, request, kind, None, None).await?.moves;
        let is_switched_off =
            |slot: &String| draft.profile.item_in(slot).is_some_and(|item| item.active == Some(false));
        // Nobody sells the player's own rare with a corruption on it.
        let is_a_gamble =
            |ware: &Ware| matches!(ware, Ware::Special { of } if matches!(**of, Ware::Rare(_) | Ware::Craft { .. }));
        let is_a_new_belt = planner.is_new && kind == OptionKind::Flask;
        moves.retain(|change| {
            let is_open = change.points == 0 || planner.terms.allow(Area::Tree);
            // What a unique flask gives seldom lasts as long as PoB counts it.
            let is_a_unique = change.buys.iter().any(|ware| matches!(ware, Ware::Unique { .. }));
            let is_unsound = change.buys.iter().any(is_a_gamble) || (is_a_unique && is_a_new_belt);
            is_open && !is_unsound && !change.details.slot.as_ref().is_some_and(is_switched_off)
        });
        let has_ascendancy = draft.revision.summary.ascendancy.is_some();
        let is_a_package = |change: &mut Move| {
            change.points < 0 || (has_ascendancy && matches!(change.edits[..], [Edit::SetAscendancy(_), ..]))
        };
        let others: Vec<_> = moves.extract_if(.., is_a_package).filter(|_| !planner.is_new).collect();
        if planner.is_new && kind == OptionKind::Ascendancy {
            // Every point is spent, whatever PoB makes of it. The option of a choice is a passive that costs none.
            let most = moves.iter().map(passives_gained).max().unwrap_or(0);
            moves.retain(|change| passives_gained(change) + 1 >= most);
            let first = rank(study, &self.for_one_row().listing(Listing::LeastLoss), moves).await?.results.into_iter();
            let chosen: Vec<_> = first.map(|row| row.change).collect();
            return Ok(Finding { draft: draft.after(study, &chosen).await?, ..Finding::default() });
        }
        let limit = if matches!(kind, OptionKind::JewelSetup | OptionKind::Minion) { 1 } else { ROWS };
        let mut found = self.take_from(rank(study, &Request { limit, ..request.clone() }, moves).await?).await?;
        found.packages.extend(packages::of_moves(study, request, others, kind == OptionKind::Ascendancy).await?);
        Ok(found)
    }
}
