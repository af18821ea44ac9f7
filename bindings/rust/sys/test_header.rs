//! Holds lib.rs against sampling.h: its declarations are turned back into C, for the C compiler to
//! compare with the header's.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

const BINDINGS: &str = include_str!("lib.rs");
const HEADER: &str = include_str!("../../../include/sampling/sampling.h");

/// Each text that lies between `open` and the next `close`.
fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    let pieces = text.split(open).skip(1);
    pieces.map(move |piece| piece.split_once(close).unwrap().0)
}

fn c_type(rust: &str) -> String {
    match rust.trim().split_once(' ') {
        Some(("*const", target)) => c_type(target) + " const *",
        Some(("*mut", target)) => c_type(target) + " *",
        _ => match rust.trim() {
            "" => "void",
            "usize" => "size_t",
            "i32" => "int32_t",
            "i64" => "int64_t",
            "u32" => "uint32_t",
            "u64" => "uint64_t",
            "f32" => "float",
            "f64" => "double",
            other => other.trim_start_matches("c_"),
        }
        .into(),
    }
}

/// The names and C types in a list of fields or parameters.
fn members(list: &str) -> impl Iterator<Item = (&str, String)> {
    let pairs = list.split(',').filter_map(|member| member.split_once(':'));
    pairs.map(|(name, rust)| (name.trim().trim_start_matches("pub "), c_type(rust)))
}

fn as_c(bindings: &str) -> String {
    let mut c = vec![HEADER.to_string()];
    let mut facts = Vec::new();
    for constant in between(bindings, "pub const ", ";") {
        let (name, value) = constant.split_once(':').unwrap();
        facts.push(format!("{name} == {}", value.split_once('=').unwrap().1));
    }
    for alias in between(bindings, "pub type ", ";") {
        let (name, rust) = alias.split_once(" = ").unwrap();
        facts.push(format!("sizeof({name}) == sizeof({})", c_type(rust)));
    }
    for function in between(bindings, "pub fn ", ";") {
        let (name, rest) = function.split_once('(').unwrap();
        let (parameters, result) = rest.split_once(')').unwrap();
        let types: Vec<_> = members(parameters).map(|member| member.1).collect();
        let types = if types.is_empty() { "void".into() } else { types.join(", ") };
        c.push(format!("{} {name}({types});", c_type(&result.replace("->", ""))));
    }
    for record in between(bindings, "pub struct ", "}").filter(|text| !text.contains("_opaque")) {
        let (name, fields) = record.split_once(" {").unwrap();
        c.push(format!("struct rust_{name} {{"));
        for (field, kind) in members(fields) {
            c.push(format!("{kind} {field};"));
            facts.push(format!(
                "offsetof({name}, {field}) == offsetof(struct rust_{name}, {field})"
            ));
            facts.push(format!("_Generic((({name} *)0)->{field}, {kind}: 1, default: 0)"));
        }
        c.push("};".into());
        facts.push(format!("sizeof({name}) == sizeof(struct rust_{name})"));
    }
    c.extend(facts.iter().map(|fact| format!("_Static_assert({fact}, {fact:?});")));
    c.join("\n")
}

fn compile(source: &str) -> Result<(), String> {
    let mut compiler = Command::new("cc")
        .args(["-std=c11", "-fsyntax-only", "-xc", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let sent = compiler.stdin.take().unwrap().write_all(source.as_bytes());
    let output = compiler.wait_with_output().unwrap();
    match sent.is_ok() && output.status.success() {
        true => Ok(()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

fn library_names(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| word.starts_with("sampling_") || word.starts_with("SAMPLING_"))
        .collect()
}

#[test]
fn constants_layouts_and_signatures_agree() {
    compile(&as_c(BINDINGS)).unwrap_or_else(|complaint| panic!("{complaint}"));
}

#[test]
fn a_wrong_declaration_is_noticed() {
    for (right, wrong) in [
        ("SAMPLING_TOP_K: sampling_setting = 1", "SAMPLING_TOP_K: sampling_setting = 2"),
        ("pub retry: u64", "pub retry: i64"),
        ("pub id_stride: usize,", ""),
        ("seed: u64", "seed: u32"),
    ] {
        assert!(compile(&as_c(&BINDINGS.replace(right, wrong))).is_err(), "{right}");
    }
}

#[test]
fn every_name_in_the_header_is_bound() {
    let bound = library_names(BINDINGS);
    let code: String = HEADER.split("*/").flat_map(|part| part.split("/*").next()).collect();
    let declared = library_names(&code);
    let missing: Vec<_> = declared.difference(&bound).copied().collect();
    assert_eq!(missing, ["SAMPLING_API", "SAMPLING_BUILDING_SHARED", "SAMPLING_SAMPLING_H"]);
}

#[test]
fn the_crate_has_the_version_of_the_library() {
    // SAFETY: the version is a static string.
    let version = unsafe { std::ffi::CStr::from_ptr(libsampling_sys::sampling_version()) };
    assert_eq!(version.to_str(), Ok(env!("CARGO_PKG_VERSION")));
}
