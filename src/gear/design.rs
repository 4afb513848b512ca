//! The best rare for a slot: a base, and affixes that can roll on it together.

use std::cmp::Reverse;

use crate::bridge;
use crate::bridge::gear::{Brief, DesignAffix, DesignAffixes, DesignBase, DesignBases, WornRare};
use crate::evaluate::Study;
use crate::judge::{Depth, Judge};
use crate::means::QuickOdds;
use crate::model::ware::{AffixKind, Rolls};
use crate::model::{Claim, CreateRare, Details, Edit, EquipItem, Grade, Move, Result, Tweak, Variant, Ware, rounded};
use crate::search::sets::{self, Effort, Picks, Set, SetSearch};
use crate::search::{Estimator, Space};

/// The weight of the tie-break, so that an affix that the objective has no use for still does something.
pub const TIE_BREAK: f64 = 0.02;
const MOST_AFFIXES: usize = 6;
/// Besides the worn one.
const BASES_KEPT: usize = 5;
/// An affix must do something, and the base that is best without affixes wins a tie.
const LEAST_GAIN: f64 = 1e-6;
/// In comparing bases without affixes, a shortfall counts this much of its usual penalty: affixes can mend it.
const LENIENCE: f64 = 0.15;
/// Points of each resistance that the other slots might spare, or need.
const OTHER_SLOTS: [f64; 2] = [200.0, -25.0];
const EFFORT: Effort = Effort { rounds: 4, proposals: 8, shortlist: 20, pairs: 30, exhaustive: 300, hopeless: -0.15 };

#[derive(Clone)]
pub struct Design {
    pub slot: String,
    pub base: DesignBase,
    /// Prefixes first.
    pub affixes: Vec<DesignAffix>,
    /// In the same order.
    pub rolls: Rolls,
}

/// What a rare in one slot can be made of. The affixes are the first picks, and then come the bases. Without a pick
/// among those, the base is the first.
pub struct Parts {
    slot: String,
    bases: Vec<(DesignBase, QuickOdds)>,
    affixes: Vec<DesignAffix>,
    most_affixes: usize,
    grade: Grade,
    pub worn: Option<WornRare>,
}

pub struct RareSpace<'a> {
    study: &'a Study<'a>,
    pub parts: Parts,
    /// What the last search proposed, best first. The first is there even if it breaks something.
    pub designs: Vec<Design>,
    /// The best for when other items bring more or less resistance than they do.
    pub spares: Vec<Design>,
    /// The picks that a design with other slots should choose from, and those that it should start with.
    pub shortlist: Set,
    pub boldest: Set,
    pub is_cut_short: bool,
}

impl Brief {
    /// For no slot yet. `affixes` and `tier` of the caller's take the place of a `grade` that is only the default.
    pub fn new(affixes: Option<usize>, tier: Option<usize>, grade: Grade, is_default: bool) -> Result<Self> {
        if affixes.is_some_and(|affixes| !(1..=MOST_AFFIXES).contains(&affixes)) || tier == Some(0) {
            refuse!("`affixes` is from 1 to {MOST_AFFIXES}, and `tier` from 1, the best.");
        }
        let is_ungraded = is_default && affixes.or(tier).is_some();
        Ok(Self {
            slot: String::new(),
            base: None,
            affixes: affixes.unwrap_or(if is_ungraded { MOST_AFFIXES - 1 } else { MOST_AFFIXES }),
            tiers: grade.tiers(tier),
            grade: if is_ungraded { Grade::Any } else { grade },
            keeps_implicits: true,
            keeps_skills: false,
            is_for_a_new_character: false,
        })
    }
}

impl DesignBase {
    fn worn_in(&self, slot: &str, text: String) -> Vec<Tweak> {
        let item = Tweak::Item { slot: slot.to_owned(), text: Some(text) };
        [item].into_iter().chain(self.tweaks.iter().cloned()).collect()
    }
}

