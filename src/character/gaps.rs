//! Closes resistance and attribute gaps: open suffixes first, then other travel attributes and free passive points,
//! then suffixes in place of the least useful ones, and last passives that need refunds.

use serde::Serialize;

use super::repairs::{self, Crafting, Patched, Repair};
use crate::evaluate::Study;
use crate::judge::{Aim, Depth, Goal, Judge, Mending};
use crate::model::{ATTRIBUTES, DPS, ELEMENTS, Grade, Move, Result, Stats, Tweak, Variant, rounded, stat};
use crate::search::{Listing, Optimum, Request, Space, optimise};

/// A resistance is low on purpose if capping it leaves less than this share of the DPS.
const DELIBERATE_SHARE: f64 = 0.9;
const FARTHEST_PASSIVE: u32 = 4;
/// Each list is tried in turn until one entry closes every gap: whether only the bench is used, and the roll.
const IN_OPEN_SUFFIXES: &[(bool, f64)] = &[(true, 0.5), (false, 0.5), (false, 1.0)];
const IN_ANY_SUFFIX: &[(bool, f64)] = &[(false, 0.5), (false, 1.0)];

#[derive(Serialize)]
pub struct Gap {
    pub stat: String,
    pub have: f64,
    pub need: f64,
}

/// What counts as a gap.
#[derive(Clone, Copy)]
pub struct Needs {
    pub chaos_resistance: Option<f64>,
    /// For each element, whether the build keeps its resistance low on purpose.
    pub kept_low: [bool; 3],
}

struct GapSpace<'a> {
    study: &'a Study<'a>,
    max_level: Option<u32>,
    /// Of the suffixes' tiers.
    grade: Grade,
    repairs: Vec<Repair>,
}

impl Needs {
    /// A resistance is kept low if more of it costs damage, as with Doryani's Prototype.
    pub async fn of(study: &Study<'_>, chaos_resistance: Option<f64>) -> Result<Self> {
        let dps = async |probe| Result::Ok(study.values(Variant::Probe(probe), &[DPS]).await?[0]);
        let mut kept_low = [false; 3];
        for (element, is_kept_low) in ELEMENTS.iter().zip(&mut kept_low) {
            let missing = study.revision.stat(&format!("Missing{element}Resist"));
            let raised = vec![Tweak::Mods { lines: vec![format!("+{missing:.0}% to {element} Resistance")] }];
            *is_kept_low = missing > 0.0 && dps(raised).await? < dps(Vec::new()).await? * DELIBERATE_SHARE;
        }
        Ok(Self { chaos_resistance, kept_low })
    }

    /// Each resistance that is wanted, with how much of it.
    fn resistances(self, stats: &Stats) -> impl Iterator<Item = (&'static str, f64)> {
        let cap = |name: &str| stat(stats, &format!("{name}Resist")) + stat(stats, &format!("Missing{name}Resist"));
        let wanted = ELEMENTS.into_iter().zip(self.kept_low).filter(|&(_, kept_low)| !kept_low);
        wanted.map(move |(name, _)| (name, cap(name))).chain(self.chaos_resistance.map(|need| ("Chaos", need)))
    }

    pub fn gaps(self, stats: &Stats) -> Vec<Gap> {
        let resistances =
            self.resistances(stats).map(|(name, need)| (format!("{name} Resistance"), format!("{name}Resist"), need));
        let attributes =
            ATTRIBUTES.map(|(key, name)| (name.to_owned(), key.to_owned(), stat(stats, &format!("Req{key}"))));
        let all = resistances.chain(attributes).map(|(name, metric, need)| Gap {
            stat: name,
            have: stat(stats, &metric),
            need,
        });
        all.filter(|gap| gap.have < gap.need).collect()
    }

    /// The plan that closes the most, with its steps. `aim` has the guards and what to keep.
    pub async fn close(
        self,
        study: &Study<'_>,
        mut aim: Aim,
        max_level: Option<u32>,
        grade: Grade,
    ) -> Result<(Optimum, Vec<Repair>)> {
        let stats = &study.revision.stats;
        let short = self.resistances(stats).map(|(name, need)| (format!("{name}Resist"), need));
        aim.targets.extend(short.filter(|(metric, need)| stat(stats, metric) < *need));
        let request = Request::new(study, &Aim { mending: Mending::Attributes, ..aim.or(Goal::Balanced) }, 1).await?;
        let mut space = GapSpace { study, max_level, grade, repairs: Vec::new() };
        let optimum = optimise(study, &request.listing(Listing::LeastLoss), &mut space, Vec::new()).await?;
        Ok((optimum, space.repairs))
    }
}

impl Space for GapSpace<'_> {
    const DEPTH: Depth = Depth::Character;

    async fn propose(&mut self, judge: &Judge) -> Result<Vec<Move>> {
        let (study, gaps, nothing) = (self.study, repairs::gaps(judge, Some(judge.now())), Move::default());
        if gaps.is_empty() {
            return Ok(Vec::new());
        }
        let rares = repairs::craftable(study, self.max_level, self.grade).await?;
        let start = Patched::new(judge, &rares, &nothing, judge.now(), true);
        let lack = |patched: &Patched| (rounded(patched.lack()), patched.overspent());
        let mut best = start.clone();
        for (efforts, replaces) in [(IN_OPEN_SUFFIXES, false), (IN_ANY_SUFFIX, true)] {
            let mut plan = start.clone();
            for &(bench_only, roll) in efforts {
                if plan.lack() > 0.0 {
                    let (mut attempt, crafting) = (start.clone(), Crafting { bench_only, roll, replaces });
                    attempt.close(&repairs::suffixes(study, judge, &rares, &gaps, crafting).await?);
                    plan = if lack(&attempt) < lack(&plan) { attempt } else { plan };
                }
            }
            if plan.lack() > 0.0 {
                plan.close(&repairs::travel_attributes(study, judge).await?);
                plan.close(&repairs::passives(study, judge, &gaps, FARTHEST_PASSIVE).await?);
            }
            best = if lack(&plan) < lack(&best) { plan } else { best };
            if lack(&best) == (0, 0) {
                break;
            }
        }
        if best.overspent() > 0 {
            best.close(&repairs::refunds(study, judge).await?);
        }
        self.repairs = best.repairs();
        let mut change = best.into_move(study).await?;
        // They are the plan itself, not what makes up for one.
        change.id = std::mem::take(&mut change.details.repairs).concat();
        Ok(Vec::from_iter((!change.edits.is_empty()).then_some(change)))
    }
}
