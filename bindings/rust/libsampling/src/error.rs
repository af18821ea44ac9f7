use crate::{ffi, sys};
use std::ffi::{c_char, CStr};
use std::fmt;

c_enum! {
    /// Why a call failed.
    ErrorKind {
        /// A bad size, id or value, or JSON that cannot be read.
        InvalidArgument = SAMPLING_INVALID_ARGUMENT,
        /// An allowed token has a NaN logit.
        NanLogit = SAMPLING_NAN_LOGIT,
        /// Every token is masked, banned or -inf.
        NoTokenLeft = SAMPLING_NO_TOKEN_LEFT,
        /// The C library could not allocate.
        OutOfMemory = SAMPLING_OUT_OF_MEMORY,
        /// An unknown kernel set, or one that this machine lacks.
        UnsupportedIsa = SAMPLING_UNSUPPORTED_ISA,
        /// An output slice is too short.
        ShortBuffer = SAMPLING_SHORT_BUFFER,
        /// No setting has that name.
        UnknownName = SAMPLING_UNKNOWN_NAME,
        /// The host has locked the setting at another value.
        Locked = SAMPLING_LOCKED,
        /// The vocabulary is empty, or larger than [`sys::SAMPLING_LIMIT_VOCAB`].
        BadVocabSize = SAMPLING_BAD_VOCAB_SIZE,
        /// Saved bytes are truncated, altered or of another kind.
        DamagedState = SAMPLING_DAMAGED_STATE,
        /// Saved bytes come from a later release.
        NewerState = SAMPLING_NEWER_STATE,
        /// The operating system gave no random seed.
        NoEntropy = SAMPLING_NO_ENTROPY,
        /// The setting holds another kind of value.
        WrongKind = SAMPLING_WRONG_KIND,
        /// The loaded C library is too old for an input that was given.
        BadStruct = SAMPLING_BAD_STRUCT,
    }
}

/// A refusal, with a message that names the cause. The call changed no setting and no history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

/// The result of a call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The cause, for programs.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<Box<str>>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<Box<str>>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    /// # Safety
    /// `message` is a C string.
    #[cold]
    pub(crate) unsafe fn from_c(status: sys::sampling_status, message: *const c_char) -> Self {
        let kind = ErrorKind::from_raw(status).unwrap_or(ErrorKind::InvalidArgument);
        Self::new(kind, CStr::from_ptr(message).to_string_lossy())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// For calls that leave their message on no handle.
pub(crate) fn check(status: sys::sampling_status) -> Result<()> {
    // SAFETY: every status has a static text.
    unsafe { ffi::check(status, || sys::sampling_status_text(status)) }
}
