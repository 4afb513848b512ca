use std::time::Duration;

use reqwest::StatusCode;
use tempfile::TempDir;
use wiremock::matchers::{header, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::bucket::{Bucket, Feedback};
use super::*;
use crate::store::tests::RedisServer;

/// A loopback server that stands in for every service, and an empty data folder.
pub(crate) struct Services {
    pub server: MockServer,
    pub settings: Settings,
    _data: TempDir,
}

impl Services {
    pub async fn start() -> Self {
        let (server, data) = (MockServer::builder().start().await, TempDir::new().unwrap());
        let mut settings = Settings::new(data.path().to_owned());
        settings.mirror = Some(server.uri().parse().unwrap());
        Self { server, settings, _data: data }
    }

    pub fn client(&self) -> Client {
        Client::new(&self.settings)
    }

    /// Answers requests for `address`, which is `HOST/PATH`.
    pub async fn answer(&self, address: &str, response: ResponseTemplate) {
        Mock::given(path(format!("/{address}"))).respond_with(response).mount(&self.server).await;
    }

    pub async fn requests(&self) -> Vec<wiremock::Request> {
        self.server.received_requests().await.unwrap()
    }

    /// A client of another instance: the same services, its own data folder.
    fn instance(&self, name: &str, redis: &RedisServer) -> Client {
        let data_dir = self.settings.data_dir.join(name);
        Client::new(&Settings { data_dir, redis_url: Some(redis.url()), ..self.settings.clone() })
    }
}

pub(crate) fn ok(body: impl AsRef<[u8]>) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_bytes(body.as_ref())
}

pub(crate) fn status(code: u16) -> ResponseTemplate {
    ResponseTemplate::new(code)
}

const HOUR: Duration = Duration::from_secs(3600);

fn get(address: &str) -> Request {
    Request::get(format!("https://{address}").parse().unwrap())
}

async fn failure(client: &Client, request: Request) -> String {
    client.fetch(&request).await.err().expect("the request should fail").message
}

async fn number(client: &Client, max_age: Duration) -> Result<Fetched<u32>> {
    client.cached(get("poe.ninja/n"), max_age, |body| json("poe.ninja", body)).await
}

#[tokio::test]
async fn requests_name_the_program_and_the_users_contact() {
    let mut services = Services::start().await;
    services.settings.online.contact = Some("me@example.org\r\nX: 1".into());
    services.answer("pobb.in/a", ok("fine")).await;
    assert_eq!(services.client().fetch(&get("pobb.in/a")).await.unwrap().text(), "fine");
    let expected = format!("pathofbuilding-mcp/{} (contact: me@example.orgX: 1)", env!("CARGO_PKG_VERSION"));
    assert_eq!(services.requests().await[0].headers["user-agent"], expected);
}

#[tokio::test]
async fn offline_makes_no_request() {
    let mut services = Services::start().await;
    services.settings.offline = true;
    let error = services.client().fetch(&get("pobb.in/a")).await.err().unwrap();
    assert_eq!(error.kind, ErrorKind::Offline);
    assert!(error.message.contains("offline"));
    assert!(services.requests().await.is_empty());
}

#[tokio::test]
async fn redirects_lead_only_to_known_hosts_and_keep_tokens_at_home() {
    let services = Services::start().await;
    let to = |location: &str| status(302).insert_header("location", location);
    services.answer("rentry.co/moved", to("https://rentry.org/here")).await;
    services.answer("rentry.org/here", ok("found")).await;
    services.answer("rentry.co/loop", to("/loop")).await;
    let reply = services.client().fetch(&get("rentry.co/moved").header("authorization", "Bearer a")).await;
    assert_eq!(reply.unwrap().text(), "found");
    assert!(!services.requests().await[1].headers.contains_key("authorization"));
    assert!(failure(&services.client(), get("rentry.co/loop")).await.contains("in a circle"));

    let itself = format!("{}/rentry.org/here", services.server.uri());
    let targets = ["https://elsewhere.test/", "http://rentry.org/here", "https://rentry.org:444/here", &itself];
    for (n, target) in targets.iter().enumerate() {
        services.answer(&format!("rentry.co/{n}"), to(target)).await;
        let message = failure(&services.client(), get(&format!("rentry.co/{n}"))).await;
        assert!(message.contains("not one of the sites"), "{target}: {message}");
    }
}

