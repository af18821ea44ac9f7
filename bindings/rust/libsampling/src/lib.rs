//! libsampling turns a language model's logits into the next token.
//!
//! ```
//! use libsampling::Sampler;
//!
//! let logits = [6.0, 4.4, 4.0, 3.6, -2.0];
//! let mut sampler = Sampler::builder(logits.len()).temperature(0.8).top_k(3).seed(42).build()?;
//! let token = sampler.next(&logits)?;
//! assert!(token < 3);
//! # Ok::<(), libsampling::Error>(())
//! ```
//!
//! A [`Sampler`] holds one sequence's settings, history and seed, and a [`StopMatcher`] watches its
//! text. A [`Template`] makes both from a JSON request. Functions such as [`softmax`] and [`top_k`]
//! need no sampler. Each thread keeps its own scratch memory.

/// An enum that mirrors constants of the header.
macro_rules! c_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $constant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(i32)]
        pub enum $name {
            $($(#[$about])* $variant = sys::$constant,)*
        }

        impl $name {
            /// Every variant, in the order of their numbers.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            #[allow(dead_code)]
            pub(crate) fn from_raw(raw: i32) -> Option<Self> {
                Self::ALL.iter().copied().find(|&variant| variant as i32 == raw)
            }
        }
    };
}

mod batch;
mod builder;
mod draw;
mod error;
mod ffi;
mod kernels;
mod logprobs;
mod request;
mod row;
mod sampler;
mod setting_table;
mod settings;
mod stop;
mod workspace;

pub use batch::{next_batch, Draft, Rows};
pub use builder::Builder;
pub use draw::{Explanation, Fate};
pub use error::{Error, ErrorKind, Result};
pub use half::{bf16, f16};
pub use kernels::{argmax, log_softmax, log_sum_exp, softmax, top_k, top_p, Ranked};
pub use libsampling_sys as sys;
pub use logprobs::{Logprobs, LogprobsMode};
pub use request::{Request, Template};
pub use row::{Logit, Row, Step, TokenData};
pub use sampler::{Finish, Sampler};
pub use serde_json;
pub use setting_table::Setting;
pub use settings::{Dialect, Kind, SettingInfo};
pub use stop::{StopMatch, StopMatcher};
pub use workspace::Isa;

/// A token's id, from 0 to `n_vocab - 1`.
pub type Token = i32;

/// The version of the loaded C library, such as "1.0.0".
pub fn version() -> &'static str {
    // SAFETY: the string is static.
    unsafe { ffi::static_text(sys::sampling_version()) }
}
