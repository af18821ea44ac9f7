//! What the safe crate adds to a call. The row is short, so that the difference shows.

use libsampling::{sys, Logprobs, LogprobsMode, Result, Sampler, Setting, Step, StopMatcher};
use std::hint::black_box;
use std::time::Instant;
use std::{mem, ptr};

const CALLS: usize = 2000;

fn nanoseconds(call: &mut impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..CALLS).for_each(|_| call());
    start.elapsed().as_secs_f64() * 1e9 / CALLS as f64
}

/// Prints medians of interleaved rounds.
fn compare(name: &str, mut raw: impl FnMut(), mut safe: impl FnMut()) {
    let rounds = (0..101).map(|_| (nanoseconds(&mut raw), nanoseconds(&mut safe)));
    let (raw, safe): (Vec<f64>, Vec<f64>) = rounds.unzip();
    let [raw, safe] =
        [raw, safe].map(|mut times| *times.select_nth_unstable_by(50, f64::total_cmp).1);
    println!("{name:<24} C {raw:6.0} ns   Rust {safe:6.0} ns   added {:4.0} ns", safe - raw);
}

fn main() -> Result<()> {
    let logits: Vec<f32> = (0..32).map(|id| (id * 7 % 32) as f32 / 4.0).collect();
    let (row, n, mask) = (logits.as_ptr().cast(), logits.len(), [0x5555_5555]);
    let mut sampler = Sampler::new(n)?;
    sampler.set(Setting::TopK, 4)?;
    let saved = sampler.save()?;
    let mut stop = StopMatcher::new(&["\nQ:"])?;
    let saved_stop = stop.save()?;
    let mut logprobs = Logprobs::new(LogprobsMode::Raw).with_top(2);
    let (mut token, mut top_ids, mut top_logprobs) = (0, [0; 2], [0.0; 2]);
    let (mut work, mut twin, mut twin_stop) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
    let (mut text, mut size) = (ptr::null(), 0);
    let ok = |status| assert_eq!(status, sys::SAMPLING_OK);

    // SAFETY: every pointer is to a live handle, or to an array with the length given.
    unsafe {
        ok(sys::sampling_workspace_create(n, &mut work));
        ok(sys::sampling_sampler_load(saved.as_ptr().cast(), saved.len(), &mut twin));
        ok(sys::sampling_stop_load(saved_stop.as_ptr().cast(), saved_stop.len(), &mut twin_stop));
        let step = sys::sampling_step {
            size: size_of::<sys::sampling_step>(),
            mask: mask.as_ptr(),
            n_mask_words: 1,
            ..mem::zeroed()
        };
        let mut report = sys::sampling_logprobs {
            size: size_of::<sys::sampling_logprobs>(),
            top_ids: top_ids.as_mut_ptr(),
            top_logprobs: top_logprobs.as_mut_ptr(),
            top_capacity: 2,
            ..mem::zeroed()
        };
        compare(
            "next",
            || ok(sys::sampling_next(work, twin, row, sys::SAMPLING_F32, n, &mut token)),
            || _ = black_box(sampler.next(&logits).unwrap()),
        );
        compare(
            "next, mask and logprobs",
            || {
                ok(sys::sampling_next_with(
                    work,
                    twin,
                    row,
                    sys::SAMPLING_F32,
                    n,
                    &step,
                    &mut report,
                    &mut token,
                ))
            },
            || {
                _ = black_box(
                    sampler
                        .next_with(&logits, &Step::new().mask(&mask), Some(&mut logprobs))
                        .unwrap(),
                )
            },
        );
        compare(
            "argmax",
            || ok(sys::sampling_argmax(work, row, sys::SAMPLING_F32, n, &mut token)),
            || _ = black_box(libsampling::argmax(&logits).unwrap()),
        );
        compare(
            "feed",
            || ok(sys::sampling_stop_feed(twin_stop, c" word".as_ptr(), 5, &mut text, &mut size)),
            || _ = black_box(stop.feed(" word").unwrap()),
        );
        sys::sampling_stop_destroy(twin_stop);
        sys::sampling_sampler_destroy(twin);
        sys::sampling_workspace_destroy(work);
    }
    Ok(())
}