#[tokio::test]
async fn slow_and_oversized_replies_are_refused() {
    let mut services = Services::start().await;
    services.answer("pobb.in/big", ok(vec![b'a'; (1 << 20) + 1])).await;
    services.answer("pobb.in/slow", ok("late").set_delay(HOUR)).await;
    let mut small = get("pobb.in/big");
    small.max_bytes = 1 << 20;
    assert_eq!(failure(&services.client(), small).await, "pobb.in sent more than the limit of 1 MB.");
    services.settings.online.timeout = Duration::from_millis(50);
    assert!(failure(&services.client(), get("pobb.in/slow")).await.starts_with("pobb.in timed out."));
}

#[tokio::test]
async fn a_challenge_is_not_mistaken_for_the_services_own_refusal() {
    let services = Services::start().await;
    services.answer("poe.ninja/a", status(403).insert_header("cf-mitigated", "challenge")).await;
    let request = get("poe.ninja/a").on(StatusCode::FORBIDDEN, Error::input("It is private."));
    assert!(failure(&services.client(), request).await.contains("check meant for browsers"));
    assert_eq!(services.requests().await.len(), 1);
}

#[test]
fn a_bucket_refills_at_its_rate() {
    let mut bucket = Bucket::full(10);
    assert!((0..10).all(|_| bucket.take(1000).is_ok()));
    assert_eq!(bucket.take(1000), Err(6000));
    assert_eq!(bucket.take(5000), Err(2000));
    assert_eq!(bucket.take(7000), Ok(()));
}

#[test]
fn backoff_doubles_up_to_32_times_and_a_success_ends_it() {
    let (mut bucket, mut now) = (Bucket::full(10), 0);
    let mut fail = |bucket: &mut Bucket| {
        bucket.learn(&Feedback::NO_REPLY, now);
        let wait = bucket.wait_ms(now);
        now += wait;
        wait / 1000
    };
    assert_eq!([(); 8].map(|()| fail(&mut bucket)), [1, 2, 4, 8, 16, 32, 32, 32]);
    bucket.learn(&Feedback::default(), 0);
    assert_eq!(fail(&mut bucket), 1);
}

#[tokio::test]
async fn retry_after_stops_further_requests() {
    let services = Services::start().await;
    services.answer("poe.ninja/a", status(429).insert_header("retry-after", "42")).await;
    let client = services.client();
    assert_eq!(failure(&client, get("poe.ninja/a")).await, "poe.ninja is limiting requests. Try again in 42 s.");
    assert!(failure(&client, get("poe.ninja/b")).await.contains("Try again in"));
    assert_eq!(services.requests().await.len(), 1);
}

#[tokio::test]
async fn gggs_headers_tighten_the_bucket() {
    let services = Services::start().await;
    let limits = |state: &str| {
        ok("")
            .insert_header("X-Rate-Limit-Rules", "Account,Ip")
            .insert_header("X-Rate-Limit-Account", "30:5:60")
            .insert_header("X-Rate-Limit-Account-State", "1:5:0")
            .insert_header("X-Rate-Limit-Ip", "15:60:120,90:1800:600")
            .insert_header("X-Rate-Limit-Ip-State", state)
    };
    services.answer("www.pathofexile.com/nearly", limits("12:60:0,12:1800:0")).await;
    services.answer("www.pathofexile.com/full", limits("2:60:0,90:1800:0")).await;
    let client = services.client();
    client.fetch(&get("www.pathofexile.com/nearly")).await.unwrap();
    assert_eq!(client.usage().rate_limits[0].available, 3);
    client.fetch(&get("www.pathofexile.com/full")).await.unwrap();
    assert!((1800..=1860).contains(&client.usage().rate_limits[0].wait_s));
    assert!(failure(&client, get("api.pathofexile.com/other")).await.contains("limiting requests"));
    assert_eq!(services.requests().await.len(), 2);
}

