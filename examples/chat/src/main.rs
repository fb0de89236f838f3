//! A Llama that answers a prompt, all on the device, with no `unsafe` and no OpenCL C.

#![forbid(unsafe_code)]

mod checkpoint;
mod config;
mod context;
mod formats;
mod network;
#[path = "../../common/profiling.rs"]
mod profiling;
mod prompt;
mod sampling;
#[path = "../../common/tuning.rs"]
mod tuning;

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use clap::{Parser, ValueEnum};
use cltensor::{DynTensor, Scheduler, Tensor, f16};
use tokenizers::{DecodeOptions, Tokenizer};

use config::Config;
use formats::{Dense, Matrix, Q4, Q8};
use network::Llama;

/// Streams a Llama's answer to the standard output. Progress and speed go to the standard error.
#[derive(Parser)]
struct Arguments {
    /// Holds config.json, tokenizer.json and safetensors weights, such as those of
    /// HuggingFaceTB/SmolLM2-135M-Instruct on Hugging Face
    folder: PathBuf,
    /// What to ask
    prompt: String,
    /// How to store the weights on the device
    #[arg(long, value_enum, default_value = "f16")]
    weights: Format,
    /// The most tokens in the answer
    #[arg(long, value_name = "N", default_value = "256")]
    tokens: NonZero<usize>,
    /// Give the model the prompt as it is, in no chat template
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    sampling: sampling::Sampling,
    /// Build no kernel after the second token, so that the answer never stalls
    #[arg(long)]
    freeze: bool,
    /// Answer this many times. The first answer's speed includes building kernels
    #[arg(long, value_name = "N", default_value = "1")]
    runs: NonZero<usize>,
    /// Save the logits that each token was drawn from, as safetensors
    #[arg(long, value_name = "FILE")]
    logits: Option<PathBuf>,
    #[command(flatten)]
    tuning: tuning::Tuning,
    #[command(flatten)]
    profiling: profiling::Profiling,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    F32,
    F16,
    /// 8 bits, with a scale for every 32 weights
    Q8,
    /// 4 bits, with a scale for every 32 weights
    Q4,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.weights {
        Format::F32 => run::<Dense<f32>>(&arguments),
        Format::F16 => run::<Dense<f16>>(&arguments),
        Format::Q8 => run::<Q8>(&arguments),
        Format::Q4 => run::<Q4>(&arguments),
    };
    let is_broken_pipe = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
    match outcome {
        Err(error) if !error.downcast_ref().is_some_and(is_broken_pipe) => {
            eprintln!("chat: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run<W: Matrix>(arguments: &Arguments) -> Result<()> {
    arguments.sampling.check()?;
    let config = Config::load(&arguments.folder)?;
    let tokenizer = prompt::load_tokenizer(&arguments.folder)?;
    let encode = if arguments.raw { prompt::raw } else { prompt::in_template };
    let prompt = encode(&tokenizer, &arguments.prompt)?;
    let (length, context) = (prompt.len(), config.max_position_embeddings);
    ensure!(length > 0, "the prompt has no tokens");
    ensure!(
        length <= context,
        "the prompt has {length} tokens, past the model's context of {context}"
    );
    if let Some(token) = prompt.iter().find(|&&token| token as usize >= config.vocab_size) {
        return Err(anyhow!(
            "the tokenizer gives token {token}, but the model has only {}",
            config.vocab_size
        ));
    }

    let llama = checkpoint::load::<W>(&arguments.folder, config)?;
    // The pool would keep the file's own tensors, which nothing needs again.
    Scheduler::get()?.trim();
    let chat = Chat { llama, tokenizer, prompt, arguments };
    arguments.tuning.run(|| chat.generate(|_, _| Ok(())))?;
    (0..arguments.runs.get()).try_for_each(|_| arguments.profiling.run(|| chat.answer()))
}

struct Chat<'a, W> {
    llama: Llama<W>,
    tokenizer: Tokenizer,
    prompt: Vec<u32>,
    arguments: &'a Arguments,
}

impl<W: Matrix> Chat<'_, W> {
    /// Gives `take` each token of an answer, with the logits that it was drawn from.
    fn generate(&self, mut take: impl FnMut(u32, Tensor<f32, 1>) -> Result<()>) -> Result<()> {
        let Self { llama, prompt, arguments: Arguments { tokens, sampling, .. }, .. } = self;
        let end =
            prompt.len().saturating_add(tokens.get() - 1).min(llama.config.max_position_embeddings);
        let (mut caches, mut random) = (llama.new_caches(end)?, sampling.new_random());
        let (mut position, mut next) = (0, prompt.clone());
        while position < end {
            let logits = llama.run(&mut caches, position, &next)?;
            let token = sampling.draw(&logits, &mut random)?;
            take(token, logits)?;
            if llama.config.is_end(token) {
                break;
            }
            (position, next) = (position + next.len(), vec![token]);
        }
        Ok(())
    }

    /// Prints an answer as it comes, and then its speed.
    fn answer(&self) -> Result<()> {
        let (scheduler, mut output) = (Scheduler::get()?, io::stdout());
        let mut stream =
            self.tokenizer.decode_stream(self.prompt.clone(), DecodeOptions::default());
        let (mut times, mut kept, mut start) = (Vec::new(), BTreeMap::new(), Instant::now());
        let mut builds = scheduler.builds();
        self.generate(|token, logits| {
            times.push(start.elapsed());
            let text = stream.step(&[token]).map_err(|error| anyhow!("{error}"))?;
            write!(output, "{}", text.unwrap_or_default()).and_then(|()| output.flush())?;
            if self.arguments.logits.is_some() {
                kept.insert(format!("{:05} token {token}", kept.len()), DynTensor::from(logits));
            }
            if self.arguments.freeze && times.len() == 2 {
                scheduler.freeze_kernels()?;
                builds = scheduler.builds();
            }
            start = Instant::now();
            Ok(())
        })?;
        writeln!(output)?;
        print_speed(self.prompt.len(), &mut times, scheduler.builds() - builds);
        Ok(self
            .arguments
            .logits
            .iter()
            .try_for_each(|path| DynTensor::save_safetensors(path, &kept))?)
    }
}

/// `times` has the time of the prompt, which gives the first token, and then that of each other token.
fn print_speed(prompt_tokens: usize, times: &mut [Duration], builds: usize) {
    let count = times.len();
    let Some((prompt, others)) = times.split_first_mut() else { return };
    others.sort_unstable();
    eprint!(
        "prompt: {prompt_tokens} tokens in {:.2} ms; answer: {count} tokens",
        prompt.as_secs_f64() * 1e3
    );
    if let Some(median) = others.get(others.len() / 2).map(Duration::as_secs_f64) {
        eprint!(", {:.3} ms each, {:.1} a second", median * 1e3, median.recip());
    }
    eprintln!("; builds: {builds}");
}
