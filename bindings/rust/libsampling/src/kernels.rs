//! Functions of one row that need no sampler.

use crate::workspace::with_workspace;
use crate::{sys, Logit, Result, Token};
use std::ffi::c_void;

/// Tokens in rank order (higher logit, then lower id), each with a number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranked {
    /// The tokens.
    pub ids: Vec<Token>,
    /// Their logits or probabilities, as the call says.
    pub values: Vec<f32>,
}

impl Ranked {
    /// The pairs of token and value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Token, f32)> + '_ {
        self.ids.iter().copied().zip(self.values.iter().copied())
    }

    /// # Safety
    /// If `fill` succeeds it has stored a count, at most `capacity`, and written that many entries.
    pub(crate) unsafe fn filled(
        capacity: usize,
        fill: impl FnOnce(*mut Token, *mut f32, *mut usize) -> Result<()>,
    ) -> Result<Self> {
        let (mut ids, mut values) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let mut count = 0;
        fill(ids.as_mut_ptr(), values.as_mut_ptr(), &mut count)?;
        ids.set_len(count);
        values.set_len(count);
        ids.shrink_to_fit();
        values.shrink_to_fit();
        Ok(Self { ids, values })
    }
}

#[inline]
fn on_row<T: Logit>(
    logits: &[T],
    call: impl FnOnce(*mut sys::sampling_workspace, *const c_void, usize) -> sys::sampling_status,
) -> Result<()> {
    with_workspace(logits.len().max(1), |work| {
        work.call(|work| call(work, logits.as_ptr().cast(), logits.len()))
    })
}

/// The token of rank 1.
pub fn argmax<T: Logit>(logits: &[T]) -> Result<Token> {
    let mut token = 0;
    // SAFETY: the row comes with its length.
    on_row(logits, |work, row, n| unsafe {
        sys::sampling_argmax(work, row, T::DTYPE, n, &mut token)
    })?;
    Ok(token)
}

/// Writes a probability for each logit. Temperature 0 gives rank 1 all of it.
///
/// ```
/// let mut probs = [0.0; 2];
/// libsampling::softmax(&[3.0, 3.0], 0.8, &mut probs)?;
/// assert_eq!(probs, [0.5, 0.5]);
/// # Ok::<(), libsampling::Error>(())
/// ```
pub fn softmax<T: Logit>(logits: &[T], temperature: f64, probs: &mut [f32]) -> Result<()> {
    // SAFETY: both slices come with their lengths.
    on_row(logits, |work, row, n| unsafe {
        sys::sampling_softmax(work, row, T::DTYPE, n, temperature, probs.as_mut_ptr(), probs.len())
    })
}

/// Writes the natural logarithm of each probability.
pub fn log_softmax<T: Logit>(logits: &[T], temperature: f64, logprobs: &mut [f32]) -> Result<()> {
    let (out, n_out) = (logprobs.as_mut_ptr(), logprobs.len());
    // SAFETY: both slices come with their lengths.
    on_row(logits, |work, row, n| unsafe {
        sys::sampling_log_softmax(work, row, T::DTYPE, n, temperature, out, n_out)
    })
}

/// ln of the sum of `exp(logit / temperature)`. The temperature must be above 0.
pub fn log_sum_exp<T: Logit>(logits: &[T], temperature: f64) -> Result<f64> {
    let mut sum = 0.0;
    // SAFETY: the row comes with its length.
    on_row(logits, |work, row, n| unsafe {
        sys::sampling_log_sum_exp(work, row, T::DTYPE, n, temperature, &mut sum)
    })?;
    Ok(sum)
}

/// The first `k` tokens and their logits; fewer if the others are at -inf.
pub fn top_k<T: Logit>(logits: &[T], k: usize) -> Result<Ranked> {
    let k = k.min(logits.len());
    // SAFETY: the call writes at most k entries, and counts them.
    unsafe {
        Ranked::filled(k, |ids, values, count| {
            on_row(logits, |work, row, n| {
                sys::sampling_top_k(work, row, T::DTYPE, n, k, ids, values, count)
            })
        })
    }
}

/// The shortest prefix by rank whose mass reaches `p`, with its probabilities renormalised.
pub fn top_p<T: Logit>(logits: &[T], temperature: f64, p: f64) -> Result<Ranked> {
    // SAFETY: the call writes at most n entries, and counts them.
    unsafe {
        Ranked::filled(logits.len(), |ids, probs, count| {
            on_row(logits, |work, row, n| {
                sys::sampling_top_p(work, row, T::DTYPE, n, temperature, p, ids, probs, n, count)
            })
        })
    }
}
