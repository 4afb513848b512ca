//! Makes up for a lost resistance, attribute or passive point, with suffixes, travel attributes, passives and refunds.
//! Each is measured once, alone, and their effects are added up.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Serialize;
use tokio::sync::OnceCell;

use crate::bridge;
use crate::bridge::gear::{Affix, Rare};
use crate::bridge::tree::Reach;
use crate::evaluate::Study;
use crate::gear::rares;
use crate::gear::weights::first_number;
use crate::judge::{Depth, Duty, Judge, POINTS, Topic};
use crate::model::ware::AffixKind;
use crate::model::{ATTRIBUTES, Claim, Edit, Grade, Move, Part, Result, SetAttribute, Tweak, Variant, rounded};
use crate::search::Mender;

/// Giving up 5% of the objective counts as much as making a change at all.
const PRICE_OF_WORTH: f64 = 20.0;
/// Refunds are chosen by what they lose, not by their number.
const PRICE_OF_A_REFUND: f64 = 0.02;
/// More than this is a new tree, not a repair.
const MOST_POINTS: i32 = 12;
/// How far a passive may be that only mends another change.
const NEAR: u32 = 2;

#[derive(Clone, Serialize)]
pub struct Repair {
    pub place: String,
    pub change: String,
    pub how: String,
    /// Then `change` is what goes.
    #[serde(skip)]
    is_a_refund: bool,
}

/// Which suffixes may be added.
#[derive(Clone, Copy)]
pub struct Crafting {
    pub bench_only: bool,
    pub roll: f64,
    /// In place of any suffix, and not only of a bench craft.
    pub replaces: bool,
}

#[derive(Clone)]
pub struct Patch {
    words: Repair,
    kind: Kind,
    price: f64,
    /// What it adds to each of the judge's values.
    effect: Vec<f64>,
}

#[derive(Clone)]
enum Kind {
    Suffix { rare: usize, affix: usize, replaces: Option<usize>, roll: f64 },
    Other(Box<Move>),
}

/// A move with the patches chosen so far.
#[derive(Clone)]
pub struct Patched<'a> {
    judge: &'a Judge,
    rares: &'a [Rare],
    change: &'a Move,
    values: Vec<f64>,
    chosen: Vec<Patch>,
    /// Whether what the targets lack counts too.
    meets_targets: bool,
}

#[derive(Default)]
pub struct Repairs {
    rares: OnceCell<Vec<Rare>>,
    /// Bench crafts and travel attributes, then passives, then refunds.
    patches: [OnceCell<Vec<Patch>>; 3],
}

impl Mender for Repairs {
    fn mend<'a>(
        &'a self,
        study: &'a Study<'a>,
        judge: &'a Judge,
        change: &'a Move,
        values: &'a [f64],
    ) -> BoxFuture<'a, Result<Option<Move>>> {
        async move {
            let rares = self.rares.get_or_try_init(|| craftable(study, None, Grade::Any)).await?;
            let (mut patched, wanted) = (Patched::new(judge, rares, change, values, false), gaps(judge, None));
            if patched.lack() > 0.0 {
                let bench = Crafting { bench_only: true, roll: 0.5, replaces: false };
                let gentle = async || {
                    Ok([suffixes(study, judge, rares, &wanted, bench).await?, travel_attributes(study, judge).await?]
                        .concat())
                };
                patched.close(self.patches[0].get_or_try_init(gentle).await?);
            }
            if patched.lack() > 0.0 {
                patched.close(self.patches[1].get_or_try_init(|| passives(study, judge, &wanted, NEAR)).await?);
            }
            if patched.lack() == 0.0 && patched.overspent() > 0 {
                patched.close(self.patches[2].get_or_try_init(|| refunds(study, judge)).await?);
            }
            let is_mended = patched.lack() == 0.0 && patched.overspent() == 0 && !patched.chosen.is_empty();
            if is_mended { patched.into_move(study).await.map(Some) } else { Ok(None) }
        }
        .boxed()
    }
}

