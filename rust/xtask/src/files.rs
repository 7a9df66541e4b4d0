//! Where things are, and file operations whose errors name the file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// The addon's folder, in the checkout and in any project.
pub const ADDON: &str = "addons/throng";

/// Files by their relative path, with forward slashes, and where each is on disk.
pub type Listing = BTreeMap<String, PathBuf>;

pub fn repo(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is two folders deep").join(relative)
}

pub fn target(relative: impl AsRef<Path>) -> PathBuf {
    repo(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join(relative)
}

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or_else(env::temp_dir)
}

/// Every file under `folder`, but for Godot's cache. An absent folder has none.
pub fn list(folder: &Path) -> Listing {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".godot");
    entries
        .flatten()
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| {
            let relative = entry.path().strip_prefix(folder).ok()?.to_string_lossy().replace('\\', "/");
            Some((relative, entry.into_path()))
        })
        .collect()
}

/// The addon's files as a project holds them, without any library.
pub fn addon() -> Listing {
    let sources = list(&repo(ADDON)).into_iter().filter(|(name, _)| !name.starts_with("bin/"));
    sources.map(|(name, path)| (format!("{ADDON}/{name}"), path)).collect()
}

/// Changes whenever the file does.
pub fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)
        .and_then(|()| fs::write(path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a file unless the copy is current. The old copy is unlinked, since a running Godot may have it mapped.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let source = stamp(from).with_context(|| format!("{} is missing", from.display()))?;
    if stamp(to) == Some(source) {
        return Ok(());
    }
    let replace = || {
        make_parent(to)?;
        let _ = fs::remove_file(to);
        fs::copy(from, to)?;
        fs::File::options().write(cfg!(windows)).read(true).open(to)?.set_modified(source.1)
    };
    replace().with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// Makes `folder` hold just `wanted`, and the files that Godot keeps beside those. A `.uid` outlasts its script:
/// Godot's cache remembers it, and warns if the script comes back without it.
pub fn mirror(wanted: &Listing, folder: &Path) -> Result<()> {
    for (name, path) in list(folder) {
        let owner = name.strip_suffix(".import").unwrap_or(&name);
        if !wanted.contains_key(owner) && !wanted.contains_key(&name) && !name.ends_with(".uid") {
            fs::remove_file(&path)?;
            // Folders go with their last file.
            path.ancestors().skip(1).take_while(|&up| up != folder).find(|up| fs::remove_dir(up).is_err());
        }
    }
    for (name, source) in wanted {
        let modified = |path: &Path| stamp(path).map(|(_, time)| time);
        let completed_by_godot = name.ends_with(".import") && modified(&folder.join(name)) > modified(source);
        if !completed_by_godot {
            copy(source, &folder.join(name))?;
        }
    }
    Ok(())
}

fn make_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// A folder that is removed when this is dropped.
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new(parent: &Path, name: &str) -> Result<Self> {
        let path = parent.join(format!("{name}-{}", std::process::id()));
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self(path))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirror_drops_strays_and_keeps_godots_own_files() -> Result<()> {
        let scratch = Scratch::new(&env::temp_dir(), "throng-mirror")?;
        let (from, to) = (scratch.0.join("from"), scratch.0.join("to"));
        write(&from.join("art/a.png"), "new")?;
        for name in ["art/a.png", "art/a.png.import", "old/b.png.import", "c.gd", "c.gd.uid", ".godot/cache"] {
            write(&to.join(name), "stale")?;
        }
        mirror(&list(&from), &to)?;
        assert_eq!(list(&to).into_keys().collect::<Vec<_>>(), ["art/a.png", "art/a.png.import", "c.gd.uid"]);
        assert_eq!(read(&to.join("art/a.png"))?, "new");
        assert!(to.join(".godot/cache").exists() && !to.join("old").exists());
        Ok(())
    }
}
