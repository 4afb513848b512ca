//! The best timeless jewel for a build: PoB weighs the lines that seeds give, Rust scores every seed in every
//! socket from PoB's tables, and PoB calculates the leaders.

mod model;
mod rows;
mod search;
mod survey;
mod table;
mod weights;

use std::collections::BTreeSet;

pub use self::rows::{InSocket, is_worn};
use self::search::{SeedSearch, Trial};
use self::table::{Layout, Table};
use self::weights::Weights;
use crate::bridge;
use crate::bridge::jewels::{Jewel, TimelessSurvey, Worn};
use crate::evaluate::Study;
use crate::model::{Error, Move, Result};
use crate::search::{Listing, Ranking, Request, Row, rank};

/// Finalists besides one for each row asked for, as a real edit may rule some out.
const SPARE: usize = 3;

pub struct Wanted {
    /// A jewel or a conqueror.
    pub jewel: Option<String>,
    pub socket: Option<String>,
    pub seed: Option<u32>,
    /// For the way to a socket, and for notables in its radius.
    pub max_points: usize,
}

pub struct Found {
    pub ranking: Ranking,
    /// The best of what takes more points than are free, if it earns them.
    pub with_more_points: Vec<Row>,
    /// Only for one seed.
    pub every_socket: Vec<InSocket>,
    pub searched: Vec<String>,
    pub not_searched: Vec<String>,
    pub seeds: usize,
    pub sockets: usize,
}

pub async fn search(study: &Study<'_>, request: &Request, wanted: &Wanted) -> Result<Found> {
    let mut survey = study.read(bridge::jewels::survey(wanted.max_points)).await?;
    let mut notes = narrow(&mut survey, wanted)?;
    let (jewels, not_searched) = read_tables(study, &survey).await?;
    if jewels.is_empty() {
        refuse!("Not searched: {}.", not_searched.join("; "));
    }
    let mut judge = request.judge.clone();
    let devotion = judge.watch("Devotion", &study.revision);
    let searched: Vec<_> = jewels.iter().map(|(jewel, _)| *jewel).collect();
    let weights = Weights::measure(study, &judge, &searched).await?;
    let mut search = SeedSearch {
        study,
        judge: &judge,
        devotion,
        weights,
        jewels: &jewels,
        sites: &survey.sites,
        worn: &survey.worn,
        seed: wanted.seed,
        free_points: judge.free_points() as usize,
        max_points: wanted.max_points,
        trials: Vec::new(),
        untried: 0,
        failures: Vec::new(),
    };
    search.run().await?;
    let failed = search.failures.len();
    notes.extend(search.failures.first().map(|reason| format!("{failed} could not be calculated: {reason}")));

    let (mut ranking, with_more_points) = rank_leaders(&search, request, wanted).await?;
    ranking.omitted = None;
    ranking.results.iter_mut().filter(|row| is_worn(row)).for_each(|row| row.unmeasured.clear());
    ranking.note_untried(search.untried + search.weights.unmeasured);
    ranking.notes.extend(notes);
    Ok(Found {
        ranking,
        with_more_points,
        every_socket: if wanted.seed.is_some() { search.sockets() } else { Vec::new() },
        seeds: searched.iter().map(|jewel| if wanted.seed.is_some() { 1 } else { jewel.seed_count }).sum(),
        searched: searched.iter().map(|jewel| jewel.name.clone()).collect(),
        not_searched,
        sockets: survey.sites.len(),
    })
}

