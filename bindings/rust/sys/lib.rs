//! Raw bindings to libsampling. `sampling/sampling.h` documents each name, and the `libsampling`
//! crate wraps them safely.

#![no_std]
#![allow(non_camel_case_types)]

use core::ffi::{c_char, c_int, c_void};
use core::marker::{PhantomData, PhantomPinned};

type Opaque = PhantomData<(*mut u8, PhantomPinned)>;

pub const SAMPLING_VERSION_MAJOR: i32 = 1;
pub const SAMPLING_VERSION_MINOR: i32 = 0;
pub const SAMPLING_VERSION_PATCH: i32 = 0;
pub const SAMPLING_LIMIT_VOCAB: usize = 16777216;
pub const SAMPLING_LIMIT_HISTORY: usize = 16777216;
pub const SAMPLING_LIMIT_LIST: usize = 16777216;
pub const SAMPLING_LIMIT_SEQUENCE: usize = 1024;
pub const SAMPLING_LIMIT_STOP_BYTES: usize = 1048576;
pub const SAMPLING_LIMIT_TEXT: usize = 268435456;
pub const SAMPLING_LIMIT_SAVED: usize = 1073741824;
pub const SAMPLING_SURVIVED: i32 = -1;
pub const SAMPLING_EXCLUDED: i32 = -2;

pub type sampling_status = c_int;
pub const SAMPLING_OK: sampling_status = 0;
pub const SAMPLING_INVALID_ARGUMENT: sampling_status = 1;
pub const SAMPLING_NAN_LOGIT: sampling_status = 2;
pub const SAMPLING_NO_TOKEN_LEFT: sampling_status = 3;
pub const SAMPLING_OUT_OF_MEMORY: sampling_status = 4;
pub const SAMPLING_UNSUPPORTED_ISA: sampling_status = 5;
pub const SAMPLING_SHORT_BUFFER: sampling_status = 6;
pub const SAMPLING_UNKNOWN_NAME: sampling_status = 7;
pub const SAMPLING_LOCKED: sampling_status = 8;
pub const SAMPLING_BAD_VOCAB_SIZE: sampling_status = 9;
pub const SAMPLING_DAMAGED_STATE: sampling_status = 10;
pub const SAMPLING_NEWER_STATE: sampling_status = 11;
pub const SAMPLING_NO_ENTROPY: sampling_status = 12;
pub const SAMPLING_WRONG_KIND: sampling_status = 13;
pub const SAMPLING_BAD_STRUCT: sampling_status = 14;

pub type sampling_isa = c_int;
pub const SAMPLING_ISA_SCALAR: sampling_isa = 0;
pub const SAMPLING_ISA_AVX2: sampling_isa = 1;
pub const SAMPLING_ISA_AVX512: sampling_isa = 2;
pub const SAMPLING_ISA_NEON: sampling_isa = 3;

pub type sampling_dtype = c_int;
pub const SAMPLING_F32: sampling_dtype = 0;
pub const SAMPLING_F16: sampling_dtype = 1;
pub const SAMPLING_BF16: sampling_dtype = 2;

