//! What in a build's defence lasts only as long as its flasks and charms do.

use serde::Serialize;

use crate::bridge::review::ActiveFlask;
use crate::evaluate::{Outcome, Study};
use crate::judge::{Depth, Judge};
use crate::model::{AFFLICTIONS, Move, Result, Tweak, Variant, stat};

#[derive(Serialize)]
pub struct Reliance {
    #[serde(flatten)]
    flask: ActiveFlask,
    /// The defences that fall while this one alone is down.
    without_it: Vec<String>,
}

fn down(flask: &ActiveFlask) -> Tweak {
    Tweak::Flask { slot: flask.slot.clone(), active: false }
}

pub async fn reliances(study: &Study<'_>, flasks: Vec<ActiveFlask>) -> Result<Vec<Reliance>> {
    let (judge, variants) = (Judge::usual(&study.revision), flasks.iter().map(|one| Variant::Probe(vec![down(one)])));
    let outcomes = study.figures(&judge, Depth::Character, &variants.collect::<Vec<_>>(), f64::INFINITY).await?;
    let reliance = |(flask, outcome): (ActiveFlask, &Outcome)| {
        let mut values = outcome.values().unwrap_or(judge.now()).to_vec();
        judge.metrics(Depth::Offence).for_each(|(metric, _)| values[metric.index()] = judge.now()[metric.index()]);
        Reliance { flask, without_it: judge.verdict(&values, &Move::default()).all_that_falls() }
    };
    Ok(flasks.into_iter().zip(&outcomes).map(reliance).collect())
}

/// What the build is immune to at all times, and what it is not. A flask or a charm can be out of charges.
pub async fn immunities(study: &Study<'_>, flasks: &[ActiveFlask]) -> Result<(Vec<&'static str>, Vec<String>)> {
    let avoidances = AFFLICTIONS.map(|name| (name, format!("{name}AvoidChance"), 100.0));
    let all = [&avoidances[..], &[("Corrupted Blood", "CorruptedBloodImmunity".to_owned(), 1.0)]].concat();
    let off = flasks.iter().map(down).chain([Tweak::unset("conditionUsingFlask")]).collect();
    let metrics: Vec<_> = all.iter().map(|(_, metric, _)| metric.clone()).collect();
    let always = study.measure_one(Variant::Probe(off), &metrics).await?;

    let (mut immune_to, mut exposed_to) = (Vec::new(), Vec::new());
    for (name, metric, whole) in all {
        let (least, most) = (stat(&always, &metric), study.revision.stat(&metric));
        let partly = (least > 0.0).then(|| format!("{least}% avoided"));
        let at_best = if most >= whole { "immune".to_owned() } else { format!("{most}% avoided") };
        let with_flasks = (most > least).then(|| format!("{at_best} only while a flask or charm is active"));
        let remarks: Vec<_> = partly.into_iter().chain(with_flasks).collect();
        match &remarks[..] {
            _ if least >= whole => immune_to.push(name),
            [] => exposed_to.push(name.to_owned()),
            remarks => exposed_to.push(format!("{name} ({})", remarks.join("; "))),
        }
    }
    Ok((immune_to, exposed_to))
}
