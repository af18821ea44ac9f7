//! The safe API, as a user calls it.

use libsampling::serde_json::{json, Value};
use libsampling::*;

const INF: f32 = f32::INFINITY;

fn greedy(n_vocab: usize) -> Builder {
    Sampler::builder(n_vocab).temperature(0.0)
}

fn with_output(builder: Builder, output: &[Token]) -> Result<Sampler> {
    let mut sampler = builder.build()?;
    output.iter().try_for_each(|&token| sampler.accept(token))?;
    Ok(sampler)
}

#[track_caller]
fn near(actual: impl Into<f64>, expected: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() < 1e-4, "{actual} is not {expected}");
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
}

#[track_caller]
fn invalid<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    refused(result, ErrorKind::InvalidArgument, cause);
}

#[test]
fn penalties() -> Result<()> {
    for (builder, token) in
        [(greedy(2).presence_penalty(1.0), 0), (greedy(2).repetition_penalty(2.0), 1)]
    {
        let mut sampler = builder.build()?;
        sampler.prompt(&[0, 0])?;
        assert_eq!(sampler.next(&[2.0, 1.5])?, token);
    }
    assert_eq!(with_output(greedy(2).repetition_penalty(2.0), &[0; 3])?.next(&[4.0, 1.5])?, 0);
    let both = Sampler::builder(2).presence_penalty(0.5).frequency_penalty(0.25);
    let edited = with_output(both, &[0; 3])?.candidates(&[0.0, 0.0], &Step::new(), usize::MAX)?;
    assert!(edited.iter().eq([(1, 0.0), (0, -1.25)]));
    Ok(())
}

#[test]
fn an_id_outside_the_vocabulary_changes_nothing() -> Result<()> {
    let mut sampler = Sampler::builder(3).logit_bias(&[(1, 2.0)]).stop_tokens(&[2]).build()?;
    let before = sampler.save()?;
    for id in [-1, 3] {
        let cause = &id.to_string();
        invalid(sampler.set_logit_bias(&[(0, 1.0), (id, 1.0)]), cause);
        invalid(sampler.set_tokens(Setting::StopTokens, &[0, id]), cause);
        invalid(sampler.prompt(&[0, id]), cause);
        invalid(sampler.accept(id), cause);
        invalid(sampler.verify(Rows::repeated(&[0.0; 3], 2), Draft::new(&[0, id]), &mut []), cause);
    }
    assert_eq!(sampler.save()?, before);
    Ok(())
}

#[test]
fn masks_lists_and_one_step_biases() -> Result<()> {
    let (mut sampler, row, step) = (greedy(3).build()?, [5.0, 1.0, 0.0], Step::new());
    assert_eq!(sampler.draw(&row, &step.signed_mask(&[!1]), None)?, 1);
    assert_eq!(sampler.draw(&row, &step.bias(&[2], &[6.0]), None)?, 2);
    assert_eq!(sampler.draw(&[1.0, 2.0], &step.ids(&[2, 1]), None)?, 1);
    let records = [(0, 1.0), (2, 3.0)].map(|(id, logit)| TokenData { id, logit, p: 9.0 });
    assert_eq!(sampler.next(Row::records(&records))?, 2);
    assert_eq!(sampler.history(), (&[][..], &[2][..]));

    refused(sampler.draw(&row, &step.mask(&[]), None), ErrorKind::NoTokenLeft, "");
    refused(sampler.next(Row::records(&[])), ErrorKind::NoTokenLeft, "");
    sampler.set_tokens(Setting::BannedTokens, &[2])?;
    refused(sampler.next_with(&row, &step.mask(&[0b100]), None), ErrorKind::NoTokenLeft, "");

    let mut flat = Sampler::builder(1000).seed(1).build()?;
    let [a, b, c] =
        [0, 0, 1].map(|retry| flat.draw(&[0.0; 1000], &step.retry(retry), None).unwrap());
    assert!(a == b && b != c);
    Ok(())
}

#[test]
fn logprobs() -> Result<()> {
    let (row, step) = ([2.0, 1.0, 0.0], Step::new());
    let mut sampler = Sampler::builder(3).temperature(0.5).top_k(2).build()?;
    for (&mode, expected) in LogprobsMode::ALL.iter().zip([-0.4076, -0.1429, -0.1269]) {
        let mut logprobs = Logprobs::new(mode);
        sampler.score(&row, &step, &mut logprobs, 0)?;
        near(logprobs.logprob(), expected);
        assert_eq!((logprobs.rank(), logprobs.entropy()), (1, None));
    }
    sampler.set(Setting::TopK, 1)?;
    for n in [3, usize::MAX] {
        let mut logprobs = Logprobs::new(LogprobsMode::Final).with_top(n).with_named(&[2]);
        sampler.next_with(&row, &step, Some(&mut logprobs))?;
        assert!(logprobs.top().eq([(0, 0.0)]) && logprobs.named().eq([(2, -INF, 0)]));
    }
    let mut logprobs = Logprobs::new(LogprobsMode::Raw).with_entropy();
    sampler.draw(&[1.0; 3], &step, Some(&mut logprobs))?;
    near(logprobs.entropy().unwrap(), 3f64.ln());
    Ok(())
}

