//! The inputs of one position.

use crate::ffi::sized;
use crate::{bf16, f16, sys, Error, Result, Token};
use std::ffi::c_void;
use std::ptr;

mod sealed {
    pub trait Element {
        const DTYPE: crate::sys::sampling_dtype;
    }
}

/// The types that a row may hold: `f32`, [`f16`](struct@f16) and [`bf16`].
pub trait Logit: sealed::Element {}

impl<T: sealed::Element> Logit for T {}

impl sealed::Element for f32 {
    const DTYPE: sys::sampling_dtype = sys::SAMPLING_F32;
}

impl sealed::Element for f16 {
    const DTYPE: sys::sampling_dtype = sys::SAMPLING_F16;
}

impl sealed::Element for bf16 {
    const DTYPE: sys::sampling_dtype = sys::SAMPLING_BF16;
}

/// A token and its logit, laid out like llama.cpp's `llama_token_data`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct TokenData {
    /// The token.
    pub id: Token,
    /// Its logit.
    pub logit: f32,
    /// Not read.
    pub p: f32,
}

/// Borrowed logits. A reference to a slice, array or vector of any [`Logit`] converts to one.
/// Entries past the vocabulary are padding.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub(crate) logits: *const c_void,
    pub(crate) dtype: sys::sampling_dtype,
    pub(crate) len: usize,
    pub(crate) records: Option<&'a [TokenData]>,
}

// SAFETY: a row is a shared borrow of plain numbers.
unsafe impl Send for Row<'_> {}
// SAFETY: likewise.
unsafe impl Sync for Row<'_> {}

impl<'a> Row<'a> {
    /// A row that lists some tokens, each at most once. The others are masked.
    pub fn records(records: &'a [TokenData]) -> Self {
        Self {
            logits: records
                .as_ptr()
                .wrapping_byte_add(std::mem::offset_of!(TokenData, logit))
                .cast(),
            dtype: sys::SAMPLING_F32,
            len: records.len(),
            records: Some(records),
        }
    }
}

impl<'a, T: Logit> From<&'a [T]> for Row<'a> {
    fn from(logits: &'a [T]) -> Self {
        Self { logits: logits.as_ptr().cast(), dtype: T::DTYPE, len: logits.len(), records: None }
    }
}

impl<'a, T: Logit, const N: usize> From<&'a [T; N]> for Row<'a> {
    fn from(logits: &'a [T; N]) -> Self {
        logits.as_slice().into()
    }
}

impl<'a, T: Logit> From<&'a Vec<T>> for Row<'a> {
    fn from(logits: &'a Vec<T>) -> Self {
        logits.as_slice().into()
    }
}

/// Optional inputs for one position.
///
/// ```
/// use libsampling::{Sampler, Step};
///
/// let only_token_2 = [0b100];
/// let step = Step::new().mask(&only_token_2);
/// assert_eq!(Sampler::new(3)?.next_with(&[5.0, 1.0, 0.0], &step, None)?, 2);
/// # Ok::<(), libsampling::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Step<'a> {
    mask: Option<&'a [u32]>,
    ids: Option<&'a [Token]>,
    bias_ids: &'a [Token],
    biases: &'a [f32],
    retry: u64,
}

impl<'a> Step<'a> {
    /// No mask, list, bias or retry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Bit `id % 32` of word `id / 32` allows a token. Tokens past the last word are removed, so
    /// an empty mask allows nothing.
    pub fn mask(self, words: &'a [u32]) -> Self {
        Self { mask: Some(words), ..self }
    }

    /// The same mask in signed words, as xgrammar makes them.
    pub fn signed_mask(self, words: &'a [i32]) -> Self {
        // SAFETY: the two types have one layout, and no invalid values.
        self.mask(unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len()) })
    }

    /// Makes the row a list: logit `i` belongs to `ids[i]`, and other tokens are masked. The id -1
    /// is padding, so that the lists of a batch may differ in length.
    pub fn ids(self, ids: &'a [Token]) -> Self {
        Self { ids: Some(ids), ..self }
    }

    /// Adds `biases[i]` to the logit of `ids[i]`, after the sampler's own bias.
    pub fn bias(self, ids: &'a [Token], biases: &'a [f32]) -> Self {
        Self { bias_ids: ids, biases, ..self }
    }

    /// After rejecting a drawn token, draw again with the next number to get fresh randomness.
    pub fn retry(self, retry: u64) -> Self {
        Self { retry, ..self }
    }

    /// Checks the lengths that C takes on trust.
    #[inline]
    pub(crate) fn to_raw(self, row: &Row) -> Result<sys::sampling_step> {
        same_length("one-step bias ids", self.bias_ids.len(), "biases", self.biases.len())?;
        let (ids, stride) = match (self.ids, row.records) {
            (None, None) => (ptr::null(), 0),
            (None, Some(records)) => (records.as_ptr().cast(), size_of::<TokenData>()),
            (Some(ids), None) => {
                same_length("ids", ids.len(), "logits", row.len)?;
                (ids.as_ptr(), 0)
            }
            (Some(_), Some(_)) => return Err(Error::invalid("a row of records has its own ids")),
        };
        Ok(sys::sampling_step {
            mask: self.mask.map_or(ptr::null(), <[u32]>::as_ptr),
            n_mask_words: self.mask.map_or(0, <[u32]>::len),
            ids,
            id_stride: stride,
            logit_stride: stride,
            bias_ids: self.bias_ids.as_ptr(),
            biases: self.biases.as_ptr(),
            n_biases: self.biases.len(),
            retry: self.retry,
            ..sized!(sampling_step)
        })
    }
}

#[inline]
pub(crate) fn same_length(these: &str, n_these: usize, those: &str, n_those: usize) -> Result<()> {
    if n_these == n_those {
        return Ok(());
    }
    Err(Error::invalid(format!("there are {n_these} {these} for {n_those} {those}")))
}
