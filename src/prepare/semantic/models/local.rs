//! Runs a sentence-transformers model from a folder on this machine. Only models built on plain
//! BERT are supported.

use std::fmt::Display;
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;
use tokenizers::Tokenizer;

use super::bert::{Bert, Shape};
use super::pooled;
use crate::{Error, Result};

pub(super) const SHAPE: &str = "config.json";
const MODULES: &str = "modules.json";
const LIMITS: &str = "sentence_bert_config.json";
const POOLING: &str = "1_Pooling/config.json";
const TOKENIZER: &str = "tokenizer.json";
const TOKENIZER_LIMITS: &str = "tokenizer_config.json";
const WEIGHTS: &str = "model.safetensors";
/// The files of a model, each with whether it is required.
pub(super) const FILES: [(&str, bool); 7] = [
    (SHAPE, true),
    (MODULES, false),
    (LIMITS, false),
    (POOLING, false),
    (TOKENIZER, true),
    (TOKENIZER_LIMITS, false),
    (WEIGHTS, true),
];

/// About how many tokens go through the model at a time. The texts of a batch are laid end to end,
/// so none needs padding.
const BATCH_TOKENS: usize = 768;

pub(super) struct Local {
    bert: Bert,
    tokenizer: Tokenizer,
    /// The special tokens that open and close a text.
    marks: [u32; 2],
    /// The most tokens that the model reads at once, not counting the opening and closing tokens.
    longest: usize,
    /// Whether a text's vector is that of its first token. Otherwise it is the mean over all its
    /// tokens.
    takes_first: bool,
}

impl Local {
    pub fn read(folder: &Path) -> Result<Self> {
        let unfit = |name: &str, problem: &dyn Display| {
            let mend = "give a sentence-transformers model of the BERT kind, \
                 with tokenizer.json and model.safetensors";
            Error::config(problem).in_file(&folder.join(name)).mend(mend)
        };
        let json = |name: &str| match std::fs::read(folder.join(name)) {
            Ok(bytes) => {
                serde_json::from_slice::<Value>(&bytes).map_err(|error| unfit(name, &error))
            }
            Err(error) if name == SHAPE => Err(unfit(name, &error)),
            Err(_) => Ok(Value::Null),
        };
        let config = json(SHAPE)?;
        let modules = json(MODULES)?;
        let pooling = json(POOLING)?;
        if config["model_type"] != "bert"
            || config["hidden_act"] != "gelu"
            || config["position_embedding_type"].as_str().is_some_and(|kind| kind != "absolute")
        {
            return Err(unfit(
                SHAPE,
                &format!(
                    "only plain BERT is supported, and this is a kind of {}",
                    config["model_type"]
                ),
            ));
        }
        let mut steps = modules
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|module| module["type"].as_str()?.rsplit('.').next());
        if let Some(step) =
            steps.find(|step| !matches!(*step, "Transformer" | "Pooling" | "Normalize"))
        {
            return Err(unfit(MODULES, &format!("a {step} step is not supported")));
        }
        let takes_first =
            pooling["pooling_mode_cls_token"] == true || pooling["pooling_mode"] == "cls";
        let takes_mean =
            pooling["pooling_mode_mean_tokens"] == true || pooling["pooling_mode"] == "mean";
        if !pooling.is_null() && takes_first == takes_mean {
            return Err(unfit(POOLING, &"only the mean of the tokens, or the first, is supported"));
        }
        let shape: Shape = serde_json::from_value(config).map_err(|error| unfit(SHAPE, &error))?;
        let longest =
            most_tokens(&json(LIMITS)?, &json(TOKENIZER_LIMITS)?, shape.max_position_embeddings);
        let longest = longest.saturating_sub(2).max(1);

