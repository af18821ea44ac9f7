//! Describing, setting, reading and locking settings.

use crate::ffi::{self, sized};
use crate::{error, sys, Error, ErrorKind, Result, Sampler, Setting, Token};
use std::ffi::CString;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::{fmt, ptr};

c_enum! {
    /// Whose conventions fill in the stage order, the tie rule and the scope of the penalties.
    Dialect {
        /// This library's.
        Native = SAMPLING_DIALECT_NATIVE,
        /// Hugging Face transformers'.
        Transformers = SAMPLING_DIALECT_TRANSFORMERS,
        /// vLLM's.
        Vllm = SAMPLING_DIALECT_VLLM,
        /// llama.cpp's.
        LlamaCpp = SAMPLING_DIALECT_LLAMA_CPP,
    }
}

impl From<Dialect> for f64 {
    fn from(dialect: Dialect) -> f64 {
        (dialect as i32).into()
    }
}

c_enum! {
    /// What a setting holds, and so which method sets it.
    Kind {
        /// [`Sampler::set`].
        Real = SAMPLING_KIND_REAL,
        /// [`Sampler::set`], with a whole number.
        Integer = SAMPLING_KIND_INTEGER,
        /// [`Sampler::set`], with a `bool`.
        Flag = SAMPLING_KIND_FLAG,
        /// [`Sampler::set`], with the index of a choice.
        Choice = SAMPLING_KIND_CHOICE,
        /// [`Sampler::set_seed`] or [`Sampler::set_stream`].
        Uint64 = SAMPLING_KIND_UINT64,
        /// [`Sampler::set_order`].
        Stages = SAMPLING_KIND_STAGES,
        /// [`Sampler::set_tokens`].
        Tokens = SAMPLING_KIND_TOKENS,
        /// [`Sampler::set_logit_bias`].
        Bias = SAMPLING_KIND_BIAS,
        /// [`Sampler::set_sequences`].
        Sequences = SAMPLING_KIND_SEQUENCES,
        /// [`Sampler::set_sequence_bias`].
        BiasedSequences = SAMPLING_KIND_BIASED_SEQUENCES,
    }
}

/// A row of the library's settings table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SettingInfo {
    /// The name, such as "top_k".
    pub name: &'static str,
    /// The names that other runtimes use.
    pub aliases: Vec<&'static str>,
    /// One sentence.
    pub description: &'static str,
    /// What the setting holds.
    pub kind: Kind,
    /// The names of a [`Kind::Choice`]'s values.
    pub choices: Vec<&'static str>,
    /// The values that [`Sampler::set`] takes.
    pub range: RangeInclusive<f64>,
    /// What [`Sampler::get`] gives at first.
    pub default: f64,
    /// Whether it can stand in an order.
    pub is_stage: bool,
}

impl Setting {
    fn describe(self) -> sys::sampling_setting_info {
        let mut info = sized!(sampling_setting_info);
        // SAFETY: the struct has its size.
        let status = unsafe { sys::sampling_setting_describe(self as _, &mut info) };
        error::check(status).expect("the C library is at least as new as this crate");
        info
    }

    /// The setting's row in the library's table.
    pub fn info(self) -> SettingInfo {
        let raw = self.describe();
        // SAFETY: the table's strings are static.
        let text = |text| unsafe { ffi::static_text(text) };
        SettingInfo {
            name: text(raw.name),
            aliases: text(raw.aliases).split_whitespace().collect(),
            description: text(raw.description),
            kind: Kind::ALL[raw.kind as usize],
            choices: text(raw.choices).split_whitespace().collect(),
            range: raw.minimum..=raw.maximum,
            default: raw.default_value,
            is_stage: raw.is_stage != 0,
        }
    }

    /// C's getters leave no message, and one of them takes every kind of list.
    fn require(self, kinds: &[Kind], what: &str) -> Result<()> {
        if kinds.contains(&Kind::ALL[self.describe().kind as usize]) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::WrongKind, format!("{self} does not hold {what}")))
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.info().name)
    }
}

/// Finds a name or alias. Case, `_` and `-` do not count, so "topP" is [`Setting::TopP`].
impl FromStr for Setting {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut raw = 0;
        CString::new(name)
            .ok()
            // SAFETY: the name is a C string.
            .filter(|name| unsafe { sys::sampling_setting_find(name.as_ptr(), &mut raw) } == sys::SAMPLING_OK)
            .and_then(|_| Self::from_raw(raw))
            .ok_or_else(|| Error::new(ErrorKind::UnknownName, format!("no setting is named {name:?}")))
    }
}