#[test]
fn kernels() -> Result<()> {
    let row = [0.25f32, 0.6, 0.15].map(f32::ln);
    assert_eq!(argmax(&row.map(f16::from_f32))?, 1);
    assert_eq!(top_k(&row.map(bf16::from_f32), usize::MAX)?.ids, [1, 0, 2]);
    let nucleus = top_p(&row, 1.0, 0.7)?;
    assert_eq!(nucleus.ids, [1, 0]);
    near(nucleus.values[0], 0.7059);
    near(log_sum_exp(&[0.0, 0.0], 1.0)?, 2f64.ln());
    let mut out = [0.0; 3];
    log_softmax(&row, 1.0, &mut out)?;
    near(out[1], 0.6f64.ln());
    refused(softmax(&row, 1.0, &mut out[..2]), ErrorKind::ShortBuffer, "3 logits");
    refused(argmax(&[0.0, f32::NAN]), ErrorKind::NanLogit, "NaN");
    invalid(argmax::<f32>(&[]), "0 tokens");
    Ok(())
}

#[test]
fn explain_names_the_stage() -> Result<()> {
    let mut sampler = Sampler::builder(3).temperature(2.0).top_k(1).banned_tokens(&[2]).build()?;
    let told = sampler.explain(&[1.0, 2.0, 3.0], &Step::new())?;
    assert_eq!(told.fates, [Fate::CutBy(Setting::TopK), Fate::Survived, Fate::Excluded]);
    assert_eq!((told.edited_logits, told.temperature), (vec![1.0, 2.0, -INF], 2.0));
    Ok(())
}

#[test]
fn settings_read_back() -> Result<()> {
    let mut sampler = Sampler::builder(9)
        .seed(u64::MAX)
        .stream(3)
        .dialect(Dialect::Vllm)
        .order(&[Setting::MinP])
        .thinking_end(&[5, 4])
        .logit_bias(&[(1, 0.5), (1, 0.25)])
        .banned_sequences(&[&[1, 2], &[3]])
        .sequence_bias(&[(&[4, 5], -1.0)])
        .build()?;
    assert_eq!((sampler.seed(), sampler.stream()), (u64::MAX, 3));
    assert_eq!(sampler.get(Setting::Dialect)?, f64::from(Dialect::Vllm));
    assert_eq!(sampler.order()?[0], Setting::MinP);
    assert_eq!(sampler.tokens(Setting::ThinkingEnd)?, [5, 4]);
    assert_eq!(sampler.logit_bias()?, [(1, 0.75)]);
    let mut banned = sampler.sequences(Setting::BannedSequences)?;
    banned.sort();
    assert_eq!(banned, [&[1, 2][..], &[3]]);
    assert_eq!(sampler.sequence_bias()?, [(&[4, 5][..], -1.0)]);
    assert!(sampler.is_thinking());
    sampler.set_dry_breakers_from_text(&["a", "b\n", ""], &["\n"])?;
    assert_eq!(sampler.sequences(Setting::DryBreakers)?, [[1]]);
    Ok(())
}

