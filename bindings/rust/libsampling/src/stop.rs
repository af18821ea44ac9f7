use crate::ffi::{self, Handle};
use crate::{sys, Result};
use std::ptr;

/// Takes the text of each output token, and gives back what is safe to show.
///
/// It holds only what could still become a stop string, or is an unfinished UTF-8 character. The
/// stop that ends first wins, then the longest, however the text is split.
///
/// ```
/// let mut stop = libsampling::StopMatcher::new(&["\nQ:"])?;
/// assert_eq!(stop.feed("ok\n")?, b"ok");
/// assert_eq!(stop.feed("Q: x")?, b"");
/// assert_eq!(stop.matched().map(|found| found.index), Some(0));
/// # Ok::<(), libsampling::Error>(())
/// ```
#[derive(Debug)]
pub struct StopMatcher {
    pub(crate) handle: Handle<sys::sampling_stop>,
}

/// Where a stop string matched. All three count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StopMatch {
    /// Which stop string.
    pub index: usize,
    /// The token that completed it.
    pub token: usize,
    /// Where it begins in all the text fed.
    pub byte: usize,
}

impl StopMatcher {
    /// A matcher of these strings, none of which may be empty.
    pub fn new(strings: &[impl AsRef<[u8]>]) -> Result<Self> {
        let mut stop = Self::without_strings()?;
        stop.set_strings(strings)?;
        Ok(stop)
    }

    /// A matcher that only holds back unfinished characters.
    pub fn without_strings() -> Result<Self> {
        // SAFETY: the call makes a matcher.
        let handle = unsafe { Handle::create(|out| sys::sampling_stop_create(out)) }?;
        Ok(Self { handle })
    }

    /// Replaces the stop strings. Refused once text has been fed.
    pub fn set_strings(&mut self, strings: &[impl AsRef<[u8]>]) -> Result<()> {
        let (starts, sizes) = ffi::string_table(strings);
        // SAFETY: the strings are still borrowed, and come with their sizes.
        self.handle.call(|raw| unsafe {
            sys::sampling_stop_set_strings(raw, starts.as_ptr(), sizes.as_ptr(), sizes.len())
        })
    }

    /// The stop strings.
    pub fn strings(&self) -> impl Iterator<Item = &[u8]> {
        // SAFETY: the strings cannot change while the matcher is borrowed.
        (0..).map_while(|index| unsafe {
            let mut size = 0;
            let start = sys::sampling_stop_string(self.handle.as_ptr(), index, &mut size);
            (!start.is_null()).then(|| ffi::borrowed(start.cast(), size))
        })
    }

    /// Feeds one token's text, which may be empty. After a match nothing more is given back.
    pub fn feed(&mut self, piece: impl AsRef<[u8]>) -> Result<&[u8]> {
        let (piece, mut text, mut size) = (piece.as_ref(), ptr::null(), 0);
        // SAFETY: the piece comes with its size, and the text stays while the matcher is borrowed.
        unsafe {
            self.handle.call(|raw| {
                sys::sampling_stop_feed(
                    raw,
                    piece.as_ptr().cast(),
                    piece.len(),
                    &mut text,
                    &mut size,
                )
            })?;
            Ok(ffi::borrowed(text.cast(), size))
        }
    }

    /// Gives back what is held, at the end of the output.
    pub fn flush(&mut self) -> Result<&[u8]> {
        let (mut text, mut size) = (ptr::null(), 0);
        // SAFETY: the text stays while the matcher is borrowed.
        unsafe {
            self.handle.call(|raw| sys::sampling_stop_flush(raw, &mut text, &mut size))?;
            Ok(ffi::borrowed(text.cast(), size))
        }
    }

    /// The match, once there is one.
    pub fn matched(&self) -> Option<StopMatch> {
        Some(StopMatch {
            index: self.get(sys::SAMPLING_STOP_FIELD_MATCHED).try_into().ok()?,
            token: self.get(sys::SAMPLING_STOP_FIELD_MATCH_TOKEN) as usize,
            byte: self.get(sys::SAMPLING_STOP_FIELD_MATCH_BYTE) as usize,
        })
    }

