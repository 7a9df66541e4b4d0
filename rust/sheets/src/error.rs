//! The one error type: a file, what is wrong where, and the fix.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a sheet cannot be read. It prints as `file: problem. Fix.`
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    file: Option<String>,
    problem: String,
    fix: String,
}

impl Error {
    /// `problem` names the place and the cause; `fix` is a sentence. Neither ends in a full stop.
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { file: None, problem: problem.into(), fix: fix.into() }
    }

    /// Names the file, unless a more exact one is named already.
    pub fn in_file(mut self, path: &str) -> Self {
        self.file.get_or_insert_with(|| path.to_owned());
        self
    }

    /// As [`Self::in_file`], for a path that ends in a slash.
    pub(crate) fn in_folder(self, path: &str) -> Self {
        self.in_file(path.strip_suffix('/').filter(|path| !path.ends_with('/')).unwrap_or(path))
    }

    /// Puts the place before the problem.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.problem = format!("{place}: {}", self.problem);
        self
    }

    /// A fault that no art tool would write.
    pub(crate) fn damaged(problem: impl Into<String>) -> Self {
        Self::new(problem, "Save or export the sheet again from the art tool")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}: ")?;
        }
        write!(f, "{}. {}.", self.problem, self.fix)
    }
}

impl std::error::Error for Error {}
