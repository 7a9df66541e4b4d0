//! Runs cargo for another machine than this one, with the linker and the standard library that it takes.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::platform::Platform;
use crate::{cargo, files, process};

const ANDROID_API: u32 = 24;

/// A Rust target, ready to be built for.
pub struct Cross {
    target: &'static str,
    linker: Option<String>,
    rustflags: Vec<String>,
    environment: Vec<(&'static str, String)>,
}

/// The folder that `tools/get-toolchain` gives.
pub fn toolchain(name: &[&str]) -> Result<String> {
    process::read(Command::new(files::repo("tools/get-toolchain")).args(name))
}

/// The flags that link against an old glibc.
pub fn old_glibc(architecture: &str) -> Result<Vec<String>> {
    let root = toolchain(&["glibc", architecture])?;
    let flags = [format!("--sysroot={root}"), format!("-B{root}/usr/lib64"), format!("-L{root}/usr/lib64")];
    Ok(flags.map(|flag| format!("-Clink-arg={flag}")).into())
}

/// Installs a Debian or Ubuntu package, unless the program that it has is there.
pub fn install(program: &str, packages: &[&str]) -> Result<String> {
    if which::which(program).is_err() {
        process::install(packages)?;
    }
    Ok(program.to_owned())
}

impl Cross {
    fn new(target: &'static str) -> Self {
        Self { target, linker: None, rustflags: Vec::new(), environment: Vec::new() }
    }

    /// With rustup's standard library, or one built from source where rustup cannot add it.
    fn with_std(target: &'static str) -> Result<Self> {
        let folder = process::read(Command::new("rustc").args(["--print", "target-libdir", "--target", target]))?;
        let add = || Command::new("rustup").args(["target", "add", target]).output();
        if Path::new(&folder).exists() || add().is_ok_and(|added| added.status.success()) {
            return Ok(Self::new(target));
        }
        Self::with_std_from_source(target)
    }

    fn with_std_from_source(target: &'static str) -> Result<Self> {
        Ok(Self::new(target).with_flags(&[format!("--sysroot={}", toolchain(&["std", target])?)]))
    }

    pub fn with_flags(mut self, flags: &[impl AsRef<str>]) -> Self {
        self.rustflags.extend(flags.iter().map(|flag| flag.as_ref().to_owned()));
        self
    }

    pub fn linux_arm64() -> Result<Self> {
        let mut cross = Self::with_std("aarch64-unknown-linux-gnu")?;
        cross.linker = Some(install("aarch64-linux-gnu-gcc", &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"])?);
        Ok(cross)
    }

    pub fn windows() -> Result<Self> {
        install("x86_64-w64-mingw32-gcc", &["gcc-mingw-w64-x86-64-win32"])?;
        Self::with_std("x86_64-pc-windows-gnu")
    }

    /// Off a Mac it is linked by Rust's own linker, against the list of what the system library exports.
    pub fn macos(target: &'static str) -> Result<Self> {
        let mut cross = Self::with_std(target)?;
        if Platform::host()? == Platform::Macos {
            return Ok(cross.with_flags(&["-Clink-arg=-Wl,-adhoc_codesign,-install_name,@rpath/libthrong.macos.dylib"]));
        }
        cross.linker = Some("rust-lld".into());
        cross.environment.push(("SDKROOT", toolchain(&["macos"])?));
        // The linker strips it, as a tool that ran afterwards would have to sign it again.
        Ok(cross
            .with_flags(&["-Clink-args=-S -adhoc_codesign -install_name @rpath/libthrong.macos.dylib", "-Cstrip=none"]))
    }

    /// Godot's web templates cannot unwind, so the standard library is always built anew, without it.
    pub fn web() -> Result<Self> {
        let mut cross = Self::with_std_from_source("wasm32-unknown-emscripten")?;
        let path = format!("{}:{}", toolchain(&["emscripten"])?, env::var("PATH")?);
        cross.environment.extend([("PATH", path), ("RUSTC_BOOTSTRAP", "1".into())]);
        // That standard library holds no bitcode.
        cross.environment.push(("CARGO_PROFILE_RELEASE_LTO", "false".into()));
        Ok(cross.with_flags(&["-Cpanic=abort", "-Zemscripten-wasm-eh=false", "-Ctarget-feature=+simd128"]))
    }

    pub fn android(target: &'static str) -> Result<Self> {
        let ndk = env::var("ANDROID_NDK_HOME").context("set ANDROID_NDK_HOME to the Android NDK's folder")?;
        let (host, suffix) = match Platform::host()? {
            Platform::Windows => ("windows", ".cmd"),
            Platform::Macos => ("darwin", ""),
            _ => ("linux", ""),
        };
        // Android 15 runs on devices with 16 KB pages.
        let mut cross = Self::with_std(target)?.with_flags(&["-Clink-arg=-Wl,-z,max-page-size=16384"]);
        cross.linker =
            Some(format!("{ndk}/toolchains/llvm/prebuilt/{host}-x86_64/bin/{target}{ANDROID_API}-clang{suffix}"));
        Ok(cross)
    }

    /// Cargo for this target. `args` begin with its subcommand.
    pub fn cargo(&self, args: &[&str]) -> Command {
        let mut command = cargo::command(args);
        command.args(["--target", self.target]).env("CARGO_TARGET_DIR", files::target("package"));
        command.env("CARGO_ENCODED_RUSTFLAGS", self.rustflags.join("\x1f")).envs(self.environment.iter().cloned());
        command.envs(self.linker.as_ref().map(|linker| (self.setting("LINKER"), linker)));
        command
    }

    /// The environment variable for one of cargo's settings for this target.
    pub fn setting(&self, name: &str) -> String {
        format!("CARGO_TARGET_{}_{name}", self.target.to_uppercase().replace('-', "_"))
    }

    /// Builds the extension, and gives the path of the result that is called `file`.
    pub fn library(&self, flags: &[&str], file: &str) -> Result<PathBuf> {
        process::run(self.cargo(&["build", "--release", "--package", "throng"]).args(flags))?;
        Ok(files::target("package").join(self.target).join("release").join(file))
    }
}