pub async fn craftable(study: &Study<'_>, max_level: Option<u32>, grade: Grade) -> Result<Vec<Rare>> {
    let rares = study.read(bridge::gear::rares(None, max_level, grade.tiers(None))).await?;
    Ok(rares.into_iter().filter(|rare| rare.modifiable && !rare.shrinks_resistances).collect())
}

/// The resistances and attributes that fall short with these values; without any, all that could.
pub fn gaps<'a>(judge: &'a Judge, values: Option<&[f64]>) -> Vec<&'a Topic> {
    let features = values.map(|values| judge.features(values));
    let is_short = |index: usize| features.as_ref().is_none_or(|features| features[index] < 0.0);
    let gaps = (1..).zip(judge.limits()).filter(|(index, limit)| limit.is_gap && is_short(*index));
    gaps.map(|(_, limit)| &limit.topic).collect()
}

/// Whether a modifier might help; PoB decides whether it does.
fn mentions(text: &str, gaps: &[&Topic]) -> bool {
    gaps.iter().any(|gap| match **gap {
        Topic::Resistance(kind) => text.contains("Resistance") && (text.contains(kind) || text.contains("Elemental")),
        Topic::Attribute("Omniscience") => text.contains("Attributes") || ATTRIBUTES.iter().any(|a| text.contains(a.1)),
        Topic::Attribute(name) => text.contains(name) || text.contains("Attributes"),
        _ => false,
    })
}

async fn effects(study: &Study<'_>, judge: &Judge, probes: Vec<Vec<Tweak>>) -> Result<Vec<Option<Vec<f64>>>> {
    let variants: Vec<_> = probes.into_iter().map(Variant::Probe).collect();
    let outcomes = study.scan(judge, Depth::Character, &variants, 0.5).await?;
    let effect = |values: &[f64]| values.iter().zip(judge.now()).map(|(value, now)| value - now).collect();
    Ok(outcomes.iter().map(|outcome| outcome.values().map(effect)).collect())
}

async fn measured(study: &Study<'_>, judge: &Judge, moves: Vec<(Move, Repair, f64)>) -> Result<Vec<Patch>> {
    let effects = effects(study, judge, moves.iter().map(|one| one.0.probe.clone()).collect()).await?;
    let patch = |((change, words, price), effect): ((Move, _, _), Option<_>)| {
        Some(Patch { words, kind: Kind::Other(Box::new(change)), price, effect: effect? })
    };
    Ok(moves.into_iter().zip(effects).filter_map(patch).collect())
}

/// The same stat, and no more of it. Caps can make the measured effects of the two add up to a gain all the same.
fn gives_no_more(new: &Affix, old: &Affix) -> bool {
    let stat = |affix: &Affix| affix.text.replace(|letter: char| letter.is_ascii_digit(), "");
    stat(new) == stat(old) && first_number(&new.text) <= first_number(&old.text)
}

