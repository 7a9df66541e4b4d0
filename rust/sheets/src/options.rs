//! What the user may choose when importing.

/// Names match in any letter case, and `*` in one stands for any text.
#[derive(Debug, Clone, PartialEq)]
pub struct Options {
    /// Layers and groups to leave out, by name or as `group/layer`.
    pub skip_layers: Vec<String>,
    pub pivot: Pivot,
    /// Clips that loop whatever the file says.
    pub looping: Vec<String>,
    /// Clips that play once whatever the file says. A clip named in both lists follows the longer name.
    pub once: Vec<String>,
    /// The speed of clips whose file gives none.
    pub fps: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pivot {
    FromFile,
    None,
    /// A share of each frame's untrimmed size.
    Fraction([f32; 2]),
    Pixels([f32; 2]),
}

impl Default for Options {
    fn default() -> Self {
        Self { skip_layers: Vec::new(), pivot: Pivot::FromFile, looping: Vec::new(), once: Vec::new(), fps: 10.0 }
    }
}

/// One option's names, which remembers those that matched nothing.
pub(crate) struct Patterns {
    patterns: Vec<Pattern>,
}

struct Pattern {
    written: String,
    lower: String,
    used: bool,
}

impl Patterns {
    pub fn new(names: &[String]) -> Self {
        let names = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        let pattern = |name: &str| Pattern { written: name.to_owned(), lower: name.to_lowercase(), used: false };
        Self { patterns: names.map(pattern).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// The length of the longest pattern that matches.
    pub fn best_match(&mut self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        let mut best = None;
        for pattern in self.patterns.iter_mut().filter(|pattern| matches(&pattern.lower, &name)) {
            pattern.used = true;
            best = best.max(Some(pattern.lower.chars().filter(|&c| c != '*').count()));
        }
        best
    }

    pub fn warnings<'a>(&'a self, what: &'a str) -> impl Iterator<Item = String> + 'a {
        self.patterns.iter().filter(|pattern| !pattern.used).map(move |pattern| {
            format!("no {what} is named \"{}\". Correct or remove the name in the import options.", pattern.written)
        })
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1))).is_some()
}