#[test]
fn bad_input_is_an_error() -> Result<()> {
    refused(Sampler::new(0), ErrorKind::BadVocabSize, "");
    refused(Sampler::builder(usize::MAX).top_k(1).build(), ErrorKind::BadVocabSize, "");
    invalid(Sampler::builder(3).top_p(f64::NAN).min_p(2.0).build(), "top_p");
    refused(
        greedy(3).lock(Setting::Temperature).temperature(1.0).build(),
        ErrorKind::Locked,
        "temperature",
    );
    refused("top_k\0".parse::<Setting>(), ErrorKind::UnknownName, "top_k");
    refused(Sampler::load(&[]), ErrorKind::DamagedState, "");
    let (mut sampler, step) = (Sampler::new(3)?, Step::new());
    invalid(sampler.next(&[0.0; 2]), "2 logits");
    invalid(sampler.draw(&[0.0; 3], &step.ids(&[0]), None), "1 ids for 3 logits");
    invalid(sampler.draw(&[0.0; 3], &step.bias(&[0], &[]), None), "1 one-step bias ids");
    invalid(sampler.draw(Row::records(&[]), &step.ids(&[]), None), "records");
    refused(sampler.get(Setting::LogitBias), ErrorKind::WrongKind, "logit_bias");
    refused(sampler.tokens(Setting::TopK), ErrorKind::WrongKind, "top_k");
    invalid(sampler.rollback(1), "roll back");
    invalid(Rows::new(&[0.0; 4], 3), "whole rows");
    invalid(Rows::new(&[0.0; 4], 0), "whole rows");
    let rows = Rows::repeated(&[0.0; 3], 2);
    invalid(next_batch([&mut sampler], rows, &mut []), "1 samplers for 2 rows");
    invalid(sampler.verify(rows.steps(&[step]), Draft::new(&[0]), &mut []), "1 steps");
    invalid(sampler.verify(rows, Draft::new(&[0]), &mut [None]), "1 logprobs");
    invalid(sampler.verify(rows, Draft::new(&[0, 0]).probs(&[0.5; 5]), &mut []), "divide");
    invalid(sampler.verify(rows, Draft::new(&[0]).sparse_probs(&[], &[1.0]), &mut []), "0 ids");
    invalid(StopMatcher::new(&[""]), "empty");
    Ok(())
}

#[test]
fn copies_continue_like_the_original() -> Result<()> {
    let run = |sampler: &mut Sampler| [(); 8].map(|()| sampler.next(&[0.0; 50]).unwrap());
    let mut sampler = with_output(Sampler::builder(50).seed(7).frequency_penalty(1.0), &[3])?;
    let (mut clone, mut loaded, mut fork) =
        (sampler.clone(), Sampler::load(&sampler.save()?)?, sampler.fork(1)?);
    let tokens = run(&mut sampler);
    assert_eq!(std::thread::spawn(move || run(&mut clone)).join().unwrap(), tokens);
    assert_eq!(run(&mut loaded), tokens);
    assert_ne!(run(&mut fork), tokens);
    sampler.rollback(8)?;
    assert_eq!(run(&mut sampler), tokens);
    sampler.reset()?;
    assert_eq!(sampler.history(), (&[][..], &[][..]));
    Ok(())
}

#[test]
fn a_thread_can_sample_while_it_exits() {
    struct SamplesOnDrop(std::sync::mpsc::Sender<Result<Token>>);
    impl Drop for SamplesOnDrop {
        fn drop(&mut self) {
            self.0.send(argmax(&[0.0, 1.0])).unwrap();
        }
    }
    thread_local!(static LAST: std::cell::Cell<Option<SamplesOnDrop>> = const { std::cell::Cell::new(None) });
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(|| {
        LAST.set(Some(SamplesOnDrop(sender)));
        argmax(&[0.0]).unwrap();
    });
    assert_eq!(receiver.recv().unwrap(), Ok(1));
}

#[test]
fn a_batch_keeps_its_rows_apart() -> Result<()> {
    let mut samplers = [greedy(2).build()?, greedy(3).build()?, greedy(3).build()?];
    let logits = [1.0, 2.0, 9.0, f32::NAN, 0.0, 0.0, 2.0, 1.0, 0.0];
    let steps = [Step::new(), Step::new(), Step::new().mask(&[0b110])];
    let mut logprobs = [None, None, Some(Logprobs::new(LogprobsMode::Raw).with_top(1))];
    let tokens = next_batch(&mut samplers, Rows::new(&logits, 3)?.steps(&steps), &mut logprobs)?;
    assert_eq!((&tokens[0], &tokens[2]), (&Ok(1), &Ok(1)));
    refused(tokens[1].clone(), ErrorKind::NanLogit, "NaN");
    near(logprobs[2].as_ref().unwrap().logprob(), -1.4076);
    assert_eq!(next_batch([], Rows::new::<f32>(&[], 3)?, &mut [])?, []);
    Ok(())
}

#[test]
fn lists_are_padded_and_a_shard_may_have_no_candidates() -> Result<()> {
    let mut samplers = [greedy(8).build()?, greedy(8).build()?];
    let steps = [Step::new().ids(&[7, 2]), Step::new().ids(&[-1, 4])];
    let rows = Rows::new(&[1.0, 3.0, f32::NAN, 0.0], 2)?.steps(&steps);
    assert_eq!(next_batch(&mut samplers, rows, &mut [])?, [Ok(2), Ok(4)]);
    assert_eq!(samplers[0].candidates(&[1.0, 3.0], &steps[0].mask(&[]), 2)?.iter().count(), 0);
    Ok(())
}

#[test]
fn a_fork_of_a_fork_has_its_own_stream() -> Result<()> {
    let root = Sampler::new(2)?;
    assert_eq!(root.fork(1)?.stream(), root.fork(1)?.stream());
    assert_ne!(root.fork(1)?.fork(1)?.stream(), root.fork(1)?.stream());
    Ok(())
}