/// Keeps the jewels and sockets to search, and says which sockets are left out.
fn narrow(survey: &mut TimelessSurvey, wanted: &Wanted) -> Result<Vec<String>> {
    wanted.jewel.as_ref().map(|jewel| survey.keep_jewel(jewel)).transpose()?;
    wanted.seed.map(|seed| survey.keep_seed(seed)).transpose()?;
    wanted.socket.as_ref().map(|socket| survey.keep_socket(socket)).transpose()?;
    let mut notes = Vec::new();
    let taken = survey.sites.extract_if(.., |site| site.holds.as_ref().is_some_and(|held| held.shapes_tree));
    let taken: Vec<_> = taken.map(|site| site.slot()).collect();
    if !taken.is_empty() {
        let sockets = taken.join(", ");
        let note = format!("Left out, as passives hang on the jewel there: {sockets}. `given` can take one off.");
        if survey.sites.is_empty() {
            return Err(Error::input(note));
        }
        notes.push(note);
    }
    if wanted.socket.is_none() && wanted.seed.is_none() {
        // A young tree has no socket near it, and then the nearest is the answer.
        let reach = survey.sites.iter().map(|site| site.path.len()).min().unwrap_or_default().max(wanted.max_points);
        let far = survey.sites.extract_if(.., |site| site.path.len() > reach).count();
        notes.extend((far > 0).then(|| format!("{far} sockets are over {reach} points away; see `max_points`.")));
    }
    Ok(notes)
}

/// The jewels that have a table, and why the others do not.
async fn read_tables<'a>(
    study: &Study<'_>,
    survey: &'a TimelessSurvey,
) -> Result<(Vec<(&'a Jewel, Table)>, Vec<String>)> {
    let engines = &study.workspace.engines;
    let pool = engines.get(study.revision.game, &study.job).await?.pool.clone();
    let passives = survey.sites.iter().flat_map(|site| site.held.iter().chain(&site.open));
    let columns: BTreeSet<_> = passives.map(|passive| passive.column).collect();
    let read = async |jewel: &Jewel| {
        let count = if jewel.has_rolls { survey.columns } else { survey.notable_columns };
        let layout = Layout { seeds: jewel.seed_count, columns: count, has_rolls: jewel.has_rolls };
        let (stem, columns) = (pool.install().script_dir.join(table::path_of(&jewel.name)), columns.clone());
        tokio::task::spawn_blocking(move || Table::read(&stem, layout, &columns)).await.ok().flatten()
    };
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for jewel in &survey.jewels {
        if jewel.effects.is_empty() {
            missing.push(format!("{}, whose table has a layout that this server does not read", jewel.name));
            continue;
        }
        let (mut table, mut cause) = (read(jewel).await, String::new());
        if table.is_none() {
            match engines.installer.fetch_missing(pool.install(), &[table::path_of(&jewel.name)], &study.job).await {
                Ok(true) => table = read(jewel).await,
                Ok(false) => {}
                Err(error) => cause = format!(" ({})", error.message.trim_end_matches('.')),
            }
        }
        match table {
            Some(table) => found.push((jewel, table)),
            None => missing.push(format!("{}, whose table is missing or incomplete in this PoB{cause}", jewel.name)),
        }
    }
    Ok((found, missing))
}

async fn rank_leaders(search: &SeedSearch<'_>, request: &Request, wanted: &Wanted) -> Result<(Ranking, Vec<Row>)> {
    let study = search.study.with_grace();
    // These are shown for what more points would give, so they stay although they overspend.
    let dear = Request { mender: None, ..request.listing(Listing::Choices) };
    let candidates = |trials: &[&Trial]| -> Vec<Move> { trials.iter().map(|trial| search.candidate(trial)).collect() };
    let (within, beyond) = (search.leaders(false, request.limit + SPARE), search.leaders(true, request.limit + SPARE));
    let is_searched = |worn: &&Worn| {
        search.sites.iter().any(|site| site.socket == worn.socket)
            && search.jewels.iter().any(|(jewel, _)| jewel.name == worn.jewel)
            && wanted.seed.is_none_or(|seed| seed == worn.seed)
    };
    let mut finalists = candidates(&within);
    finalists.extend(search.worn.iter().filter(is_searched).map(rows::as_worn));
    if finalists.is_empty() {
        return Ok((rank(&study, &dear, candidates(&beyond)).await?, Vec::new()));
    }
    let ranking = rank(&study, request, finalists).await?;

    let merit = |trial: &Trial| search.merit(trial.place, &trial.plan, &trial.features);
    let to_beat = ranking.results.first().map_or(0.0, |row| row.verdict.gain.max(0.0));
    let earners: Vec<_> = beyond.into_iter().filter(|trial| merit(trial) > to_beat).take(1).collect();
    let dearer = rank(&study, &dear, candidates(&earners)).await?;
    Ok((ranking, dearer.results))
}