#[tokio::test]
async fn many_callers_and_a_restart_cost_one_request() {
    let services = Services::start().await;
    services.answer("poe.ninja/n", ok("7").set_delay(Duration::from_millis(50))).await;
    let client = services.client();
    let replies = futures::future::join_all((0..5).map(|_| number(&client, HOUR))).await;
    assert!(replies.into_iter().all(|reply| reply.unwrap().value == 7));
    let restarted = services.client();
    assert_eq!(number(&restarted, HOUR).await.unwrap().value, 7);
    assert_eq!((client.usage().memory_hits, restarted.usage().disk_hits), (4, 1));
    assert_eq!(services.requests().await.len(), 1);
}

#[tokio::test]
async fn an_expired_reply_is_renewed_by_its_unquoted_etag() {
    let services = Services::start().await;
    Mock::given(header("if-none-match", "W/ab89")).respond_with(status(304)).expect(1).mount(&services.server).await;
    services.answer("poe.ninja/n", ok("7").insert_header("etag", "W/ab89")).await;
    let client = services.client();
    number(&client, HOUR).await.unwrap();
    let renewed = number(&client, Duration::ZERO).await.unwrap();
    assert_eq!((renewed.value, renewed.stale.is_none()), (7, true));
}

#[tokio::test]
async fn an_old_reply_stands_in_for_a_failure_or_nonsense() {
    let mut services = Services::start().await;
    services.answer("poe.ninja/n", ok("7")).await;
    number(&services.client(), HOUR).await.unwrap();
    for (response, cause) in [(status(503), "having trouble"), (ok("<html>"), "format")] {
        services.server.reset().await;
        services.answer("poe.ninja/n", response).await;
        let old = number(&services.client(), Duration::ZERO).await.unwrap();
        assert_eq!(old.value, 7);
        assert!(old.stale.unwrap().message.contains(cause));
    }
    services.settings.offline = true;
    assert_eq!(number(&services.client(), Duration::ZERO).await.unwrap().stale.unwrap().kind, ErrorKind::Offline);
}

#[tokio::test]
async fn a_damaged_database_costs_only_the_disk_tier() {
    let services = Services::start().await;
    std::fs::write(services.settings.data_dir.join("store.sqlite"), "not a database".repeat(100)).unwrap();
    services.answer("poe.ninja/n", ok("7")).await;
    let client = services.client();
    assert_eq!([number(&client, HOUR).await.unwrap().value, number(&client, HOUR).await.unwrap().value], [7, 7]);
    assert_eq!(services.requests().await.len(), 1);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn two_instances_on_one_redis_make_one_request_and_outlive_it() {
    let redis = RedisServer::start();
    let services = Services::start().await;
    services.answer("poe.ninja/n", ok("7").set_delay(Duration::from_millis(200))).await;
    services.answer("poe.ninja/other", ok("8")).await;
    let (first, second) = (services.instance("first", &redis), services.instance("second", &redis));
    let (a, b) = tokio::join!(number(&first, HOUR), number(&second, HOUR));
    assert_eq!([a.unwrap().value, b.unwrap().value], [7, 7]);
    assert_eq!(first.usage().redis_hits + second.usage().redis_hits, 1);

    let restarted = [services.instance("first", &redis), services.instance("second", &redis)];
    drop(redis);
    for client in &restarted {
        assert_eq!(number(client, HOUR).await.unwrap().value, 7);
    }
    assert_eq!(services.requests().await.len(), 1);
    let other = first.cached(get("poe.ninja/other"), HOUR, |body| json::<u32>("poe.ninja", body)).await;
    assert_eq!(other.unwrap().value, 8);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn instances_on_one_redis_share_their_allowance_and_penalties() {
    let redis = RedisServer::start();
    let services = Services::start().await;
    services.answer("www.pathofexile.com/a", ok("")).await;
    services.answer("www.pathofexile.com/b", status(429).insert_header("retry-after", "600")).await;
    let (first, second) = (services.instance("first", &redis), services.instance("second", &redis));
    let request = get("www.pathofexile.com/a");
    futures::future::try_join_all((0..7).map(|_| first.fetch(&request))).await.unwrap();
    second.fetch(&request).await.unwrap();
    assert_eq!(second.usage().rate_limits[0].available, 2);
    failure(&first, get("www.pathofexile.com/b")).await;
    assert!(failure(&second, request).await.contains("Try again in"));
    assert_eq!(services.requests().await.len(), 9);
}
