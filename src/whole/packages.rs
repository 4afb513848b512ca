//! Changes that are worth making only once other parts have made up for them: each is made for real, and then repaired.

use std::time::{Duration, Instant};

use super::passes::{Finding, Pass};
use super::{Draft, Planner, loans};
use crate::bridge;
use crate::bridge::tree::{PassiveType, Reach};
use crate::evaluate::Study;
use crate::gems::low_life;
use crate::judge::{Breach, Depth, Goal, Judge, LayerKind, Playstyle, Topic, Verdict, plans};
use crate::model::{DPS, Edit, Move, Result, Variant};
use crate::search::{Estimator, LENIENCE, Request, Row};

/// What the last passive points of a good tree give, as a share of the objective.
pub const WORTH_OF_A_POINT: f64 = 0.014;
const LEAST_PROMISE: f64 = 0.015;
const FURTHEST_KEYSTONE: u32 = 12;
/// No measurement shows what a rebuild gives, so it is tried once the likelier gains have been had.
const PROMISE_OF_A_REBUILD: f64 = 0.03;
/// Critical strikes are a build's way of dealing damage from this factor on, and not worth leaving from that one.
const CRIT_FACTOR: (f64, f64) = (1.3, 2.2);
/// How long the repairs take, in seconds: of the tree alone, and with other gear or another link.
const SECONDS: (f64, f64) = (4.0, 14.0);
const REBUILDING: [(Pass, f64); 2] = [(Pass::RaresAfresh, 1.5), (Pass::Tree, 1.0)];

#[derive(Clone)]
pub struct Package {
    pub change: Move,
    /// The gain that may be left after the repairs.
    pub promise: f64,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Every floor is to hold again.
    Plain,
    /// It may give up the layers that it exchanges.
    Exchange,
    /// The same, where the gear or the link was chosen for what goes.
    Rebuild,
    /// Chance and multiplier are each worth little without the other, so the tree is first searched with both lent.
    ToCrit,
    /// An exchange of half of the life, after which other auras and supports may pay.
    LowLife,
}

/// Whether passives might make up for it.
fn can_be_mended(breach: &Breach) -> bool {
    use LayerKind::{Count, Immunity};
    match breach.floor().map(|finding| &finding.topic) {
        Some(topic) => !matches!(topic, Topic::Unusable { .. } | Topic::Lost(_) | Topic::Figure(_, Count | Immunity)),
        None => matches!(breach, Breach::Points(_)),
    }
}

fn promise(verdict: &Verdict, points: i32) -> Option<f64> {
    let promise = verdict.standing.merit_at(LENIENCE) - WORTH_OF_A_POINT * f64::from(points);
    (promise >= LEAST_PROMISE && verdict.breaches.iter().all(can_be_mended)).then_some(promise)
}

/// By which critical strikes multiply the main skill's hits.
fn crit_factor(chance: f64, multiplier: f64) -> f64 {
    1.0 + chance / 100.0 * (multiplier - 1.0).max(0.0)
}

/// With what their probes take away or bring that no number shows. Those that no player could make are left out.
async fn inspected(study: &Study<'_>, request: &Request, mut moves: Vec<Move>) -> Result<Vec<Move>> {
    moves.retain(|change| {
        request.allows(change) && request.affords(change) && !change.blind && change.breaks.is_empty()
    });
    let found = study.read(bridge::inspect(&moves.iter().map(|one| &one.probe[..]).collect::<Vec<_>>())).await?;
    let is_plain = |one: &bridge::Inspection| {
        !one.impossible && [&one.breaks, &one.unmeasured, &one.leans_on].iter().all(|list| list.is_empty())
    };
    Ok(moves.into_iter().zip(found).filter(|(_, found)| is_plain(found)).map(|(change, _)| change).collect())
}

/// Each move with the judge's values.
async fn measured(study: &Study<'_>, judge: &Judge, moves: Vec<Move>) -> Result<Vec<(Move, Vec<f64>)>> {
    let variants: Vec<_> = moves.iter().map(|change| Variant::Probe(change.probe.clone())).collect();
    let outcomes = study.calculate(judge, Depth::Character, &variants, f64::INFINITY).await?;
    Ok(moves.into_iter().zip(outcomes).filter_map(|(one, outcome)| Some((one, outcome.values()?.to_vec()))).collect())
}

