//! Reads and writes zip files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::files;

pub fn unzip(zip: &Path, into: &Path) -> Result<()> {
    let extract = || ZipArchive::new(File::open(zip)?)?.extract(into);
    extract().with_context(|| format!("cannot unpack {}", zip.display()))
}

/// Writes files by their path in the archive. The same files always give the same bytes.
pub fn zip(contents: &BTreeMap<String, Vec<u8>>, zip: &Path) -> Result<()> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let mut folders = BTreeSet::new();
    for (name, bytes) in contents {
        for folder in name.match_indices('/').map(|(end, _)| &name[..end]).filter(|&folder| folders.insert(folder)) {
            writer.add_directory(folder, SimpleFileOptions::default())?;
        }
        writer.start_file(name, SimpleFileOptions::default())?;
        writer.write_all(bytes)?;
    }
    files::write(zip, writer.finish()?.into_inner())
}