struct List<'a> {
    ids: &'a [Token],
    lengths: &'a [u32],
    biases: &'a [f32],
}

impl<'a> List<'a> {
    fn sequences(&self) -> impl Iterator<Item = &'a [Token]> {
        self.lengths.iter().scan(self.ids, |rest, &length| {
            let sequence;
            (sequence, *rest) = rest.split_at(length as usize);
            Some(sequence)
        })
    }
}

/// Each setting may change between any two tokens. A list replaces the one before, and may read back
/// in another order, with repeats merged.
impl Sampler {
    /// Sets a number, a flag or the dialect.
    ///
    /// ```
    /// use libsampling::{Sampler, Setting};
    ///
    /// let mut sampler = Sampler::new(100)?;
    /// sampler.set(Setting::TopK, 40)?;
    /// sampler.set("ignoreEos".parse()?, true)?;
    /// assert!(sampler.set(Setting::TopP, 1.5).unwrap_err().to_string().contains("top_p"));
    /// # Ok::<(), libsampling::Error>(())
    /// ```
    pub fn set(&mut self, setting: Setting, value: impl Into<f64>) -> Result<()> {
        let value = value.into();
        // SAFETY: the sampler is live.
        self.handle.call(|raw| unsafe { sys::sampling_set(raw, setting as _, value) })
    }

    /// A setting that [`set`](Self::set) takes.
    pub fn get(&self, setting: Setting) -> Result<f64> {
        setting.require(&[Kind::Real, Kind::Integer, Kind::Flag, Kind::Choice], "a number")?;
        let mut value = 0.0;
        // SAFETY: the sampler is live.
        error::check(unsafe { sys::sampling_get(self.handle.as_ptr(), setting as _, &mut value) })?;
        Ok(value)
    }

    /// Every value is an ordinary seed.
    pub fn set_seed(&mut self, seed: u64) -> Result<()> {
        // SAFETY: the sampler is live.
        self.handle.call(|raw| unsafe { sys::sampling_set_seed(raw, seed) })
    }

    /// The seed that was set, or taken from the operating system.
    pub fn seed(&self) -> u64 {
        // SAFETY: the sampler is live.
        unsafe { sys::sampling_get_seed(self.handle.as_ptr()) }
    }

    /// Chooses among independent sequences from one seed.
    pub fn set_stream(&mut self, stream: u64) -> Result<()> {
        // SAFETY: the sampler is live.
        self.handle.call(|raw| unsafe { sys::sampling_set_stream(raw, stream) })
    }

    /// The stream of random numbers.
    pub fn stream(&self) -> u64 {
        // SAFETY: the sampler is live.
        unsafe { sys::sampling_get_stream(self.handle.as_ptr()) }
    }

    /// These stages run first, and the others follow in the dialect's order.
    pub fn set_order(&mut self, stages: &[Setting]) -> Result<()> {
        // SAFETY: a Setting is an i32, and the stages come with their length.
        self.handle.call(|raw| unsafe {
            sys::sampling_set_order(raw, stages.as_ptr().cast(), stages.len())
        })
    }

    /// All the stages, in the order in which they run.
    pub fn order(&self) -> Result<Vec<Setting>> {
        let stages = self.list(Setting::Order, Kind::Stages, "stages")?.ids;
        Ok(stages.iter().copied().filter_map(Setting::from_raw).collect())
    }

    /// Sets a list of tokens, such as [`Setting::BannedTokens`].
    pub fn set_tokens(&mut self, setting: Setting, ids: &[Token]) -> Result<()> {
        // SAFETY: the ids come with their length.
        self.handle.call(|raw| unsafe {
            sys::sampling_set_tokens(raw, setting as _, ids.as_ptr(), ids.len())
        })
    }

    /// A setting that [`set_tokens`](Self::set_tokens) takes.
    pub fn tokens(&self, setting: Setting) -> Result<&[Token]> {
        Ok(self.list(setting, Kind::Tokens, "tokens")?.ids)
    }

    /// Adds to the logits of tokens. Repeated ids add up, and -inf bans.
    pub fn set_logit_bias(&mut self, bias: &[(Token, f32)]) -> Result<()> {
        let (ids, biases): (Vec<Token>, Vec<f32>) = bias.iter().copied().unzip();
        // SAFETY: both arrays have this length.
        self.handle.call(|raw| unsafe {
            sys::sampling_set_logit_bias(raw, ids.as_ptr(), biases.as_ptr(), ids.len())
        })
    }

