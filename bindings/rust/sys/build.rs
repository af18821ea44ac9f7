//! Links the installed libsampling if pkg-config finds one, and else builds it with its own CMake
//! files, which hold the compiler flags that equal bits on every CPU depend on.

use std::{env, fs, path::Path};

fn main() {
    let version = env!("CARGO_PKG_VERSION");
    let major: u32 = env!("CARGO_PKG_VERSION_MAJOR").parse().unwrap();
    let next_major = (major + 1).to_string();
    let installed =
        pkg_config::Config::new().range_version(version..next_major.as_str()).probe("libsampling");
    if let Err(reason) = installed {
        println!("Building libsampling, which needs CMake, SLEEF and xxHash, because: {reason}");
        build_sources();
    }
}

fn build_sources() {
    for input in ["CMakeLists.txt", "cmake", "include", "src"] {
        println!("cargo:rerun-if-changed={input}");
    }
    let build = cmake::Config::new(".")
        .profile("Release")
        .define("SAMPLING_BUILD_TOOLS", "OFF")
        .define("SAMPLING_INSTALL", "OFF")
        .build_target("sampling_static")
        .build()
        .join("build");
    println!("cargo:rustc-link-search=native={}", build.display());
    println!("cargo:rustc-link-lib=static=sampling");

    let cache = fs::read_to_string(build.join("CMakeCache.txt")).expect("CMake wrote its cache");
    let sleef = cache
        .lines()
        .find_map(|line| line.strip_prefix("SLEEF_LIBRARY:FILEPATH="))
        .and_then(|library| Path::new(library).parent())
        .expect("CMake found SLEEF");
    println!("cargo:rustc-link-search=native={}", sleef.display());
    println!("cargo:rustc-link-lib=sleef");
    let windows = env::var_os("CARGO_CFG_WINDOWS").is_some();
    println!("cargo:rustc-link-lib={}", if windows { "bcrypt" } else { "m" });
}