/// Each suffix that could help, in an open place and in that of each that may go. The bench's come first.
pub async fn suffixes(
    study: &Study<'_>,
    judge: &Judge,
    rares: &[Rare],
    gaps: &[&Topic],
    crafting: Crafting,
) -> Result<Vec<Patch>> {
    let (Crafting { bench_only, roll, replaces }, mut patches) = (crafting, Vec::new());
    for (at, rare) in rares.iter().enumerate() {
        let is_free = judge.holding(&Part::Slot(rare.slot.clone())).is_none();
        let may_go =
            |old: &Affix| is_free && !old.fractured && (old.crafted || (replaces && old.kind == AffixKind::Suffix));
        let places: Vec<_> =
            (0..rare.affixes.len()).filter(|&place| may_go(&rare.affixes[place])).map(Some).chain([None]).collect();
        let helps =
            |new: &Affix| new.kind == AffixKind::Suffix && (new.crafted || !bench_only) && mentions(&new.text, gaps);
        let fits = |new: &Affix| places.iter().any(|place| rare.fits(place.as_slice(), &[new]));
        let added: Vec<_> = rare.additions.iter().enumerate().filter(|(_, new)| helps(new) && fits(new)).collect();
        let places = if added.is_empty() { &[][..] } else { &places };
        let removals = places.iter().flatten().map(|&place| vec![rare.change(&[place], &[], None)]);
        let probes = removals.chain(added.iter().map(|(_, new)| vec![rare.change(&[], &[new], Some(roll))]));
        let mut removed = effects(study, judge, probes.collect()).await?;
        let gained = removed.split_off(places.len().saturating_sub(1));
        removed.push(Some(vec![0.0; judge.now().len()]));
        for (&(affix, new), gained) in added.iter().zip(&gained) {
            for (&replaces, lost) in
                places.iter().zip(&removed).filter(|(place, _)| rare.fits(place.as_slice(), &[new]))
            {
                let Some((gained, lost)) = gained.as_ref().zip(lost.as_ref()) else { continue };
                let old = replaces.map(|place| &rare.affixes[place]);
                if old.is_some_and(|old| gives_no_more(new, old)) {
                    continue;
                }
                let top = if roll == 1.0 { ", at its top roll" } else { "" };
                let instead = old.map(|old| format!(", in place of {}", old.text)).unwrap_or_default();
                let (place, change) = (rare.slot.clone(), format!("{}{top}{instead}", new.text));
                patches.push(Patch {
                    words: Repair { place, change, how: new.how_to_get(old).into(), is_a_refund: false },
                    kind: Kind::Suffix { rare: at, affix, replaces, roll },
                    price: if old.is_some() { 1.2 } else { 1.0 } - if new.crafted { 0.01 } else { 0.0 },
                    effect: gained.iter().zip(lost).map(|(gained, lost)| gained + lost).collect(),
                });
            }
        }
    }
    Ok(patches)
}

/// Path of Exile 2 lets a travel node give another attribute. Those that give the same one are alike.
pub async fn travel_attributes(study: &Study<'_>, judge: &Judge) -> Result<Vec<Patch>> {
    let mut nodes = study.read(bridge::tree::travel_nodes()).await?;
    nodes.retain(|node| judge.holding(&Part::Passive(node.node)).is_none());
    let switch = |node: u32, choice: u8| {
        let attribute = ATTRIBUTES[usize::from(choice) - 1].1.to_owned();
        let words = Repair {
            place: format!("Travel node {node}"),
            change: attribute.clone(),
            how: "change its attribute".into(),
            is_a_refund: false,
        };
        let edits = vec![Edit::SetAttribute(SetAttribute { nodes: vec![node.to_string()], attribute, count: None })];
        let claims = vec![Claim { key: format!("attribute {node}"), room: 1 }, Claim::passive(node, usize::MAX)];
        (Move { probe: vec![Tweak::Attribute { node, choice }], edits, claims, ..Move::default() }, words, 1.0)
    };
    let mut patches = Vec::new();
    for (from, to) in [(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)] {
        let alike: Vec<_> = nodes.iter().filter(|node| node.choice == from).map(|node| switch(node.node, to)).collect();
        for Patch { effect, .. } in measured(study, judge, alike.iter().take(1).cloned().collect()).await? {
            let patch = |(change, words, price)| Patch {
                words,
                kind: Kind::Other(Box::new(change)),
                price,
                effect: effect.clone(),
            };
            patches.extend(alike.iter().cloned().map(patch));
        }
    }
    Ok(patches)
}

fn on_the_tree(change: Move, price: f64) -> (Move, Repair, f64) {
    let (node, points) = (change.details.node.unwrap_or_default(), change.points.abs());
    let place = format!("{} ({node}){}", change.name, if change.points < -1 { " and all that hang on it" } else { "" });
    let is_a_refund = change.points < 0;
    let how =
        format!("{}{points} point{}", if is_a_refund { "refund " } else { "" }, if points == 1 { "" } else { "s" });
    let words = Repair { place, change: change.details.stats.clone().unwrap_or_default(), how, is_a_refund };
    (change, words, price)
}

