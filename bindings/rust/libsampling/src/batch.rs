//! Batches and speculative decoding: the calls that take many rows.

use crate::ffi::sized;
use crate::row::same_length;
use crate::workspace::with_workspace;
use crate::{sys, Error, Logit, Logprobs, Result, Row, Sampler, Step, Token};
use std::ptr;

/// Rows of one length, each with an optional step.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Rows<'a> {
    first: Row<'a>,
    count: usize,
    is_repeated: bool,
    steps: &'a [Step<'a>],
}

impl<'a> Rows<'a> {
    /// Rows that lie end to end, `n_logits` entries each, padding included.
    pub fn new<T: Logit>(logits: &'a [T], n_logits: usize) -> Result<Self> {
        if logits.len().checked_rem(n_logits) != Some(0) {
            return Err(Error::invalid(format!(
                "{} logits do not make whole rows of {n_logits}",
                logits.len()
            )));
        }
        let first = logits.get(..n_logits).unwrap_or_default();
        Ok(Self {
            first: first.into(),
            count: logits.len() / n_logits,
            is_repeated: false,
            steps: &[],
        })
    }

    /// One row for `count` sequences, as after a shared prompt.
    pub fn repeated<T: Logit>(logits: &'a [T], count: usize) -> Self {
        Self { first: logits.into(), count, is_repeated: true, steps: &[] }
    }

    /// Gives each row its step.
    pub fn steps(self, steps: &'a [Step<'a>]) -> Self {
        Self { steps, ..self }
    }
}

/// The steps and logprobs of some rows, as C takes them.
struct Extras {
    steps: Vec<sys::sampling_step>,
    logprobs: Vec<sys::sampling_logprobs>,
}

impl Extras {
    fn new(rows: &Rows, logprobs: &mut [Option<Logprobs>], n_vocab: usize) -> Result<Self> {
        for (what, count) in [("steps", rows.steps.len()), ("logprobs", logprobs.len())] {
            if count != 0 {
                same_length(what, count, "rows", rows.count)?;
            }
        }
        let none = sys::sampling_logprobs { size: 0, ..sized!(sampling_logprobs) };
        let steps = rows.steps.iter().map(|step| step.to_raw(&rows.first));
        let logprobs = logprobs
            .iter_mut()
            .map(|wanted| wanted.as_mut().map_or(none, |wanted| wanted.lend(n_vocab)));
        Ok(Self { steps: steps.collect::<Result<_>>()?, logprobs: logprobs.collect() })
    }

    /// The result points into `self` and `rows`.
    fn attach(&mut self, rows: &Rows) -> sys::sampling_rows {
        sys::sampling_rows {
            logits: rows.first.logits,
            dtype: rows.first.dtype,
            repeat_row: rows.is_repeated.into(),
            n_logits: rows.first.len,
            n_rows: rows.count,
            steps: null_if_empty(&mut self.steps),
            step_stride: size_of::<sys::sampling_step>(),
            logprobs: null_if_empty(&mut self.logprobs),
            logprobs_stride: size_of::<sys::sampling_logprobs>(),
            ..sized!(sampling_rows)
        }
    }

    fn collect(&self, logprobs: &mut [Option<Logprobs>]) {
        for (wanted, raw) in logprobs.iter_mut().zip(&self.logprobs) {
            if let Some(wanted) = wanted {
                wanted.collect(raw);
            }
        }
    }
}

fn null_if_empty<T>(items: &mut [T]) -> *mut T {
    match items {
        [] => ptr::null_mut(),
        _ => items.as_mut_ptr(),
    }
}

/// [`Sampler::next_with`] on each row with its own sampler. A row that fails affects no other.
///
/// `logprobs` is empty, or has an entry for each row. To use threads, give each some of the rows.
///
/// ```
/// use libsampling::{next_batch, Rows, Sampler};
///
/// let mut samplers = vec![Sampler::builder(2).temperature(0.0).build()?; 2];
/// let tokens = next_batch(&mut samplers, Rows::new(&[1.0, 0.0, 0.0, 1.0], 2)?, &mut [])?;
/// assert_eq!(tokens, [Ok(0), Ok(1)]);
/// # Ok::<(), libsampling::Error>(())
/// ```
pub fn next_batch<'s>(
    samplers: impl IntoIterator<Item = &'s mut Sampler>,
    rows: Rows,
    logprobs: &mut [Option<Logprobs>],
) -> Result<Vec<Result<Token>>> {
    let mut n_vocab = 1;
    let samplers = samplers.into_iter().map(|sampler| {
        n_vocab = n_vocab.max(sampler.n_vocab());
        sampler.handle.as_ptr().cast_mut()
    });
    let samplers: Vec<*mut sys::sampling_sampler> = samplers.collect();
    same_length("samplers", samplers.len(), "rows", rows.count)?;
    let mut extras = Extras::new(&rows, logprobs, n_vocab)?;
    let mut outputs = vec![0; 2 * rows.count];
    let (tokens, statuses) = outputs.split_at_mut(rows.count);
    // SAFETY: every array has an entry for each row, and the samplers are borrowed for 's. The call
    // as a whole is sound, so each failure is a row's, and has its message on that row's sampler.
    unsafe {
        with_workspace(n_vocab, |work| {
            Ok(sys::sampling_next_batch(
                work.as_ptr().cast_mut(),
                samplers.as_ptr(),
                &extras.attach(&rows),
                tokens.as_mut_ptr(),
                statuses.as_mut_ptr(),
            ))
        })?;
        extras.collect(logprobs);
        let outcome = |i: usize| {
            crate::ffi::check(statuses[i], || sys::sampling_sampler_error(samplers[i]))
                .map(|()| tokens[i])
        };
        Ok((0..rows.count).map(outcome).collect())
    }
}

