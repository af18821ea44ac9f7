//! A sampler's life and history.

use crate::ffi::{self, Handle};
use crate::{sys, Builder, Result, StopMatcher, Token};
use std::{fmt, ptr};

/// One sequence's settings, history and seed. It is `Send` and `Sync`.
#[derive(Debug)]
pub struct Sampler {
    pub(crate) handle: Handle<sys::sampling_sampler>,
}

c_enum! {
    /// Why a sequence is over.
    Finish {
        /// One of the model's end tokens.
        EndToken = SAMPLING_FINISH_END_TOKEN,
        /// One of the request's stop tokens.
        StopToken = SAMPLING_FINISH_STOP_TOKEN,
        /// A stop string.
        StopString = SAMPLING_FINISH_STOP_STRING,
        /// The output has `max_tokens` tokens.
        Length = SAMPLING_FINISH_LENGTH,
    }
}

impl fmt::Display for Finish {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: every variant has a static name.
        formatter.pad(unsafe { ffi::static_text(sys::sampling_finish_name(*self as _)) })
    }
}

impl Sampler {
    /// A neutral sampler: temperature 1, no cut, no penalty, a seed from the operating system.
    pub fn new(n_vocab: usize) -> Result<Self> {
        // SAFETY: the call makes a sampler.
        let handle = unsafe { Handle::create(|out| sys::sampling_sampler_create(n_vocab, out)) }?;
        Ok(Self { handle })
    }

    /// Starts from a neutral sampler.
    pub fn builder(n_vocab: usize) -> Builder {
        Builder(Self::new(n_vocab))
    }

    /// The number of tokens in the vocabulary.
    #[inline]
    pub fn n_vocab(&self) -> usize {
        // SAFETY: the sampler is live.
        unsafe { sys::sampling_sampler_n_vocab(self.handle.as_ptr()) }
    }

    /// Like `clone`, but a lack of memory is an error.
    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: the call makes a sampler.
        let handle = unsafe {
            Handle::create(|out| sys::sampling_sampler_clone(self.handle.as_ptr(), out))
        }?;
        Ok(Self { handle })
    }

    /// A clone with random numbers of its own, for `n > 1` or a tree search. It is independent of
    /// its parent, of other branches and of their forks.
    pub fn fork(&self, branch: u64) -> Result<Self> {
        // SAFETY: the call makes a sampler.
        let handle = unsafe {
            Handle::create(|out| sys::sampling_sampler_fork(self.handle.as_ptr(), branch, out))
        }?;
        Ok(Self { handle })
    }

    /// Settings, locks, seed and history as portable bytes.
    pub fn save(&self) -> Result<Vec<u8>> {
        // SAFETY: this is the sampler's function.
        unsafe { self.handle.save(sys::sampling_sampler_save) }
    }

    /// Continues from what [`save`](Self::save) gave.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        // SAFETY: the call makes a sampler, and the bytes come with their length.
        let handle = unsafe {
            Handle::create(|out| {
                sys::sampling_sampler_load(bytes.as_ptr().cast(), bytes.len(), out)
            })
        }?;
        Ok(Self { handle })
    }

    /// Appends to the prompt. Refused once there is output.
    pub fn prompt(&mut self, tokens: &[Token]) -> Result<()> {
        // SAFETY: the tokens come with their length.
        self.handle.call(|raw| unsafe { sys::sampling_prompt(raw, tokens.as_ptr(), tokens.len()) })
    }

    /// Appends any token to the output.
    #[inline]
    pub fn accept(&mut self, token: Token) -> Result<()> {
        // SAFETY: the sampler is live.
        self.handle.call(|raw| unsafe { sys::sampling_accept(raw, token) })
    }

    /// Undoes the last tokens, output first and then prompt, and all that followed from them.
    pub fn rollback(&mut self, n_tokens: usize) -> Result<()> {
        // SAFETY: the sampler is live.
        self.handle.call(|raw| unsafe { sys::sampling_rollback(raw, n_tokens) })
    }

    /// Forgets the whole history. Settings and seed stay.
    pub fn reset(&mut self) -> Result<()> {
        // SAFETY: the sampler is live.
        self.handle.call(|raw| unsafe { sys::sampling_reset(raw) })
    }

    /// The prompt and the output.
    pub fn history(&self) -> (&[Token], &[Token]) {
        let (mut n_prompt, mut n_output) = (0, 0);
        // SAFETY: the history cannot change while the sampler is borrowed.
        unsafe {
            let tokens = sys::sampling_history(self.handle.as_ptr(), &mut n_prompt, &mut n_output);
            ffi::borrowed(tokens, n_prompt + n_output).split_at(n_prompt)
        }
    }

    /// Whether a thinking block is open: the time to pause a stop matcher.
    pub fn is_thinking(&self) -> bool {
        // SAFETY: the sampler is live.
        unsafe { sys::sampling_is_thinking(self.handle.as_ptr()) != 0 }
    }

    /// The first reason to finish that arose, here or in the sequence's stop matcher.
    pub fn finish_reason(&self, stop: Option<&StopMatcher>) -> Option<Finish> {
        let stop = stop.map_or(ptr::null(), |stop| stop.handle.as_ptr());
        // SAFETY: both are live, and the matcher may be null.
        match unsafe { sys::sampling_finish_reason(self.handle.as_ptr(), stop) } {
            sys::SAMPLING_FINISH_NONE => None,
            reason => Finish::from_raw(reason),
        }
    }
}

/// A clone continues exactly like its original.
impl Clone for Sampler {
    fn clone(&self) -> Self {
        self.try_clone().expect("memory for a sampler")
    }
}