/// The most promising of these, if any is.
pub async fn of_moves(
    study: &Study<'_>,
    request: &Request,
    moves: Vec<Move>,
    exchange: bool,
) -> Result<Option<Package>> {
    let (judge, kind) = (&request.judge, if exchange { Kind::Exchange } else { Kind::Plain });
    let all = measured(study, judge, inspected(study, request, moves).await?).await?.into_iter();
    let packages = all.filter_map(|(change, values)| {
        Some(Package { promise: promise(&judge.verdict(&values, &change), change.points)?, change, kind })
    });
    Ok(packages.max_by(|a, b| a.promise.total_cmp(&b.promise)))
}

async fn new_keystones(study: &Study<'_>) -> Result<Vec<Move>> {
    let reach = Reach { max_points: FURTHEST_KEYSTONE, only: Some(PassiveType::Keystone), ..Reach::default() };
    study.read(bridge::tree::additions(&reach)).await
}

/// Each keystone that could come or go, and a turn to critical strikes.
pub async fn of_keystones(study: &Study<'_>, request: &Request) -> Result<Finding> {
    let mut moves = new_keystones(study).await?;
    let drops =
        study.read(bridge::tree::removals()).await?.into_iter().filter(|one| one.is_keystone && one.points == -1);
    moves.extend(drops.map(|one| Move { name: format!("going without {}", one.name), ..one }));

    let (mut judge, build) = (request.judge.clone(), &study.revision);
    let [life, chance, multiplier] =
        ["Life", "CritChance", "CritMultiplier"].map(|name| judge.watch(name, build).index());
    let crit = |values: &[f64]| crit_factor(values[chance], values[multiplier]);
    let (now, hits) = (judge.now(), !build.is_by_minion() && build.stat("TotalDPS") > 0.5 * build.stat(DPS));
    let mut to_crit = (hits && crit(now) < CRIT_FACTOR.0).then(Move::default);
    let mut packages = Vec::new();
    for (change, values) in measured(study, &judge, inspected(study, request, moves).await?).await? {
        let leaves_crit = hits && crit(now) >= CRIT_FACTOR.0 && crit(now) < CRIT_FACTOR.1 && crit(&values) < 1.01;
        if let Some(promise) = promise(&judge.verdict(&values, &change), change.points) {
            packages.push(Package { change, promise, kind: Kind::Exchange });
        } else if leaves_crit || values[life] < plans::NEEDS_OTHER_GEAR * now[life] {
            packages.push(Package { change, promise: PROMISE_OF_A_REBUILD, kind: Kind::Rebuild });
        } else if change.points < 0 && crit(&values) > crit(now) {
            to_crit = to_crit.map(|_| change);
        }
    }
    packages.extend(to_crit.map(|change| Package {
        change: Move { name: "a turn to critical strikes".into(), ..change },
        promise: PROMISE_OF_A_REBUILD,
        kind: Kind::ToCrit,
    }));
    Ok(Finding { packages, ..Finding::default() })
}

/// An aura on life, with the keystone that makes the most of low life, if one is worth its way.
pub async fn of_low_life(study: &Study<'_>, request: &Request, may_take_passives: bool) -> Result<Finding> {
    let (judge, Some(skills)) = (&request.judge, low_life::best(study, request).await?) else {
        return Ok(Finding::default());
    };
    let keystones =
        if may_take_passives { inspected(study, request, new_keystones(study).await?).await? } else { Vec::new() };
    let on_full_life = measured(study, judge, keystones).await?;
    let joined = |keystone: &Move| Move {
        name: format!("{} and {}", skills.name, keystone.name),
        ..Move::joined([&skills, keystone])
    };
    let moves = [skills.clone()].into_iter().chain(on_full_life.iter().map(|(keystone, _)| joined(keystone)));
    let all = measured(study, judge, moves.collect()).await?;
    let Some(alone) = all.first().map(|(_, values)| judge.gain(values)) else { return Ok(Finding::default()) };
    // A keystone that gives as much on full life is a package of its own.
    let is_for_low_life = |(change, values): &&(Move, Vec<f64>)| {
        let own = on_full_life.iter().find(|(keystone, _)| joined(keystone).name == change.name);
        own.is_none_or(|(_, own)| judge.gain(values) - alone > judge.gain(own) + LEAST_PROMISE)
    };
    let packages = all.iter().filter(is_for_low_life).map(|(change, values)| Package {
        promise: judge.gain(values) - WORTH_OF_A_POINT * f64::from(change.points),
        change: change.clone(),
        kind: Kind::LowLife,
    });
    let best = packages.max_by(|a, b| a.promise.total_cmp(&b.promise)).filter(|one| one.promise >= LEAST_PROMISE);
    Ok(Finding { packages: Vec::from_iter(best), ..Finding::default() })
}

