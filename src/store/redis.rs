//! A Redis that may be away at any time. Callers get `None` then.

use std::time::{Duration, Instant};

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Cmd, FromRedisValue, RedisResult};
use tokio::sync::Mutex;

use crate::model::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a Redis that failed is left alone, so that an outage does not slow every call.
const REST: Duration = Duration::from_secs(5);

pub(crate) struct Redis {
    url: String,
    state: Mutex<State>,
}

enum State {
    Unused,
    Up(MultiplexedConnection),
    Down(Instant),
}

impl Redis {
    pub(super) fn at(url: String) -> Self {
        Self { url, state: Mutex::new(State::Unused) }
    }

    /// A mistake in the address must not pass for an outage, in which the server goes on without Redis.
    pub fn check_url(url: &str) -> Result<()> {
        // The error's own text is left out: the address may hold a password.
        redis::Client::open(url).map(drop).map_err(|_| {
            Error::input(
                "--redis-url (POB_MCP_REDIS_URL) takes an address such as redis://HOST:6379 or rediss://HOST:6380.",
            )
        })
    }

    /// The key for `name`. The number is the version of everything that we keep in Redis.
    pub fn key(name: &str) -> String {
        format!("pathofbuilding-mcp:1:{name}")
    }

    /// The command's result, or `None` if Redis is away.
    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Option<T> {
        let mut connection = self.connection().await?;
        match command.query_async(&mut connection).await {
            Ok(value) => Some(value),
            Err(error) => {
                // A restart or an idle timeout is no outage: the next query connects again.
                let next = if error.is_connection_dropped() { State::Unused } else { gone(&error) };
                *self.state.lock().await = next;
                None
            }
        }
    }

    pub async fn is_up(&self) -> bool {
        let ping = async || self.query::<()>(&redis::cmd("PING")).await.is_some();
        // The first may only find that the connection was dropped.
        ping().await || ping().await
    }

    /// Sets `key` to `new` only if it still holds `old`. The empty string stands for no value.
    pub async fn swap(&self, key: &str, old: &str, new: &str, keep: Duration) -> Option<bool> {
        const SCRIPT: &str = "if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end \
            redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) return 1";
        self.query(redis::cmd("EVAL").arg(SCRIPT).arg(1).arg(key).arg(old).arg(new).arg(keep.as_millis() as u64)).await
    }

    async fn connection(&self) -> Option<MultiplexedConnection> {
        let mut state = self.state.lock().await;
        match &*state {
            State::Up(connection) => return Some(connection.clone()),
            State::Down(since) if since.elapsed() < REST => return None,
            State::Down(_) | State::Unused => {}
        }
        let connection = self.connect().await;
        *state = connection.as_ref().map_or_else(gone, |connection| State::Up(connection.clone()));
        connection.ok()
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        super::choose_tls_provider();
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(CONNECT_TIMEOUT))
            .set_response_timeout(Some(RESPONSE_TIMEOUT));
        redis::Client::open(self.url.as_str())?.get_multiplexed_async_connection_with_config(&config).await
    }
}

fn gone(error: &redis::RedisError) -> State {
    // Only the category: the address may hold a password.
    tracing::warn!(cause = error.category(), "Redis is not available");
    State::Down(Instant::now())
}
