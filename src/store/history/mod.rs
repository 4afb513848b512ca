//! One user's changes and optimiser runs, in SQLite.
//!
//! Steps never change, and each names its parent; a build is a pointer to one of them. So an undo only moves the
//! pointer, and two servers that continue one build share its past and write to different rows.

mod prune;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior, params};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use self::prune::Shortage;
use self::prune::prune;
use super::{Content, Packed, Store, now_ms};
use crate::model::step::{KnownFile, MAX_UNDO, Step, random_id};
use crate::model::{DPS, Game, Result, Revision};

/// What a row and its index entries take besides their compressed text, about.
const ROW_BYTES: usize = 500;
const MOST_LISTED: u32 = 2_000;

#[derive(Clone)]
pub(crate) struct History {
    store: Store,
    user: String,
    limit_bytes: u64,
}

/// A build that has reached a new state.
pub(crate) struct Update {
    pub id: String,
    pub handle: String,
    pub origin: String,
    pub files: Vec<KnownFile>,
    /// The id and the step of the entry that it was reopened from, which it replaces in the list.
    pub continues: Option<(String, String)>,
    pub latest: (Arc<Step>, Arc<Revision>),
    /// The steps before it, oldest first. Those after the last one that is stored already are stored now, so a
    /// write that failed leaves no gap.
    pub earlier: Vec<(Arc<Step>, Content)>,
    /// With the step that it belongs to.
    pub run: Option<(Run, Arc<Step>, Arc<Revision>)>,
}

pub(crate) struct Run {
    pub tool: String,
    pub arguments: String,
    pub applied: bool,
    pub result: Value,
}

#[derive(serde::Serialize)]
pub(crate) struct Listed {
    pub id: String,
    pub changed: String,
    pub game: Game,
    pub character: String,
    pub main_skill: String,
    pub dps: f64,
    pub ehp: f64,
    pub changes: u32,
    pub last_change: String,
    pub from: String,
    /// The one that it had, which may no longer be open.
    pub handle: String,
    #[serde(skip)]
    pub run: Option<ListedRun>,
}

pub(crate) struct ListedRun {
    pub tool: String,
    pub arguments: String,
    pub applied: bool,
    pub answer: String,
}

/// Everything that reopening takes.
pub(crate) struct Kept {
    pub id: String,
    pub origin: String,
    pub files: Vec<KnownFile>,
    pub game: Game,
    /// Each with its XML, oldest first; never empty.
    pub steps: Vec<(Step, Packed)>,
    pub run: Option<Run>,
}

impl History {
    pub fn new(store: Store, user: &str, limit_bytes: u64) -> Self {
        Self { store, user: user.to_owned(), limit_bytes }
    }

    pub fn is_on(&self) -> bool {
        self.limit_bytes > 0
    }

    /// All of the update is stored, or none.
    pub async fn record(&self, update: Update) -> Result<Option<Shortage>> {
        let (user, limit_bytes) = (self.user.clone(), self.limit_bytes);
        let write = move |database: &mut Connection| {
            let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let now = now_ms();
            write(&transaction, &user, &update, now)?;
            let shortage = prune(&transaction, &user, limit_bytes, &update.latest.0.id, now)?;
            transaction.commit().map(|()| shortage)
        };
        self.store.with(write).await
    }

    /// Builds and runs, newest first.
    pub async fn list(&self) -> Result<Vec<Listed>> {
        const SELECT: &str = "
            SELECT entry.id, at_ms, game, character, main_skill, dps, ehp, changes, label, handle, origin,
                tool, arguments, applied, answer
            FROM (
                SELECT id, changed_ms AS at_ms, head AS step, handle, origin,
                    NULL AS tool, NULL AS arguments, NULL AS applied, NULL AS answer
                FROM history_builds WHERE user = ?1 AND NOT continued
                UNION ALL
                SELECT run.id, made_ms, step, handle, origin, tool, arguments, applied, answer
                FROM history_runs run JOIN history_builds build ON build.id = run.build WHERE run.user = ?1
            ) entry JOIN history_steps step ON step.id = entry.step
            ORDER BY at_ms DESC LIMIT ?2";
        let user = self.user.clone();
        self.store
            .with(move |database| database.prepare(SELECT)?.query_map((&user, MOST_LISTED), listed)?.collect())
            .await
    }

