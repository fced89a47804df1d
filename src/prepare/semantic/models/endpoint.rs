//! Gets embeddings from a web service that answers as OpenAI's `POST /embeddings` does.

use std::env;

use serde::Deserialize;
use ureq::Agent;

use super::{http, pooled};
use crate::config::SemanticOptions;
use crate::{Error, Result};

/// OpenAI accepts 8,192 tokens in a text and 300,000 in a request. These limits are in bytes, which
/// is safe because a token is at least one byte.
const LONGEST_CHUNK: usize = 8000;
const LONGEST_REQUEST: usize = 290_000;
const USUAL_BATCH_SIZE: usize = 256;
const USUAL_KEY_VARIABLE: &str = "OPENAI_API_KEY";

pub(in crate::prepare::semantic) struct Endpoint {
    pub(super) url: String,
    pub(super) model: String,
    key_variable: String,
    batch_size: usize,
    agent: Agent,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    /// The position of this item's text in the request. If the service leaves it out, the items are
    /// in the order of the texts.
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Endpoint {
    pub(super) fn new(base: &str, options: &SemanticOptions) -> Self {
        let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        Self {
            url: format!(
                "{}/embeddings{query}",
                path.trim_end_matches('/').trim_end_matches("/embeddings")
            ),
            model: options.model().into(),
            key_variable: options.key_variable.clone().unwrap_or(USUAL_KEY_VARIABLE.into()),
            batch_size: options.batch_size.unwrap_or(USUAL_BATCH_SIZE),
            agent: http::agent(),
        }
    }

    pub(super) fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let (text_positions, all_chunks): (Vec<usize>, Vec<&str>) = texts
            .iter()
            .enumerate()
            .flat_map(|(position, text)| chunks(text).map(move |chunk| (position, chunk)))
            .unzip();
        let mut vectors = Vec::new();
        while vectors.len() < all_chunks.len() {
            let rest = &all_chunks[vectors.len()..];
            let mut bytes = 0;
            let fits = |chunk: &&&str| {
                bytes += chunk.len();
                bytes <= LONGEST_REQUEST
            };
            let count = rest.iter().take(self.batch_size).take_while(fits).count();
            vectors.extend(self.request(&rest[..count]).map_err(|error| error.at(&self.url))?);
        }
        Ok(pooled(
            texts.len(),
            text_positions
                .into_iter()
                .zip(all_chunks)
                .zip(vectors)
                .map(|((position, chunk), vector)| (position, chunk.len(), vector)),
        ))
    }

    fn request(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let body =
            serde_json::json!({ "model": self.model, "input": texts, "encoding_format": "float" })
                .to_string();
        let key = env::var(&self.key_variable)
            .ok()
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        let send = || {
            let request = self.agent.post(&self.url).content_type("application/json");
            key.iter()
                .fold(request, |request, key| {
                    request.header("Authorization", format!("Bearer {key}"))
                })
                .send(&body)
        };
        let replied = http::persist(send, |reply| {
            reply.body_mut().with_config().limit(1 << 30).lossy_utf8(true).read_to_string()
        });
        let (status, reply) = replied
            .map_err(|error| error.mend("check [semantic] endpoint, and that the service is up"))?;
        if status != 200 {
            return Err(self
                .refusal(status, &key.iter().fold(reply, |reply, key| reply.replace(key, "***"))));
        }
        let amiss = |problem: String| {
            Error::service(problem).mend("give the base URL of an OpenAI-compatible service")
        };
        let Reply { mut data } = serde_json::from_str(&reply)
            .map_err(|error| amiss(format!("its reply has no embeddings: {error}")))?;
        for (item, position) in data.iter_mut().zip(0..) {
            item.index.get_or_insert(position);
        }
        data.sort_by_key(|item| item.index);
        if !data.iter().filter_map(|item| item.index).eq(0..texts.len())
            || data.iter().any(|item| item.embedding.len() != data[0].embedding.len())
        {
            return Err(amiss(format!(
                "its reply does not have one vector for each of {} texts, all of one length",
                texts.len()
            )));
        }
        Ok(data.into_iter().map(|item| item.embedding).collect())
    }

    fn refusal(&self, status: u16, reply: &str) -> Error {
        let parsed: serde_json::Value = serde_json::from_str(reply).unwrap_or_default();
        let message = parsed["error"]["message"].as_str().unwrap_or(reply);
        let error = Error::service(format!(
            "it answered {status}: {:?}",
            &message[..message.floor_char_boundary(300)]
        ));
        match status {
            401 | 403 => error.mend(format!("put a valid key in {}", self.key_variable)),
            429 | 500.. => error.mend("run the job again later; what is embedded so far is cached"),
            _ => error.mend("check [semantic] endpoint and model, or lower batch_size"),
        }
    }
}

/// Splits a text into chunks that the service accepts, cutting between words where possible.
fn chunks(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let fitting = &text[..text.floor_char_boundary(LONGEST_CHUNK)];
        let end = fitting
            .rfind(' ')
            .filter(|&at| at > 0 && fitting.len() < text.len())
            .unwrap_or(fitting.len());
        let (chunk, rest) = text.split_at(end);
        text = rest.trim_start();
        (!chunk.is_empty()).then_some(chunk)
    })
}