pub type sampling_setting = c_int;
pub const SAMPLING_TEMPERATURE: sampling_setting = 0;
pub const SAMPLING_TOP_K: sampling_setting = 1;
pub const SAMPLING_TOP_P: sampling_setting = 2;
pub const SAMPLING_MIN_P: sampling_setting = 3;
pub const SAMPLING_SEED: sampling_setting = 4;
pub const SAMPLING_STREAM: sampling_setting = 5;
pub const SAMPLING_ORDER: sampling_setting = 6;
pub const SAMPLING_DIALECT: sampling_setting = 7;
pub const SAMPLING_LOGIT_BIAS: sampling_setting = 8;
pub const SAMPLING_BANNED_TOKENS: sampling_setting = 9;
pub const SAMPLING_ALLOWED_TOKENS: sampling_setting = 10;
pub const SAMPLING_REPETITION_PENALTY: sampling_setting = 11;
pub const SAMPLING_FREQUENCY_PENALTY: sampling_setting = 12;
pub const SAMPLING_PRESENCE_PENALTY: sampling_setting = 13;
pub const SAMPLING_PENALTY_LAST_N: sampling_setting = 14;
pub const SAMPLING_REPETITION_COUNTS_PROMPT: sampling_setting = 15;
pub const SAMPLING_FREQUENCY_COUNTS_PROMPT: sampling_setting = 16;
pub const SAMPLING_END_TOKENS: sampling_setting = 17;
pub const SAMPLING_STOP_TOKENS: sampling_setting = 18;
pub const SAMPLING_MIN_TOKENS: sampling_setting = 19;
pub const SAMPLING_MAX_TOKENS: sampling_setting = 20;
pub const SAMPLING_IGNORE_EOS: sampling_setting = 21;
pub const SAMPLING_IGNORE_EOS_BANS: sampling_setting = 22;
pub const SAMPLING_TYPICAL_P: sampling_setting = 23;
pub const SAMPLING_TOP_N_SIGMA: sampling_setting = 24;
pub const SAMPLING_EPSILON_CUTOFF: sampling_setting = 25;
pub const SAMPLING_ETA_CUTOFF: sampling_setting = 26;
pub const SAMPLING_TOP_H: sampling_setting = 27;
pub const SAMPLING_XTC_PROBABILITY: sampling_setting = 28;
pub const SAMPLING_XTC_THRESHOLD: sampling_setting = 29;
pub const SAMPLING_XTC_EXEMPT_TOKENS: sampling_setting = 30;
pub const SAMPLING_MIN_KEEP: sampling_setting = 31;
pub const SAMPLING_KEEP_TIES: sampling_setting = 32;
pub const SAMPLING_DYNATEMP_RANGE: sampling_setting = 33;
pub const SAMPLING_DYNATEMP_EXPONENT: sampling_setting = 34;
pub const SAMPLING_MIROSTAT: sampling_setting = 35;
pub const SAMPLING_MIROSTAT_TAU: sampling_setting = 36;
pub const SAMPLING_MIROSTAT_ETA: sampling_setting = 37;
pub const SAMPLING_MIROSTAT_ALONE: sampling_setting = 38;
pub const SAMPLING_ADAPTIVE_TARGET: sampling_setting = 39;
pub const SAMPLING_ADAPTIVE_DECAY: sampling_setting = 40;
pub const SAMPLING_DRY_MULTIPLIER: sampling_setting = 41;
pub const SAMPLING_DRY_BASE: sampling_setting = 42;
pub const SAMPLING_DRY_ALLOWED_LENGTH: sampling_setting = 43;
pub const SAMPLING_DRY_PENALTY_LAST_N: sampling_setting = 44;
pub const SAMPLING_DRY_BREAKERS: sampling_setting = 45;
pub const SAMPLING_NO_REPEAT_NGRAM_SIZE: sampling_setting = 46;
pub const SAMPLING_BANNED_SEQUENCES: sampling_setting = 47;
pub const SAMPLING_SEQUENCE_BIAS: sampling_setting = 48;
pub const SAMPLING_SEQUENCES_MATCH_PROMPT: sampling_setting = 49;
pub const SAMPLING_THINKING_BUDGET: sampling_setting = 50;
pub const SAMPLING_THINKING_START: sampling_setting = 51;
pub const SAMPLING_THINKING_END: sampling_setting = 52;

pub type sampling_dialect = c_int;
pub const SAMPLING_DIALECT_NATIVE: sampling_dialect = 0;
pub const SAMPLING_DIALECT_TRANSFORMERS: sampling_dialect = 1;
pub const SAMPLING_DIALECT_VLLM: sampling_dialect = 2;
pub const SAMPLING_DIALECT_LLAMA_CPP: sampling_dialect = 3;

pub type sampling_kind = c_int;
pub const SAMPLING_KIND_REAL: sampling_kind = 0;
pub const SAMPLING_KIND_INTEGER: sampling_kind = 1;
pub const SAMPLING_KIND_FLAG: sampling_kind = 2;
pub const SAMPLING_KIND_CHOICE: sampling_kind = 3;
pub const SAMPLING_KIND_UINT64: sampling_kind = 4;
pub const SAMPLING_KIND_STAGES: sampling_kind = 5;
pub const SAMPLING_KIND_TOKENS: sampling_kind = 6;
pub const SAMPLING_KIND_BIAS: sampling_kind = 7;
pub const SAMPLING_KIND_SEQUENCES: sampling_kind = 8;
pub const SAMPLING_KIND_BIASED_SEQUENCES: sampling_kind = 9;

