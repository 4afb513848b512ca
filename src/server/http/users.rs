//! Who is calling, and whether they may now.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use axum::http::{HeaderMap, header};
use sha2::{Digest, Sha256};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Mcp;
use crate::model::paths::unwrap_pasted;
use crate::model::{Error, Result};
use crate::net::Allowance;
use crate::tools::App;
use crate::workspace::source;

const SHORTEST_TOKEN: usize = 16;
const DEFAULT_PER_MINUTE: u32 = 300;
/// Of one user on one instance.
const MOST_AT_ONCE: usize = 32;

/// Tokens are looked up by their hash, so the time that it takes says nothing of them.
type TokenHash = [u8; 32];

pub(super) enum Users {
    /// Without a tokens file, every client is the same user.
    One(Box<User>),
    ByToken(HashMap<TokenHash, User>),
}

pub(super) struct User {
    pub app: Arc<App>,
    pub mcp: Mcp,
    allowance: Option<Allowance>,
    seats: Arc<Semaphore>,
}

impl Users {
    pub fn new(
        host: &App,
        tokens: Option<HashMap<TokenHash, String>>,
        per_minute: Option<u32>,
        mut serve: impl FnMut(Arc<App>) -> Mcp,
    ) -> Result<Self> {
        let per_minute = per_minute.or(tokens.is_some().then_some(DEFAULT_PER_MINUTE)).filter(|&rate| rate > 0);
        let mut user = |name: &str| {
            // The prefix keeps them apart from the host's own user, who may have the same data folder.
            let name = format!("http:{name}");
            let (app, seats) = (host.for_user(&name)?, Arc::new(Semaphore::new(MOST_AT_ONCE)));
            let allowance = per_minute.map(|rate| Allowance::new(host.client.store().clone(), &name, rate));
            Ok::<_, Error>(User { mcp: serve(app.clone()), app, allowance, seats })
        };
        Ok(match tokens {
            None => Self::One(Box::new(user("")?)),
            Some(tokens) => {
                Self::ByToken(tokens.into_iter().map(|(hash, name)| Ok((hash, user(&name)?))).collect::<Result<_>>()?)
            }
        })
    }

    pub fn identify(&self, headers: &HeaderMap) -> Option<&User> {
        match self {
            Self::One(user) => Some(user),
            Self::ByToken(users) => {
                let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
                users.get(&hash(token.trim())).filter(|_| scheme.eq_ignore_ascii_case("bearer"))
            }
        }
    }

    pub fn all(&self) -> Vec<&User> {
        match self {
            Self::One(user) => vec![user],
            Self::ByToken(users) => users.values().collect(),
        }
    }
}

impl User {
    /// A seat to hold for the length of a request, or the seconds to wait and why.
    pub async fn admit(&self) -> Result<OwnedSemaphorePermit, (u64, String)> {
        let full = |_| (1, format!("You have {MOST_AT_ONCE} requests under way, which is the limit."));
        let seat = self.seats.clone().try_acquire_owned().map_err(full)?;
        if let Some(allowance) = &self.allowance {
            let reason = || format!("You are over the limit of {} requests a minute.", allowance.per_minute);
            allowance.take().await.map_err(|wait_ms| (wait_ms.div_ceil(1000), reason()))?;
        }
        Ok(seat)
    }

    pub fn requests_under_way(&self) -> usize {
        MOST_AT_ONCE - self.seats.available_permits()
    }
}

fn hash(token: &str) -> TokenHash {
    Sha256::digest(token).into()
}

/// The name of each token's user.
pub(super) fn read_tokens(path: &Path) -> Result<HashMap<TokenHash, String>> {
    parse_tokens(&source::read_text(path)?).map_err(|fault| Error::input(format!("In {}: {fault}", path.display())))
}

/// An error never quotes a line: any word in it may be a token.
fn parse_tokens(text: &str) -> Result<HashMap<TokenHash, String>, String> {
    const FORM: &str = "Write a line for each user: a name, a space, and a token.";
    let mut users = HashMap::new();
    for (number, line) in (1..).zip(text.lines()) {
        let words = line.split(|c: char| c.is_whitespace() || c == ':').filter(|word| !word.is_empty());
        let words: Vec<_> = words.take_while(|word| !word.starts_with('#')).map(unwrap_pasted).collect();
        let (name, token) = match words[..] {
            [] => continue,
            [token] => (format!("#{}", hex::encode(&hash(token)[..8])), token),
            [name, token] if !name.is_empty() => (name.to_owned(), token),
            _ => return Err(format!("line {number} is not a name and a token. {FORM}")),
        };
        if token.len() < SHORTEST_TOKEN || !token.bytes().all(|c| c.is_ascii_graphic()) {
            return Err(format!("the token on line {number} needs {SHORTEST_TOKEN} or more ASCII characters. {FORM}"));
        } else if users.values().any(|known| *known == name) || users.insert(hash(token), name).is_some() {
            return Err(format!("line {number} repeats a name or a token. Each user has one token of their own."));
        }
    }
    if users.is_empty() { Err(format!("there is no token. {FORM}")) } else { Ok(users) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "c2l4dGVlbiBieXRlcyEh+/==";

    #[test]
    fn a_tokens_file_reads_the_same_however_it_is_typed() {
        let clean = HashMap::from([(hash(TOKEN), "zoë".to_owned())]);
        for form in ["zoë T", "# Users\r\n\r\n  zoë\tT # hers\r\n", "zoë:T\n", "zoë: \"T\""] {
            assert_eq!(parse_tokens(&form.replace('T', TOKEN)).unwrap(), clean, "{form}");
        }
        assert!(parse_tokens(TOKEN).unwrap().contains_key(&hash(TOKEN)));
    }

    #[test]
    fn a_fault_names_its_line_and_no_token() {
        for (form, fault) in [
            ("", "no token"),
            ("a T\nb short", "line 2 needs 16"),
            ("T a", "line 1 needs 16"),
            ("a b T", "line 1 is not"),
            ("a T\n\nb T", "line 3 repeats"),
            ("a T\na T2", "line 2 repeats"),
        ] {
            let message = parse_tokens(&form.replace('T', TOKEN)).unwrap_err();
            assert!(message.contains(fault) && !message.contains(TOKEN), "{message}");
        }
    }
}
