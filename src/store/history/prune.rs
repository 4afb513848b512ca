//! Keeps a user's history within its size.

use rusqlite::Transaction;

/// Past the limit, this share of it is left.
const LEFT: f64 = 0.9;
/// When the builds' last states take this share, the user is told that they are next.
const CROWDED: f64 = 0.75;

/// What the user should know of the history's size.
#[derive(Debug, PartialEq)]
pub(crate) enum Shortage {
    Crowded,
    Removed { builds: usize },
}

/// Undo steps and runs go first, the oldest first. A build's last state goes only when those are not enough. The step
/// `head` and a run made `now` stay.
pub(super) fn prune(
    transaction: &Transaction,
    user: &str,
    limit_bytes: u64,
    head: &str,
    now: i64,
) -> rusqlite::Result<Option<Shortage>> {
    const TOTAL: &str = "SELECT (SELECT total(bytes) FROM history_steps WHERE user = ?1)
        + (SELECT total(bytes) FROM history_runs WHERE user = ?1)";
    const ROWS: &str = "
        SELECT id, bytes, used_ms, changes,
            EXISTS (SELECT 1 FROM history_builds WHERE head = step.id AND NOT continued) AS is_last
        FROM history_steps step
        WHERE user = ?1 AND id != ?2 AND id NOT IN (SELECT step FROM history_runs WHERE user = ?1 AND made_ms = ?3)
        UNION ALL SELECT id, bytes, made_ms, -1, 0 FROM history_runs WHERE user = ?1 AND made_ms != ?3
        ORDER BY is_last, used_ms, changes";
    let limit = limit_bytes as f64;
    let mut total: f64 = transaction.prepare_cached(TOTAL)?.query_row([user], |row| row.get(0))?;
    if total <= limit {
        return Ok(None);
    }
    let mut rows = transaction.prepare(ROWS)?;
    let rows = rows.query_map((user, head, now), |row| Ok((row.get(0)?, row.get(1)?, row.get(4)?)))?;
    let (last_states, spare): (Vec<(String, f64, bool)>, Vec<_>) =
        rows.collect::<rusqlite::Result<Vec<_>>>()?.into_iter().partition(|(.., is_last)| *is_last);
    let remove = |rows: &[(String, f64, bool)], total: &mut f64| {
        let mut count = 0;
        while let Some((id, bytes, _)) = rows.get(count).filter(|_| *total > LEFT * limit) {
            transaction.prepare_cached("DELETE FROM history_runs WHERE id = ?")?.execute([id])?;
            transaction.prepare_cached("DELETE FROM history_steps WHERE id = ?")?.execute([id])?;
            (count, *total) = (count + 1, *total - bytes);
        }
        Ok::<_, rusqlite::Error>(count)
    };
    remove(&spare, &mut total)?;
    Ok(match if total > limit { remove(&last_states, &mut total)? } else { 0 } {
        0 => {
            (last_states.iter().map(|(_, bytes, _)| bytes).sum::<f64>() > CROWDED * limit).then_some(Shortage::Crowded)
        }
        builds => Some(Shortage::Removed { builds }),
    })
}
