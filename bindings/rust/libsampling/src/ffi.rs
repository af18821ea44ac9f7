//! What every handle needs at the border with C.

use crate::{error, sys, Error, Result};
use std::ffi::{c_char, c_void, CStr};
use std::{fmt, ptr};

/// The only owner of one of the library's objects.
pub(crate) struct Handle<T: Object>(*mut T);

pub(crate) trait Object {
    const DESTROY: unsafe extern "C" fn(*mut Self);
    const ERROR: unsafe extern "C" fn(*const Self) -> *const c_char;
}

macro_rules! objects {
    ($($object:ident: $destroy:ident, $error:ident;)*) => {$(
        impl Object for sys::$object {
            const DESTROY: unsafe extern "C" fn(*mut Self) = sys::$destroy;
            const ERROR: unsafe extern "C" fn(*const Self) -> *const c_char = sys::$error;
        }
    )*};
}

objects! {
    sampling_workspace: sampling_workspace_destroy, sampling_workspace_error;
    sampling_sampler: sampling_sampler_destroy, sampling_sampler_error;
    sampling_stop: sampling_stop_destroy, sampling_stop_error;
    sampling_request: sampling_request_destroy, sampling_request_error;
}

// SAFETY: objects share nothing, and belong to no thread.
unsafe impl<T: Object> Send for Handle<T> {}
// SAFETY: a shared reference reaches only calls that write nothing to the object, not even a message.
unsafe impl<T: Object> Sync for Handle<T> {}

impl<T: Object> Handle<T> {
    /// # Safety
    /// `object` is live, and has no other owner.
    pub unsafe fn own(object: *mut T) -> Self {
        Self(object)
    }

    /// # Safety
    /// `create` stores a new object if it succeeds.
    pub unsafe fn create(create: impl FnOnce(*mut *mut T) -> sys::sampling_status) -> Result<Self> {
        let mut object = ptr::null_mut();
        error::check(create(&mut object))?;
        Ok(Self(object))
    }

    pub fn as_ptr(&self) -> *const T {
        self.0
    }

    /// Runs a call that may change the object, and that leaves its message there.
    #[inline]
    pub fn call(&mut self, call: impl FnOnce(*mut T) -> sys::sampling_status) -> Result<()> {
        // SAFETY: a live object always has a message.
        unsafe { check(call(self.0), || T::ERROR(self.0)) }
    }

    /// # Safety
    /// `save` is the object's own function.
    pub unsafe fn save(
        &self,
        save: unsafe extern "C" fn(
            *const T,
            *mut c_void,
            usize,
            *mut usize,
        ) -> sys::sampling_status,
    ) -> Result<Vec<u8>> {
        let mut size = 0;
        match save(self.0, ptr::null_mut(), 0, &mut size) {
            sys::SAMPLING_SHORT_BUFFER => {}
            status => error::check(status)?,
        }
        let mut bytes = vec![0u8; size];
        error::check(save(self.0, bytes.as_mut_ptr().cast(), size, &mut size))?;
        Ok(bytes)
    }
}

impl<T: Object> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T: Object> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        unsafe { T::DESTROY(self.0) }
    }
}

/// # Safety
/// `message` gives a C string.
#[inline]
pub(crate) unsafe fn check(
    status: sys::sampling_status,
    message: impl FnOnce() -> *const c_char,
) -> Result<()> {
    match status {
        sys::SAMPLING_OK => Ok(()),
        _ => Err(Error::from_c(status, message())),
    }
}

/// # Safety
/// `text` is a static C string.
pub(crate) unsafe fn static_text(text: *const c_char) -> &'static str {
    CStr::from_ptr(text).to_str().unwrap_or_default()
}

/// # Safety
/// `items` is null, or has `len` items that stay as they are for `'a`.
pub(crate) unsafe fn borrowed<'a, T>(items: *const T, len: usize) -> &'a [T] {
    if items.is_null() {
        return &[];
    }
    std::slice::from_raw_parts(items, len)
}

/// The starts and sizes of byte strings, valid while those are borrowed.
pub(crate) fn string_table(strings: &[impl AsRef<[u8]>]) -> (Vec<*const c_char>, Vec<usize>) {
    let bytes = strings.iter().map(AsRef::as_ref);
    bytes.map(|bytes| (bytes.as_ptr().cast::<c_char>(), bytes.len())).unzip()
}

/// One of the header's structs, all zero but for its size.
macro_rules! sized {
    ($name:ident) => {
        sys::$name {
            size: size_of::<sys::$name>(),
            // SAFETY: the structs hold only numbers and pointers.
            ..unsafe { std::mem::zeroed() }
        }
    };
}
pub(crate) use sized;
