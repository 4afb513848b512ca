//! Servers on loopback, and a client for them.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::support::pob;

pub const ALICE: &str = "token-of-alice-0123456789";
pub const BOB: &str = "token-of-bob-0123456789";

/// Stopped when dropped.
pub struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A Redis and its address.
pub fn redis() -> (Running, String) {
    start_redis("redis", &["--port"])
}

/// The same with TLS alone, and the file of the certificate to trust.
pub fn redis_with_tls(folder: &Path) -> (Running, String, PathBuf) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (certificate, key) = (folder.join("certificate.pem"), folder.join("key.pem"));
    std::fs::write(&certificate, made.cert.pem())
        .and_then(|()| std::fs::write(&key, made.signing_key.serialize_pem()))
        .unwrap();
    let files = ["--tls-cert-file", certificate.to_str().unwrap(), "--tls-key-file", key.to_str().unwrap()];
    let (server, url) =
        start_redis("rediss", &[&files[..], &["--port", "0", "--tls-auth-clients", "no", "--tls-port"]].concat());
    (server, url, certificate)
}

/// The last of `flags` takes the port.
fn start_redis(scheme: &str, flags: &[&str]) -> (Running, String) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = Command::new("redis-server");
    command.args(["--bind", "127.0.0.1", "--save", ""]).args(flags).arg(port.to_string()).stdout(Stdio::null());
    let process = Running(command.spawn().unwrap());
    let is_up = (0..1500).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    assert!(is_up, "redis-server did not start");
    (process, format!("{scheme}://127.0.0.1:{port}"))
}

/// The users have new names each time, as the tests share a data folder and so a history.
pub fn tokens_file() -> NamedTempFile {
    let (file, run) = (NamedTempFile::new().unwrap(), rand::random::<u64>());
    std::fs::write(&file, format!("\u{feff}# Users\r\nalice{run} {ALICE}\r\nbob{run} {BOB}\r\n")).unwrap();
    file
}

pub struct Instance {
    _process: Running,
    base: String,
    client: reqwest::Client,
}

impl Instance {
    pub fn start(flags: &[&str]) -> Self {
        Self::of(pob::command(), flags)
    }

    pub fn of(mut command: Command, flags: &[&str]) -> Self {
        command.args(["serve", "--http", "0", "--json", "--workers", "1", "--log", "off"]).args(flags);
        let mut process = Running(command.stderr(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let base = line.trim().strip_prefix("Serving MCP at ").expect(&line).trim_end_matches("/mcp").to_owned();
        assert!(base.starts_with("http://127.0.0.1:"));
        #[allow(deprecated, reason = "the provider that the program uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Self { _process: process, base, client: reqwest::Client::builder().no_proxy().build().unwrap() }
    }

    pub async fn get(&self, path: &str) -> (u16, String) {
        let response = self.client.get(format!("{}{path}", self.base)).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    pub async fn post(&self, headers: &[(&str, &str)], method: &str, params: Value) -> reqwest::Response {
        let request = self.client.post(format!("{}/mcp", self.base));
        let usual = [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];
        let request = usual.iter().chain(headers).fold(request, |request, &(name, value)| request.header(name, value));
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        request.body(body.to_string()).send().await.unwrap()
    }

    /// The JSON-RPC reply.
    pub async fn request(&self, token: &str, method: &str, params: Value) -> Value {
        let response = self.post(&[("authorization", &format!("Bearer {token}"))], method, params).await;
        let text = response.error_for_status().unwrap().text().await.unwrap();
        serde_json::from_str(text.lines().rev().find_map(|line| line.strip_prefix("data: ")).unwrap_or(&text)).unwrap()
    }

    pub async fn attempt(&self, token: &str, tool: &str, arguments: Value) -> Result<Value, String> {
        let mut reply = self.request(token, "tools/call", json!({ "name": tool, "arguments": arguments })).await;
        match reply["result"]["structuredContent"].take() {
            Value::Null => {
                let text = reply["result"]["content"][0]["text"].as_str();
                Err(text.or(reply["error"]["message"].as_str()).unwrap().to_owned())
            }
            result => Ok(result),
        }
    }

    /// As Alice.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.attempt(ALICE, tool, arguments).await.unwrap_or_else(|error| panic!("{tool}: {error}"))
    }

    /// As Alice.
    pub async fn error(&self, tool: &str, arguments: Value) -> String {
        self.attempt(ALICE, tool, arguments).await.expect_err(tool)
    }
}
