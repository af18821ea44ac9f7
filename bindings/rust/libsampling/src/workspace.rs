//! Each thread's scratch memory, and its choice of kernel set.

use crate::ffi::{self, Handle};
use crate::{sys, Error, ErrorKind, Result};
use std::cell::Cell;
use std::fmt;

type Work = Handle<sys::sampling_workspace>;

thread_local! {
    /// The workspace and its capacity.
    static WORKSPACE: Cell<Option<(Work, usize)>> = const { Cell::new(None) };
}

#[cold]
fn grow(old: Option<&Work>, capacity: usize) -> Result<Work> {
    // SAFETY: the calls get live workspaces.
    unsafe {
        let mut work = Work::create(|out| sys::sampling_workspace_create(capacity, out))?;
        if let Some(old) = old {
            let isa = sys::sampling_workspace_isa(old.as_ptr());
            work.call(|work| sys::sampling_workspace_set_isa(work, isa))?;
        }
        Ok(work)
    }
}

/// Lends a workspace for `n_vocab` tokens. A thread that is exiting gets one for this call alone.
#[inline]
pub(crate) fn with_workspace<T>(
    n_vocab: usize,
    run: impl FnOnce(&mut Work) -> Result<T>,
) -> Result<T> {
    let mut kept = WORKSPACE.try_with(Cell::take).unwrap_or(None);
    let result = match &mut kept {
        Some((work, capacity)) if *capacity >= n_vocab => run(work),
        _ => grow(kept.as_ref().map(|kept| &kept.0), n_vocab)
            .and_then(|work| run(&mut kept.insert((work, n_vocab)).0)),
    };
    let _ = WORKSPACE.try_with(|slot| slot.set(kept));
    result
}

c_enum! {
    /// A kernel set. All give the same bits.
    Isa {
        /// Portable C.
        Scalar = SAMPLING_ISA_SCALAR,
        /// x86-64 with AVX2 and FMA.
        Avx2 = SAMPLING_ISA_AVX2,
        /// x86-64 with AVX-512.
        Avx512 = SAMPLING_ISA_AVX512,
        /// 64-bit Arm.
        Neon = SAMPLING_ISA_NEON,
    }
}

impl Isa {
    /// The set that this thread uses: the fastest, or the one that `SAMPLING_ISA` names.
    pub fn current() -> Result<Self> {
        // SAFETY: the workspace is live.
        let raw =
            with_workspace(1, |work| Ok(unsafe { sys::sampling_workspace_isa(work.as_ptr()) }))?;
        Self::from_raw(raw).ok_or_else(|| {
            Error::new(ErrorKind::UnsupportedIsa, "the kernel set is newer than this crate")
        })
    }

    /// Makes this thread use the set.
    pub fn select(self) -> Result<()> {
        with_workspace(1, |work| {
            // SAFETY: the workspace is live.
            work.call(|work| unsafe { sys::sampling_workspace_set_isa(work, self as _) })
        })
    }

    /// Whether this build, CPU and operating system can run the set.
    pub fn is_available(self) -> bool {
        // SAFETY: any number may be asked about.
        unsafe { sys::sampling_isa_available(self as _) != 0 }
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: every variant has a static name.
        formatter.pad(unsafe { ffi::static_text(sys::sampling_isa_name(*self as _)) })
    }
}