    /// The biased tokens.
    pub fn logit_bias(&self) -> Result<Vec<(Token, f32)>> {
        let list = self.list(Setting::LogitBias, Kind::Bias, "biases")?;
        Ok(list.ids.iter().copied().zip(list.biases.iter().copied()).collect())
    }

    /// Sets [`Setting::BannedSequences`] or [`Setting::DryBreakers`].
    pub fn set_sequences(
        &mut self,
        setting: Setting,
        sequences: &[impl AsRef<[Token]>],
    ) -> Result<()> {
        self.set_sequence_list(setting, sequences.iter().map(AsRef::as_ref).collect(), None)
    }

    /// A setting that [`set_sequences`](Self::set_sequences) takes.
    pub fn sequences(&self, setting: Setting) -> Result<Vec<&[Token]>> {
        Ok(self.list(setting, Kind::Sequences, "sequences")?.sequences().collect())
    }

    /// Biases the last token of each sequence when the history ends with the rest.
    pub fn set_sequence_bias(&mut self, bias: &[(impl AsRef<[Token]>, f32)]) -> Result<()> {
        let (sequences, biases) = bias.iter().map(|(ids, bias)| (ids.as_ref(), *bias)).unzip();
        self.set_sequence_list(Setting::SequenceBias, sequences, Some(biases))
    }

    /// The biased sequences.
    pub fn sequence_bias(&self) -> Result<Vec<(&[Token], f32)>> {
        let list = self.list(Setting::SequenceBias, Kind::BiasedSequences, "biased sequences")?;
        Ok(list.sequences().zip(list.biases.iter().copied()).collect())
    }

    /// Sets [`Setting::DryBreakers`] from strings such as "\n". `pieces` has each token's text.
    pub fn set_dry_breakers_from_text(
        &mut self,
        pieces: &[impl AsRef<[u8]>],
        breakers: &[impl AsRef<[u8]>],
    ) -> Result<()> {
        let (pieces, piece_sizes) = ffi::string_table(pieces);
        let (breakers, breaker_sizes) = ffi::string_table(breakers);
        // SAFETY: the strings are still borrowed, and come with their sizes.
        self.handle.call(|raw| unsafe {
            sys::sampling_set_dry_breakers_from_text(
                raw,
                pieces.as_ptr(),
                piece_sizes.as_ptr(),
                pieces.len(),
                breakers.as_ptr(),
                breaker_sizes.as_ptr(),
                breakers.len(),
            )
        })
    }

    /// From now on, in clones and requests too, any other value is [`ErrorKind::Locked`].
    pub fn lock(&mut self, setting: Setting) -> Result<()> {
        // SAFETY: the sampler is live.
        self.handle.call(|raw| unsafe { sys::sampling_lock(raw, setting as _) })
    }

    fn set_sequence_list(
        &mut self,
        setting: Setting,
        sequences: Vec<&[Token]>,
        biases: Option<Vec<f32>>,
    ) -> Result<()> {
        let ids = sequences.concat();
        let lengths = sequences.iter().map(|ids| ids.len().try_into().unwrap_or(u32::MAX));
        let lengths: Vec<u32> = lengths.collect();
        let biases = biases.as_deref().map_or(ptr::null(), <[f32]>::as_ptr);
        // SAFETY: there is a length, and a bias if any, for each sequence.
        self.handle.call(|raw| unsafe {
            sys::sampling_set_sequences(
                raw,
                setting as _,
                ids.as_ptr(),
                ids.len(),
                lengths.as_ptr(),
                biases,
                lengths.len(),
            )
        })
    }

    fn list(&self, setting: Setting, kind: Kind, what: &str) -> Result<List<'_>> {
        setting.require(&[kind], what)?;
        let mut list = sized!(sampling_list);
        // SAFETY: the list stays as long as the sampler is borrowed.
        unsafe {
            error::check(sys::sampling_get_list(self.handle.as_ptr(), setting as _, &mut list))?;
            Ok(List {
                ids: ffi::borrowed(list.ids, list.n_ids),
                lengths: ffi::borrowed(list.lengths, list.n_entries),
                biases: ffi::borrowed(list.biases, list.n_entries),
            })
        }
    }
}
