//! Reads and writes zip files.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use zip::ZipArchive;

pub fn unzip(zip: &Path, into: &Path) -> Result<()> {
    let extract = || ZipArchive::new(File::open(zip)?)?.extract(into);
    extract().with_context(|| format!("cannot unpack {}", zip.display()))
}
