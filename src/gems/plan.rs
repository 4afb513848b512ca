//! From a link to its best version: what may move, the search, and the order in which to add the supports.

use serde::Serialize;

use super::link::Appraised;
use super::search::{Choice, LinkSpace, Set};
use super::upgrades::Upgrade;
use crate::bridge::gems::Link;
use crate::judge::{Depth, Judge};
use crate::model::{Move, Part, Result, Variant, names, rounded};
use crate::search::{Estimator, Listing, Optimum, Request, optimise};

const MOST_LINKS: usize = 6;
/// So many of the best single supports join the search, whatever its own screening makes of them.
const SINGLES: usize = 4;

pub struct LinkPlan {
    pub optimum: Optimum,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub upgrades: Vec<String>,
    pub order: Vec<LinkStep>,
    pub notes: Vec<String>,
    pub sets_tried: usize,
    pub ran_out: bool,
}

/// The link with one more support.
#[derive(Serialize)]
pub struct LinkStep {
    links: usize,
    gem: String,
    level: u32,
    quality: u32,
    new: Option<bool>,
    after: f64,
    gain_percent: Option<f64>,
}

fn sockets_to_fill(link: &Link, links: Option<usize>) -> Result<usize> {
    let (held, most) = (link.gems.len(), MOST_LINKS.max(link.gems.len()));
    match links {
        None => Ok(link.free),
        Some(links) if (held..=most).contains(&links) => Ok(links - held),
        Some(_) => refuse!("`links` must be from {held}, which the link has, to {most}. For fewer, read `link_order`."),
    }
}

fn check_names(link: &Link, lists: [(&str, &[String]); 2]) -> Result<()> {
    let present = link.gems.iter().map(|gem| gem.name.clone());
    let known: Vec<_> = present.chain(link.options.iter().map(|one| one.name.clone())).collect();
    for (argument, list) in lists {
        if let Some(name) = list.iter().find(|name| !names::is_among(name, &known)) {
            let (skill, hint) = (&link.name, names::suggest(name, &known));
            refuse!("{name:?} in `{argument}` is no support that {skill} can take.{hint}");
        }
    }
    Ok(())
}

