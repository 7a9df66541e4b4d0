//! One Godot version's classes and members, from its `extension_api.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The class that holds the global functions and enums.
const GLOBAL: &str = "@GlobalScope";

/// The file's classes, members and arguments have few enough fields between them to be read as one type.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Entry {
    name: String,
    inherits: String,
    #[serde(rename = "type", alias = "return_type")]
    type_name: String,
    return_value: Option<Box<Entry>>,
    default_value: Option<IgnoredAny>,
    is_vararg: bool,
    hash: u64,
    hash_compatibility: Vec<u64>,
    arguments: Vec<Entry>,
    classes: Vec<Entry>,
    builtin_classes: Vec<Entry>,
    #[serde(alias = "utility_functions")]
    methods: Vec<Entry>,
    #[serde(alias = "members")]
    properties: Vec<Entry>,
    signals: Vec<Entry>,
    constants: Vec<Entry>,
    #[serde(alias = "global_enums")]
    enums: Vec<Entry>,
    values: Vec<Entry>,
}

pub struct Member {
    /// How many it takes.
    pub arguments: RangeInclusive<usize>,
    /// Those by which a method can be found.
    pub hashes: Vec<u64>,
    /// Of what it gives or takes.
    types: Vec<String>,
}

pub struct Class {
    pub members: BTreeMap<String, Member>,
    parent: String,
    /// A script can use it without naming it.
    is_implicit: bool,
}

pub struct Interface {
    pub classes: BTreeMap<String, Class>,
}

impl Member {
    fn of(entry: &Entry) -> Self {
        let least = entry.arguments.iter().filter(|argument| argument.default_value.is_none()).count();
        let typed = entry.arguments.iter().chain(entry.return_value.as_deref()).chain([entry]);
        Self {
            arguments: least..=if entry.is_vararg { usize::MAX } else { entry.arguments.len() },
            hashes: [&[entry.hash], &entry.hash_compatibility[..]].concat(),
            types: typed.map(|typed| typed.type_name.trim_start_matches("typedarray::").to_owned()).collect(),
        }
    }
}

impl Class {
    fn of(entry: &Entry, is_implicit: bool) -> Self {
        let lists = [&entry.properties, &entry.signals, &entry.constants, &entry.enums, &entry.methods];
        let all = lists.into_iter().chain(entry.enums.iter().map(|named| &named.values)).flatten();
        let members = all.map(|member| (member.name.clone(), Member::of(member))).collect();
        Self { members, parent: entry.inherits.clone(), is_implicit }
    }
}

impl Interface {
    pub fn parse(json: &str) -> Result<Self> {
        let root: Entry = serde_json::from_str(json)?;
        let mut classes = BTreeMap::from([(GLOBAL.to_owned(), Class::of(&root, true))]);
        classes.extend(root.builtin_classes.iter().map(|class| (class.name.clone(), Class::of(class, true))));
        classes.extend(root.classes.iter().map(|class| (class.name.clone(), Class::of(class, false))));
        Ok(Self { classes })
    }

    /// A class's own member, or an inherited one.
    pub fn member(&self, class: &str, name: &str) -> Option<&Member> {
        let class = self.classes.get(class)?;
        class.members.get(name).or_else(|| self.member(&class.parent, name))
    }

    /// The classes that code with these words can have an object of.
    pub fn reachable(&self, is_used: &dyn Fn(&str) -> bool) -> BTreeSet<&str> {
        let named = self.classes.iter().filter(|(name, class)| class.is_implicit || is_used(name));
        let mut open: Vec<&str> = named.map(|(name, _)| name.as_str()).collect();
        let mut found = BTreeSet::new();
        while let Some(name) = open.pop() {
            if let Some(class) = self.classes.get(name).filter(|_| found.insert(name)) {
                let used = class.members.iter().filter(|(name, _)| is_used(name));
                open.extend(used.flat_map(|(_, member)| &member.types).chain([&class.parent]).map(String::as_str));
            }
        }
        found
    }
}
