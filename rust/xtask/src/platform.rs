//! The platforms that the addon has a library for.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::files::ADDON;

#[derive(Clone, Copy, PartialEq, Eq, Debug, ValueEnum)]
pub enum Platform {
    Linux,
    LinuxArm64,
    Windows,
    Macos,
    Web,
    Android,
    AndroidX86_64,
}

impl Platform {
    pub fn host() -> Result<Self> {
        Ok(match (OS, ARCH) {
            ("linux", "x86_64") => Self::Linux,
            ("linux", "aarch64") => Self::LinuxArm64,
            ("windows", "x86_64") => Self::Windows,
            ("macos", _) => Self::Macos,
            _ => bail!("{OS} on {ARCH} has no entry in {ADDON}/throng.gdextension"),
        })
    }

    /// Where throng.gdextension looks for the library, from the project's root.
    pub fn library_path(self) -> String {
        let file = match self {
            Self::Linux => "libthrong.linux.x86_64.so",
            Self::LinuxArm64 => "libthrong.linux.arm64.so",
            Self::Windows => "throng.windows.x86_64.dll",
            Self::Macos => "libthrong.macos.dylib",
            Self::Web => "throng.web.wasm32.nothreads.wasm",
            Self::Android => "libthrong.android.arm64.so",
            Self::AndroidX86_64 => "libthrong.android.x86_64.so",
        };
        format!("{ADDON}/bin/{file}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    #[test]
    fn the_gdextension_file_lists_just_these_libraries() -> Result<()> {
        let manifest = files::read(&files::repo(ADDON).join("throng.gdextension"))?;
        for platform in Platform::value_variants() {
            assert!(manifest.contains(&format!("\"res://{}\"", platform.library_path())), "{platform:?}");
        }
        assert_eq!(manifest.matches("/bin/").count(), Platform::value_variants().len());
        Ok(())
    }

    #[test]
    fn a_double_precision_godot_matches_no_library() -> Result<()> {
        let manifest = files::read(&files::repo(ADDON).join("throng.gdextension"))?;
        assert!(manifest.lines().filter(|line| line.contains("/bin/")).all(|line| line.contains(".single = ")));
        Ok(())
    }
}
