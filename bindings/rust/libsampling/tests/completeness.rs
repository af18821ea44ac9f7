//! Holds the safe crate against the header and the C settings table.

use libsampling::{sys, Dialect, Kind, Setting};
use std::collections::BTreeSet;
use std::fs;

fn read(path: impl AsRef<std::path::Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn words(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect()
}

#[test]
fn every_function_and_constant_is_wrapped() {
    let sources: String =
        fs::read_dir("src").unwrap().map(|file| read(file.unwrap().path())).collect();
    let used = words(&sources);
    let raw = read("../sys/lib.rs");
    let names = raw.split("pub fn ").skip(1).chain(raw.split("pub const ").skip(1));
    let missing: Vec<_> = names
        .map(|rest| rest.split(['(', ':']).next().unwrap())
        .filter(|name| {
            !name.starts_with("SAMPLING_LIMIT_") && !name.starts_with("SAMPLING_VERSION_")
        })
        .filter(|name| !used.contains(name))
        .collect();
    assert_eq!(missing, ["sampling_setting_count"], "Setting::ALL stands for this one alone");
}

#[test]
fn settings_agree_with_the_table() {
    // SAFETY: the call takes nothing.
    assert_eq!(Setting::ALL.len(), unsafe { sys::sampling_setting_count() });
    let table = read("src/setting_table.rs");
    for (number, &setting) in Setting::ALL.iter().enumerate() {
        let info = setting.info();
        assert_eq!(setting as usize, number);
        assert_eq!(format!("{setting:?}").parse(), Ok(setting));
        assert!(info.aliases.iter().all(|alias| alias.parse() == Ok(setting)));
        let value = match info.kind {
            Kind::Real => "f64",
            Kind::Integer => "i32",
            Kind::Flag => "bool",
            Kind::Choice => "Dialect",
            Kind::Uint64 => "u64",
            Kind::Stages => "&[Setting]",
            Kind::Tokens => "&[Token]",
            Kind::Bias => "&[(Token, f32)]",
            Kind::Sequences => "&[&[Token]]",
            _ => "&[(&[Token], f32)]",
        };
        let row =
            format!("{setting:?} = SAMPLING_{}, {setting}({value});", info.name.to_uppercase());
        assert!(table.contains(&row), "{row}");
    }
    let dialects = Dialect::ALL.iter().map(|dialect| format!("{dialect:?}").to_lowercase());
    assert!(dialects.eq(Setting::Dialect.info().choices.iter().map(|name| name.replace('.', ""))));
    assert!(Kind::ALL.iter().enumerate().all(|(number, &kind)| kind as usize == number));
}
