//! Posts JSON to a web service that works as OpenAI's does, with a key from the environment.

use std::env;

use serde_json::Value;
use ureq::Agent;

use super::http;
use crate::{Error, Result};

pub(crate) const USUAL_KEY_VARIABLE: &str = "OPENAI_API_KEY";

pub(crate) struct Service {
    pub url: String,
    pub key_variable: String,
    pub agent: Agent,
    /// How often a request is sent before the service is taken to be down.
    pub unanswered: u32,
    /// The most bytes that are read of one reply.
    pub longest_reply: u64,
}

pub(crate) struct Reply {
    pub status: u16,
    pub text: String,
}

/// Returns the address of a route under a base URL, which may already end in that route.
pub(crate) fn route(base: &str, route: &str) -> String {
    let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    format!("{}{route}{query}", path.trim_end_matches('/').trim_end_matches(route))
}

impl Service {
    pub fn post(&self, body: &Value) -> Result<Reply> {
        let (body, key) = (body.to_string(), self.key());
        let send = || {
            let request = self.agent.post(&self.url).content_type("application/json");
            key.iter()
                .fold(request, |request, key| {
                    request.header("Authorization", format!("Bearer {key}"))
                })
                .send(&body)
        };
        let (status, text) = http::persist(self.unanswered, send, |reply| {
            let body = reply.body_mut().with_config();
            body.limit(self.longest_reply).lossy_utf8(true).read_to_string()
        })?;
        Ok(Reply { status, text })
    }

    /// Describes a reply whose status is not 200. `later` is the advice for a service that is busy or
    /// failing, and `otherwise` for one that objects to the request.
    pub fn refusal(&self, reply: &Reply, later: &str, otherwise: &str) -> Error {
        let parsed: Value = serde_json::from_str(&reply.text).unwrap_or_default();
        let message = self.without_key(parsed["error"]["message"].as_str().unwrap_or(&reply.text));
        let error = Error::service(format!(
            "it answered {}: {:?}",
            reply.status,
            &message[..message.floor_char_boundary(300)]
        ));
        match reply.status {
            401 | 403 => error.mend(format!("put a valid key in {}", self.key_variable)),
            429 | 500.. => error.mend(later),
            _ => error.mend(otherwise),
        }
    }

    /// Blanks the key in a text that came from the service, since some services quote it.
    pub fn without_key(&self, text: &str) -> String {
        self.key().map_or_else(|| text.into(), |key| text.replace(&key, "***"))
    }

    fn key(&self) -> Option<String> {
        let key = env::var(&self.key_variable).ok()?;
        Some(key.trim().to_owned()).filter(|key| !key.is_empty())
    }
}
