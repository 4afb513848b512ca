//! Ranks the supports that could join a link, and says what those in it give.

use std::cmp::Reverse;

use serde::Serialize;

use super::link::Appraised;
use super::unset;
use crate::bridge::gems::Support;
use crate::model::{Move, Result, rounded};
use crate::search::{Ranking, Request, rank};

/// The best additions are tried in place of every support; the others only in place of the weakest two.
const TRIED_EVERYWHERE: usize = 12;
const NAMES_SHOWN: usize = 12;

/// What one of the link's supports gives.
#[derive(Serialize)]
pub struct Current {
    name: String,
    level: u32,
    without: f64,
    /// How much more the build has with it than without.
    gives_percent: Option<f64>,
    note: Option<String>,
}

/// The name and the gain of the support that gives least, of those that PoB measures and that could go.
pub fn weakest(current: &[Current]) -> Option<(&str, f64)> {
    let movable = current.iter().filter(|support| support.note.is_none());
    let measured = movable.filter_map(|support| Some((support.name.as_str(), support.gives_percent?)));
    measured.min_by(|a, b| a.1.total_cmp(&b.1))
}

impl Appraised<'_> {
    pub fn current(&self, request: &Request) -> Vec<Current> {
        let row = |one: &super::link::Present| {
            let (is_idle, gem) = (rounded(one.worth) == 0, one.gem);
            let holding = request.judge.holding(&crate::model::Part::Gem(gem.name.clone()));
            let note = match &one.waits {
                _ if let Some(reason) = &gem.fixed => Some(format!("{reason}, so it is kept")),
                _ if holding.is_some() => Some("feeds a trigger or is named in `keep`, so it is kept".into()),
                Some(worth) => Some(format!("waits for a setting: it gives {}", worth.phrase())),
                None if one.is_a_comfort => {
                    Some("unmeasured: it is there for how the skill plays, so it is kept".into())
                }
                None => is_idle.then(|| "unmeasured: what it does is not in this figure".into()),
            };
            let gives_percent = (!is_idle && one.worth < 5.0).then(|| one.worth.exp_m1() * 100.0);
            Current { name: gem.name.clone(), level: gem.level, without: one.without, gives_percent, note }
        };
        self.present.iter().map(row).collect()
    }

    /// Of these supports, each in a free socket or in another's place.
    pub async fn rank(&self, request: &Request, options: &[&Support], has_room: bool) -> Result<Ranking> {
        let (study, judge) = (self.study, &request.judge);
        let mut movable: Vec<_> = self.present.iter().filter(|one| one.gem.fixed.is_none()).collect();
        movable.retain(|one| request.allows(&self.change(&[], &[one.gem], &[])));
        movable.sort_by_key(|one| (rounded(one.worth), one.gem.index));
        let names =
            self.link.options.iter().map(|option| &option.name).chain(self.link.gems.iter().map(|gem| &gem.name));
        let mut notes = request.unknown_exclusions(names.cloned());
        let (options, too_dear): (Vec<&Support>, Vec<_>) =
            options.iter().partition(|option| request.means.affords(std::slice::from_ref(&option.ware)));
        notes.extend(request.on_too_dear(too_dear.len()));

        // First each on top of the link as it is, which shows whether PoB measures it at all.
        let rival =
            |option: &Support| Vec::from_iter(self.link.gems.iter().find(|gem| Some(gem.index) == option.rival));
        let mut alone: Vec<_> = options.iter().map(|option| self.change(&[], &rival(option), &[option])).collect();
        let (measured, untried) = self.measure(judge, &mut alone, 0.5).await?;
        let gains = measured.into_iter().map(|values| Some(rounded(judge.standing(&values?).worth)));
        let mut scored: Vec<_> =
            gains.zip(options).zip(alone).filter_map(|((gain, one), alone)| Some((gain?, one, alone))).collect();
        scored.sort_by_key(|(gain, option, _)| (Reverse(*gain), &option.name));

        let (mut moves, mut idle, mut waiting, mut place) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (gain, option, alone) in scored {
            let awaits = if study.timed.should_stop() { &[][..] } else { &option.awaits };
            let waits = unset::worth(study, [&alone.probe, &[]], awaits, judge.shown()).await?;
            waiting.extend(waits.iter().map(|worth| format!("{} {}", option.name, worth.phrase())));
            idle.extend((gain == 0 && waits.is_none()).then_some(option.name.as_str()));
            if gain > 0 {
                let tried = if option.rival.is_some() {
                    0
                } else if place < TRIED_EVERYWHERE {
                    usize::MAX
                } else {
                    2
                };
                place += 1;
                let swaps = movable.iter().take(tried).map(|old| self.change(&[], &[old.gem], &[option]));
                let restriction =
                    option.restricts_use.then(|| "adds a cooldown or a condition for using the skill".into());
                let all = swaps.chain((option.rival.is_some() || has_room).then_some(alone));
                moves.extend(
                    all.map(|one| Move { breaks: one.breaks.into_iter().chain(restriction.clone()).collect(), ..one }),
                );
            }
        }
        moves.retain(|change| request.allows(change));
        self.measure(judge, &mut moves, 0.6).await?;

        let mut ranking = rank(study, &request.sifted(), moves).await?;
        ranking.note_untried(untried);
        idle.sort_unstable();
        let idle = crate::model::text::first_few(idle, NAMES_SHOWN, ", ");
        notes.extend((!idle.is_empty()).then(|| format!("Unmeasured in this figure: {idle}.")));
        notes.extend((!waiting.is_empty()).then(|| format!("These wait for a setting: {}.", waiting.join("; "))));
        ranking.notes.extend(notes);
        Ok(ranking)
    }

    pub async fn rank_all(&self, request: &Request) -> Result<Ranking> {
        self.rank(request, &self.link.options.iter().collect::<Vec<_>>(), self.link.free > 0).await
    }
}
