//! Builds libraries that load on other people's machines.

use std::env::consts::ARCH;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use fat_macho::FatWriter;

use super::cross::{self, Cross};
use crate::cargo::{self, Profile};
use crate::platform::Platform;
use crate::{files, process};

const SIDE_MODULE: [&str; 3] =
    ["-Clink-arg=-sSIDE_MODULE=2", "-Zdefault-visibility=hidden", "-Zlink-native-libraries=no"];

pub fn build(platform: Platform) -> Result<PathBuf> {
    let is_host = Platform::host()? == platform;
    match platform {
        Platform::Linux | Platform::LinuxArm64 if is_host => linux(),
        Platform::Linux => bail!("this library is built on Linux for x86-64"),
        Platform::LinuxArm64 => {
            Cross::linux_arm64()?.with_flags(&cross::old_glibc("aarch64")?).library(&[], "libthrong.so")
        }
        Platform::Windows if is_host => cargo::library(Profile::Release, false),
        Platform::Windows => Cross::windows()?.library(&[], "throng.dll"),
        Platform::Macos => macos(),
        Platform::Web => {
            Cross::web()?.with_flags(&SIDE_MODULE).library(&["--no-default-features", "--features=web"], "throng.wasm")
        }
        Platform::Android => Cross::android("aarch64-linux-android")?.library(&[], "libthrong.so"),
        Platform::AndroidX86_64 => Cross::android("x86_64-linux-android")?.library(&[], "libthrong.so"),
    }
}

/// Only the link decides which glibc is needed, so this shares every dependency with the ordinary release build.
fn linux() -> Result<PathBuf> {
    let mut command = cargo::command(&["rustc", "--release", "--package", "throng", "--lib", "--"]);
    process::run(command.args(cross::old_glibc(ARCH)?))?;
    cargo::library(Profile::Release, true)
}

fn macos() -> Result<PathBuf> {
    let mut universal = FatWriter::new();
    for target in ["aarch64-apple-darwin", "x86_64-apple-darwin"] {
        universal.add(fs::read(Cross::macos(target)?.library(&[], "libthrong.dylib")?)?)?;
    }
    let library = files::target("package/libthrong.dylib");
    universal.write_to_file(&library)?;
    Ok(library)
}
