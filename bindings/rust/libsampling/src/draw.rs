//! The calls that take a sampler and one row.

use crate::workspace::with_workspace;
use crate::{sys, Logprobs, Ranked, Result, Row, Sampler, Setting, Step, Token};
use std::ffi::c_void;
use std::ptr;

/// What became of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fate {
    /// It can be drawn.
    Survived,
    /// It is masked, banned or -inf, or finite beside a +inf.
    Excluded,
    /// This stage removed it.
    CutBy(Setting),
}

/// What the edits and the stages did to a row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Each token's logit after the mask and the edits.
    pub edited_logits: Vec<f32>,
    /// Each token's fate.
    pub fates: Vec<Fate>,
    /// The temperature that was applied.
    pub temperature: f64,
}

/// Calls one of the header's functions that begin with a workspace, a sampler and a row.
macro_rules! on_row {
    ($($function:ident)::+($sampler:expr, $row:expr, $($rest:expr),*)) => {
        with_workspace($sampler.n_vocab(), |work| {
            let work = work.as_ptr().cast_mut();
            $sampler.handle.call(|raw| $($function)::+(work, raw, $row.logits, $row.dtype, $row.len, $($rest),*))
        })
    };
}

/// `sampling_next_with` or `sampling_draw`.
type Pick = unsafe extern "C" fn(
    *mut sys::sampling_workspace,
    *mut sys::sampling_sampler,
    *const c_void,
    sys::sampling_dtype,
    usize,
    *const sys::sampling_step,
    *mut sys::sampling_logprobs,
    *mut Token,
) -> sys::sampling_status;

#[inline]
fn reporting(
    logprobs: Option<&mut Logprobs>,
    n_vocab: usize,
    call: impl FnOnce(*mut sys::sampling_logprobs) -> Result<()>,
) -> Result<()> {
    let Some(logprobs) = logprobs else {
        return call(ptr::null_mut());
    };
    let mut raw = logprobs.lend(n_vocab);
    call(&mut raw)?;
    logprobs.collect(&raw);
    Ok(())
}

impl Sampler {
    /// Draws a token and accepts it.
    pub fn next<'a>(&mut self, logits: impl Into<Row<'a>>) -> Result<Token> {
        let (row, mut token) = (logits.into(), 0);
        if row.records.is_some() {
            return self.next_with(row, &Step::new(), None);
        }
        // SAFETY: the row comes with its length.
        unsafe { on_row!(sys::sampling_next(self, row, &mut token)) }?;
        Ok(token)
    }

    /// The same with a step and logprobs. Asking for logprobs never changes the token.
    pub fn next_with<'a>(
        &mut self,
        logits: impl Into<Row<'a>>,
        step: &Step,
        logprobs: Option<&mut Logprobs>,
    ) -> Result<Token> {
        self.pick(sys::sampling_next_with, logits.into(), step, logprobs)
    }

    /// Draws without accepting, so the same call gives the same token again.
    pub fn draw<'a>(
        &mut self,
        logits: impl Into<Row<'a>>,
        step: &Step,
        logprobs: Option<&mut Logprobs>,
    ) -> Result<Token> {
        self.pick(sys::sampling_draw, logits.into(), step, logprobs)
    }

    #[inline]
    fn pick(
        &mut self,
        call: Pick,
        row: Row,
        step: &Step,
        logprobs: Option<&mut Logprobs>,
    ) -> Result<Token> {
        let (step, mut token) = (step.to_raw(&row)?, 0);
        // SAFETY: the row, the step and the logprobs come with their lengths.
        reporting(logprobs, self.n_vocab(), |logprobs| unsafe {
            on_row!(call(self, row, &step, logprobs, &mut token))
        })?;
        Ok(token)
    }

    /// The logprobs that a draw of `token` would report, as for a prompt. Changes nothing.
    pub fn score<'a>(
        &mut self,
        logits: impl Into<Row<'a>>,
        step: &Step,
        logprobs: &mut Logprobs,
        token: Token,
    ) -> Result<()> {
        let row = logits.into();
        let step = step.to_raw(&row)?;
        // SAFETY: the row, the step and the logprobs come with their lengths.
        reporting(Some(logprobs), self.n_vocab(), |logprobs| unsafe {
            on_row!(sys::sampling_score(self, row, &step, logprobs, token))
        })
    }

    /// What a draw picks from, with its probabilities. Changes nothing.
    ///
    /// ```
    /// use libsampling::{Sampler, Step};
    ///
    /// let mut sampler = Sampler::builder(4).top_k(2).build()?;
    /// let survivors = sampler.distribution(&[2.0, 7.0, 7.0, 7.0], &Step::new())?;
    /// assert!(survivors.iter().eq([(1, 0.5), (2, 0.5)]));
    /// # Ok::<(), libsampling::Error>(())
    /// ```
    pub fn distribution<'a>(&mut self, logits: impl Into<Row<'a>>, step: &Step) -> Result<Ranked> {
        let (row, n) = (logits.into(), self.n_vocab());
        let step = step.to_raw(&row)?;
        // SAFETY: the call writes at most n entries, and counts them.
        unsafe {
            Ranked::filled(n, |ids, probs, count| {
                on_row!(sys::sampling_distribution(self, row, &step, ids, probs, n, count))
            })
        }
    }

    /// The first `k` tokens and their logits after mask and edits, before any stage. There are none
    /// if no token is left. Changes nothing.
    pub fn candidates<'a>(
        &mut self,
        logits: impl Into<Row<'a>>,
        step: &Step,
        k: usize,
    ) -> Result<Ranked> {
        let (row, k) = (logits.into(), k.min(self.n_vocab()));
        let step = step.to_raw(&row)?;
        // SAFETY: the call writes at most k entries, and counts them.
        unsafe {
            Ranked::filled(k, |ids, edited, count| {
                on_row!(sys::sampling_candidates(self, row, &step, k, ids, edited, count))
            })
        }
    }

    /// Each token's edited logit, and the stage that cut it. Changes nothing.
    pub fn explain<'a>(&mut self, logits: impl Into<Row<'a>>, step: &Step) -> Result<Explanation> {
        let (row, n) = (logits.into(), self.n_vocab());
        let step = step.to_raw(&row)?;
        let (mut edited_logits, mut cut_by, mut temperature) = (vec![0.0; n], vec![0; n], 0.0);
        let (edited, causes) = (edited_logits.as_mut_ptr(), cut_by.as_mut_ptr());
        // SAFETY: both buffers hold n entries.
        unsafe {
            on_row!(sys::sampling_explain(self, row, &step, edited, causes, n, &mut temperature))
        }?;
        let fates = cut_by.into_iter().map(|cause| match cause {
            sys::SAMPLING_SURVIVED => Fate::Survived,
            sys::SAMPLING_EXCLUDED => Fate::Excluded,
            stage => Setting::from_raw(stage).map_or(Fate::Excluded, Fate::CutBy),
        });
        Ok(Explanation { edited_logits, fates: fates.collect(), temperature })
    }
}
