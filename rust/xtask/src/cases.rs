//! Finds the tests or benchmarks in a project's scripts.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::files;

#[derive(Clone, Serialize)]
pub struct Case {
    /// From the project's root.
    pub file: String,
    pub method: String,
}

impl Case {
    pub fn name(&self) -> String {
        format!("{}::{}", self.file, self.method)
    }
}

/// Whether a file holds tests or benchmarks.
pub fn is_case_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    (name.starts_with("test_") || name.starts_with("bench_")) && name.ends_with(".gd")
}

/// Whether a name contains any of the filters. No filter lets everything through.
pub fn selected(name: &str, filters: &[String]) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// The selected methods that start with `prefix`, in the case files under one folder of a project.
pub fn find(project: &Path, folder: &str, prefix: &str, filters: &[String]) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (name, path) in files::list(&project.join(folder)).into_iter().filter(|(name, _)| is_case_file(name)) {
        let source = files::read(&path)?;
        let methods: Vec<_> = methods(&source).filter(|method| method.starts_with(prefix)).collect();
        ensure!(!methods.is_empty() || !filters.is_empty(), "{} has no {prefix}* method", path.display());
        let all = methods.into_iter().map(|method| Case { file: format!("{folder}/{name}"), method: method.into() });
        let root = project.file_name().unwrap_or_default().display();
        cases.extend(all.filter(|case| selected(&format!("{root}/{}", case.name()), filters)));
    }
    Ok(cases)
}

fn methods(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| Some(line.strip_prefix("func ")?.split_once('(')?.0.trim()))
}