pub type sampling_logprobs_mode = c_int;
pub const SAMPLING_LOGPROBS_RAW: sampling_logprobs_mode = 0;
pub const SAMPLING_LOGPROBS_TEMPERED: sampling_logprobs_mode = 1;
pub const SAMPLING_LOGPROBS_FINAL: sampling_logprobs_mode = 2;

pub type sampling_stop_field = c_int;
pub const SAMPLING_STOP_FIELD_MIN_TOKENS: sampling_stop_field = 0;
pub const SAMPLING_STOP_FIELD_INCLUDE: sampling_stop_field = 1;
pub const SAMPLING_STOP_FIELD_PAUSED: sampling_stop_field = 2;
pub const SAMPLING_STOP_FIELD_MATCHED: sampling_stop_field = 3;
pub const SAMPLING_STOP_FIELD_MATCH_TOKEN: sampling_stop_field = 4;
pub const SAMPLING_STOP_FIELD_MATCH_BYTE: sampling_stop_field = 5;
pub const SAMPLING_STOP_FIELD_FED_TOKENS: sampling_stop_field = 6;
pub const SAMPLING_STOP_FIELD_RELEASED_TOKENS: sampling_stop_field = 7;

pub type sampling_finish = c_int;
pub const SAMPLING_FINISH_NONE: sampling_finish = 0;
pub const SAMPLING_FINISH_END_TOKEN: sampling_finish = 1;
pub const SAMPLING_FINISH_STOP_TOKEN: sampling_finish = 2;
pub const SAMPLING_FINISH_STOP_STRING: sampling_finish = 3;
pub const SAMPLING_FINISH_LENGTH: sampling_finish = 4;

#[repr(C)]
pub struct sampling_workspace {
    _opaque: [u8; 0],
    _marker: Opaque,
}

#[repr(C)]
pub struct sampling_sampler {
    _opaque: [u8; 0],
    _marker: Opaque,
}

#[repr(C)]
pub struct sampling_stop {
    _opaque: [u8; 0],
    _marker: Opaque,
}

