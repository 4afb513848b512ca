//! One user's open builds and proposals, in Redis, where every instance of an HTTP server finds them.
//!
//! A build is a list of entries, oldest first. An entry is a step's id followed by a packed `State`, so that a script
//! can compare the id without unpacking.

use std::sync::Arc;

use redis::{Cmd, FromRedisValue};
use serde::{Deserialize, Serialize};

use super::{Packed, Redis, now_ms};
use crate::model::step::{MAX_UNDO, MAX_UNDO_BYTES, Step};
use crate::model::{Error, Game, Result};

/// Of everything here, since its last use.
const LIFETIME_S: u64 = 7 * 24 * 3600;
/// The length of a step's id.
const ID_BYTES: usize = 17;
/// The one failure after which nobody knows whether the build has changed.
pub(crate) const UNCONFIRMED: &str = "Redis, which holds this server's builds, did not confirm the change, so it may \
    or may not be kept. Read the build before trying again.";

#[derive(Clone)]
pub(crate) struct Shared {
    redis: Arc<Redis>,
    user: String,
}

/// A build at one step. Its numbers are not here: each instance asks its own PoB.
#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    /// The build's id in the history.
    pub record: String,
    pub origin: String,
    pub game: Game,
    pub step: Step,
    pub xml: String,
}

/// An open build, as far as it matters to which one is closed.
pub(crate) struct Occupant {
    pub handle: String,
    /// The id of the step that it stands at.
    pub step: String,
    pub is_edited: bool,
}

pub(crate) enum Latest {
    Absent,
    AsKnown,
    Other(Box<State>),
}

impl Shared {
    pub(super) fn new(redis: Arc<Redis>, user: &str) -> Self {
        Self { redis, user: user.to_owned() }
    }

    /// Stores a new build.
    pub async fn open(&self, handle: &str, states: &[State]) -> Result<()> {
        const SCRIPT: &str = "
            redis.call('RPUSH', KEYS[1], unpack(ARGV, 3))
            redis.call('ZADD', KEYS[2], ARGV[2], KEYS[1])
            redis.call('EXPIRE', KEYS[1], ARGV[1])
            return redis.call('EXPIRE', KEYS[2], ARGV[1])";
        let mut command = self.on_build(SCRIPT, handle);
        for state in states {
            command.arg(state.entry());
        }
        self.query::<i64>(&command).await.map(drop)
    }

    pub async fn close(&self, handle: &str) -> Result<()> {
        const SCRIPT: &str = "redis.call('DEL', KEYS[1]) return redis.call('ZREM', KEYS[2], KEYS[1])";
        self.query::<i64>(&self.on_build(SCRIPT, handle)).await.map(drop)
    }