impl Design {
    pub fn text(&self) -> String {
        let lines = self.affixes.iter().flat_map(|affix| {
            affix.lines.iter().map(move |line| if affix.crafted { format!("{{crafted}}{line}") } else { line.clone() })
        });
        [self.base.text.clone()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    }

    /// Nobody shops for a rare without affixes.
    pub fn is_worth_offering(&self) -> bool {
        self.base.is_normal || !self.affixes.is_empty()
    }

    pub fn change(&self) -> Move {
        let ids: Vec<_> = self.affixes.iter().map(|affix| &affix.id).chain(&self.base.implicit_ids).cloned().collect();
        let (slot, base) = (Some(self.slot.clone()), Some(self.base.name.clone()));
        let stats = self.affixes.iter().map(|affix| affix.lines.join(", ")).collect::<Vec<_>>().join(" / ");
        let (rarity, edit) = match self.base.is_normal {
            true => ("normal", Edit::EquipItem(EquipItem { slot: slot.clone(), text: Some(self.text()), item: None })),
            false => (
                "rare",
                Edit::CreateRare(CreateRare {
                    slot: slot.clone(),
                    base,
                    affixes: ids.clone(),
                    ..CreateRare::default()
                }),
            ),
        };
        Move {
            id: format!("{} {} {ids:?}", self.slot, self.base.name),
            name: format!("a {rarity} {}", self.base.name),
            details: Details { slot, stats: Some(stats), sockets: self.base.sockets.clone(), ..Details::default() },
            probe: self.base.worn_in(&self.slot, self.text()),
            buys: vec![Ware::Rare(self.rolls.clone())],
            edits: vec![edit],
            inexact: true,
            unmeasured_lost: self.base.losses.clone(),
            ..Move::default()
        }
    }
}

impl Parts {
    pub async fn new(study: &Study<'_>, judge: &Judge, brief: &Brief) -> Result<Self> {
        let found = study.read(bridge::gear::bases(brief)).await?;
        Ok(Self::of_slots(study, judge, brief, vec![found]).await?.remove(0))
    }

    /// The formula gets the variables of all these slots at once, so that what it learns in one holds for the others.
    pub async fn of_slots(
        study: &Study<'_>,
        judge: &Judge,
        brief: &Brief,
        slots: Vec<DesignBases>,
    ) -> Result<Vec<Self>> {
        let padding = vec![sets::padding(judge)];
        let blanks =
            slots.iter().flat_map(|found| found.bases.iter().map(|base| base.worn_in(&found.slot, base.text.clone())));
        let probes = [Vec::new()].into_iter().chain(blanks).map(|blank| [blank, padding.clone()].concat());
        let outcomes =
            study.estimate(judge, Depth::Character, &probes.map(Variant::Probe).collect::<Vec<_>>(), 0.3).await?;
        let mut merits =
            outcomes[1..].iter().map(|one| one.values().map(|values| rounded(judge.promise(values, LENIENCE))));

        let mut all = Vec::new();
        for DesignBases { slot, bases, worn } in slots {
            let bases = best_bases(bases.into_iter().map(|base| (merits.next().flatten(), base)).collect());
            let names: Vec<_> = bases.iter().map(|base| base.name.as_str()).collect();
            let DesignAffixes { mut affixes, pools } =
                study.read(bridge::gear::affixes(&names, brief.tiers, brief.grade)).await?;
            affixes.retain(|affix| !bases[0].is_normal && (affix.is_calculated || !brief.is_for_a_new_character));
            let bases = bases.into_iter().zip(pools.into_iter().map(QuickOdds::new)).collect();
            all.push(Self { slot, bases, affixes, most_affixes: brief.affixes, grade: brief.grade, worn });
        }
        let singles = all.iter().flat_map(|parts| (0..parts.picks()).map(|pick| parts.probe(&[pick])));
        let singles: Vec<_> = singles.chain([padding]).collect();
        study.expect(judge, &singles.iter().map(Vec::as_slice).collect::<Vec<_>>()).await?;
        Ok(all)
    }

    fn base_of(&self, set: &[usize]) -> &(DesignBase, QuickOdds) {
        &self.bases[set.last().and_then(|last| (last + 1).checked_sub(self.affixes.len())).unwrap_or(0)]
    }

    fn affixes_of<'s>(&'s self, set: &'s [usize]) -> impl Iterator<Item = &'s DesignAffix> + Clone {
        set.iter().filter_map(|&pick| self.affixes.get(pick))
    }

