//! Gets embeddings from a web service that answers as OpenAI's `POST /embeddings` does.

use serde::Deserialize;

use super::pooled;
use crate::config::SemanticOptions;
use crate::io::http;
use crate::io::service::{self, Service, USUAL_KEY_VARIABLE};
use crate::{Error, Result};

/// OpenAI accepts 8,192 tokens in a text and 300,000 in a request. These limits are in bytes, which
/// is safe because a token is at least one byte.
const LONGEST_CHUNK: usize = 8000;
const LONGEST_REQUEST: usize = 290_000;
const USUAL_BATCH_SIZE: usize = 256;

pub(in crate::prepare::semantic) struct Endpoint {
    pub(super) service: Service,
    pub(super) model: String,
    batch_size: usize,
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
        let service = Service {
            url: service::route(base, "/embeddings"),
            key_variable: options.key_variable.clone().unwrap_or(USUAL_KEY_VARIABLE.into()),
            agent: http::settings().build().new_agent(),
            unanswered: http::ATTEMPTS,
            longest_reply: 1 << 30,
        };
        let batch_size = options.batch_size.unwrap_or(USUAL_BATCH_SIZE);
        Self { service, model: options.model().into(), batch_size }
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
            vectors
                .extend(self.request(&rest[..count]).map_err(|error| error.at(&self.service.url))?);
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
            serde_json::json!({ "model": self.model, "input": texts, "encoding_format": "float" });
        let reply = (self.service.post(&body))
            .map_err(|error| error.mend("check [semantic] endpoint, and that the service is up"))?;
        if reply.status != 200 {
            return Err(self.service.refusal(
                &reply,
                "run the job again later; what is embedded so far is cached",
                "check [semantic] endpoint and model, or lower batch_size",
            ));
        }
        let amiss = |problem: String| {
            Error::service(problem).mend("give the base URL of an OpenAI-compatible service")
        };
        let Reply { mut data } = serde_json::from_str(&reply.text)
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
