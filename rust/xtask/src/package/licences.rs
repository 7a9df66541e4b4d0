//! Gathers the licences of what the libraries link.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::platform::Platform;
use crate::{cargo, files, process};

const INTRODUCTION: &str = "Throng's libraries link the Rust standard library (MIT OR Apache-2.0, \
https://github.com/rust-lang/rust)\nand the crates below, unmodified. The source of each is at its address, and on \
crates.io.\nTheir licence texts are beside this file. Give this folder's content to the players of an exported game too.\n";

const EMSCRIPTEN: &str = "The web library is linked by Emscripten, and may hold small parts of its runtime: \
https://github.com/emscripten-core/emscripten/blob/main/LICENSE\n\n";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    repository: Option<String>,
    /// `None` for the crates of this workspace.
    source: Option<String>,
    manifest_path: PathBuf,
}

/// The files of the package's `licenses` folder, by name.
pub fn collect(platforms: &[Platform]) -> Result<BTreeMap<String, String>> {
    let rust = Path::new(&process::read(Command::new("rustc").args(["--print", "sysroot"]))?).join("share/doc/rust");
    let mut texts = BTreeMap::new();
    let mut index = INTRODUCTION.to_owned();
    for package in linked_crates()? {
        let Package { name, version, .. } = &package;
        let licence = package.license.as_deref().with_context(|| format!("{name} declares no licence"))?;
        index += &format!("\n{name} {version}: {licence}, {}", package.repository.as_deref().unwrap_or("crates.io"));
        let text = own_texts(&package)?.unwrap_or_else(|| standard_texts(licence, &rust));
        texts.insert(format!("{name}-{version}.txt"), text);
    }
    texts.insert("README.txt".into(), index + "\n");
    texts.insert("rust-std.html".into(), files::read(&rust.join("COPYRIGHT-library.html"))?);
    if platforms.contains(&Platform::Windows) {
        let notice = files::read(Path::new("/usr/share/doc/mingw-w64-common/copyright"));
        let address = "When built with MinGW, the Windows library links its runtime: https://www.mingw-w64.org\n\n";
        texts.insert("mingw-w64.txt".into(), address.to_owned() + &notice.unwrap_or_default());
    }
    if platforms.contains(&Platform::Web) {
        texts.insert("emscripten.txt".into(), EMSCRIPTEN.to_owned() + &standard_texts("MIT", &rust));
    }
    Ok(texts)
}

fn linked_crates() -> Result<Vec<Package>> {
    let flags = "tree --package throng --target all --edges normal,no-proc-macro --prefix none --format {p}";
    let tree = process::read(&mut cargo::command(&flags.split(' ').collect::<Vec<_>>()))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata = process::read(&mut cargo::command(&["metadata", "--format-version", "1"]))?;
    let mut packages = serde_json::from_str::<Metadata>(&metadata)?.packages;
    packages.retain(|package| {
        package.source.is_some() && linked.contains(format!("{} v{}", package.name, package.version).as_str())
    });
    Ok(packages)
}

/// The licence files that a crate ships, as one text.
fn own_texts(package: &Package) -> Result<Option<String>> {
    let mut text = String::new();
    for (name, path) in files::list(&package.manifest_path.with_file_name("")) {
        let starts = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE"];
        if starts.iter().any(|start| name.to_uppercase().starts_with(start)) {
            text += &format!("===== {name} =====\n\n{}\n", files::read(&path)?);
        }
    }
    Ok((!text.is_empty()).then_some(text))
}

/// For a crate that ships no text: the address of each licence it names, and its text where this machine has one.
fn standard_texts(expression: &str, rust_docs: &Path) -> String {
    let ids = expression.split([' ', '/', '(', ')']).filter(|word| !["", "OR", "AND", "WITH"].contains(word));
    ids.fold(String::new(), |all, id| {
        let copies = [rust_docs.join(format!("licenses/{id}.txt")), Path::new("/usr/share/common-licenses").join(id)];
        let text = copies.iter().find_map(|path| files::read(path).ok()).unwrap_or_default();
        format!("{all}===== {id}, https://spdx.org/licenses/{id} =====\n\n{text}\n")
    })
}
