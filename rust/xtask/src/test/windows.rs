//! Builds the Windows library with MinGW, and loads it under Wine.

use std::process::Command;

use anyhow::Result;

use crate::files::{self, Scratch};
use crate::platform::Platform;
use crate::{package, process};

pub fn load_under_wine() -> Result<()> {
    let scratch = Scratch::new(&files::target("stage"), "wine")?;
    let in_scratch = |program: &str| {
        let mut command = Command::new(program);
        command.current_dir(&scratch.0).env("WINEPREFIX", scratch.0.join("prefix")).env("WINEDEBUG", "-all,err+module");
        // Wine would offer to download these two.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        command
    };
    files::copy(&package::library(Platform::Windows, false)?, &scratch.0.join("throng.dll"))?;
    package::cross::install("wine", &["wine", "wine64"])?;
    let compile = |source: &str, flags: &[&str]| {
        process::run(in_scratch("x86_64-w64-mingw32-gcc").arg(files::repo("tests/export").join(source)).args(flags))
    };
    compile("load_dll.c", &["-o", "load_dll.exe"])?;
    compile("bcryptprimitives.c", &["-shared", "-o", "bcryptprimitives.dll"])?;
    let loaded = process::run(in_scratch("wine").args(["load_dll.exe", "throng.dll"]));
    // The server writes to its prefix as it ends, which must be before the folder is removed.
    let _ = in_scratch("wineserver").arg("--wait").status();
    loaded
}
