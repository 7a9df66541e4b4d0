//! A private copy of the test or benchmark project, with the addon, its library and the demo in it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cases::{self, Case};
use crate::engine::{self, Godot};
use crate::files::{self, Listing, Scratch};
use crate::output;
use crate::platform::Platform;

#[derive(clap::Args)]
#[group(id = "staging")]
pub struct Options {
    /// Use the last library that was built, and do not run cargo
    #[arg(long)]
    pub no_build: bool,
    /// Keep the staged project in target/stage/NAME, so that the next run imports only what changed
    #[arg(long, value_name = "NAME")]
    stage: Option<String>,
}

/// The files of `tests` or `bench` as they are staged. Of the case files, only those of `cases` are among them.
pub fn sources(project: &str, library: &Path, cases: &[Case]) -> Result<Listing> {
    let mut sources = files::list(&files::repo("godot_project"));
    sources.retain(|name, _| !name.starts_with("addons/") && name != "export_presets.cfg");
    let own = files::list(&files::repo(project))
        .into_iter()
        .filter(|(name, _)| !name.starts_with("export/") && !name.starts_with("addons/"));
    sources.extend(own.filter(|(name, _)| !cases::is_case_file(name) || cases.iter().any(|case| case.file == *name)));
    sources.extend(files::addon());
    sources.insert("harness/plan.gd".into(), files::repo("tests/harness/plan.gd"));
    sources.insert(Platform::host()?.library_path(), library.into());
    Ok(sources)
}

pub struct Stage<'a> {
    godot: &'a Godot,
    folder: PathBuf,
    sources: Listing,
    _lock: File,
    _scratch: Option<Scratch>,
}

impl<'a> Stage<'a> {
    /// `purpose` tells apart the stages of one run.
    pub fn new(godot: &'a Godot, options: &Options, purpose: &str, sources: Listing) -> Result<Self> {
        let (folder, scratch) = match &options.stage {
            Some(name) => {
                let plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
                ensure!(plain && !name.is_empty(), "a stage's name is letters, digits, - and _, unlike {name:?}");
                (files::target("stage").join(name).join(purpose), None)
            }
            None => {
                let scratch = Scratch::new(&files::target("stage"), purpose)?;
                (scratch.0.clone(), Some(scratch))
            }
        };
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let stage = Self { godot, folder, sources, _lock: lock, _scratch: scratch };
        files::mirror(&stage.sources, &stage.project())?;
        engine::register_extensions(&stage.project())?;
        Ok(stage)
    }

    pub fn project(&self) -> PathBuf {
        self.folder.join("project")
    }

    /// A place for a file that is no part of the project.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The editor binary on the staged project.
    pub fn command(&self) -> Command {
        engine::isolate(self.godot.on(&self.project()), &self.path("home"))
    }

    /// The game that [`Self::export`] made, after the words of `launcher`.
    pub fn exported(&self, launcher: &[String]) -> Result<Command> {
        let game = self.godot.game(launcher, &engine::exported_program(&self.path("game"))?);
        Ok(engine::isolate(game, &self.path("home")))
    }

    /// Imports the project, unless nothing that the editor keeps track of has changed. Gives the faults it printed.
    pub fn import(&self) -> Result<Vec<String>> {
        let describe = |(name, path): (&String, &PathBuf)| {
            if name.ends_with(".gd") {
                let source = files::read(path).ok().filter(|source| source.contains("class_name "))?;
                let header =
                    source.lines().filter(|line| line.starts_with("class_name") || line.starts_with("extends"));
                return Some(format!("{name} {:?}\n", header.collect::<Vec<_>>()));
            }
            (!name.contains("/bin/")).then(|| format!("{name} {:?}\n", files::stamp(path)))
        };
        self.unless_done("imported", self.sources.iter().filter_map(describe).collect(), || {
            let mut command = self.command();
            command.args(["--headless", "--import"]);
            Ok(output::faults(&output::collect(command)?))
        })
    }

    /// Exports the project with the release template, unless nothing has changed. Gives the faults it printed.
    pub fn export(&self) -> Result<Vec<String>> {
        self.export_for(Platform::host()?, &self.godot.release_template()?)
    }

    /// As [`Self::export`], for any platform.
    pub fn export_for(&self, platform: Platform, template: &Path) -> Result<Vec<String>> {
        let state = self.sources.iter().map(|(name, path)| format!("{name} {:?}\n", files::stamp(path))).collect();
        self.unless_done("exported", state, || {
            engine::export(self.command(), &self.project(), platform, template, &self.path("game"))
        })
    }

    fn unless_done(&self, step: &str, state: String, work: impl Fn() -> Result<Vec<String>>) -> Result<Vec<String>> {
        let (record, state) = (self.path(step), state + &self.godot.version);
        if files::read(&record).is_ok_and(|recorded| recorded == state) {
            return Ok(Vec::new());
        }
        let _ = fs::remove_file(&record);
        let faults = work()?;
        if faults.is_empty() {
            files::write(&record, state)?;
        }
        Ok(faults)
    }
}