/// Tokens that a draft model proposes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Draft<'a> {
    tokens: &'a [Token],
    probs: Option<&'a [f32]>,
    prob_ids: Option<&'a [Token]>,
}

impl<'a> Draft<'a> {
    /// A draft without probabilities, which verifies to what `next` gives, token for token.
    pub fn new(tokens: &'a [Token]) -> Self {
        Self { tokens, probs: None, prob_ids: None }
    }

    /// The distribution that each token was drawn from, end to end. More is then accepted.
    pub fn probs(self, probs: &'a [f32]) -> Self {
        Self { probs: Some(probs), prob_ids: None, ..self }
    }

    /// The same as lists of one length, end to end, in which the id -1 is padding.
    pub fn sparse_probs(self, ids: &'a [Token], probs: &'a [f32]) -> Self {
        Self { probs: Some(probs), prob_ids: Some(ids), ..self }
    }

    fn to_raw(self, n_vocab: usize) -> Result<sys::sampling_draft> {
        let mut raw = sys::sampling_draft {
            tokens: self.tokens.as_ptr(),
            n_tokens: self.tokens.len(),
            ..sized!(sampling_draft)
        };
        let Some(probs) = self.probs else {
            return Ok(raw);
        };
        raw.probs = probs.as_ptr();
        raw.n_probs = probs.len().checked_div(raw.n_tokens).unwrap_or(n_vocab);
        if raw.n_probs * raw.n_tokens != probs.len() {
            return Err(Error::invalid(format!(
                "{} draft probabilities do not divide among {} tokens",
                probs.len(),
                raw.n_tokens
            )));
        }
        if let Some(ids) = self.prob_ids {
            same_length("ids", ids.len(), "draft probabilities", probs.len())?;
            raw.prob_ids = ids.as_ptr();
        }
        Ok(raw)
    }
}

impl Sampler {
    /// Accepts and returns the draft up to its first rejected token, that token's replacement, and
    /// nothing past the sequence's finish.
    ///
    /// Row `i` is the target model's after `i` draft tokens. A row after the last token is optional,
    /// and yields one more. `logprobs` is empty, or has an entry for each row.
    ///
    /// ```
    /// use libsampling::{Draft, Rows, Sampler};
    ///
    /// let mut sampler = Sampler::builder(3).temperature(0.0).frequency_penalty(1.0).build()?;
    /// let rows = Rows::repeated(&[3.0, 2.5, 0.0], 3);
    /// assert_eq!(sampler.verify(rows, Draft::new(&[0, 0]), &mut [])?, [0, 1]);
    /// # Ok::<(), libsampling::Error>(())
    /// ```
    pub fn verify(
        &mut self,
        rows: Rows,
        draft: Draft,
        logprobs: &mut [Option<Logprobs>],
    ) -> Result<Vec<Token>> {
        let n_vocab = self.n_vocab();
        let draft = draft.to_raw(n_vocab)?;
        let mut extras = Extras::new(&rows, logprobs, n_vocab)?;
        let (mut tokens, mut count) = (vec![0; draft.n_tokens + 1], 0);
        with_workspace(n_vocab, |work| {
            // SAFETY: the steps and logprobs have an entry for each row, and the rest their lengths.
            self.handle.call(|raw| unsafe {
                sys::sampling_verify(
                    work.as_ptr().cast_mut(),
                    raw,
                    &extras.attach(&rows),
                    &draft,
                    tokens.as_mut_ptr(),
                    tokens.len(),
                    &mut count,
                )
            })
        })?;
        extras.collect(logprobs);
        tokens.truncate(count);
        Ok(tokens)
    }
}