#[test]
fn verify_takes_draft_probabilities() -> Result<()> {
    let rows = Rows::new(&[0.0, -INF, -INF, 0.0], 2)?;
    for draft in
        [Draft::new(&[0]).probs(&[0.5, 0.5]), Draft::new(&[0]).sparse_probs(&[0, -1], &[1.0, 0.0])]
    {
        let mut logprobs = [None, Some(Logprobs::new(LogprobsMode::Raw))];
        assert_eq!(Sampler::new(2)?.verify(rows, draft, &mut logprobs)?, [0, 1]);
        assert_eq!(logprobs[1].as_ref().unwrap().rank(), 1);
    }
    let empty = Draft::new(&[]).probs(&[]);
    assert_eq!(Sampler::new(2)?.verify(Rows::repeated(&[-INF, 0.0], 1), empty, &mut [])?, [1]);
    Ok(())
}

#[test]
fn stop_matcher() -> Result<()> {
    let mut stop = StopMatcher::new(&["zz", "</x>"])?;
    assert!(stop.strings().eq([&b"zz"[..], b"</x>"]));
    assert_eq!(stop.feed("1 <")?, b"1 ");
    assert_eq!(stop.feed("/")?, b"");
    assert_eq!(stop.clone().flush()?, b"</");
    let mut loaded = StopMatcher::load(&stop.save()?)?;
    loaded.set_includes_stop(true)?;
    assert_eq!(loaded.feed("x>!")?, b"</x>");
    assert_eq!(loaded.matched(), Some(StopMatch { index: 1, token: 2, byte: 2 }));
    let reason = Sampler::new(1)?.finish_reason(Some(&loaded));
    assert_eq!(reason.unwrap().to_string(), "stop_string");
    loaded.rollback(1)?;
    assert_eq!((loaded.matched(), loaded.fed_tokens(), loaded.released_tokens()), (None, 2, 0));
    stop.reset()?;
    stop.set_paused(true)?;
    stop.set_min_tokens(4)?;
    assert_eq!((stop.is_paused(), stop.includes_stop(), stop.min_tokens()), (true, false, 4));
    assert_eq!(stop.feed("zz")?, b"zz");
    Ok(())
}

#[test]
fn requests() -> Result<()> {
    let config = "\u{feff}{\"eos_token_id\": 2, \"top_k\": 5, \"bos_token_id\": 1}\r\n";
    let mut template = Template::from_json(&Sampler::new(9)?, config)?;
    template.sampler.lock(Setting::TopK)?;
    assert_eq!(Value::from(template.host_fields.clone()), json!({"bos_token_id": 1}));

    let body = r#"{"messages": [{"top_k": 1}], "seed": 18446744073709551614, "top_p": null, "top_k\u0000": 1,
        "logit_bias": {"3": -100, "4": 0.5}, "stop": ["a\u0000b"], "logprobs": true, "top_logprobs": 2,
        "options": {"minP": 0.12345678901234567, "num_ctx": 4096, "repeat_last_n": -1}}"#;
    let mut request =
        std::thread::scope(|scope| scope.spawn(|| template.apply_json(body)).join().unwrap())?;
    assert_eq!(request.sampler.seed(), u64::MAX - 1);
    assert_eq!(request.sampler.get(Setting::MinP)?, 0.123_456_789_012_345_66);
    assert_eq!(request.sampler.logit_bias()?, [(3, -INF), (4, 0.5)]);
    assert!(request.stop.strings().eq([b"a\0b"]));
    assert_eq!(request.logprobs, Some(Logprobs::new(LogprobsMode::Raw).with_top(2)));
    let left = json!({"messages": [{"top_k": 1}], "top_k\0": 1, "options": {"num_ctx": 4096}});
    assert_eq!(Value::from(request.host_fields), left);
    assert_eq!(request.sampler.finish_reason(None), None);
    request.sampler.accept(2)?;
    assert_eq!(request.sampler.finish_reason(None), Some(Finish::EndToken));

    assert_eq!(template.apply(json!({"seed": i64::MIN}))?.sampler.seed(), 1 << 63);
    assert_eq!(template.apply(json!({}))?.logprobs, None);
    refused(template.apply(json!({"top_k": 6})), ErrorKind::Locked, "top_k");
    invalid(template.apply(json!({"temperature": "hot"})), "temperature");
    invalid(template.apply(json!({"stop": [[[["x"]]]]})), "stop");
    invalid(template.apply_json("[]"), "object");
    invalid(template.apply_json("{"), "cannot be read");
    Ok(())
}
