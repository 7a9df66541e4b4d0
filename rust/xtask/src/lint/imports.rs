//! Checks that the folders of a crate import one way.

use anyhow::{Result, anyhow, ensure};
use proc_macro2::{TokenStream, TokenTree};

use crate::files;

/// Each crate's top-level modules, lowest first. A module may use only those listed before it.
const CRATES: [(&str, &str); 2] = [
    ("rust/core/src", "base clip kind storage events spatial nav animation steering combat snapshot render sim"),
    (
        "rust/extension/src",
        "support frames atlas node_sync runtime render2d context binding bake classes import editor",
    ),
];

pub fn check() -> Result<()> {
    let mut faults = Vec::new();
    for (root, order) in CRATES {
        let order: Vec<&str> = order.split(' ').collect();
        for (name, path) in files::list(&files::repo(root)) {
            if name.ends_with(".rs") && name != "lib.rs" {
                let found = faults_in(&name, &files::read(&path)?, &order)?;
                faults.extend(found.iter().map(|fault| format!("{root}/{name}: {fault}")));
            }
        }
    }
    faults.dedup();
    ensure!(faults.is_empty(), "{}\nThe order of the folders is in {}", faults.join("\n"), file!());
    Ok(())
}

/// `name` is the file's path below `src`.
fn faults_in(name: &str, source: &str, order: &[&str]) -> Result<Vec<String>> {
    let module: Vec<&str> = name.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
    let Some(rank) = order.iter().position(|&listed| listed == module[0]) else {
        return Ok(vec![format!("`{}` has no place in the order", module[0])]);
    };
    let mut used = Vec::new();
    find_root_names(source.parse().map_err(|error| anyhow!("{name}: {error}"))?, module.len(), &mut used);
    used.retain(|name| !order[..=rank].contains(&name.as_str()));
    Ok(used.iter().map(|name| format!("uses `crate::{name}`, which is not below `{}`", module[0])).collect())
}

/// Adds every name that is reached through the crate's root, by `crate` or by `depth` times `super`. Test modules are
/// left out, as a unit test may build its input with any part of the crate.
fn find_root_names(tokens: TokenStream, depth: usize, used: &mut Vec<String>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |at: usize, word: &str| matches!(tokens.get(at), Some(TokenTree::Ident(ident)) if ident == word);
    let is_colon = |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(mark)) if mark.as_char() == ':');
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && is(at - 2, "mod");
            if !(is_module && is(at - 1, "tests")) {
                find_root_names(group.stream(), depth + usize::from(is_module), used);
            }
        }
        let supers = (0..).take_while(|step| is(at + 3 * step, "super")).count();
        let steps = if is(at, "crate") { 1 } else { supers };
        if (is(at, "crate") || supers == depth) && is_colon(at + 3 * steps - 1) {
            match tokens.get(at + 3 * steps) {
                Some(TokenTree::Group(list)) => used.extend(first_names(list.stream())),
                name => used.extend(name.map(TokenTree::to_string)),
            }
        }
    }
}

/// The first name of each path in a list such as `a::b, c::{d, e}`.
fn first_names(list: TokenStream) -> Vec<String> {
    let tokens: Vec<String> = list.into_iter().map(|token| token.to_string()).collect();
    tokens.split(|token| token == ",").filter_map(|path| path.first().cloned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(name: &str, source: &str) -> usize {
        faults_in(name, source, &["low", "middle", "high"]).unwrap().len()
    }

    #[test]
    fn every_way_to_reach_a_higher_folder_is_a_fault() {
        assert_eq!(count("middle/a.rs", "use crate::high::Thing;"), 1);
        assert_eq!(count("middle/a.rs", "use crate::{low::A, high::{B, C}, Reexported};"), 2);
        assert_eq!(count("middle/a.rs", "fn f() { super::super::high::g() }"), 1);
        assert_eq!(count("middle/mod.rs", "use super::high;"), 1);
        assert_eq!(count("unlisted.rs", ""), 1);
    }

    #[test]
    fn lower_folders_comments_and_tests_are_allowed() {
        assert_eq!(count("middle/a.rs", "use crate::{low::A, middle::B}; use super::C; pub(crate) fn f() {}"), 0);
        assert_eq!(count("middle/a.rs", "/// See [`crate::high`].\nfn f() {} // crate::high"), 0);
        assert_eq!(count("middle/mod.rs", "mod inner { use super::A; } mod tests { use crate::high::B; }"), 0);
    }
}