pub async fn passives(study: &Study<'_>, judge: &Judge, gaps: &[&Topic], max_points: u32) -> Result<Vec<Patch>> {
    let attribute = (1..=3).find(|&choice| gaps.contains(&&Topic::Attribute(ATTRIBUTES[usize::from(choice) - 1].1)));
    let reach = Reach { max_points, small: true, effects: Some(Vec::new()), attribute, ..Reach::default() };
    let near = study.read(bridge::tree::additions(&reach)).await?.into_iter();
    let helping =
        near.filter(|one| !one.is_keystone && mentions(one.details.stats.as_deref().unwrap_or_default(), gaps));
    let priced = |one: Move| (f64::from(one.points), one);
    measured(study, judge, helping.map(priced).map(|(price, one)| on_the_tree(one, price)).collect()).await
}

/// Not of keystones, jewels, or passives whose worth PoB does not show.
pub async fn refunds(study: &Study<'_>, judge: &Judge) -> Result<Vec<Patch>> {
    let all = study.read(bridge::tree::removals()).await?.into_iter();
    let is_free = |one: &Move| one.takes_away().iter().all(|part| judge.holding(part).is_none());
    let plain =
        all.filter(|one| -one.points <= MOST_POINTS && !one.blind && !one.is_keystone && !one.inexact && is_free(one));
    measured(study, judge, plain.map(|one| on_the_tree(one, PRICE_OF_A_REFUND)).collect()).await
}

impl std::fmt::Display for Repair {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.is_a_refund {
            true => write!(f, "{}: {}, losing {}", self.place, self.how, self.change),
            false => write!(f, "{}: {} ({})", self.place, self.change, self.how),
        }
    }
}

impl Patch {
    fn as_move(&self) -> Option<&Move> {
        if let Kind::Other(change) = &self.kind { Some(change) } else { None }
    }
}

impl<'a> Patched<'a> {
    pub fn new(judge: &'a Judge, rares: &'a [Rare], change: &'a Move, values: &[f64], meets_targets: bool) -> Self {
        Self { judge, rares, change, values: values.to_vec(), chosen: Vec::new(), meets_targets }
    }

    /// In points of resistance and attributes.
    pub fn lack(&self) -> f64 {
        self.lack_of(&self.judge.features(&self.values))
    }

    fn lack_of(&self, features: &[f64]) -> f64 {
        let counts = |duty| duty == Duty::Must || (duty == Duty::Target && self.meets_targets);
        let gaps =
            self.judge.limits().iter().zip(&features[1..]).filter(|(limit, _)| limit.is_gap && counts(limit.duty));
        POINTS * gaps.map(|(_, margin)| (-margin).max(0.0)).sum::<f64>()
    }

    fn moves(&self) -> impl Iterator<Item = &Move> + Clone {
        self.chosen.iter().filter_map(Patch::as_move)
    }

    pub fn overspent(&self) -> i32 {
        (self.change.points + self.moves().map(|one| one.points).sum::<i32>() - self.judge.free_points() as i32).max(0)
    }