    pub async fn xml_at(&self, step: &str) -> Option<Packed> {
        let key = (self.user.clone(), step.to_owned());
        let read = move |database: &mut rusqlite::Connection| {
            database
                .query_row("SELECT xml FROM history_steps WHERE user = ? AND id = ?", key.clone(), |row| packed(row, 0))
        };
        if self.is_on() { self.store.with(move |database| read(database).optional()).await.ok()? } else { None }
    }

    /// Whether a build can be reopened at this step.
    pub async fn stands_at(&self, step: &str) -> bool {
        let step = step.to_owned();
        let exists = move |database: &mut Connection| {
            database.prepare_cached("SELECT 1 FROM history_builds WHERE head = ?")?.exists([&step])
        };
        self.is_on() && self.store.with(exists).await.unwrap_or(false)
    }

    /// What has happened to the database's file since the start.
    pub fn incidents(&self) -> Vec<String> {
        self.store.incidents()
    }

    /// By the id of a build or a run, or by the handle that a build had.
    pub async fn find(&self, name: &str) -> Result<Option<Kept>> {
        let (user, name) = (self.user.clone(), name.to_owned());
        self.store.with(move |database| find(&database.transaction()?, &user, &name)).await
    }
}

fn write(transaction: &Transaction, user: &str, update: &Update, now: i64) -> rusqlite::Result<()> {
    let (head, latest) = &update.latest;
    // Returns whether the step is new.
    let store = |step: &Step, content: &Content| {
        let mut touch = transaction.prepare_cached("UPDATE history_steps SET used_ms = ? WHERE id = ?")?;
        if touch.execute((now, &step.id))? > 0 {
            return Ok(false);
        }
        // The figures are listed only for the step that a build stands at.
        let figures = if let Content::Calculated(revision) = content { revision } else { latest };
        insert_step(transaction, user, step, &content.packed(), figures, now).map(|()| true)
    };
    for (step, content) in
        [&(head.clone(), Content::Calculated(latest.clone()))].into_iter().chain(update.earlier.iter().rev())
    {
        if !store(step, content)? {
            break;
        }
    }
    // A path that is not Unicode has no JSON. The build then reopens without its file.
    let files = serde_json::to_string(&update.files).unwrap_or_else(|_| "[]".to_owned());
    let mut upsert = transaction.prepare_cached(
        "INSERT INTO history_builds (id, user, handle, origin, files, head, changed_ms, continued)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0)
         ON CONFLICT (id) DO UPDATE SET files = ?5, head = ?6, changed_ms = ?7, continued = 0",
    )?;
    upsert.execute((&update.id, user, &update.handle, &update.origin, files, &head.id, now))?;
    if let Some((id, step)) = &update.continues {
        transaction.execute("UPDATE history_builds SET continued = 1 WHERE id = ? AND head = ?", (id, step))?;
    }
    if let Some((Run { tool, arguments, applied, result }, step, revision)) = &update.run {
        store(step, &Content::Calculated(revision.clone()))?;
        let (answer, packed) = (result["answer"].as_str().unwrap_or_default(), Packed::of(&result.to_string()));
        let bytes = (ROW_BYTES + arguments.len() + answer.len() + packed.0.len()) as i64;
        transaction.execute(
            "INSERT INTO history_runs (id, user, build, step, made_ms, bytes, tool, arguments, applied, answer, result)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (random_id("r", 12), user, &update.id, &step.id, now, bytes, tool, arguments, applied, answer, &*packed.0),
        )?;
    }
    Ok(())
}

