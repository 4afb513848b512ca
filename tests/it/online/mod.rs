//! The online tools, against a loopback server that stands in for every service.

pub mod characters;
pub mod generations;
pub mod ladder;
pub mod prices;
pub mod quests;
pub mod sharing;
pub mod trade;

use std::time::Duration;

use pathofbuilding_mcp::Settings;
use serde_json::Value;
use wiremock::matchers::{any, path_regex};
use wiremock::{Mock, MockBuilder, MockServer, ResponseTemplate};

use crate::support::Session;

struct Services {
    server: MockServer,
    /// Part of every address, so that replies cached by earlier runs are never found.
    mirror: String,
}

/// What the message must say for a 404, a 403 and a reply in another format.
struct Advice {
    not_found: &'static str,
    forbidden: &'static str,
    changed: &'static str,
}

impl Services {
    async fn start() -> Self {
        let server = MockServer::builder().start().await;
        Self { mirror: format!("{}/{}", server.uri(), rand::random::<u64>()), server }
    }

    fn session(&self, adjust: impl FnOnce(&mut Settings)) -> Session {
        Session::with(|settings| {
            (settings.offline, settings.mirror) = (false, Some(self.mirror.parse().unwrap()));
            adjust(settings);
        })
    }

    /// Answers requests for `address`, which is `HOST/PATH`.
    async fn answer(&self, address: &str, response: ResponseTemplate) {
        at(address).respond_with(response).mount(&self.server).await;
    }

    async fn requests(&self) -> Vec<wiremock::Request> {
        self.server.received_requests().await.unwrap()
    }
}

fn at(address: &str) -> MockBuilder {
    Mock::given(path_regex(format!(r"^/\d+/{}$", regex_lite::escape(address))))
}

fn ok(body: impl ToString) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_string(body.to_string())
}

#[track_caller]
fn assert_says(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "{words:?} is not in: {text}");
}

/// Lets the service fail in each way in turn, then goes offline. `build` is opened first, if the tool needs one.
async fn check_failures(tool: &str, arguments: Value, build: Option<&std::path::Path>, advice: Advice) {
    let services = Services::start().await;
    let session = services.session(|settings| {
        settings.online.timeout = Duration::from_secs(2);
        settings.online.ninja_permission = true;
    });
    let offline = Session::warm();
    if let Some(build) = build {
        session.load(build).await;
        offline.load(build).await;
    }
    let page = "<!DOCTYPE html><html><title>Something new</title></html>";
    for (response, words) in [
        (ResponseTemplate::new(404).set_body_string(page), advice.not_found),
        (ResponseTemplate::new(403).set_body_string(page), advice.forbidden),
        (ResponseTemplate::new(403).insert_header("cf-mitigated", "challenge"), "does not work around it"),
        (ok(page), advice.changed),
        (ok(r#"{"data": {"version": 2}}"#), advice.changed),
        (ok("late").set_delay(Duration::from_secs(60)), "timed out. Check your connection, or try again later."),
        (ResponseTemplate::new(429).insert_header("retry-after", "420"), "limiting requests. Try again in 420 s."),
    ] {
        services.server.reset().await;
        Mock::given(any()).respond_with(response).mount(&services.server).await;
        assert_says(session.error(tool, arguments.clone()).await, words);
        assert_eq!(services.requests().await.len(), 1, "{tool} asked again after: {words}");
    }
    assert_says(session.error(tool, arguments.clone()).await, "Try again in 4");
    assert_eq!(services.requests().await.len(), 1, "{tool} asked again during a penalty");
    assert_says(offline.error(tool, arguments).await, "offline");
}
