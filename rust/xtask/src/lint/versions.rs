//! Checks what the addon asks of the engine by name against the interface of each Godot version that it supports.
//!
//! Typed calls from Rust need no check, as they are compiled against the oldest interface. That leaves the addon's
//! scripts, the extension's strings, and its raw methods. Types are not inferred: a word counts as a use of each member
//! of that name, in every class that the code names or can be handed. What is valid in the version that the tests run on
//! must then be valid in the others.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, ensure};
use gdextension_api::{version_4_4, version_4_5, version_4_6, version_4_7};
use proc_macro2::{TokenStream, TokenTree};
use regex::Regex;

use super::interface::Interface;
use crate::files::{self, ADDON};

/// Members that some version lacks, and which share only their name with a word of the code.
const UNRELATED: [&str; 1] = ["FileAccess.get_size"];

/// Each word, with the numbers of arguments that it is called with.
type Words = BTreeMap<String, BTreeSet<usize>>;

pub fn check() -> Result<()> {
    let tested = Interface::parse(&version_4_6::load_extension_api_json())?;
    let scripts = sources(ADDON, ".gd")?;
    let rust = sources("rust/extension/src", ".rs")?;
    let mut words = script_words(&scripts);
    for word in rust_words(rust.parse().map_err(|error| anyhow!("{error}"))?, &tested) {
        words.entry(word).or_default();
    }
    let raw_methods = raw_methods(&rust)?;
    let mut faults = Vec::new();
    for (version, json) in [
        ("4.4", version_4_4::load_extension_api_json()),
        ("4.5", version_4_5::load_extension_api_json()),
        ("4.6", version_4_6::load_extension_api_json()),
        ("4.7", version_4_7::load_extension_api_json()),
    ] {
        let interface = Interface::parse(&json)?;
        let mut lacking = lacking(&words, &tested, &interface);
        lacking.retain(|member| !UNRELATED.contains(&member.as_str()));
        for (class, method, hash) in &raw_methods {
            if !interface.member(class, method).is_some_and(|member| member.hashes.contains(hash)) {
                lacking.push(format!("{class}.{method} with the hash {hash}"));
            }
        }
        faults.extend(lacking.iter().map(|member| format!("Godot {version} has no {member}")));
    }
    ensure!(faults.is_empty(), "{}\nIf the addon does not use one, list it in {}", faults.join("\n"), file!());
    Ok(())
}

fn sources(folder: &str, extension: &str) -> Result<String> {
    let all = files::list(&files::repo(folder));
    all.iter().filter(|(name, _)| name.ends_with(extension)).map(|(_, path)| files::read(path)).collect()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are constants")
}

/// The identifiers of GDScript code, and the strings that are one word.
fn script_words(code: &str) -> Words {
    let token = pattern(r#"#.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S"#);
    let tokens: Vec<_> =
        token.find_iter(code).map(|token| token.as_str()).filter(|token| !token.starts_with('#')).collect();
    let mut words = Words::new();
    for (at, token) in tokens.iter().enumerate() {
        let calls = words.entry(token.trim_matches('"').to_owned()).or_default();
        if tokens.get(at + 1) == Some(&"(") {
            calls.insert(count_arguments(&tokens[at + 2..]));
        }
    }
    words
}

/// `tokens` begin after a call's opening bracket.
fn count_arguments(tokens: &[&str]) -> usize {
    let (mut depth, mut count, mut starts_one) = (0, 0, true);
    for &token in tokens {
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        count += usize::from(starts_one);
        starts_one = token == "," && depth == 0;
    }
    count
}

/// The strings of Rust code, and the engine's classes that it names.
fn rust_words(code: TokenStream, tested: &Interface) -> Vec<String> {
    let words = |token| match token {
        TokenTree::Group(group) => rust_words(group.stream(), tested),
        TokenTree::Ident(name) if tested.classes.contains_key(&name.to_string()) => vec![name.to_string()],
        TokenTree::Literal(text) => vec![text.to_string().trim_matches('"').to_owned()],
        _ => Vec::new(),
    };
    code.into_iter().flat_map(words).collect()
}

/// The class, name and hash of each method that is called through a `RawMethod`.
fn raw_methods(code: &str) -> Result<Vec<(String, String, u64)>> {
    let mut methods = Vec::new();
    for call in pattern(r#"RawMethod::find\("(\w+)", "(\w+)", (\w+)\)"#).captures_iter(code) {
        let constant = pattern(&format!(r"const {}: i64 = (\w+);", &call[3])).captures(code);
        let hash = constant.as_ref().map_or(&call[3], |constant| &constant[1]);
        methods.push((call[1].to_owned(), call[2].to_owned(), hash.replace('_', "").parse()?));
    }
    ensure!(methods.len() == code.matches("RawMethod::find(").count(), "give RawMethod::find literals or constants");
    Ok(methods)
}

/// The classes and members that the words could mean in `tested`, and that `other` lacks.
fn lacking(words: &Words, tested: &Interface, other: &Interface) -> Vec<String> {
    let mut lacking = Vec::new();
    for class in tested.reachable(&|word| words.contains_key(word)) {
        if !other.classes.contains_key(class) {
            lacking.extend(words.contains_key(class).then(|| class.to_owned()));
            continue;
        }
        for (name, member) in &tested.classes[class].members {
            let Some(calls) = words.get(name) else { continue };
            match other.member(class, name) {
                None => lacking.push(format!("{class}.{name}")),
                Some(theirs) => {
                    let refused =
                        calls.iter().filter(|n| member.arguments.contains(n) && !theirs.arguments.contains(n));
                    lacking.extend(refused.map(|count| format!("{class}.{name} with {count} argument(s)")));
                }
            }
        }
    }
    lacking
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_came_after_a_version_is_found() -> Result<()> {
        let tested = Interface::parse(&version_4_6::load_extension_api_json())?;
        let oldest = Interface::parse(&version_4_4::load_extension_api_json())?;
        let found = |code| lacking(&script_words(code), &tested, &oldest);
        assert_eq!(found("EditorInterface.close_scene()"), ["EditorInterface.close_scene"]);
        assert_eq!(found("var log: Logger"), ["Logger"]);
        assert_eq!(found("extends Node\nget_tree().scene_changed.connect(f)"), ["SceneTree.scene_changed"]);
        assert_eq!(
            found("TileMapLayer.new().set(&\"physics_quadrant_size\", 4)"),
            ["TileMapLayer.physics_quadrant_size"]
        );
        assert_eq!(found("Label.new().get_viewport() # close_scene, Logger"), [""; 0]);
        assert_eq!(found("ItemList.new().add_item(str(a, b))"), [""; 0]);
        assert_eq!(found("RichTextLabel.new().push_underline(Color(1, 0, 0))").len(), 1);
        Ok(())
    }
}
