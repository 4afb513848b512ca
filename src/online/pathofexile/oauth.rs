//! The signed-in player's own characters, by OAuth with PKCE. Tokens never leave this process's memory.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::Query;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, watch};
use url::{Host, Url, form_urlencoded};

use super::{Listed, Realm, in_order};
use crate::model::{Error, ErrorKind, Game, OnlineSettings, Result};
use crate::net::{Client, Reply, Request, changed_format};
use crate::online::address;
use crate::online::character::Character;

const SCOPE: &str = "account:characters";
const TIME_TO_SIGN_IN: Duration = Duration::from_secs(600);
/// A token this close to its end is renewed first.
const EXPIRY_MARGIN: Duration = Duration::from_secs(60);

/// One player's sign-in, from before it starts until its tokens lapse.
pub(crate) struct Login {
    client: Client,
    client_id: Option<String>,
    redirect: String,
    state: watch::Sender<State>,
    /// Held while the state is advanced: a refresh token works only once.
    turn: Mutex<()>,
}

pub(crate) enum Access {
    /// The player has to open this address and allow access.
    SignIn(String),
    Granted(Session),
}

/// Reads the account with a valid token.
pub(crate) struct Session {
    app: App,
    token: String,
    state: watch::Sender<State>,
}

#[derive(Clone)]
enum State {
    SignedOut,
    Waiting { address: String },
    Failed(Error),
    SignedIn(Tokens),
}

#[derive(Clone, Deserialize)]
struct Tokens {
    access_token: String,
    refresh_token: Option<String>,
    expires_in: Option<u32>,
    #[serde(skip, default = "SystemTime::now")]
    issued: SystemTime,
}

/// The registered application, as GGG sees it.
#[derive(Clone)]
struct App {
    client: Client,
    id: String,
}

impl Login {
    pub fn new(settings: &OnlineSettings, client: Client) -> Self {
        let (client_id, redirect) = (settings.oauth_client_id.clone(), settings.oauth_redirect.clone());
        Self { client, client_id, redirect, state: watch::Sender::new(State::SignedOut), turn: Mutex::new(()) }
    }

    /// Access to the account, or the step that the player must take for it.
    pub async fn access(&self) -> Result<Access> {
        self.client.require_online("Reading your account")?;
        let app = self.app()?;
        let _turn = self.turn.lock().await;
        let state = self.state.borrow().clone();
        let tokens = match state {
            State::Waiting { address } => return Ok(Access::SignIn(address)),
            State::Failed(error) => {
                self.state.send_replace(State::SignedOut);
                return Err(error.and("Call again to start over."));
            }
            State::SignedOut => None,
            State::SignedIn(tokens) if tokens.is_current() => Some(tokens),
            State::SignedIn(tokens) => app.refresh(tokens).await?,
        };
        let Some(tokens) = tokens else { return self.start(app).await.map(Access::SignIn) };
        let token = tokens.access_token.clone();
        self.state.send_replace(State::SignedIn(tokens));
        Ok(Access::Granted(Session { app, token, state: self.state.clone() }))
    }

    /// Returns once the player has answered in the browser, or after `limit`.
    pub async fn wait(&self, limit: Duration) {
        _ = tokio::time::timeout(limit, answered(self.state.subscribe())).await;
    }

    fn app(&self) -> Result<App> {
        let id = self.client_id.clone().filter(|id| !id.trim().is_empty()).ok_or_else(|| {
            Error::input(
                "Signing in needs an OAuth client id of your own from Grinding Gear Games (POB_MCP_OAUTH_CLIENT_ID), \
                 and they are not registering new ones. Without one, import the character in Path of Building and \
                 paste its code, or for PoE1 make the profile public and give its account name.",
            )
        })?;
        Ok(App { client: self.client.clone(), id })
    }

    /// Listens for the browser's return, and gives the address to send it to.
    async fn start(&self, app: App) -> Result<String> {
        let (listener, path) = listen(&self.redirect).await?;
        let secret = || URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>());
        let (verifier, nonce, redirect) = (secret(), secret(), self.redirect.clone());
        let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier));
        let query = [
            ("client_id", app.id.as_str()),
            ("response_type", "code"),
            ("scope", SCOPE),
            ("state", &nonce),
            ("redirect_uri", &redirect),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ];
        let address = address("https://www.pathofexile.com/oauth/authorize", &query)?.to_string();
        self.state.send_replace(State::Waiting { address: address.clone() });

        let attempt = Arc::new(Attempt { app, verifier, nonce, redirect, path, state: self.state.clone() });
        let page = move |uri: axum::http::Uri, Query(query)| async move { attempt.answer(uri.path(), query).await };
        let state = self.state.clone();
        let finished = async move {
            if tokio::time::timeout(TIME_TO_SIGN_IN, answered(state.subscribe())).await.is_err() {
                state.send_replace(State::SignedOut);
            }
        };
        let server = axum::serve(listener, axum::Router::new().fallback(page)).with_graceful_shutdown(finished);
        tokio::spawn(server.into_future());
        Ok(address)
    }
}

/// What is needed to finish one sign-in.
struct Attempt {
    app: App,
    verifier: String,
    nonce: String,
    redirect: String,
    path: String,
    state: watch::Sender<State>,
}