        let read_tokenizer = || {
            let mut tokenizer = Tokenizer::from_file(folder.join(TOKENIZER))?;
            tokenizer.with_padding(None).with_truncation(None)?;
            let marks = <[u32; 2]>::try_from(tokenizer.encode("", true)?.get_ids())?;
            tokenizers::Result::Ok((tokenizer, marks))
        };
        let (bert, tokenizer) =
            rayon::join(|| Bert::read(&folder.join(WEIGHTS), &shape), read_tokenizer);
        let (tokenizer, marks) = tokenizer.map_err(|error| unfit(TOKENIZER, &error))?;
        let bert = bert.map_err(|error| {
            unfit(WEIGHTS, &error.to_string().lines().next().unwrap_or_default())
        })?;
        Ok(Self { bert, tokenizer, marks, longest, takes_first })
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let encode = |text: &&str| {
            self.tokenizer.encode_fast(*text, false).map(|tokens| tokens.get_ids().to_vec())
        };
        let tokens: Vec<Vec<u32>> =
            texts.par_iter().map(encode).collect::<Result<_, _>>().map_err(Error::internal)?;
        let mut batches = Vec::<Vec<(usize, Vec<u32>)>>::new();
        let mut room = 0;
        for (text, tokens) in tokens.iter().enumerate() {
            // A long text is cut into chunks of about equal length. A text without tokens still
            // gets one chunk.
            let count = tokens.len().div_ceil(self.longest).max(1);
            for chunk in (0..count)
                .map(|at| &tokens[at * tokens.len() / count..(at + 1) * tokens.len() / count])
            {
                let marked = [&self.marks[..1], chunk, &self.marks[1..]].concat();
                if marked.len() > room {
                    batches.push(Vec::new());
                    room = BATCH_TOKENS;
                }
                room = room.saturating_sub(marked.len());
                batches.last_mut().into_iter().for_each(|batch| batch.push((text, marked.clone())));
            }
        }
        let run = |batch: &Vec<(usize, Vec<u32>)>| {
            self.bert.embed(
                &Vec::from_iter(batch.iter().map(|(_, tokens)| &tokens[..])),
                self.takes_first,
            )
        };
        let vectors: Vec<Vec<Vec<f32>>> = batches
            .par_iter()
            .with_max_len(1)
            .map(run)
            .collect::<Result<_, _>>()
            .map_err(Error::internal)?;
        let chunks = batches.iter().flatten().zip(vectors.into_iter().flatten());
        Ok(pooled(
            texts.len(),
            chunks.map(|((text, tokens), vector)| (*text, tokens.len(), vector)),
        ))
    }
}

/// Returns the most tokens that a text may have. As in sentence-transformers, the model's limit
/// outranks the tokenizer's. Limits are read as floats, because a tokenizer without a limit states
/// a number too large for an integer.
fn most_tokens(of_model: &Value, of_tokenizer: &Value, positions: usize) -> usize {
    let stated = of_model["max_seq_length"].as_f64().or(of_tokenizer["model_max_length"].as_f64());
    stated.map_or(positions, |stated| positions.min(stated as usize))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::field::embeddings::{cosine, normalised};

    fn open(name: &str) -> Local {
        let snapshot =
            super::super::Snapshot::of(&format!("sentence-transformers/{name}"), None).unwrap();
        Local::read(&snapshot.download(&|_, _| ()).unwrap()).unwrap()
    }

    #[test]
    fn the_tokenizers_limit_holds_where_the_model_states_none() {
        use serde_json::json;
        let most = |model, tokenizer| {
            most_tokens(
                &json!({ "max_seq_length": model }),
                &json!({ "model_max_length": tokenizer }),
                512,
            )
        };
        assert_eq!([most(None, 128.0), most(Some(256), 128.0), most(None, 1e30)], [128, 256, 512]);
    }

    fn likeness(a: &[f32], b: &[f32]) -> f32 {
        cosine(&normalised(a).unwrap(), &normalised(b).unwrap())
    }

    #[test]
    #[ignore = "downloads models"]
    fn vectors_are_those_of_sentence_transformers() {
        type Reference = foldhash::HashMap<String, Vec<(String, Vec<f32>)>>;
        let reference: Reference =
            serde_json::from_str(include_str!("../../../../tests/data/semantic/vectors.json"))
                .unwrap();
        assert_eq!(reference.len(), 2);
        for (model, samples) in reference {
            let ours = open(&model)
                .embed(&Vec::from_iter(samples.iter().map(|(text, _)| text.as_str())))
                .unwrap();
            for ((text, theirs), ours) in samples.iter().zip(ours) {
                assert!(
                    likeness(&ours, theirs) > 0.9995,
                    "{model}: {text}: {}",
                    likeness(&ours, theirs)
                );
            }
        }
    }

    #[test]
    #[ignore = "downloads models"]
    fn the_end_of_a_long_text_counts() {
        let [start, end] =
            ["the printer on the third floor jams ", "my salary was paid into the wrong account "]
                .map(|words| words.repeat(80));
        let vectors =
            open("all-MiniLM-L6-v2").embed(&[&start, &end, &[&*start, &end].concat()]).unwrap();
        assert!(
            likeness(&vectors[0], &vectors[1]) < 0.4 && likeness(&vectors[2], &vectors[1]) > 0.6
        );
    }
}
