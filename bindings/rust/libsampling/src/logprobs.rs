use crate::ffi::sized;
use crate::{sys, Token};

c_enum! {
    /// Which distribution logprobs describe.
    LogprobsMode {
        /// The row as given: no mask, edit or temperature.
        Raw = SAMPLING_LOGPROBS_RAW,
        /// After mask, edits and temperature (1 if greedy), with no cut.
        Tempered = SAMPLING_LOGPROBS_TEMPERED,
        /// The distribution that was drawn from.
        Final = SAMPLING_LOGPROBS_FINAL,
    }
}

/// Says which logprobs a call should report, and holds them afterwards. Reuse it for each token.
///
/// Logarithms are natural. Ranks count from 1; a token outside the distribution has -inf and rank 0.
///
/// ```
/// use libsampling::{Logprobs, LogprobsMode, Sampler, Step};
///
/// let mut logprobs = Logprobs::new(LogprobsMode::Raw).with_top(2);
/// let mut greedy = Sampler::builder(3).temperature(0.0).build()?;
/// greedy.next_with(&[2.0, 1.0, 0.0], &Step::new(), Some(&mut logprobs))?;
/// assert!((logprobs.logprob() + 0.4076).abs() < 1e-4);
/// assert!(logprobs.top().map(|(token, _)| token).eq([0, 1]));
/// # Ok::<(), libsampling::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Logprobs {
    mode: LogprobsMode,
    top_wanted: usize,
    top_ids: Vec<Token>,
    top_logprobs: Vec<f32>,
    n_top: usize,
    named_ids: Vec<Token>,
    named_logprobs: Vec<f32>,
    named_ranks: Vec<i32>,
    entropy: Option<f64>,
    logprob: f32,
    rank: i32,
}

impl Logprobs {
    /// Asks for the drawn token's logprob and rank.
    pub fn new(mode: LogprobsMode) -> Self {
        Self {
            mode,
            top_wanted: 0,
            top_ids: Vec::new(),
            top_logprobs: Vec::new(),
            n_top: 0,
            named_ids: Vec::new(),
            named_logprobs: Vec::new(),
            named_ranks: Vec::new(),
            entropy: None,
            logprob: 0.0,
            rank: 0,
        }
    }

    /// Also asks for the first `n` tokens by rank.
    #[must_use]
    pub fn with_top(self, n: usize) -> Self {
        Self { top_wanted: n, ..self }
    }

    /// Also asks for these tokens.
    #[must_use]
    pub fn with_named(self, ids: &[Token]) -> Self {
        Self {
            named_ids: ids.to_vec(),
            named_logprobs: vec![0.0; ids.len()],
            named_ranks: vec![0; ids.len()],
            ..self
        }
    }

    /// Also asks for the entropy.
    #[must_use]
    pub fn with_entropy(self) -> Self {
        Self { entropy: Some(0.0), ..self }
    }

    /// The distribution asked about.
    pub fn mode(&self) -> LogprobsMode {
        self.mode
    }

    /// How many of the first tokens are asked for.
    pub fn top_wanted(&self) -> usize {
        self.top_wanted
    }

    /// The logprob of the drawn or scored token.
    pub fn logprob(&self) -> f32 {
        self.logprob
    }

    /// The rank of the drawn or scored token.
    pub fn rank(&self) -> usize {
        self.rank as usize
    }

    /// The entropy in nats, if it was asked for.
    pub fn entropy(&self) -> Option<f64> {
        self.entropy
    }

    /// The first tokens by rank, with their logprobs.
    pub fn top(&self) -> impl ExactSizeIterator<Item = (Token, f32)> + '_ {
        (0..self.n_top).map(|i| (self.top_ids[i], self.top_logprobs[i]))
    }

    /// The named tokens, with their logprobs and ranks.
    pub fn named(&self) -> impl ExactSizeIterator<Item = (Token, f32, usize)> + '_ {
        (0..self.named_ids.len())
            .map(|i| (self.named_ids[i], self.named_logprobs[i], self.named_ranks[i] as usize))
    }

    /// Points C at the buffers.
    #[inline]
    pub(crate) fn lend(&mut self, n_vocab: usize) -> sys::sampling_logprobs {
        let top_capacity = self.top_wanted.min(n_vocab);
        self.n_top = 0;
        self.top_ids.resize(top_capacity, 0);
        self.top_logprobs.resize(top_capacity, 0.0);
        sys::sampling_logprobs {
            mode: self.mode as i32,
            want_entropy: self.entropy.is_some().into(),
            top_ids: self.top_ids.as_mut_ptr(),
            top_logprobs: self.top_logprobs.as_mut_ptr(),
            top_capacity,
            named_ids: self.named_ids.as_ptr(),
            named_logprobs: self.named_logprobs.as_mut_ptr(),
            named_ranks: self.named_ranks.as_mut_ptr(),
            n_named: self.named_ids.len(),
            ..sized!(sampling_logprobs)
        }
    }

    #[inline]
    pub(crate) fn collect(&mut self, raw: &sys::sampling_logprobs) {
        self.n_top = raw.n_top;
        self.entropy = self.entropy.and(Some(raw.entropy));
        self.logprob = raw.logprob;
        self.rank = raw.rank;
    }
}