impl Attempt {
    /// The page that the browser shows. The code is traded at once, since it is valid for seconds.
    async fn answer(&self, path: &str, query: HashMap<String, String>) -> (StatusCode, &'static str) {
        let is_waiting = matches!(*self.state.borrow(), State::Waiting { .. });
        if path != self.path || query.get("state") != Some(&self.nonce) || !is_waiting {
            return (StatusCode::BAD_REQUEST, "This is not the sign-in that pathofbuilding-mcp is waiting for.");
        }
        let tokens = match query.get("code") {
            Some(code) => {
                let form = [
                    ("code", code.as_str()),
                    ("redirect_uri", &self.redirect),
                    ("scope", SCOPE),
                    ("code_verifier", &self.verifier),
                ];
                self.app.tokens("authorization_code", &form).await
            }
            None => Err(Error::input("Access was not granted on pathofexile.com.")),
        };
        let page = match tokens {
            Ok(_) => "Signed in. You can close this page and ask for your character again.",
            Err(_) => "The sign-in failed. Ask for your character again to see why.",
        };
        self.state.send_replace(tokens.map_or_else(State::Failed, State::SignedIn));
        (StatusCode::OK, page)
    }
}

impl Session {
    pub async fn characters(&self, game: Game, realm: Realm) -> Result<Vec<Listed>> {
        #[derive(Deserialize)]
        struct List {
            characters: Vec<Listed>,
        }
        Ok(in_order(self.get(game, realm, None).await?.success()?.json::<List>()?.characters))
    }

    /// `None` when no character has exactly that name.
    pub async fn character(&self, game: Game, realm: Realm, name: &str) -> Result<Option<Character>> {
        let reply = self.get(game, realm, Some(name)).await?;
        if reply.status == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let mut json: Value = reply.success()?.json()?;
        if let (Some(character), Game::Poe2) = (json.get_mut("character").and_then(Value::as_object_mut), game) {
            character.insert("realm".to_owned(), "poe2".into());
        }
        Character::read(vec![json]).map(Some).map_err(|error| changed_format("api.pathofexile.com", &error.message))
    }

    async fn get(&self, game: Game, realm: Realm, name: Option<&str>) -> Result<Reply> {
        let realm = match (game, realm) {
            (Game::Poe2, _) => Some("poe2"),
            (Game::Poe1, Realm::Pc) => None,
            (Game::Poe1, console) => Some(console.id()),
        };
        let mut url = address("https://api.pathofexile.com/character", &[])?;
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(realm).extend(name);
        }
        let request = self.app.identified(Request::get(url)).header("authorization", &format!("Bearer {}", self.token));
        let reply = self.app.client.send(&request).await?;
        match reply.status {
            StatusCode::UNAUTHORIZED => {
                self.state.send_replace(State::SignedOut);
                Err(Error::input("The sign-in is no longer valid. Call again to sign in anew."))
            }
            StatusCode::FORBIDDEN => reply
                .success()
                .map_err(|error| error.and(&format!("Check that your client id may use the scope {SCOPE}."))),
            _ => Ok(reply),
        }
    }
}

impl App {
    /// `None` when the player has to sign in again.
    async fn refresh(&self, old: Tokens) -> Result<Option<Tokens>> {
        let Some(token) = old.refresh_token else { return Ok(None) };
        match self.tokens("refresh_token", &[("refresh_token", &token)]).await {
            Err(error) if error.kind == ErrorKind::Input => Ok(None),
            tokens => tokens.map(Some),
        }
    }

    async fn tokens(&self, grant: &str, form: &[(&str, &str)]) -> Result<Tokens> {
        let body = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("client_id", self.id.as_str()), ("grant_type", grant)])
            .extend_pairs(form)
            .finish();
        let refused = Error::input(
            "pathofexile.com refused the sign-in. Check the client id, and that its registered redirect is the one in \
             POB_MCP_OAUTH_REDIRECT.",
        );
        let request = Request::post(address("https://www.pathofexile.com/oauth/token", &[])?, body)
            .on(StatusCode::BAD_REQUEST, refused.clone())
            .on(StatusCode::UNAUTHORIZED, refused);
        // A parser's own message could quote a token.
        let reply = self.client.fetch(&self.identified(request)).await?;
        reply.json().map_err(|_| changed_format("pathofexile.com", "no token in it"))
    }

    fn identified(&self, request: Request) -> Request {
        let product = format!("OAuth {}/{}", self.id, env!("CARGO_PKG_VERSION"));
        request.header("user-agent", &self.client.user_agent(&product))
    }
}

impl Tokens {
    fn is_current(&self) -> bool {
        let age = self.issued.elapsed().unwrap_or_default();
        self.expires_in.is_none_or(|seconds| age + EXPIRY_MARGIN < Duration::from_secs(seconds.into()))
    }
}

async fn answered(mut state: watch::Receiver<State>) {
    _ = state.wait_for(|state| !matches!(state, State::Waiting { .. })).await;
}

/// A listener at the redirect address, which must be on this machine, and the path to expect.
async fn listen(redirect: &str) -> Result<(TcpListener, String)> {
    let unusable =
        || Error::input("POB_MCP_OAUTH_REDIRECT must be a loopback address, such as http://127.0.0.1:8080/callback.");
    let url = Url::parse(redirect).ok().filter(|url| url.scheme() == "http").ok_or_else(unusable)?;
    let ip: IpAddr = match url.host() {
        Some(Host::Domain("localhost")) => Ipv4Addr::LOCALHOST.into(),
        Some(Host::Ipv4(ip)) if ip.is_loopback() => ip.into(),
        Some(Host::Ipv6(ip)) if ip.is_loopback() => ip.into(),
        _ => return Err(unusable()),
    };
    let port = url.port().unwrap_or(80);
    let listener = TcpListener::bind((ip, port)).await.map_err(|error| {
        Error::input(format!(
            "Signing in needs port {port}, which is not free ({error}). Close the program that uses it."
        ))
    })?;
    Ok((listener, url.path().to_owned()))
}