    /// How many tokens have been fed.
    pub fn fed_tokens(&self) -> usize {
        self.get(sys::SAMPLING_STOP_FIELD_FED_TOKENS) as usize
    }

    /// How many tokens' text has been given back whole, to keep streamed logprobs in step.
    pub fn released_tokens(&self) -> usize {
        self.get(sys::SAMPLING_STOP_FIELD_RELEASED_TOKENS) as usize
    }

    /// Stops that end within this many tokens are plain text.
    pub fn set_min_tokens(&mut self, n_tokens: usize) -> Result<()> {
        self.set(sys::SAMPLING_STOP_FIELD_MIN_TOKENS, n_tokens.try_into().unwrap_or(i64::MAX))
    }

    /// See [`set_min_tokens`](Self::set_min_tokens).
    pub fn min_tokens(&self) -> usize {
        self.get(sys::SAMPLING_STOP_FIELD_MIN_TOKENS) as usize
    }

    /// Shows the matched stop too.
    pub fn set_includes_stop(&mut self, include: bool) -> Result<()> {
        self.set(sys::SAMPLING_STOP_FIELD_INCLUDE, include.into())
    }

    /// See [`set_includes_stop`](Self::set_includes_stop).
    pub fn includes_stop(&self) -> bool {
        self.get(sys::SAMPLING_STOP_FIELD_INCLUDE) != 0
    }

    /// Text fed during a pause is part of no stop.
    pub fn set_paused(&mut self, paused: bool) -> Result<()> {
        self.set(sys::SAMPLING_STOP_FIELD_PAUSED, paused.into())
    }

    /// See [`set_paused`](Self::set_paused).
    pub fn is_paused(&self) -> bool {
        self.get(sys::SAMPLING_STOP_FIELD_PAUSED) != 0
    }

    /// Returns to the state before the last tokens were fed.
    pub fn rollback(&mut self, n_tokens: usize) -> Result<()> {
        // SAFETY: the matcher is live.
        self.handle.call(|raw| unsafe { sys::sampling_stop_rollback(raw, n_tokens) })
    }

    /// Forgets all the text. The strings stay.
    pub fn reset(&mut self) -> Result<()> {
        // SAFETY: the matcher is live.
        self.handle.call(|raw| unsafe { sys::sampling_stop_reset(raw) })
    }

    /// Like `clone`, but a lack of memory is an error.
    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: the call makes a matcher.
        let handle =
            unsafe { Handle::create(|out| sys::sampling_stop_clone(self.handle.as_ptr(), out)) }?;
        Ok(Self { handle })
    }

    /// The whole state as portable bytes.
    pub fn save(&self) -> Result<Vec<u8>> {
        // SAFETY: this is the matcher's function.
        unsafe { self.handle.save(sys::sampling_stop_save) }
    }

    /// Continues from what [`save`](Self::save) gave.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        // SAFETY: the call makes a matcher, and the bytes come with their length.
        let handle = unsafe {
            Handle::create(|out| sys::sampling_stop_load(bytes.as_ptr().cast(), bytes.len(), out))
        }?;
        Ok(Self { handle })
    }

    fn set(&mut self, field: sys::sampling_stop_field, value: i64) -> Result<()> {
        // SAFETY: the matcher is live.
        self.handle.call(|raw| unsafe { sys::sampling_stop_set(raw, field, value) })
    }

    fn get(&self, field: sys::sampling_stop_field) -> i64 {
        let mut value = 0;
        // SAFETY: the matcher is live.
        unsafe { sys::sampling_stop_get(self.handle.as_ptr(), field, &mut value) };
        value
    }
}

impl Clone for StopMatcher {
    fn clone(&self) -> Self {
        self.try_clone().expect("memory for a stop matcher")
    }
}
