use crate::{Dialect, Result, Sampler, Setting, Token};

/// Makes a [`Sampler`]. It has a method for each setting, and `build` reports the first refusal.
///
/// ```
/// use libsampling::{Dialect, Sampler, Setting};
///
/// let sampler = Sampler::builder(32_000)
///     .dialect(Dialect::LlamaCpp)
///     .temperature(0.6)
///     .logit_bias(&[(15, -2.0)])
///     .lock(Setting::Temperature)
///     .build()?;
/// assert_eq!(sampler.get(Setting::Temperature)?, 0.6);
/// # Ok::<(), libsampling::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder(pub(crate) Result<Sampler>);

impl Builder {
    /// Locks a setting at the value that it has so far.
    pub fn lock(self, setting: Setting) -> Self {
        self.change(|sampler| sampler.lock(setting))
    }

    /// The sampler, unless its size or a setting was refused.
    pub fn build(self) -> Result<Sampler> {
        self.0
    }

    pub(crate) fn assign(self, setting: Setting, value: impl Value) -> Self {
        self.change(|sampler| value.assign(sampler, setting))
    }

    fn change(self, change: impl FnOnce(&mut Sampler) -> Result<()>) -> Self {
        Self(self.0.and_then(|mut sampler| change(&mut sampler).map(|()| sampler)))
    }
}

/// Leads from the type of a setting's value to the method that sets it.
pub(crate) trait Value {
    fn assign(self, sampler: &mut Sampler, setting: Setting) -> Result<()>;
}

macro_rules! values {
    ($($type:ty => $assign:expr;)*) => {$(
        impl Value for $type {
            fn assign(self, sampler: &mut Sampler, setting: Setting) -> Result<()> {
                let assign: fn(&mut Sampler, Setting, Self) -> Result<()> = $assign;
                assign(sampler, setting, self)
            }
        }
    )*};
}

values! {
    f64 => Sampler::set;
    i32 => Sampler::set;
    bool => Sampler::set;
    Dialect => Sampler::set;
    u64 => |sampler, setting, value| match setting {
        Setting::Seed => sampler.set_seed(value),
        _ => sampler.set_stream(value),
    };
    &[Setting] => |sampler, _, stages| sampler.set_order(stages);
    &[Token] => Sampler::set_tokens;
    &[(Token, f32)] => |sampler, _, bias| sampler.set_logit_bias(bias);
    &[&[Token]] => Sampler::set_sequences;
    &[(&[Token], f32)] => |sampler, _, bias| sampler.set_sequence_bias(bias);
}