    /// The places that go and the suffixes that come on one rare, with their roll.
    fn crafted<'p>(
        &self,
        at: usize,
        patches: impl Iterator<Item = &'p Patch>,
    ) -> (Vec<usize>, Vec<&'a Affix>, Option<f64>) {
        let (mut removed, mut added, mut rolled) = (Vec::new(), Vec::new(), None);
        for patch in patches {
            if let Kind::Suffix { rare, affix, replaces, roll } = patch.kind
                && rare == at
            {
                removed.extend(replaces);
                added.push(&self.rares[at].additions[affix]);
                rolled = Some(roll);
            }
        }
        (removed, added, rolled)
    }

    fn fits(&self, patch: &Patch, own_claims: &[Claim]) -> bool {
        match &patch.kind {
            &Kind::Suffix { rare, replaces, .. } => {
                let (removed, added, _) = self.crafted(rare, self.chosen.iter().chain([patch]));
                !self.change.slots().any(|slot| *slot == self.rares[rare].slot)
                    && removed.iter().filter(|&&place| Some(place) == replaces).count() <= 1
                    && self.rares[rare].fits(&removed, &added)
            }
            Kind::Other(change) => {
                let spent: i32 = self.moves().map(|one| one.points.max(0)).sum();
                let claims = self.moves().flat_map(|one| &one.claims).chain(own_claims).chain(&change.claims);
                let shared = claims.filter(|claim| change.claims.iter().any(|new| new.key == claim.key));
                spent + change.points <= MOST_POINTS && Claim::fit(shared, [].iter())
            }
        }
    }

    /// Adds the patch that closes the most for its price, the first of equals, for as long as one closes anything and
    /// breaks nothing else.
    pub fn close(&mut self, patches: &[Patch]) {
        let refunded = self.change.takes_away().into_iter();
        let refunded =
            refunded.filter_map(|part| if let Part::Passive(id) = part { Some(Claim::passive(id, 1)) } else { None });
        let claims: Vec<_> = refunded.chain(self.change.claims.iter().cloned()).collect();
        let with = |values: &[f64], patch: &Patch| -> Vec<f64> {
            values.iter().zip(&patch.effect).map(|(a, b)| a + b).collect()
        };
        loop {
            let (judge, before, overspent) = (self.judge, self.judge.features(&self.values), self.overspent());
            let rate = |patch: &Patch| {
                let values = with(&self.values, patch);
                let (after, freed) =
                    (judge.features(&values), patch.as_move().map_or(0, |one| (-one.points).clamp(0, overspent)));
                let harms =
                    judge.limits().iter().zip(before.iter().zip(after.iter()).skip(1)).any(|(limit, (was, is))| {
                        limit.duty == Duty::Must && (freed > 0 || !limit.is_gap) && *is < was.min(0.0) - 1e-9
                    });
                let loss =
                    (before[0] - after[0]).max(0.0) + (judge.balance(&self.values) - judge.balance(&values)).max(0.0);
                let closed = self.lack_of(&before) - self.lack_of(&after) + f64::from(freed);
                Some(rounded(closed / (patch.price + PRICE_OF_WORTH * loss))).filter(|&rate| rate > 0 && !harms)
            };
            let is_done = self.lack_of(&before) == 0.0 && overspent == 0;
            let rated = patches
                .iter()
                .filter(|patch| !is_done && self.fits(patch, &claims))
                .filter_map(|patch| Some((rate(patch)?, patch)));
            let Some((_, best)) = rated.min_by_key(|(rate, _)| -rate) else { return };
            self.values = with(&self.values, best);
            self.chosen.push(best.clone());
        }
    }

    pub fn repairs(&self) -> Vec<Repair> {
        self.chosen.iter().map(|patch| patch.words.clone()).collect()
    }

    /// The repairs come first among the edits, so that the build holds after each.
    pub async fn into_move(self, study: &Study<'_>) -> Result<Move> {
        let crafted = (0..self.rares.len())
            .map(|at| (at, self.crafted(at, self.chosen.iter())))
            .filter(|(_, one)| !one.1.is_empty());
        let crafts: Vec<_> =
            crafted.map(|(at, (removed, added, roll))| self.rares[at].change(&removed, &added, roll)).collect();
        let (mut change, mut edits) = (self.change.clone(), rares::edits_for(study, &crafts).await?);
        let mut others: Vec<_> = self.moves().collect();
        others.sort_by_key(|one| one.points);
        for other in others {
            edits.extend(other.edits.iter().cloned());
            change.probe.extend(other.probe.iter().cloned());
            change.points += other.points;
            change.inexact |= other.points != 0;
        }
        change.probe.extend(crafts);
        change.details.repairs = self.chosen.iter().map(|patch| patch.words.to_string()).collect();
        Ok(Move { id: format!("{} mended", change.id), edits: [edits, change.edits].concat(), ..change })
    }
}
