//! From the package to an exported game, outside the checkout, with the project in `tests/export`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::display::{Display, Renderer};
use crate::engine::{self, Godot};
use crate::files::{self, ADDON, Scratch};
use crate::platform::Platform;
use crate::tally::Tally;
use crate::{archive, output, package, process};

pub fn run(no_build: bool, renderer: Option<Renderer>, tally: &mut Tally) -> Result<()> {
    let scratch = Scratch::new(&env::temp_dir(), "throng-export")?;
    let user = User { godot: Godot::find()?, folder: &scratch.0 };
    std::fs::create_dir_all(files::target("pictures"))?;
    tally.check("export", "a fresh clone has the same addon", || same_in_clone(&scratch.0.join("clone")));

    let zip = scratch.0.join("throng.zip");
    let host = Platform::host()?;
    package::write(&[(host, package::library(host, no_build)?)], &zip)?;

    tally.check("export", "the asset installer takes the zip, and the addon works with no restart", || {
        user.build_game(&user.empty_project("installed")?, Some(&zip))
    });
    let project = user.empty_project("unzipped")?;
    tally.check("export", "unzipped, it opens with no error, and scenes are built and saved", || {
        archive::unzip(&zip, &project)?;
        let index = files::read(&project.join(ADDON).join("licenses/README.txt"))?;
        ensure!(index.contains("\ngodot ") && index.contains("\nrayon "), "linked crates are missing from:\n{index}");
        user.build_game(&project, None)
    });
    let Some(game) = tally.check("export", "the game is exported", || user.export(&project)) else { return Ok(()) };
    for renderer in Renderer::each(renderer) {
        tally.check("export", &format!("the game draws the right pixels on {renderer}"), || user.play(&game, renderer));
    }
    Ok(())
}

/// Nothing that the package takes from the addon's folder is untracked, ignored or changed by git.
fn same_in_clone(clone: &Path) -> Result<()> {
    process::run(Command::new("git").args(["clone", "--quiet"]).arg(files::repo("")).arg(clone))?;
    let differs = |(name, path): &(String, PathBuf)| std::fs::read(clone.join(name)).ok() != std::fs::read(path).ok();
    let names: Vec<_> = files::addon().into_iter().filter(differs).map(|(name, _)| name).collect();
    ensure!(names.is_empty(), "these are not committed as they are here: {}", names.join(", "));
    Ok(())
}

/// Someone with Godot and a folder of their own.
struct User<'a> {
    godot: Godot,
    folder: &'a Path,
}

impl User<'_> {
    fn empty_project(&self, name: &str) -> Result<PathBuf> {
        let project = self.folder.join(name);
        let mut sources = files::list(&files::repo("tests/export"));
        sources.insert("driver/unthreaded_text.gd".into(), files::repo("tests/harness/editor/unthreaded_text.gd"));
        files::mirror(&sources, &project)?;
        Ok(project)
    }

    fn build_game(&self, project: &Path, install: Option<&Path>) -> Result<()> {
        let mut editor = self.godot.on(project);
        editor.args(engine::EDITOR_WINDOW).envs(install.map(|zip| ("THRONG_ZIP", zip)));
        let name = project.file_name().unwrap_or_default().to_string_lossy();
        self.watch(editor, Renderer::GlCompatibility, &name, "The editor is done.")
    }

    fn export(&self, project: &Path) -> Result<PathBuf> {
        let (editor, into) = (self.at_home(self.godot.on(project)), self.folder.join("game"));
        let faults = engine::export(editor, project, Platform::host()?, &self.godot.release_template()?, &into)?;
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        engine::exported_program(&into)
    }

    fn play(&self, game: &Path, renderer: Renderer) -> Result<()> {
        self.watch(self.godot.game(&[], game), renderer, "game", &format!("Checked a release game on {renderer}."))
    }

    /// Runs Godot in a window. It must log no fault, and come as far as printing `last_words`.
    fn watch(&self, command: Command, renderer: Renderer, picture: &str, last_words: &str) -> Result<()> {
        let mut command = self.at_home(command);
        command.env("THRONG_PICTURE", files::target(format!("pictures/export-{picture}.{renderer}.png")));
        let _display = Display::attach(&mut command, Some(renderer))?;
        let lines = output::collect_clean(command)?;
        ensure!(lines.iter().any(|line| line == last_words), "it did not print {last_words:?}:\n{}", lines.join("\n"));
        Ok(())
    }

    fn at_home(&self, command: Command) -> Command {
        engine::isolate(command, &self.folder.join("home"))
    }
}