fn insert_step(
    transaction: &Transaction,
    user: &str,
    step: &Step,
    xml: &Packed,
    revision: &Revision,
    now: i64,
) -> rusqlite::Result<()> {
    let [losses, dropped] = [&step.losses, &step.dropped].map(|list| Value::from(&list[..]).to_string());
    let (anchor, shifts) = (serde_json::json!(step.anchor).to_string(), serde_json::json!(step.shifts).to_string());
    let mut insert = transaction.prepare_cached(
        "INSERT INTO history_steps
            (id, user, parent, label, changes, used_ms, bytes, game, character, main_skill, dps, ehp, losses, dropped,
             anchor, shifts, xml)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    let row = params![
        step.id,
        user,
        step.parent,
        step.label,
        step.changes,
        now,
        (ROW_BYTES + losses.len() + dropped.len() + anchor.len() + shifts.len() + xml.0.len()) as i64,
        revision.game.id(),
        revision.summary.character(),
        revision.summary.main_skill.name,
        revision.stat(DPS),
        revision.stat("TotalEHP"),
        losses,
        dropped,
        anchor,
        shifts,
        &*xml.0,
    ];
    insert.execute(row).map(drop)
}

fn find(transaction: &Transaction, user: &str, name: &str) -> rusqlite::Result<Option<Kept>> {
    const ENTRY: &str = "
        SELECT build.id, origin, files, game, step.id, tool, arguments, applied, result
        FROM history_builds build
        LEFT JOIN history_runs run ON run.build = build.id AND run.id = ?2
        JOIN history_steps step ON step.id = coalesce(run.step, head)
        WHERE build.user = ?1 AND ?2 IN (build.id, handle, run.id)
        ORDER BY changed_ms DESC LIMIT 1";
    const LINE: &str = "
        WITH RECURSIVE line (id) AS (
            VALUES (?1) UNION ALL SELECT parent FROM history_steps JOIN line USING (id) LIMIT ?2
        )
        SELECT id, parent, label, changes, losses, xml, coalesce(dropped, losses), coalesce(anchor, '{}'),
            coalesce(shifts, '[]')
        FROM line JOIN history_steps USING (id) ORDER BY changes";
    let entry = |row: &Row| {
        let step = |row: &Row| {
            let (id, parent, label, changes) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
            let (losses, dropped, anchor, shifts) = (json(row, 4)?, json(row, 6)?, json(row, 7)?, json(row, 8)?);
            Ok((Step { id, parent, label, changes, losses, dropped, anchor, shifts }, packed(row, 5)?))
        };
        let line = (row.get::<_, String>(4)?, MAX_UNDO as u32 + 1);
        let steps = transaction.prepare(LINE)?.query_map(line, step)?.collect::<rusqlite::Result<_>>()?;
        let run = row.get::<_, Option<String>>(5)?.map(|tool| {
            let text = packed(row, 8)?.text().map_err(|error| malformed(8, error))?;
            let result = serde_json::from_str(&text).map_err(|error| malformed(8, error))?;
            Ok::<_, rusqlite::Error>(Run { tool, arguments: row.get(6)?, applied: row.get(7)?, result })
        });
        let (id, origin) = (row.get(0)?, row.get(1)?);
        Ok(Kept { id, origin, files: json(row, 2)?, game: game(row, 3)?, steps, run: run.transpose()? })
    };
    transaction.query_row(ENTRY, (user, name), entry).optional()
}

fn listed(row: &Row) -> rusqlite::Result<Listed> {
    let run = match row.get(11)? {
        Some(tool) => Some(ListedRun { tool, arguments: row.get(12)?, applied: row.get(13)?, answer: row.get(14)? }),
        None => None,
    };
    Ok(Listed {
        id: row.get(0)?,
        changed: crate::model::text::timestamp(row.get(1)?),
        game: game(row, 2)?,
        character: row.get(3)?,
        main_skill: row.get(4)?,
        // SQLite stores NaN as NULL.
        dps: row.get::<_, Option<f64>>(5)?.unwrap_or_default(),
        ehp: row.get::<_, Option<f64>>(6)?.unwrap_or_default(),
        changes: row.get(7)?,
        last_change: row.get(8)?,
        handle: row.get(9)?,
        from: row.get(10)?,
        run,
    })
}

fn game(row: &Row, column: usize) -> rusqlite::Result<Game> {
    serde_json::from_value(Value::String(row.get(column)?)).map_err(|error| malformed(column, error))
}

fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| malformed(column, error))
}

fn packed(row: &Row, column: usize) -> rusqlite::Result<Packed> {
    Ok(Packed(row.get::<_, Vec<u8>>(column)?.into()))
}

fn malformed(column: usize, error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error))
}
