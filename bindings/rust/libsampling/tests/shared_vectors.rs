//! The vectors that every binding repeats. bindings/vectors/README.md has the format.

use libsampling::{bf16, f16, Isa, Kind, Result, Row, Sampler, Setting, Step, Token};

const VECTORS: &str = include_str!("../../../vectors/tokens.txt");

fn mix(a: u32, b: u32) -> u32 {
    let x = a.wrapping_mul(0x9E3779B1).wrapping_add(b.wrapping_mul(0x85EBCA6B)).wrapping_add(1);
    let x = (x ^ x >> 15).wrapping_mul(0x2C1B3C6D);
    let x = (x ^ x >> 12).wrapping_mul(0x297A2D39);
    x ^ x >> 15
}

fn logit(position: u32, id: u32) -> f32 {
    let x = mix(position % 3, id);
    let n = ((x & 255) * (x >> 8 & 255) * (x >> 16 & 255)) >> 9;
    (2 * n + 1) as f32 / 4096.0 - 8.0
}

fn next(sampler: &mut Sampler, position: u32, dtype: &str, masked: bool) -> Result<Token> {
    let n_vocab = sampler.n_vocab() as u32;
    let mask: Vec<u32> = (0..n_vocab.div_ceil(32)).map(|i| mix(position + 100, i)).collect();
    let step = if masked { Step::new().mask(&mask) } else { Step::new() };
    let mut next = |row: Row| sampler.next_with(row, &step, None);
    let bits = (0..n_vocab).map(|id| logit(position, id).to_bits());
    let narrow = |bits: u32| (bits >> 16 & 0x8000) | ((bits >> 13 & 0x3FFFF) - (112 << 10));
    match dtype {
        "f32" => next((&Vec::from_iter(bits.map(f32::from_bits))).into()),
        "f16" => next((&Vec::from_iter(bits.map(|b| f16::from_bits(narrow(b) as u16)))).into()),
        _ => next((&Vec::from_iter(bits.map(|b| bf16::from_bits((b >> 16) as u16)))).into()),
    }
}

fn entries(words: &[&str]) -> Vec<(Vec<Token>, f32)> {
    let entry = |word: &&str| {
        let (ids, bias) = word.split_once(':').unwrap_or((word, "0"));
        (ids.split(',').map(|id| id.parse().unwrap()).collect(), bias.parse().unwrap())
    };
    words.iter().map(entry).collect()
}

fn ids(words: &[&str]) -> Vec<Token> {
    words.iter().map(|word| word.parse().unwrap()).collect()
}

fn set(sampler: &mut Sampler, setting: Setting, words: &[&str]) -> Result<()> {
    let info = setting.info();
    match info.kind {
        Kind::Choice => {
            sampler.set(setting, info.choices.iter().position(|&c| c == words[0]).unwrap() as f64)
        }
        Kind::Uint64 if setting == Setting::Seed => sampler.set_seed(words[0].parse().unwrap()),
        Kind::Uint64 => sampler.set_stream(words[0].parse().unwrap()),
        Kind::Stages => {
            sampler.set_order(&Result::<Vec<_>>::from_iter(words.iter().map(|w| w.parse()))?)
        }
        Kind::Tokens => sampler.set_tokens(setting, &ids(words)),
        Kind::Bias => {
            sampler.set_logit_bias(&Vec::from_iter(entries(words).iter().map(|e| (e.0[0], e.1))))
        }
        Kind::Sequences => {
            sampler.set_sequences(setting, &Vec::from_iter(entries(words).into_iter().map(|e| e.0)))
        }
        Kind::BiasedSequences => sampler.set_sequence_bias(&entries(words)),
        _ => sampler.set(setting, words[0].parse::<f64>().unwrap()),
    }
}

fn run_case(text: &str) -> Result<()> {
    let lines: Vec<Vec<&str>> =
        text.lines().map(|line| line.split_whitespace().collect()).collect();
    let [name, n_vocab, dtype] = lines[0][..] else { panic!("bad case {text}") };
    let mut sampler = Sampler::new(n_vocab.parse().unwrap())?;
    let (mut masked, mut expected) = (false, Vec::new());
    for line in &lines[1..] {
        match &line[..] {
            ["set", setting, values @ ..] => set(&mut sampler, setting.parse()?, values)?,
            ["prompt", words @ ..] => sampler.prompt(&ids(words))?,
            ["mask"] => masked = true,
            ["tokens", words @ ..] => expected = ids(words),
            other => assert!(other.is_empty(), "bad line {other:?}"),
        }
    }
    let drawn = (0..16).map(|position| next(&mut sampler, position, dtype, masked));
    assert_eq!(drawn.collect::<Result<Vec<_>>>()?, expected, "{name} on {}", Isa::current()?);
    Ok(())
}

#[test]
fn every_kernel_set_gives_the_shared_tokens() -> Result<()> {
    let cases: Vec<_> = VECTORS.split("\ncase ").skip(1).collect();
    assert!(!cases.is_empty());
    for &isa in Isa::ALL.iter().filter(|isa| isa.is_available()) {
        isa.select()?;
        cases.iter().try_for_each(|case| run_case(case))?;
        assert_eq!(Isa::current()?, isa, "the choice outlives a workspace that grows");
    }
    Ok(())
}
