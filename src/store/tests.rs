use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rusqlite::Connection;
use tempfile::TempDir;

use super::database::{FILE_NAME, MIGRATIONS, migrate};
use super::*;

/// A `redis-server` on a free port, stopped when dropped.
pub(crate) struct RedisServer {
    process: Child,
    port: u16,
}

impl RedisServer {
    pub fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--save", "", "--port", &port.to_string()]).stdout(Stdio::null());
        let server = Self { process: command.spawn().unwrap(), port };
        let is_up = (0..500).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        assert!(is_up, "redis-server did not start");
        server
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn version(connection: &Connection) -> usize {
    connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap() as usize
}

#[test]
fn nothing_is_opened_before_it_is_used() {
    let folder = TempDir::new().unwrap();
    let _cache = Cache::new(Store::new(&Settings::new(folder.path().join("data"))));
    assert!(!folder.path().join("data").exists());
}

#[tokio::test]
async fn a_version_1_database_opens_with_its_rows() {
    let folder = TempDir::new().unwrap();
    let old = format!(
        "CREATE TABLE http_cache (key TEXT PRIMARY KEY, fetched_ms INTEGER NOT NULL, etag TEXT, body BLOB NOT NULL);
         INSERT INTO http_cache VALUES ('k', {}, 'tag', x'37'); PRAGMA user_version = 1",
        now_ms()
    );
    Connection::open(folder.path().join(FILE_NAME)).unwrap().execute_batch(&old).unwrap();
    let store = Store::new(&Settings::new(folder.path().to_owned()));
    let (entry, tier) = Cache::new(store.clone()).get("k", Duration::MAX).await.unwrap();
    assert_eq!((&*entry.body, entry.etag.as_deref(), tier), (&b"7"[..], Some("tag"), Tier::Disk));
    assert_eq!(store.with(|database| Ok(version(database))).await.unwrap(), MIGRATIONS.len());
}

#[test]
fn a_failed_migration_changes_nothing_and_a_newer_database_is_left_alone() {
    let mut connection = Connection::open_in_memory().unwrap();
    migrate(&mut connection, &["CREATE TABLE a (x)"]).unwrap();
    assert!(migrate(&mut connection, &["", "CREATE TABLE b (x)", "nonsense"]).is_err());
    assert_eq!(version(&connection), 1);
    migrate(&mut connection, &["", "CREATE TABLE b (x)"]).unwrap();
    migrate(&mut connection, &["CREATE TABLE a (x)"]).unwrap();
    assert_eq!(version(&connection), 2);
}

#[tokio::test]
async fn servers_that_start_together_share_one_file() {
    let folder = TempDir::new().unwrap();
    let settings = Settings::new(folder.path().to_owned());
    let entry = Entry { fetched_ms: now_ms(), etag: None, body: [1].into() };
    let write = async |n: u8| Cache::new(Store::new(&settings)).put(&n.to_string(), &entry).await;
    futures::future::join_all((0..6).map(write)).await;
    let count = |database: &mut Connection| database.query_row("SELECT count(*) FROM http_cache", [], |row| row.get(0));
    assert_eq!(Store::new(&settings).with::<u32>(count).await.unwrap(), 6);
}

#[tokio::test]
async fn entries_older_than_a_week_are_gone() {
    let folder = TempDir::new().unwrap();
    let cache = Cache::new(Store::new(&Settings::new(folder.path().to_owned())));
    cache.put("k", &Entry { fetched_ms: now_ms() - 8 * 86_400_000, etag: None, body: [1].into() }).await;
    assert_eq!(cache.get("k", Duration::MAX).await, None);
}
