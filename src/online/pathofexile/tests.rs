use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Url;

use super::*;
use crate::model::Game;
use crate::net::tests::{Services, ok, status};

const TOKEN: &str = "www.pathofexile.com/oauth/token";

#[test]
fn profiles_are_recognised_as_people_write_them() {
    let profile = |character: Option<&str>, realm| {
        Some(Profile { account: "Zoë-x#0123".into(), character: character.map(str::to_owned), realm })
    };
    let page = "https://www.pathofexile.com/account/view-profile";
    for text in ["Zoë-x#0123", " \"Zoë-x-0123\" ", "Zoë-x #0123", &format!("{page}/Zo%C3%AB-x%230123")] {
        assert_eq!(Profile::parse(text), profile(None, Realm::Pc), "{text}");
    }
    assert_eq!(Profile::parse("Zoë-x#0123/Ann"), profile(Some("Ann"), Realm::Pc));
    let link = format!("{page}/Zoë-x-0123/characters?characterName=Ann&realm=xbox");
    assert_eq!(Profile::parse(&link), profile(Some("Ann"), Realm::Xbox));
    assert!(["Zoë", "saves/a-2026", "a-2026/items.json"].iter().all(|text| Profile::parse(text).is_none()));
}

async fn login(services: &mut Services) -> Login {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    services.settings.online.oauth_client_id = Some("mine".into());
    services.settings.online.oauth_redirect = format!("http://127.0.0.1:{port}/callback");
    Login::new(&services.settings.online, services.client())
}

/// The parameters of the address that the player is sent to.
async fn sign_in_request(login: &Login) -> HashMap<String, String> {
    let Access::SignIn(address) = login.access().await.unwrap() else { panic!("a sign-in is due") };
    Url::parse(&address).unwrap().query_pairs().into_owned().collect()
}

/// Comes back from pathofexile.com as a browser would, and returns the page.
async fn come_back(request: &HashMap<String, String>, query: &str) -> String {
    let port = Url::parse(&request["redirect_uri"]).unwrap().port().unwrap();
    let mut stream = tokio::net::TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    let head = format!("GET /callback?{query} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    stream.write_all(head.as_bytes()).await.unwrap();
    let mut page = String::new();
    stream.read_to_string(&mut page).await.unwrap();
    page
}

fn tokens(access: &str, expires_in: u32) -> wiremock::ResponseTemplate {
    ok(json!({ "access_token": access, "token_type": "bearer", "refresh_token": format!("{access}-refresh"), "expires_in": expires_in })
        .to_string())
}

fn form(request: &wiremock::Request) -> HashMap<String, String> {
    url::form_urlencoded::parse(&request.body).into_owned().collect()
}

#[tokio::test]
async fn signing_in_proves_the_verifier_renews_its_token_and_stores_nothing() {
    let mut services = Services::start().await;
    let login = login(&mut services).await;
    let request = sign_in_request(&login).await;
    assert_eq!(sign_in_request(&login).await, request);
    assert!(come_back(&request, "code=c&state=forged").await.starts_with("HTTP/1.1 400"));

    services.answer(TOKEN, tokens("first", 1)).await;
    assert!(come_back(&request, &format!("code=c&state={}", request["state"])).await.contains("Signed in"));
    let [exchange] = &services.requests().await[..] else { panic!("one request is due") };
    assert_eq!(URL_SAFE_NO_PAD.encode(Sha256::digest(&form(exchange)["code_verifier"])), request["code_challenge"]);
    assert!(exchange.headers["user-agent"].to_str().unwrap().starts_with("OAuth mine/"));

    services.server.reset().await;
    services.answer(TOKEN, tokens("second", 36_000)).await;
    let character = json!({ "character": { "name": "Ann", "class": "Titan", "level": 9, "equipment": [] } });
    services.answer("api.pathofexile.com/character/poe2/Ann", ok(character.to_string())).await;
    let Access::Granted(session) = login.access().await.unwrap() else { panic!("access is due") };
    assert_eq!(session.character(Game::Poe2, Realm::Pc, "Ann").await.unwrap().unwrap().game(), Game::Poe2);
    assert!(session.character(Game::Poe2, Realm::Pc, "Bob").await.unwrap().is_none());
    let requests = services.requests().await;
    assert_eq!(form(&requests[0])["refresh_token"], "first-refresh");
    assert_eq!(requests[1].headers["authorization"], "Bearer second");
    assert_eq!(std::fs::read_dir(&services.settings.data_dir).unwrap().count(), 0);

    services.answer("api.pathofexile.com/character/xbox", status(401)).await;
    assert!(session.characters(Game::Poe1, Realm::Xbox).await.unwrap_err().message.contains("sign in anew"));
    assert_ne!(sign_in_request(&login).await["state"], request["state"]);
}

#[tokio::test]
async fn a_denied_sign_in_is_reported_and_can_be_tried_again() {
    let mut services = Services::start().await;
    let login = login(&mut services).await;
    let request = sign_in_request(&login).await;
    come_back(&request, &format!("error=access_denied&state={}", request["state"])).await;
    assert!(login.access().await.err().unwrap().message.starts_with("Access was not granted"));
    assert_ne!(sign_in_request(&login).await["state"], request["state"]);
}

#[tokio::test]
async fn signing_in_needs_a_client_id_and_a_loopback_redirect() {
    let mut services = Services::start().await;
    let refusal = async |services: &Services| {
        Login::new(&services.settings.online, services.client()).access().await.err().unwrap().message
    };
    assert!(refusal(&services).await.contains("client id of your own"));
    services.settings.online.oauth_client_id = Some("mine".into());
    services.settings.online.oauth_redirect = "http://elsewhere.test/callback".into();
    assert!(refusal(&services).await.contains("must be a loopback address"));
}
