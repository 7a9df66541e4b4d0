//! Reads a built library, and refuses one that Godot could not load on its platform.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::read::macho::{FatArch, LoadCommandVariant, MachOFatFile32, MachOFile64};
use object::{Architecture, Endianness, Object, ObjectSection, macho};

use crate::platform::Platform;

const ENTRY_SYMBOL: &str = "gdext_rust_init";
/// Ubuntu 20.04 and Debian 11 have this one.
const NEWEST_GLIBC: [u32; 2] = [2, 31];
/// Every Mac has these.
const MACOS_LIBRARIES: [&str; 2] = ["/usr/lib/libSystem.B.dylib", "/usr/lib/libiconv.2.dylib"];

pub fn check(platform: Platform, library: &Path) -> Result<()> {
    let bytes = std::fs::read(library).with_context(|| format!("cannot read {}", library.display()))?;
    let checked = match platform {
        Platform::Linux => native(&bytes, Architecture::X86_64).and_then(|elf| glibc(&elf)),
        Platform::LinuxArm64 => native(&bytes, Architecture::Aarch64).and_then(|elf| glibc(&elf)),
        Platform::Windows | Platform::AndroidX86_64 => native(&bytes, Architecture::X86_64).map(drop),
        Platform::Android => native(&bytes, Architecture::Aarch64).map(drop),
        Platform::Macos => universal(&bytes),
        Platform::Web => side_module(&bytes),
    };
    checked.with_context(|| format!("{} is no library for {platform:?}", library.display()))
}

fn native(bytes: &[u8], architecture: Architecture) -> Result<object::File<'_>> {
    let file = object::File::parse(bytes)?;
    ensure!(file.architecture() == architecture, "it is for {:?}", file.architecture());
    // Mach-O puts an underscore before each name.
    let is_entry = |name: &[u8]| name.strip_prefix(b"_").unwrap_or(name) == ENTRY_SYMBOL.as_bytes();
    ensure!(file.exports()?.iter().any(|export| is_entry(export.name())), "it does not export {ENTRY_SYMBOL}");
    Ok(file)
}

fn glibc(elf: &object::File) -> Result<()> {
    let strings = elf.section_by_name(".dynstr").context("it has no .dynstr")?.data()?;
    let [major, minor] = newest_glibc(strings).context("it names no version of glibc")?;
    ensure!([major, minor] <= NEWEST_GLIBC, "it needs glibc {major}.{minor}, which many systems lack");
    Ok(())
}

fn newest_glibc(strings: &[u8]) -> Option<[u32; 2]> {
    let version = |string: &[u8]| {
        let mut numbers = str::from_utf8(string).ok()?.strip_prefix("GLIBC_")?.split('.');
        Some([numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?])
    };
    strings.split(|&byte| byte == 0).filter_map(version).max()
}

/// It has a signed part for each processor, and links nothing but the system.
fn universal(bytes: &[u8]) -> Result<()> {
    let parts = MachOFatFile32::parse(bytes)?.arches();
    for architecture in [Architecture::Aarch64, Architecture::X86_64] {
        let part = parts.iter().find(|part| part.architecture() == architecture);
        let part = part.with_context(|| format!("it has no part for {architecture:?}"))?.data(bytes)?;
        native(part, architecture)?;
        let file = MachOFile64::<Endianness>::parse(part)?;
        let mut commands = BTreeSet::new();
        for command in file.macho_load_commands()? {
            let command = command?;
            commands.insert(command.cmd());
            if let LoadCommandVariant::Dylib(linked) = command.variant()? {
                let name = str::from_utf8(command.string(file.endian(), linked.dylib.name)?)?;
                ensure!(MACOS_LIBRARIES.contains(&name), "it links {name}, which a Mac may lack");
            }
        }
        ensure!(commands.contains(&macho::LC_CODE_SIGNATURE), "its part for {architecture:?} is not signed");
    }
    Ok(())
}

/// Emscripten knows a side module by its first section.
fn side_module(bytes: &[u8]) -> Result<()> {
    let module = object::File::parse(bytes)?;
    ensure!(module.sections().next().is_some_and(|first| first.name() == Ok("dylink.0")), "it is no side module");
    let exports = module.section_by_name("<export>").context("it exports nothing")?.data()?;
    let has_entry = exports.windows(ENTRY_SYMBOL.len()).any(|name| name == ENTRY_SYMBOL.as_bytes());
    ensure!(has_entry, "it does not export {ENTRY_SYMBOL}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn glibc_versions_compare_as_numbers() {
        assert_eq!(newest_glibc(b"\0dlsym\0GLIBC_2.9\0GLIBC_2.34\0GLIBC_2.3.4\0GLIBC_PRIVATE\0"), Some([2, 34]));
        assert_eq!(newest_glibc(b"\0GCC_4.2.0\0"), None);
    }

    #[test]
    fn another_program_is_no_library_for_any_platform() -> Result<()> {
        for &platform in Platform::value_variants() {
            assert!(check(platform, &std::env::current_exe()?).is_err(), "{platform:?}");
        }
        Ok(())
    }
}