/// `only`, if not empty, has the only supports that may join. A support that `exclude` names has to go.
pub async fn optimise_link(
    link: &Appraised<'_>,
    request: &Request,
    only: &[String],
    links: Option<usize>,
) -> Result<LinkPlan> {
    check_names(link.link, [("exclude", &request.exclude), ("only", only)])?;
    let (free, mut notes, mut choices) = (sockets_to_fill(link.link, links)?, Vec::new(), Vec::new());
    for gem in link.present.iter().map(|one| one.gem) {
        let reason = match request.judge.holding(&Part::Gem(gem.name.clone())) {
            _ if let Some(reason) = &gem.fixed => reason.as_str(),
            _ if gem.grants_skill => "grants a skill",
            Some(_) if !request.excludes(&gem.name) => "feeds a trigger or is named in `keep`",
            _ => {
                choices.push(Choice::Present(gem));
                continue;
            }
        };
        notes.push(format!("{} stays, as it {reason}.", gem.name));
    }
    let current: Set = (0..choices.len()).collect();
    let banned: Set = current.iter().copied().filter(|&at| request.excludes(choices[at].name())).collect();
    let may_go = |index| choices.iter().any(|choice| matches!(choice, Choice::Present(gem) if gem.index == index));
    let options = link.link.options.iter().filter(|option| {
        let is_wanted = if only.is_empty() { !option.restricts_use } else { names::is_among(&option.name, only) };
        is_wanted && !request.excludes(&option.name) && option.rival.is_none_or(may_go)
    });
    let (options, too_dear): (Vec<_>, Vec<_>) =
        options.partition(|option| request.means.affords(std::slice::from_ref(&option.ware)));
    notes.extend(request.on_too_dear(too_dear.len()));
    choices.extend(options.iter().copied().map(Choice::New));

    let singles = if banned.is_empty() { &options[..] } else { &[] };
    let wide = Request { limit: SINGLES, confirm_first: false, ..request.sifted() };
    let singles = link.rank(&wide, singles, free > 0).await?.results;
    let place = |name: &str| choices.iter().position(|choice| choice.name() == name);
    let promising = singles.iter().filter_map(|row| place(&row.name)).collect();
    let rivals: Vec<_> = singles.into_iter().take(1).map(|row| Move { family: None, ..row.change }).collect();

    let request = request.listing(if banned.is_empty() { Listing::Gains } else { Listing::LeastLoss });
    let (size, upgrades, tried, means) = (current.len() + free, Vec::new(), Default::default(), &request.means);
    let mut space =
        LinkSpace { link, means, choices, current, banned, promising, size, upgrades, tried, ran_out: false };
    let optimum = optimise(link.study, &request, &mut space, rivals).await?;

    let change = optimum.best.as_ref().map(|row| row.change.clone()).unwrap_or_default();
    let is_in = |&at: &usize| match space.choices[at] {
        Choice::Present(gem) => !change.drops.contains(&gem.name),
        Choice::New(new) => change.name.split(" + ").any(|name| name == new.name),
    };
    let set: Set = (0..space.choices.len()).filter(is_in).collect();
    let is_made =
        |upgrade: &&Upgrade| change.edits.contains(&super::upgrades::together(&[(*upgrade).clone()]).edits[0]);
    let upgrades: Vec<_> = space.upgrades.iter().filter(is_made).cloned().collect();
    notes.extend(
        change
            .unmeasured_lost
            .iter()
            .map(|lost| format!("PoB does not measure {lost}. Name it in `keep` if you rely on it.")),
    );
    notes.extend(change.details.how.iter().map(|how| format!("As their source goes, the plan {how}.")));
    notes.extend(change.details.repairs.iter().map(|repair| format!("So that nothing breaks: {repair}.")));
    Ok(LinkPlan {
        added: set.difference(&space.current).map(|&at| space.choices[at].name().into()).collect(),
        removed: change.drops.clone(),
        upgrades: upgrades.iter().map(Upgrade::label).collect(),
        order: order(&space, &request.judge.showing(), &set, &upgrades).await?,
        sets_tried: space.tried.len(),
        ran_out: space.ran_out,
        optimum,
        notes,
    })
}

/// The chosen supports, each time the one that adds the most to those before it.
async fn order(space: &LinkSpace<'_>, judge: &Judge, chosen: &Set, upgrades: &[Upgrade]) -> Result<Vec<LinkStep>> {
    let measure = async |sets: Vec<Set>| {
        let variants: Vec<_> = sets.iter().map(|set| Variant::Probe(space.change(set, upgrades).probe)).collect();
        space.link.study.estimate(judge, Depth::Offence, &variants, f64::INFINITY).await
    };
    let staying = space.link.link.gems.len() - space.current.len();
    let (mut linked, mut rungs) = (Set::new(), Vec::new());
    let mut before = measure(vec![Set::new()]).await?[0].values().map_or(f64::MIN, |values| judge.gain(values));
    loop {
        let left: Vec<_> = chosen.difference(&linked).copied().collect();
        let outcomes = measure(left.iter().map(|&at| &linked | &Set::from([at])).collect()).await?;
        let tried = left.into_iter().zip(&outcomes).filter_map(|(at, outcome)| Some((at, outcome.values()?)));
        let Some((at, values)) = tried.min_by_key(|(_, values)| -rounded(judge.gain(values))) else { return Ok(rungs) };
        let (level, quality) = match space.choices[at] {
            Choice::New(new) => (new.level, new.quality),
            Choice::Present(gem) => {
                let upgrade = upgrades.iter().find(|upgrade| upgrade.index == gem.index);
                let (level, quality) = upgrade.map_or((None, None), |upgrade| (upgrade.level, upgrade.quality));
                (level.unwrap_or(gem.level), quality.unwrap_or(gem.quality))
            }
        };
        linked.insert(at);
        rungs.push(LinkStep {
            links: staying + linked.len(),
            gem: space.choices[at].name().into(),
            level,
            quality,
            new: (!space.current.contains(&at)).then_some(true),
            after: judge.shown_value(values),
            gain_percent: Some((judge.gain(values) - before).exp_m1() * 100.0).filter(|gain| *gain < 1e5),
        });
        before = judge.gain(values);
    }
}
