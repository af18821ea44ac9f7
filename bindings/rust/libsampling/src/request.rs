//! Walks JSON for the C library, which knows the names and the rules.

use crate::ffi::{sized, Handle};
use crate::{sys, Error, ErrorKind, Logprobs, LogprobsMode, Result, Sampler, StopMatcher};
use serde_json::{Map, Value};
use std::ffi::CString;
use std::ptr;

/// What every request to one model starts from: the host's settings, locks and stop strings.
/// Any number of threads may apply requests to one template.
///
/// ```
/// use libsampling::{Sampler, Setting, Template};
///
/// let config = r#"{"temperature": 0.6, "eos_token_id": [2, 7]}"#;
/// let mut template = Template::from_json(&Sampler::new(100)?, config)?;
/// template.sampler.lock(Setting::Temperature)?;
///
/// let request = template.apply_json(r#"{"messages": [], "top_p": 0.9, "stop": "\n"}"#)?;
/// assert_eq!(request.sampler.get(Setting::TopP)?, 0.9);
/// assert!(request.host_fields.contains_key("messages"));
/// assert!(template.apply_json(r#"{"temperature": 1}"#).is_err());
/// # Ok::<(), libsampling::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Template {
    /// The settings and locks. Its history is not passed on, nor its seed unless that was set.
    pub sampler: Sampler,
    /// The stop strings.
    pub stop: StopMatcher,
    /// The fields of the configuration that are not about sampling.
    pub host_fields: Map<String, Value>,
}

/// What a request's body asks for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The sequence's sampler, with no history yet.
    pub sampler: Sampler,
    /// Its stop matcher.
    pub stop: StopMatcher,
    /// The logprobs asked for, ready for [`Sampler::next_with`].
    pub logprobs: Option<Logprobs>,
    /// The fields that are the host's, such as "messages", nested as in the body.
    pub host_fields: Map<String, Value>,
}

impl Template {
    /// A template with these settings and locks, and no stop strings.
    pub fn new(sampler: Sampler) -> Result<Self> {
        Ok(Self { sampler, stop: StopMatcher::without_strings()?, host_fields: Map::new() })
    }

    /// A template with the text of a generation_config.json applied to `base`.
    pub fn from_json(base: &Sampler, config: impl AsRef<[u8]>) -> Result<Self> {
        let Request { sampler, stop, host_fields, .. } = read(base, None, parse(config.as_ref())?)?;
        Ok(Self { sampler, stop, host_fields })
    }

    /// Reads an OpenAI, Anthropic, Gemini, Ollama, vLLM or llama-server body.
    pub fn apply(&self, body: Value) -> Result<Request> {
        read(&self.sampler, Some(&self.stop), body)
    }

    /// The same from the body's text.
    pub fn apply_json(&self, body: impl AsRef<[u8]>) -> Result<Request> {
        self.apply(parse(body.as_ref())?)
    }
}

fn parse(json: &[u8]) -> Result<Value> {
    serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
        .map_err(|cause| Error::invalid(format!("the JSON cannot be read: {cause}")))
}

fn read(base: &Sampler, base_stop: Option<&StopMatcher>, body: Value) -> Result<Request> {
    let Value::Object(members) = body else {
        return Err(Error::invalid("the JSON must be an object"));
    };
    let base_stop = base_stop.map_or(ptr::null(), |stop| stop.handle.as_ptr());
    // SAFETY: the call makes a request, and only reads the other two.
    let mut walk = Walk(unsafe {
        Handle::create(|out| sys::sampling_request_create(base.handle.as_ptr(), base_stop, out))
    }?);
    let host_fields = walk.members(members)?;

    let mut result = sized!(sampling_request_result);
    // SAFETY: on success the sampler and the matcher are ours.
    let (sampler, stop) = unsafe {
        walk.0.call(|raw| sys::sampling_request_finish(raw, &mut result))?;
        (Handle::own(result.sampler), Handle::own(result.stop))
    };
    let n_top = usize::try_from(result.n_top_logprobs).ok();
    let wanted = LogprobsMode::from_raw(result.logprobs_mode).zip(n_top);
    Ok(Request {
        sampler: Sampler { handle: sampler },
        stop: StopMatcher { handle: stop },
        logprobs: wanted.map(|(mode, n_top)| Logprobs::new(mode).with_top(n_top)),
        host_fields,
    })
}

/// Its methods return the part of their input that is the host's. C bounds their depth, since it
/// opens nothing that is nested deeper than a field can be.
struct Walk(Handle<sys::sampling_request>);

impl Walk {
    fn members(&mut self, members: Map<String, Value>) -> Result<Map<String, Value>> {
        let mut left = Map::new();
        for (name, value) in members {
            if let Some(value) = self.value(Some(&name), value)? {
                left.insert(name, value);
            }
        }
        Ok(left)
    }

    fn value(&mut self, name: Option<&str>, value: Value) -> Result<Option<Value>> {
        match self.announce(name, &value) {
            Err(error) if error.kind() == ErrorKind::UnknownName => return Ok(Some(value)),
            announced => announced?,
        }
        let left = match value {
            Value::Object(members) => self.members(members)?,
            Value::Array(items) => {
                for item in items {
                    self.value(None, item)?;
                }
                Map::new()
            }
            _ => return Ok(None),
        };
        // SAFETY: the request is live.
        self.0.call(|raw| unsafe { sys::sampling_request_close(raw) })?;
        Ok((!left.is_empty()).then_some(Value::Object(left)))
    }

    fn announce(&mut self, name: Option<&str>, value: &Value) -> Result<()> {
        // A NUL would cut the name short, perhaps to one that C knows.
        let name = name.and_then(|name| CString::new(name.replace('\0', "\\0")).ok());
        let name = name.as_ref().map_or(ptr::null(), |name| name.as_ptr());
        // SAFETY: the name is null or a C string, and a text comes with its size.
        self.0.call(|raw| unsafe {
            match value {
                Value::Null => sys::sampling_request_set_null(raw, name),
                Value::Bool(flag) => sys::sampling_request_set_flag(raw, name, (*flag).into()),
                Value::Number(number) => {
                    match number.as_u64().or(number.as_i64().map(i64::unsigned_abs)) {
                        Some(magnitude) => sys::sampling_request_set_integer(
                            raw,
                            name,
                            (!number.is_u64()).into(),
                            magnitude,
                        ),
                        None => sys::sampling_request_set_number(
                            raw,
                            name,
                            number.as_f64().unwrap_or(f64::NAN),
                        ),
                    }
                }
                Value::String(text) => {
                    sys::sampling_request_set_text(raw, name, text.as_ptr().cast(), text.len())
                }
                Value::Array(_) => sys::sampling_request_open_list(raw, name),
                Value::Object(_) => sys::sampling_request_open_object(raw, name),
            }
        })
    }
}