#[repr(C)]
pub struct sampling_request {
    _opaque: [u8; 0],
    _marker: Opaque,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sampling_setting_info {
    pub size: usize,
    pub name: *const c_char,
    pub aliases: *const c_char,
    pub description: *const c_char,
    pub choices: *const c_char,
    pub minimum: f64,
    pub maximum: f64,
    pub default_value: f64,
    pub kind: i32,
    pub is_stage: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sampling_list {
    pub size: usize,
    pub ids: *const i32,
    pub n_ids: usize,
    pub lengths: *const u32,
    pub biases: *const f32,
    pub n_entries: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sampling_step {
    pub size: usize,
    pub mask: *const u32,
    pub n_mask_words: usize,
    pub ids: *const i32,
    pub id_stride: usize,
    pub logit_stride: usize,
    pub bias_ids: *const i32,
    pub biases: *const f32,
    pub n_biases: usize,
    pub retry: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sampling_logprobs {
    pub size: usize,
    pub mode: i32,
    pub want_entropy: i32,
    pub top_ids: *mut i32,
    pub top_logprobs: *mut f32,
    pub top_capacity: usize,
    pub named_ids: *const i32,
    pub named_logprobs: *mut f32,
    pub named_ranks: *mut i32,
    pub n_named: usize,
    pub n_top: usize,
    pub entropy: f64,
    pub logprob: f32,
    pub rank: i32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sampling_rows {
    pub size: usize,
    pub logits: *const c_void,
    pub dtype: i32,
    pub repeat_row: i32,
    pub n_logits: usize,
    pub n_rows: usize,
    pub row_stride: usize,
    pub steps: *const sampling_step,
    pub step_stride: usize,
    pub logprobs: *mut sampling_logprobs,
    pub logprobs_stride: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sampling_draft {
    pub size: usize,
    pub tokens: *const i32,
    pub n_tokens: usize,
    pub probs: *const f32,
    pub prob_ids: *const i32,
    pub n_probs: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sampling_request_result {
    pub size: usize,
    pub sampler: *mut sampling_sampler,
    pub stop: *mut sampling_stop,
    pub n_top_logprobs: i32,
    pub logprobs_mode: i32,
}

extern "C" {
    pub fn sampling_version() -> *const c_char;
    pub fn sampling_status_text(status: sampling_status) -> *const c_char;
    pub fn sampling_isa_name(isa: sampling_isa) -> *const c_char;
    pub fn sampling_isa_available(isa: sampling_isa) -> c_int;
    pub fn sampling_workspace_create(
        capacity: usize,
        work: *mut *mut sampling_workspace,
    ) -> sampling_status;
    pub fn sampling_workspace_destroy(work: *mut sampling_workspace);
    pub fn sampling_workspace_set_isa(
        work: *mut sampling_workspace,
        isa: sampling_isa,
    ) -> sampling_status;
    pub fn sampling_workspace_isa(work: *const sampling_workspace) -> sampling_isa;
    pub fn sampling_workspace_error(work: *const sampling_workspace) -> *const c_char;
    pub fn sampling_argmax(
        work: *mut sampling_workspace,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        token: *mut i32,
    ) -> sampling_status;
    pub fn sampling_softmax(
        work: *mut sampling_workspace,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        temperature: f64,
        probs: *mut f32,
        n_probs: usize,
    ) -> sampling_status;
    pub fn sampling_log_softmax(
        work: *mut sampling_workspace,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        temperature: f64,
        logprobs: *mut f32,
        n_logprobs: usize,
    ) -> sampling_status;
    pub fn sampling_log_sum_exp(
        work: *mut sampling_workspace,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        temperature: f64,
        result: *mut f64,
    ) -> sampling_status;
    pub fn sampling_top_k(
        work: *mut sampling_workspace,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        k: usize,
        ids: *mut i32,
        top_logits: *mut f32,
        n_found: *mut usize,
    ) -> sampling_status;
    pub fn sampling_top_p(
        work: *mut sampling_workspace,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        temperature: f64,
        p: f64,
        ids: *mut i32,
        probs: *mut f32,
        capacity: usize,
        n_found: *mut usize,
    ) -> sampling_status;
    pub fn sampling_sampler_create(
        n_vocab: usize,
        sampler: *mut *mut sampling_sampler,
    ) -> sampling_status;
    pub fn sampling_sampler_destroy(sampler: *mut sampling_sampler);
    pub fn sampling_sampler_error(sampler: *const sampling_sampler) -> *const c_char;
    pub fn sampling_sampler_n_vocab(sampler: *const sampling_sampler) -> usize;
    pub fn sampling_sampler_clone(
        sampler: *const sampling_sampler,
        clone: *mut *mut sampling_sampler,
    ) -> sampling_status;
    pub fn sampling_sampler_fork(
        sampler: *const sampling_sampler,
        branch: u64,
        fork: *mut *mut sampling_sampler,
    ) -> sampling_status;
    pub fn sampling_sampler_save(
        sampler: *const sampling_sampler,
        bytes: *mut c_void,
        capacity: usize,
        size: *mut usize,
    ) -> sampling_status;
    pub fn sampling_sampler_load(
        bytes: *const c_void,
        size: usize,
        sampler: *mut *mut sampling_sampler,
    ) -> sampling_status;
    pub fn sampling_setting_count() -> usize;
    pub fn sampling_setting_describe(
        setting: sampling_setting,
        info: *mut sampling_setting_info,
    ) -> sampling_status;
    pub fn sampling_setting_find(
        name: *const c_char,
        setting: *mut sampling_setting,
    ) -> sampling_status;
    pub fn sampling_set(
        sampler: *mut sampling_sampler,
        setting: sampling_setting,
        value: f64,
    ) -> sampling_status;
    pub fn sampling_get(
        sampler: *const sampling_sampler,
        setting: sampling_setting,
        value: *mut f64,
    ) -> sampling_status;
    pub fn sampling_set_seed(sampler: *mut sampling_sampler, seed: u64) -> sampling_status;
    pub fn sampling_set_stream(sampler: *mut sampling_sampler, stream: u64) -> sampling_status;
    pub fn sampling_get_seed(sampler: *const sampling_sampler) -> u64;
    pub fn sampling_get_stream(sampler: *const sampling_sampler) -> u64;
    pub fn sampling_set_order(
        sampler: *mut sampling_sampler,
        stages: *const i32,
        n_stages: usize,
    ) -> sampling_status;
    pub fn sampling_set_tokens(
        sampler: *mut sampling_sampler,
        setting: sampling_setting,
        ids: *const i32,
        n_ids: usize,
    ) -> sampling_status;
    pub fn sampling_set_logit_bias(
        sampler: *mut sampling_sampler,
        ids: *const i32,
        biases: *const f32,
        n_ids: usize,
    ) -> sampling_status;
    pub fn sampling_set_sequences(
        sampler: *mut sampling_sampler,
        setting: sampling_setting,
        ids: *const i32,
        n_ids: usize,
        lengths: *const u32,
        biases: *const f32,
        n_sequences: usize,
    ) -> sampling_status;
    pub fn sampling_set_dry_breakers_from_text(
        sampler: *mut sampling_sampler,
        pieces: *const *const c_char,
        piece_sizes: *const usize,
        n_pieces: usize,
        breakers: *const *const c_char,
        breaker_sizes: *const usize,
        n_breakers: usize,
    ) -> sampling_status;
    pub fn sampling_get_list(
        sampler: *const sampling_sampler,
        setting: sampling_setting,
        list: *mut sampling_list,
    ) -> sampling_status;
    pub fn sampling_lock(
        sampler: *mut sampling_sampler,
        setting: sampling_setting,
    ) -> sampling_status;
    pub fn sampling_prompt(
        sampler: *mut sampling_sampler,
        tokens: *const i32,
        n_tokens: usize,
    ) -> sampling_status;
    pub fn sampling_accept(sampler: *mut sampling_sampler, token: i32) -> sampling_status;
    pub fn sampling_rollback(sampler: *mut sampling_sampler, n_tokens: usize) -> sampling_status;
    pub fn sampling_reset(sampler: *mut sampling_sampler) -> sampling_status;
    pub fn sampling_history(
        sampler: *const sampling_sampler,
        n_prompt: *mut usize,
        n_output: *mut usize,
    ) -> *const i32;
    pub fn sampling_is_thinking(sampler: *const sampling_sampler) -> c_int;
    pub fn sampling_next(
        work: *mut sampling_workspace,
        sampler: *mut sampling_sampler,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        token: *mut i32,
    ) -> sampling_status;
    pub fn sampling_next_with(
        work: *mut sampling_workspace,
        sampler: *mut sampling_sampler,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        step: *const sampling_step,
        logprobs: *mut sampling_logprobs,
        token: *mut i32,
    ) -> sampling_status;
    pub fn sampling_draw(
        work: *mut sampling_workspace,
        sampler: *mut sampling_sampler,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        step: *const sampling_step,
        logprobs: *mut sampling_logprobs,
        token: *mut i32,
    ) -> sampling_status;
    pub fn sampling_score(
        work: *mut sampling_workspace,
        sampler: *mut sampling_sampler,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        step: *const sampling_step,
        logprobs: *mut sampling_logprobs,
        token: i32,
    ) -> sampling_status;
    pub fn sampling_distribution(
        work: *mut sampling_workspace,
        sampler: *mut sampling_sampler,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        step: *const sampling_step,
        ids: *mut i32,
        probs: *mut f32,
        capacity: usize,
        n_survivors: *mut usize,
    ) -> sampling_status;
    pub fn sampling_candidates(
        work: *mut sampling_workspace,
        sampler: *mut sampling_sampler,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        step: *const sampling_step,
        k: usize,
        ids: *mut i32,
        edited_logits: *mut f32,
        n_found: *mut usize,
    ) -> sampling_status;
    pub fn sampling_explain(
        work: *mut sampling_workspace,
        sampler: *mut sampling_sampler,
        logits: *const c_void,
        dtype: sampling_dtype,
        n_logits: usize,
        step: *const sampling_step,
        edited_logits: *mut f32,
        cut_by: *mut i32,
        capacity: usize,
        temperature: *mut f64,
    ) -> sampling_status;
    pub fn sampling_next_batch(
        work: *mut sampling_workspace,
        samplers: *const *mut sampling_sampler,
        rows: *const sampling_rows,
        tokens: *mut i32,
        statuses: *mut sampling_status,
    ) -> sampling_status;
    pub fn sampling_verify(
        work: *mut sampling_workspace,
        sampler: *mut sampling_sampler,
        rows: *const sampling_rows,
        draft: *const sampling_draft,
        tokens: *mut i32,
        capacity: usize,
        n_tokens: *mut usize,
    ) -> sampling_status;
    pub fn sampling_stop_create(stop: *mut *mut sampling_stop) -> sampling_status;
    pub fn sampling_stop_destroy(stop: *mut sampling_stop);
    pub fn sampling_stop_error(stop: *const sampling_stop) -> *const c_char;
    pub fn sampling_stop_set_strings(
        stop: *mut sampling_stop,
        strings: *const *const c_char,
        sizes: *const usize,
        n_strings: usize,
    ) -> sampling_status;
    pub fn sampling_stop_string(
        stop: *const sampling_stop,
        index: usize,
        size: *mut usize,
    ) -> *const c_char;
    pub fn sampling_stop_set(
        stop: *mut sampling_stop,
        field: sampling_stop_field,
        value: i64,
    ) -> sampling_status;
    pub fn sampling_stop_get(
        stop: *const sampling_stop,
        field: sampling_stop_field,
        value: *mut i64,
    ) -> sampling_status;
    pub fn sampling_stop_feed(
        stop: *mut sampling_stop,
        piece: *const c_char,
        piece_size: usize,
        text: *mut *const c_char,
        text_size: *mut usize,
    ) -> sampling_status;
    pub fn sampling_stop_flush(
        stop: *mut sampling_stop,
        text: *mut *const c_char,
        text_size: *mut usize,
    ) -> sampling_status;
    pub fn sampling_stop_clone(
        stop: *const sampling_stop,
        clone: *mut *mut sampling_stop,
    ) -> sampling_status;
    pub fn sampling_stop_rollback(stop: *mut sampling_stop, n_tokens: usize) -> sampling_status;
    pub fn sampling_stop_reset(stop: *mut sampling_stop) -> sampling_status;
    pub fn sampling_stop_save(
        stop: *const sampling_stop,
        bytes: *mut c_void,
        capacity: usize,
        size: *mut usize,
    ) -> sampling_status;
    pub fn sampling_stop_load(
        bytes: *const c_void,
        size: usize,
        stop: *mut *mut sampling_stop,
    ) -> sampling_status;
    pub fn sampling_finish_reason(
        sampler: *const sampling_sampler,
        stop: *const sampling_stop,
    ) -> sampling_finish;
    pub fn sampling_finish_name(finish: sampling_finish) -> *const c_char;
    pub fn sampling_request_create(
        base: *const sampling_sampler,
        base_stop: *const sampling_stop,
        request: *mut *mut sampling_request,
    ) -> sampling_status;
    pub fn sampling_request_destroy(request: *mut sampling_request);
    pub fn sampling_request_error(request: *const sampling_request) -> *const c_char;
    pub fn sampling_request_set_null(
        request: *mut sampling_request,
        name: *const c_char,
    ) -> sampling_status;
    pub fn sampling_request_set_flag(
        request: *mut sampling_request,
        name: *const c_char,
        value: c_int,
    ) -> sampling_status;
    pub fn sampling_request_set_number(
        request: *mut sampling_request,
        name: *const c_char,
        value: f64,
    ) -> sampling_status;
    pub fn sampling_request_set_integer(
        request: *mut sampling_request,
        name: *const c_char,
        negative: c_int,
        magnitude: u64,
    ) -> sampling_status;
    pub fn sampling_request_set_text(
        request: *mut sampling_request,
        name: *const c_char,
        text: *const c_char,
        size: usize,
    ) -> sampling_status;
    pub fn sampling_request_open_list(
        request: *mut sampling_request,
        name: *const c_char,
    ) -> sampling_status;
    pub fn sampling_request_open_object(
        request: *mut sampling_request,
        name: *const c_char,
    ) -> sampling_status;
    pub fn sampling_request_close(request: *mut sampling_request) -> sampling_status;
    pub fn sampling_request_finish(
        request: *mut sampling_request,
        result: *mut sampling_request_result,
    ) -> sampling_status;
}