/// Runs these passes in turn, each for its share of the time that is left, whatever they give on the way.
async fn in_turn(planner: &Planner<'_>, mut draft: Draft, passes: &[(Pass, f64)], ends: Instant) -> Result<Draft> {
    for (done, (pass, share)) in passes.iter().enumerate() {
        let share = share / passes[done..].iter().map(|(_, share)| share).sum::<f64>();
        if pass.is_open(planner, &draft) {
            let time = ends.saturating_duration_since(Instant::now()).mul_f64(share);
            draft = pass.search(planner, &draft, time).await?.draft.unwrap_or(draft);
        }
    }
    Ok(draft)
}

/// New rares, and then a tree for them. The rares alone may break what only the tree can mend.
pub async fn rebuild(planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Finding> {
    let draft = in_turn(planner, draft.clone(), &REBUILDING, Instant::now() + time).await?;
    Ok(Finding { draft: Some(draft), ..Finding::default() })
}

pub async fn reinforce(planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Finding> {
    let ends = Instant::now() + time;
    let aim = planner.terms.aim.for_goal(Goal::Balanced);
    let Some(sturdier) = Pass::Affixes.search(&planner.aiming(aim), draft, time / 3).await?.draft else {
        return Ok(Finding::default());
    };
    Ok(Finding { draft: Some(in_turn(planner, sturdier, &[(Pass::Tree, 1.0)], ends).await?), ..Finding::default() })
}

impl Package {
    /// Of a trade-off, or of a row that is blocked.
    pub fn of_row(row: &Row) -> Option<Self> {
        let promise = promise(&row.verdict, row.change.points)?;
        Some(Self { change: row.change.clone(), promise, kind: Kind::Plain })
    }

    pub fn needs_the_tree(&self) -> bool {
        self.kind != Kind::LowLife || self.change.points != 0
    }

    pub fn seconds(&self) -> f64 {
        if matches!(self.kind, Kind::Plain | Kind::Exchange) { SECONDS.0 } else { SECONDS.1 }
    }

    pub async fn carry_out(&self, planner: &Planner<'_>, draft: &Draft, time: Duration) -> Result<Finding> {
        let (study, ends) = (&planner.study, Instant::now() + time);
        let change = Move { is_keystone: self.kind != Kind::Plain, ..self.change.clone() };
        let Some(mut next) = draft.after(study, &[change]).await? else { return Ok(Finding::default()) };
        if self.kind != Kind::Plain {
            next.anchor = plans::after_exchange(&draft.anchor, &planner.start.revision, &next.revision).into();
        }
        if self.kind == Kind::Rebuild {
            next = planner.without_excess_auras(&next).await?.unwrap_or(next);
        }
        if self.kind == Kind::ToCrit {
            let lend = |edit| [loans::lending(loans::of_critical_strikes(&draft.revision, draft.revision.game), edit)];
            let Some(lent) = next.after(study, &lend(Edit::AddCustomMod)).await? else { return Ok(Finding::default()) };
            let turned = in_turn(planner, lent, &[(Pass::Tree, 1.0)], Instant::now() + time / 3).await?;
            next = turned.after(study, &lend(Edit::RemoveCustomMod)).await?.unwrap_or(next);
        }
        let lead = Playstyle::of(&next.revision).lead().map(|lead| Pass::Link(lead.skill.group));
        let passes = match (self.kind, lead) {
            _ if plans::needs_other_gear(&next.anchor, &next.revision) => REBUILDING.into(),
            (Kind::Rebuild | Kind::ToCrit, Some(link)) => vec![(link, 0.6), (Pass::Affixes, 0.4), (Pass::Tree, 1.0)],
            (Kind::LowLife, Some(link)) => vec![(Pass::Auras, 0.3), (link, 0.5), (Pass::Tree, 1.0)],
            _ => vec![(Pass::Tree, 1.0)],
        };
        Ok(Finding { draft: Some(in_turn(planner, next, &passes, ends).await?), ..Finding::default() })
    }
}
