//! Builds libraries that load on other people's machines.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use object::Object;

use crate::cargo::{self, Profile};
use crate::platform::Platform;
use crate::{files, process};

/// Ubuntu 20.04 and Debian 11 have this one.
const NEWEST_GLIBC: [u32; 2] = [2, 31];
const ANDROID_API: u32 = 24;

pub fn build(platform: Platform) -> Result<PathBuf> {
    match platform {
        Platform::Linux | Platform::LinuxArm64 => linux(platform),
        Platform::Windows => windows(),
        Platform::Macos => macos(),
        Platform::Android => android("aarch64-linux-android"),
        Platform::AndroidX86_64 => android("x86_64-linux-android"),
    }
}

/// Refuses a Linux library that needs too new a C library.
pub fn check(platform: Platform, library: &Path) -> Result<()> {
    if !matches!(platform, Platform::Linux | Platform::LinuxArm64) {
        return Ok(());
    }
    let bytes = std::fs::read(library)?;
    let elf = object::File::parse(&*bytes)?;
    let strings = object::ObjectSection::data(&elf.section_by_name(".dynstr").context("the library has no .dynstr")?)?;
    let needed = newest_glibc(strings).context("the library names no version of glibc")?;
    let [major, minor] = NEWEST_GLIBC;
    ensure!(
        needed <= NEWEST_GLIBC,
        "{} needs glibc {}.{}, which is newer than {major}.{minor}",
        library.display(),
        needed[0],
        needed[1]
    );
    Ok(())
}

fn newest_glibc(strings: &[u8]) -> Option<[u32; 2]> {
    let version = |string: &[u8]| {
        let mut numbers = str::from_utf8(string).ok()?.strip_prefix("GLIBC_")?.split('.');
        Some([numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?])
    };
    strings.split(|&byte| byte == 0).filter_map(version).max()
}

/// Only the link decides which glibc is needed, so this shares every dependency with the ordinary release build.
fn linux(platform: Platform) -> Result<PathBuf> {
    ensure!(Platform::host()? == platform, "this library is built on a machine of its own kind");
    let mut command = cargo::command(&["rustc", "--release", "--package", "throng", "--lib", "--"]);
    if platform == Platform::Linux {
        let root = sysroot("linux")?;
        let flags = [format!("--sysroot={root}"), format!("-B{root}/usr/lib64"), format!("-L{root}/usr/lib64")];
        command.args(flags.map(|flag| format!("-Clink-arg={flag}")));
    }
    process::run(&mut command)?;
    let library = files::target("package").join(platform.library_path());
    files::copy(&cargo::library(Profile::Release, true)?, &library)?;
    Ok(library)
}

fn windows() -> Result<PathBuf> {
    if Platform::host()? == Platform::Windows {
        return cargo::library(Profile::Release, false);
    }
    let target = "x86_64-pc-windows-gnu";
    if which::which("x86_64-w64-mingw32-gcc").is_err() {
        process::install(&["gcc-mingw-w64-x86-64-win32"])?;
    }
    let settings = match add_target(target) {
        Ok(()) => Vec::new(),
        Err(_) => {
            eprintln!("rustup cannot add {target}, so its standard library is built from source.");
            vec![("RUSTFLAGS", format!("--sysroot {}", sysroot("windows")?))]
        }
    };
    Ok(cross(target, &settings)?.join("throng.dll"))
}

fn macos() -> Result<PathBuf> {
    ensure!(Platform::host()? == Platform::Macos, "this library is built on a Mac");
    let library = files::target("package/libthrong.dylib");
    let mut lipo = Command::new("lipo");
    for target in ["aarch64-apple-darwin", "x86_64-apple-darwin"] {
        add_target(target)?;
        lipo.arg(cross(target, &[])?.join("libthrong.dylib"));
    }
    process::run(lipo.args(["-create", "-output"]).arg(&library))?;
    Ok(library)
}

fn android(target: &str) -> Result<PathBuf> {
    let ndk = env::var("ANDROID_NDK_HOME").context("set ANDROID_NDK_HOME to the Android NDK's folder")?;
    let (host, suffix) = match Platform::host()? {
        Platform::Windows => ("windows", ".cmd"),
        Platform::Macos => ("darwin", ""),
        _ => ("linux", ""),
    };
    add_target(target)?;
    let linker = format!("{ndk}/toolchains/llvm/prebuilt/{host}-x86_64/bin/{target}{ANDROID_API}-clang{suffix}");
    // Android 15 runs on devices with 16 KB pages.
    let settings = [("LINKER", linker), ("RUSTFLAGS", "-Clink-arg=-Wl,-z,max-page-size=16384".to_owned())];
    Ok(cross(target, &settings)?.join("libthrong.so"))
}

/// Builds with cargo's per-target `settings`, and gives the folder of the result.
fn cross(target: &str, settings: &[(&str, String)]) -> Result<PathBuf> {
    let mut command = cargo::command(&["build", "--release", "--package", "throng", "--target", target]);
    let prefix = format!("CARGO_TARGET_{}", target.to_uppercase().replace('-', "_"));
    command.envs(settings.iter().map(|(name, value)| (format!("{prefix}_{name}"), value)));
    process::run(command.arg("--target-dir").arg(files::target("package")))?;
    Ok(files::target("package").join(target).join("release"))
}

fn add_target(target: &str) -> Result<()> {
    let folder = process::read(Command::new("rustc").args(["--print", "target-libdir", "--target", target]))?;
    if Path::new(&folder).exists() {
        return Ok(());
    }
    process::run(Command::new("rustup").args(["target", "add", target]))
}

fn sysroot(system: &str) -> Result<String> {
    process::read(Command::new(files::repo("tools/get-sysroot")).arg(system))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glibc_versions_compare_as_numbers() {
        assert_eq!(newest_glibc(b"\0dlsym\0GLIBC_2.9\0GLIBC_2.34\0GLIBC_2.3.4\0GLIBC_PRIVATE\0"), Some([2, 34]));
        assert_eq!(newest_glibc(b"\0GCC_4.2.0\0"), None);
    }
}
