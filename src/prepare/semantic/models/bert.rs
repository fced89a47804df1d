//! Runs a BERT encoder. candle holds the weights and multiplies the matrices. The steps between
//! multiplications are the fused loops in [`kernels`], because candle's own operations for them
//! take longer than the multiplications do.

use std::path::Path;

use candle_core::{CpuStorage, DType, Device, InplaceOp2, Layout, Result, Tensor, bail};
use serde::Deserialize;

use super::kernels::{self, LANES};

#[derive(Deserialize)]
pub(super) struct Shape {
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
    pub max_position_embeddings: usize,
}

pub(super) struct Bert {
    words: Tensor,
    /// The embedding of each position, with the embedding of the first token type already added.
    positions: Tensor,
    norm: Norm,
    layers: Vec<Layer>,
    width: usize,
    heads: usize,
}

struct Layer {
    /// Projects each token to its query, key and value, side by side in one row.
    project: Linear,
    attended: (Linear, Norm),
    widen: Linear,
    narrow: (Linear, Norm),
}

struct Linear {
    /// The weight matrix, transposed so that it has a row for each input.
    weights: Tensor,
    bias: Tensor,
}

struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Bert {
    pub fn read(file: &Path, shape: &Shape) -> Result<Self> {
        let width = shape.hidden_size;
        let inner = shape.intermediate_size;
        let heads = shape.num_attention_heads;
        if width == 0 || !width.is_multiple_of(heads * LANES) {
            bail!("the width of its attention heads is no multiple of {LANES}");
        }
        let tensors = candle_core::safetensors::load(file, &Device::Cpu)?;
        let get =
            |name: &str| match tensors.get(name).or_else(|| tensors.get(&format!("bert.{name}"))) {
                Some(tensor) => tensor.to_dtype(DType::F32),
                None => bail!("it has no `{name}`"),
            };
        let linear = |name: &str, inputs: usize, outputs: usize| {
            let weights =
                get(&format!("{name}.weight"))?.reshape((outputs, inputs))?.t()?.contiguous()?;
            Result::Ok(Linear { weights, bias: get(&format!("{name}.bias"))?.reshape(outputs)? })
        };
        let norm = |name: &str| {
            let [scale, shift] = ["weight", "bias"]
                .map(|part| get(&format!("{name}.LayerNorm.{part}"))?.reshape(width)?.to_vec1());
            Result::Ok(Norm { scale: scale?, shift: shift?, epsilon: shape.layer_norm_eps })
        };
        let layer = |number: usize| {
            let name = |part: &str| format!("encoder.layer.{number}.{part}");
            let [query, key, value] = ["query", "key", "value"]
                .map(|part| linear(&name(&format!("attention.self.{part}")), width, width));
            let parts = [query?, key?, value?];
            let weights =
                Tensor::cat(&parts.each_ref().map(|part| &part.weights), 1)?.contiguous()?;
            Ok(Layer {
                project: Linear {
                    weights,
                    bias: Tensor::cat(&parts.each_ref().map(|part| &part.bias), 0)?,
                },
                attended: (
                    linear(&name("attention.output.dense"), width, width)?,
                    norm(&name("attention.output"))?,
                ),
                widen: linear(&name("intermediate.dense"), width, inner)?,
                narrow: (linear(&name("output.dense"), inner, width)?, norm(&name("output"))?),
            })
        };
        let table =
            |name: &str| get(&format!("embeddings.{name}_embeddings.weight"))?.reshape(((), width));
        Ok(Self {
            words: table("word")?,
            positions: table("position")?.broadcast_add(&table("token_type")?.get(0)?)?,
            norm: norm("embeddings")?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            width,
            heads,
        })
    }

    /// Returns a vector for each text, given its tokens. The vector is the mean of the tokens'
    /// final states, or with `takes_first` the state of the first token.
    pub fn embed(&self, texts: &[&[u32]], takes_first: bool) -> Result<Vec<Vec<f32>>> {
        let width = self.width;
        let lengths = Vec::from_iter(texts.iter().map(|tokens| tokens.len()));
        let look_up = |table: &Tensor, rows: Vec<u32>| {
            table.index_select(&Tensor::new(rows, &Device::Cpu)?, 0)
        };
        let mut states = look_up(&self.words, texts.concat())?;
        let positions = look_up(
            &self.positions,
            lengths.iter().flat_map(|&length| 0..length as u32).collect(),
        )?;
        self.norm.add_and_apply(&states, &positions)?;
        for layer in &self.layers {
            let attended = states.zeros_like()?;
            let projected = layer.project.apply(&states, kernels::add)?;
            change(&attended, &projected, |attended, projected| {
                kernels::attend(attended, projected, &lengths, width, self.heads)
            })?;
            let mixed = layer.attended.0.apply(&attended, kernels::add)?;
            layer.attended.1.add_and_apply(&mixed, &states)?;
            states = layer
                .narrow
                .0
                .apply(&layer.widen.apply(&mixed, kernels::add_and_gelu)?, kernels::add)?;
            layer.narrow.1.add_and_apply(&states, &mixed)?;
        }
        let states = states.flatten_all()?.to_vec1::<f32>()?;
        let mut rows = states.chunks(width);
        let pool = |&length: &usize| {
            let mut mean = vec![0.0; width];
            let counted = if takes_first { 1 } else { length };
            for (row, _) in rows.by_ref().take(length).zip(0..).filter(|&(_, at)| at < counted) {
                mean.iter_mut().zip(row).for_each(|(mean, state)| *mean += state / counted as f32);
            }
            mean
        };
        Ok(lengths.iter().map(pool).collect())
    }
}

impl Linear {
    /// Multiplies `inputs` by the weights. `finish` then adds the bias to each row of the product,
    /// and may apply an activation.
    fn apply(&self, inputs: &Tensor, finish: fn(&mut [f32], &[f32])) -> Result<Tensor> {
        let product = inputs.matmul(&self.weights)?;
        change(&product, &self.bias, finish).map(|()| product)
    }
}

impl Norm {
    fn add_and_apply(&self, states: &Tensor, other: &Tensor) -> Result<()> {
        change(states, other, |states, other| {
            kernels::add_and_normalise(states, other, &self.scale, &self.shift, self.epsilon)
        })
    }
}

/// Runs `kernel` on the numbers of two tensors, and lets it change the first tensor in place.
fn change(tensor: &Tensor, other: &Tensor, kernel: impl Fn(&mut [f32], &[f32])) -> Result<()> {
    struct Fused<F>(F);

    impl<F: Fn(&mut [f32], &[f32])> InplaceOp2 for Fused<F> {
        fn name(&self) -> &'static str {
            "fused"
        }

        fn cpu_fwd(
            &self,
            storage: &mut CpuStorage,
            layout: &Layout,
            other: &CpuStorage,
            other_layout: &Layout,
        ) -> Result<()> {
            let spans = layout.contiguous_offsets().zip(other_layout.contiguous_offsets());
            let (CpuStorage::F32(numbers), Some(((start, end), (from, to)))) = (storage, spans)
            else {
                bail!("a tensor is not a run of floats");
            };
            self.0(&mut numbers[start..end], &other.as_slice()?[from..to]);
            Ok(())
        }
    }

    tensor.inplace_op2(other, &Fused(kernel))
}
