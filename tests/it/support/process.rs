//! The server as a child process, spoken to in raw JSON-RPC, so that every byte of stdout is seen.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

/// Only there so that a hang fails; no test depends on speed.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Process {
    child: Child,
    lines: mpsc::Receiver<String>,
    log: tempfile::NamedTempFile,
    last_id: u64,
    pub notifications: Vec<Value>,
}

impl Process {
    /// Starts a server and says nothing yet.
    pub fn spawn(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen().unwrap());
        let mut child = command.spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines, log, last_id: 0, notifications: Vec::new() }
    }

    /// Starts a server and shakes hands.
    pub fn start(command: &mut Command) -> Self {
        let mut server = Self::spawn(command);
        let client = json!({ "name": "test", "version": "1" });
        server.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        server.send(json!({ "method": "notifications/initialized" }));
        server
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Sends a request without waiting for its reply. Returns its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    pub fn next_message(&mut self) -> Value {
        let line = self.lines.recv_timeout(PATIENCE).expect("the server answers");
        let message: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not MCP on stdout: {line}"));
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    /// The whole reply, which must be the next one.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        loop {
            let message = self.next_message();
            if message["id"] == id {
                return message;
            }
            assert!(message["id"].is_null(), "a reply out of turn: {message}");
            self.notifications.push(message);
        }
    }

    /// A tool's text, or that of its error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.request("tools/call", json!({ "name": tool, "arguments": arguments }))["result"].take();
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// Closes stdin, sees the server end well with nothing but MCP on stdout, and returns its log.
    pub fn finish(mut self) -> String {
        drop(self.child.stdin.take());
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => assert!(line.starts_with("{\"jsonrpc\""), "not MCP on stdout: {line}"),
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
                Err(mpsc::RecvTimeoutError::Timeout) => panic!("the server outlived its stdin"),
            }
        }
        assert!(self.child.wait().unwrap().success());
        self.log()
    }

    /// What it has written to stderr so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap()).into_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