    pub fn design(&self, set: &[usize]) -> Design {
        let ((base, odds), mut affixes) = (self.base_of(set), self.affixes_of(set).cloned().collect::<Vec<_>>());
        affixes.sort_by_key(|affix| affix.kind == AffixKind::Suffix);
        let wanted = affixes.iter().filter_map(|affix| affix.rolls.get(&base.name).copied()).collect();
        Design {
            slot: self.slot.clone(),
            base: base.clone(),
            affixes,
            rolls: Rolls { pool: odds.pool.clone(), wanted },
        }
    }
}

impl<'a> RareSpace<'a> {
    pub fn new(study: &'a Study<'a>, parts: Parts) -> Self {
        let (designs, spares, shortlist, boldest) = Default::default();
        Self { study, parts, designs, spares, shortlist, boldest, is_cut_short: false }
    }
}

impl Space for RareSpace<'_> {
    const DEPTH: Depth = Depth::Character;

    async fn propose(&mut self, judge: &Judge) -> Result<Vec<Move>> {
        let search = SetSearch::run(&self.parts, self.study, judge, EFFORT).await?;
        let sets: indexmap::IndexSet<_> = [search.best()].into_iter().chain(search.finalists()).collect();
        let spares: Vec<_> = OTHER_SLOTS.into_iter().filter_map(|points| search.best_with_resistance(points)).collect();
        let is_taken = |pick: &usize| sets.iter().chain(&spares).any(|set| set.contains(pick));
        self.shortlist = (0..self.parts.picks()).filter(|pick| is_taken(pick) || search.is_useful(*pick)).collect();
        self.boldest = spares.first().unwrap_or(&sets[0]).clone();
        let spares = spares.iter().filter(|set| **set != sets[0]).map(|set| self.parts.design(set)).collect();
        let (designs, is_cut_short) = (sets.iter().map(|set| self.parts.design(set)), search.is_cut_short);
        let designs = designs.chain(self.designs.iter().cloned()).collect();
        (self.designs, self.spares, self.is_cut_short) = (designs, spares, is_cut_short);
        Ok(self.designs.iter().map(Design::change).collect())
    }
}

/// The bases of the best family, as they score without affixes, best first.
fn best_bases(mut ranked: Vec<(Option<i64>, DesignBase)>) -> Vec<DesignBase> {
    ranked.sort_by_key(|(merit, base)| Reverse((*merit, base.is_worn)));
    let family = ranked[0].1.family.clone();
    let of_family = ranked.into_iter().map(|(_, base)| base).filter(|base| base.family == family);
    // Padding hides what a base's resistance is worth.
    let is_kept =
        |(place, base): &(usize, DesignBase)| *place < BASES_KEPT || base.is_worn || base.text.contains("Resistance");
    of_family.enumerate().filter(is_kept).map(|(_, base)| base).collect()
}

impl Picks for Parts {
    fn picks(&self) -> usize {
        self.affixes.len() + self.bases.len() - 1
    }

    fn clash(&self, a: usize, b: usize) -> bool {
        match (self.affixes.get(a), self.affixes.get(b)) {
            (Some(a), Some(b)) => !Claim::fit(a.claims.iter().filter(|claim| claim.room == 1), b.claims.iter()),
            (None, None) => true,
            _ => false,
        }
    }

    fn is_legal(&self, set: &[usize]) -> bool {
        let ((base, odds), affixes) = (self.base_of(set), self.affixes_of(set));
        let rolls: Option<Vec<_>> = affixes.clone().map(|affix| affix.rolls.get(&base.name).copied()).collect();
        let is_within_grade = |rolls: &[_]| self.grade == Grade::Any || odds.grade(rolls) <= self.grade;
        rolls.is_some_and(|rolls| {
            rolls.len() <= self.most_affixes
                && Claim::fit(affixes.flat_map(|affix| &affix.claims).filter(|claim| claim.room != 1), [].iter())
                && is_within_grade(&rolls)
        })
    }

    fn least_gain(&self, _: usize) -> f64 {
        LEAST_GAIN
    }

    fn probe(&self, set: &[usize]) -> Vec<Tweak> {
        let (base, lines) =
            (&self.base_of(set).0, self.affixes_of(set).flat_map(|affix| affix.lines.clone()).collect());
        let item = Tweak::Rare { slot: self.slot.clone(), text: base.text.clone(), lines };
        [item].into_iter().chain(base.tweaks.iter().cloned()).collect()
    }
}