    /// The open builds, least recently used first.
    pub async fn occupants(&self) -> Result<Vec<Occupant>> {
        const SCRIPT: &str = "
            local found = {}
            for _, key in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do
                local entry = redis.call('LINDEX', key, -1)
                if entry then
                    found[#found + 1] = { key:match('build%-(%w+)'), entry:sub(1, ARGV[1]), redis.call('LLEN', key) }
                else
                    redis.call('ZREM', KEYS[1], key)
                end
            end
            return found";
        let found: Vec<(String, String, u32)> =
            self.query(redis::cmd("EVAL").arg(SCRIPT).arg(1).arg(self.key("builds")).arg(ID_BYTES)).await?;
        Ok(found.into_iter().map(|(handle, step, steps)| Occupant { handle, step, is_edited: steps > 1 }).collect())
    }

    /// Where the build stands, unless that is the step `known`. Counts as a use.
    pub async fn latest(&self, handle: &str, known: &str) -> Result<Latest> {
        const SCRIPT: &str = "
            local entry = redis.call('LINDEX', KEYS[1], -1)
            if not entry then return false end
            redis.call('ZADD', KEYS[2], ARGV[2], KEYS[1])
            redis.call('EXPIRE', KEYS[1], ARGV[1])
            redis.call('EXPIRE', KEYS[2], ARGV[1])
            return #ARGV[3] > 0 and entry:sub(1, #ARGV[3]) == ARGV[3] and '' or entry";
        Ok(match self.query::<Option<Vec<u8>>>(self.on_build(SCRIPT, handle).arg(known)).await? {
            None => Latest::Absent,
            Some(entry) if entry.is_empty() => Latest::AsKnown,
            Some(entry) => Latest::Other(Box::new(State::read(&entry)?)),
        })
    }

    /// The state that an undo would return to.
    pub async fn previous(&self, handle: &str) -> Result<Option<State>> {
        let entry: Option<Vec<u8>> = self.query(redis::cmd("LINDEX").arg(self.build_key(handle)).arg(-2)).await?;
        entry.map(|entry| State::read(&entry)).transpose()
    }

    /// The state at one of the build's steps, if it can still be undone to.
    pub async fn at(&self, handle: &str, step: &str) -> Result<Option<State>> {
        const SCRIPT: &str = "
            for _, entry in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
                if entry:sub(1, #ARGV[3]) == ARGV[3] then return entry end
            end";
        let entry: Option<Vec<u8>> = self.query(self.on_build(SCRIPT, handle).arg(step)).await?;
        entry.map(|entry| State::read(&entry)).transpose()
    }

    /// If the build still stands at the step `from`, adds `next`, or without one steps back. Returns whether it did.
    pub async fn swap(&self, handle: &str, from: &str, next: Option<&State>) -> Result<bool> {
        const SCRIPT: &str = "
            local entry = redis.call('LINDEX', KEYS[1], -1)
            if not entry or entry:sub(1, #ARGV[3]) ~= ARGV[3] then return 0 end
            if ARGV[5] then
                redis.call('RPUSH', KEYS[1], ARGV[5])
                redis.call('LTRIM', KEYS[1], -1 - ARGV[4], -1)
            elseif redis.call('LLEN', KEYS[1]) > 1 then
                redis.call('RPOP', KEYS[1])
            else
                return 0
            end
            return 1";
        let mut command = self.on_build(SCRIPT, handle);
        let entry = next.map(State::entry);
        let most_steps = entry.as_ref().map_or(MAX_UNDO, |entry| (MAX_UNDO_BYTES / entry.len()).clamp(1, MAX_UNDO));
        command.arg(from).arg(most_steps).arg(entry);
        self.redis.query(&command).await.ok_or_else(|| Error::network(UNCONFIRMED))
    }

    /// Stores texts by id, and lets the oldest go until `most` are left.
    pub async fn put_proposals(&self, proposals: &[(String, String)], most: usize) -> Result<()> {
        const SCRIPT: &str = "
            for index = 3, #ARGV, 2 do
                redis.call('HSET', KEYS[1], ARGV[index], ARGV[index + 1])
                if redis.call('RPUSH', KEYS[2], ARGV[index]) > tonumber(ARGV[2]) then
                    redis.call('HDEL', KEYS[1], redis.call('LPOP', KEYS[2]))
                end
            end
            redis.call('EXPIRE', KEYS[1], ARGV[1])
            return redis.call('EXPIRE', KEYS[2], ARGV[1])";
        let mut command = redis::cmd("EVAL");
        command.arg(SCRIPT).arg(2).arg(self.key("proposals")).arg(self.key("proposal-order"));
        self.query::<i64>(command.arg(LIFETIME_S).arg(most).arg(proposals)).await.map(drop)
    }

    pub async fn proposal(&self, id: &str) -> Result<Option<String>> {
        self.query(redis::cmd("HGET").arg(self.key("proposals")).arg(id)).await
    }

    /// The game of the build opened last. Only a default, so it is no error when Redis is away.
    pub async fn last_game(&self) -> Option<Game> {
        let id: String = self.redis.query::<Option<_>>(redis::cmd("GET").arg(self.key("game"))).await??;
        Game::ALL.into_iter().find(|game| game.id() == id)
    }

    pub async fn remember_game(&self, game: Game) {
        self.redis.query::<()>(redis::cmd("SETEX").arg(self.key("game")).arg(LIFETIME_S).arg(game.id())).await;
    }

    /// A script with the build and the user's list of builds as its keys, and the lifetime and the time as its first
    /// arguments.
    fn on_build(&self, script: &str, handle: &str) -> Cmd {
        let mut command = redis::cmd("EVAL");
        command.arg(script).arg(2).arg(self.build_key(handle)).arg(self.key("builds")).arg(LIFETIME_S).arg(now_ms());
        command
    }

    fn build_key(&self, handle: &str) -> String {
        self.key(&format!("build-{handle}"))
    }

    /// The user comes last, so that no name can spell another's key.
    fn key(&self, name: &str) -> String {
        Redis::key(&format!("{name}:{}", self.user))
    }

    async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.redis.query(command).await.ok_or_else(|| {
            Error::network("Redis, which holds this server's builds, is not available. Try again in a few seconds.")
        })
    }
}

impl State {
    fn entry(&self) -> Vec<u8> {
        debug_assert_eq!(self.step.id.len(), ID_BYTES);
        [self.step.id.as_bytes(), &Packed::of(&serde_json::to_string(self).expect("a state is plain data")).0].concat()
    }

    fn read(entry: &[u8]) -> Result<Self> {
        let text = Packed(entry.get(ID_BYTES..).unwrap_or_default().into()).text()?;
        serde_json::from_str(&text).map_err(|error| Error::internal(format!("The stored copy is damaged: {error}.")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Revision;
    use crate::store::tests::RedisServer;

    fn next(step: &Step) -> Step {
        step.next("edit", &Revision::of_xml(""))
    }

    fn state(step: &Step) -> State {
        State { record: String::new(), origin: String::new(), game: Game::Poe1, step: step.clone(), xml: String::new() }
    }

    #[tokio::test]
    #[ignore = "needs redis-server"]
    async fn a_change_is_kept_only_from_the_step_that_the_build_stands_at() {
        let server = RedisServer::start();
        let (shared, first) =
            (Shared::new(Arc::new(Redis::at(server.url())), "user"), Step::first(&Revision::of_xml("")));
        let (winner, loser) = (next(&first), next(&first));
        shared.open("b", &[state(&first)]).await.unwrap();
        assert!(shared.swap("b", &first.id, Some(&state(&winner))).await.unwrap());
        assert!(!shared.swap("b", &first.id, Some(&state(&loser))).await.unwrap());
        assert!(!shared.swap("b", &first.id, None).await.unwrap());
        assert!(matches!(shared.latest("b", &first.id).await, Ok(Latest::Other(state)) if state.step == winner));
        assert!(shared.swap("b", &winner.id, None).await.unwrap());
        assert!(matches!(shared.latest("b", &first.id).await, Ok(Latest::AsKnown)));
        drop(server);
        assert_eq!(shared.swap("b", &first.id, None).await.unwrap_err().message, UNCONFIRMED);
    }

    #[tokio::test]
    #[ignore = "needs redis-server"]
    async fn a_dropped_connection_is_no_outage() {
        let server = RedisServer::start();
        let (redis, other) = (Redis::at(server.url()), Redis::at(server.url()));
        assert!(redis.is_up().await);
        assert_eq!(other.query(redis::cmd("CLIENT").arg(&["KILL", "TYPE", "normal"])).await, Some(1));
        assert!(redis.is_up().await);
    }

    #[tokio::test]
    #[ignore = "needs redis-server"]
    async fn builds_undo_steps_and_proposals_are_bounded() {
        let server = RedisServer::start();
        let (shared, mut step) =
            (Shared::new(Arc::new(Redis::at(server.url())), "user"), Step::first(&Revision::of_xml("")));
        for handle in ["a", "b", "c"] {
            shared.open(handle, &[state(&step)]).await.unwrap();
        }
        shared.close("a").await.unwrap();
        assert!(matches!(shared.latest("a", "").await, Ok(Latest::Absent)));
        for _ in 0..MAX_UNDO + 5 {
            let next = next(&step);
            assert!(shared.swap("b", &step.id, Some(&state(&next))).await.unwrap());
            step = next;
        }
        let occupants = shared.occupants().await.unwrap();
        let occupants: Vec<_> =
            occupants.iter().map(|build| (build.handle.as_str(), build.step == step.id, build.is_edited)).collect();
        assert_eq!(occupants, [("b", true, true), ("c", false, false)]);
        while let Some(previous) = shared.previous("b").await.unwrap() {
            assert!(shared.swap("b", &step.id, None).await.unwrap());
            step = previous.step;
        }
        assert_eq!(step.changes, 5);
        shared.put_proposals(&["1", "2", "3"].map(|id| (id.to_owned(), "edits".to_owned())), 2).await.unwrap();
        assert!(shared.proposal("1").await.unwrap().is_none() && shared.proposal("2").await.unwrap().is_some());
    }
}
