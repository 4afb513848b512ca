//! The signed-in player's own characters, by OAuth with PKCE. Tokens never leave this process's memory.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::Query;
use oauth2::basic::{BasicClient, BasicRequestTokenError, BasicTokenResponse};
use oauth2::{
    AuthUrl, AuthorizationCode, ClientId, CsrfToken, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, TokenResponse, TokenUrl,
};
use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, watch};
use url::{Host, Url};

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
    Granted(Box<Session>),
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
    Waiting(String),
    Failed(Error),
    SignedIn(Tokens),
}

#[derive(Clone)]
struct Tokens {
    granted: Box<BasicTokenResponse>,
    issued: SystemTime,
}

/// The registered application, as GGG sees it.
#[derive(Clone)]
struct App {
    client: Client,
    oauth: BasicClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>,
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
            State::Waiting(address) => return Ok(Access::SignIn(address)),
            State::Failed(error) => {
                self.state.send_replace(State::SignedOut);
                return Err(error.and("Call again to start over."));
            }
            State::SignedOut => None,
            State::SignedIn(tokens) if tokens.is_current() => Some(tokens),
            State::SignedIn(tokens) => app.refresh(tokens).await?,
        };
        let Some(tokens) = tokens else { return self.start(app).await.map(Access::SignIn) };
        let token = tokens.granted.access_token().secret().clone();
        self.state.send_replace(State::SignedIn(tokens));
        Ok(Access::Granted(Box::new(Session { app, token, state: self.state.clone() })))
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
        let oauth = BasicClient::new(ClientId::new(id))
            .set_auth_uri(AuthUrl::from_url(address("https://www.pathofexile.com/oauth/authorize", &[])?))
            .set_token_uri(TokenUrl::from_url(address("https://www.pathofexile.com/oauth/token", &[])?));
        Ok(App { client: self.client.clone(), oauth })
    }

    /// Listens for the browser's return, and gives the address to send it to.
    async fn start(&self, mut app: App) -> Result<String> {
        let (listener, redirect) = listen(&self.redirect).await?;
        let as_registered = RedirectUrl::new(self.redirect.clone()).expect("it was listened at");
        app.oauth = app.oauth.set_redirect_uri(as_registered);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let request = app.oauth.authorize_url(CsrfToken::new_random).add_scope(Scope::new(SCOPE.into()));
        let (address, nonce) = request.set_pkce_challenge(challenge).url();
        self.state.send_replace(State::Waiting(address.to_string()));

        let attempt =
            Arc::new(Attempt { app, verifier, nonce, path: redirect.path().into(), state: self.state.clone() });
        let page = move |uri: axum::http::Uri, Query(query)| async move { attempt.answer(uri.path(), query).await };
        let state = self.state.clone();
        let finished = async move {
            if tokio::time::timeout(TIME_TO_SIGN_IN, answered(state.subscribe())).await.is_err() {
                state.send_replace(State::SignedOut);
            }
        };
        let server = axum::serve(listener, axum::Router::new().fallback(page)).with_graceful_shutdown(finished);
        tokio::spawn(server.into_future());
        Ok(address.into())
    }
}

/// What is needed to finish one sign-in.
struct Attempt {
    app: App,
    verifier: PkceCodeVerifier,
    nonce: CsrfToken,
    path: String,
    state: watch::Sender<State>,
}

impl Attempt {
    /// The page that the browser shows. The code is traded at once, since it is valid for seconds.
    async fn answer(&self, path: &str, query: HashMap<String, String>) -> (StatusCode, &'static str) {
        let is_waiting = matches!(*self.state.borrow(), State::Waiting(_));
        if path != self.path || query.get("state") != Some(self.nonce.secret()) || !is_waiting {
            return (StatusCode::BAD_REQUEST, "This is not the sign-in that pathofbuilding-mcp is waiting for.");
        }
        let tokens = match query.get("code") {
            Some(code) => {
                let (code, verifier) = (AuthorizationCode::new(code.clone()), self.verifier.secret().clone());
                let request = self.app.oauth.exchange_code(code).set_pkce_verifier(PkceCodeVerifier::new(verifier));
                Tokens::of(
                    request.add_extra_param("scope", SCOPE).request_async(&|sent| self.app.clone().post(sent)).await,
                )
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
        let Some(token) = old.granted.refresh_token() else { return Ok(None) };
        match Tokens::of(self.oauth.exchange_refresh_token(token).request_async(&|sent| self.clone().post(sent)).await)
        {
            Err(error) if error.kind == ErrorKind::Input => Ok(None),
            tokens => tokens.map(Some),
        }
    }

    async fn post(self, sent: HttpRequest) -> Result<HttpResponse> {
        let refused = Error::input(
            "pathofexile.com refused the sign-in. Check the client id, and that its registered redirect is the one in \
             POB_MCP_OAUTH_REDIRECT.",
        );
        let request =
            Request::post(address(&sent.uri().to_string(), &[])?, String::from_utf8_lossy(sent.body()).into())
                .on(StatusCode::BAD_REQUEST, refused.clone())
                .on(StatusCode::UNAUTHORIZED, refused);
        Ok(HttpResponse::new(self.client.fetch(&self.identified(request)).await?.body))
    }

    fn identified(&self, request: Request) -> Request {
        let product = format!("OAuth {}/{}", self.oauth.client_id().as_str(), env!("CARGO_PKG_VERSION"));
        request.header("user-agent", &self.client.user_agent(&product))
    }
}

impl Tokens {
    fn of(reply: Result<BasicTokenResponse, BasicRequestTokenError<Error>>) -> Result<Self> {
        match reply {
            Ok(granted) => Ok(Self { granted: granted.into(), issued: SystemTime::now() }),
            Err(RequestTokenError::Request(error)) => Err(error),
            // A parser's own message could quote a token.
            Err(_) => Err(changed_format("pathofexile.com", "no token in it")),
        }
    }

    fn is_current(&self) -> bool {
        let age = self.issued.elapsed().unwrap_or_default();
        self.granted.expires_in().is_none_or(|life| age + EXPIRY_MARGIN < life)
    }
}

async fn answered(mut state: watch::Receiver<State>) {
    _ = state.wait_for(|state| !matches!(state, State::Waiting(_))).await;
}

/// A listener at the redirect address, which must be on this machine, with that address.
async fn listen(redirect: &str) -> Result<(TcpListener, Url)> {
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
    Ok((listener, url))
}
