//! The sweep through the Rust crate. ../driver.h describes the functions that it calls.

use libsampling::{self as ls, Draft, Isa, Logit, Logprobs, LogprobsMode, Result, Rows, Sampler};
use libsampling::{Step, StopMatcher};
use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::{hint::black_box, slice, time::Instant};

#[link(name = "sweep_driver")]
extern "C" {
    fn sweep_start(arguments: *const c_char);
    fn sweep_next_line() -> c_int;
    fn sweep_start_turn(who: *const c_char, is_peer: c_int) -> c_int;
    fn sweep_next_round() -> c_int;
    fn sweep_record(microseconds: f64, n_tokens: usize);
    fn sweep_number(name: *const c_char) -> f64;
    fn sweep_array(name: *const c_char, size: *mut usize) -> *const c_void;
}

fn number(name: &CStr) -> f64 {
    unsafe { sweep_number(name.as_ptr()) }
}

fn array<T>(name: &CStr) -> &'static [T] {
    let mut size = 0;
    let start = unsafe { sweep_array(name.as_ptr(), &mut size) };
    if size == 0 {
        return &[];
    }
    unsafe { slice::from_raw_parts(start.cast(), size / size_of::<T>()) }
}

fn words(name: &CStr) -> Vec<&'static [u8]> {
    array::<u8>(name).split(|&byte| byte == b',').filter(|word| !word.is_empty()).collect()
}

fn logprobs() -> Option<Logprobs> {
    let mode = LogprobsMode::ALL[number(c"logprobs_mode") as usize];
    let wanted =
        Logprobs::new(mode).with_top(number(c"n_top") as usize).with_named(array(c"named"));
    (number(c"has_logprobs") != 0.0).then(|| {
        if number(c"entropy") != 0.0 {
            wanted.with_entropy()
        } else {
            wanted
        }
    })
}

fn step() -> Step<'static> {
    let (mask, ids) = (array(c"mask"), array(c"ids"));
    let step = Step::new().bias(array(c"bias_ids"), array(c"biases"));
    let step = if mask.is_empty() { step } else { step.mask(mask) };
    if ids.is_empty() {
        step
    } else {
        step.ids(ids)
    }
}

fn once<T>(result: Result<T>) -> Result<usize> {
    black_box(result).map(|_| 1)
}

fn take_turn<T: Logit + 'static>() -> Result<()> {
    let (saved, history) = (array(c"sampler"), array(c"history"));
    let (temperature, p, k) = (number(c"temperature"), number(c"top_p"), number(c"top_k") as usize);
    let (strings, pieces) = (words(c"stop_strings"), words(c"pieces"));
    let few = number(c"chore_tokens") as usize;
    let (mut sampler, mut stop) = (Sampler::load(saved)?, StopMatcher::new(&strings)?);
    let (mut logprobs, mut values) = (logprobs(), vec![0.0; sampler.n_vocab()]);
    let work = words(c"work")[0];

    for stream in 1.. {
        if unsafe { sweep_next_round() } == 0 {
            break;
        }
        let (row, step) = (array::<T>(c"row"), step());
        let (draft, draft_probs) = (array(c"draft"), array(c"draft_probs"));
        let steps = vec![step; draft.len() + 1];
        let rows = Rows::repeated(row, steps.len()).steps(&steps);
        let start = Instant::now();
        let n_tokens = match work {
            b"draw" => once(sampler.next_with(row, &step, logprobs.as_mut())),
            b"score" => once(sampler.score(row, &step, logprobs.as_mut().unwrap(), 0)),
            b"distribution" => once(sampler.distribution(row, &step)),
            b"candidates" => once(sampler.candidates(row, &step, k)),
            b"verify" => sampler.verify(rows, Draft::new(draft), &mut []).map(|kept| kept.len()),
            b"verify-probs" => sampler
                .verify(rows, Draft::new(draft).probs(draft_probs), &mut [])
                .map(|kept| kept.len()),
            b"argmax" => once(ls::argmax(row)),
            b"softmax" => once(ls::softmax(row, temperature, &mut values)),
            b"log-softmax" => once(ls::log_softmax(row, temperature, &mut values)),
            b"log-sum-exp" => once(ls::log_sum_exp(row, temperature)),
            b"top-k" => once(ls::top_k(row, k)),
            b"top-p" => once(ls::top_p(row, temperature, p)),
            b"prompt" => {
                sampler.reset().and_then(|()| sampler.prompt(history)).map(|()| history.len())
            }
            b"accept" => history[..few].iter().try_for_each(|&id| sampler.accept(id)).map(|()| few),
            b"rollback" => sampler.rollback(few).map(|()| few),
            b"clone" => once(sampler.try_clone()),
            b"save" => once(sampler.save()),
            b"load" => once(Sampler::load(saved)),
            b"stop-set-up" => once(StopMatcher::new(&strings)),
            b"stop-feed" => pieces.iter().map(|piece| once(stop.feed(piece))).sum(),
            _ => return Ok(()), // timed in C alone
        }?;
        unsafe { sweep_record(start.elapsed().as_secs_f64() * 1e6, n_tokens) };

        if !history.is_empty() {
            let length = sampler.history().0.len() + sampler.history().1.len();
            sampler.rollback(length.saturating_sub(history.len()))?;
            history.iter().skip(length).try_for_each(|&id| sampler.accept(id))?;
            sampler.set_stream(stream)?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments = CString::new(std::env::args().skip(1).collect::<Vec<_>>().join("\n")).unwrap();
    unsafe { sweep_start(arguments.as_ptr()) };
    while unsafe { sweep_next_line() } != 0 {
        if unsafe { sweep_start_turn(c"rust".as_ptr(), 0) } != 0 {
            Isa::ALL[number(c"isa") as usize].select()?;
            [take_turn::<f32>, take_turn::<ls::f16>, take_turn::<ls::bf16>]
                [number(c"dtype") as usize]()?;
        }
    }
    Ok(())
}
