//! `cargo xtask demo`.

use anyhow::{Result, ensure};

use crate::cargo::{self, Profile};
use crate::display::{self, Display, Renderer};
use crate::engine::{self, Godot};
use crate::platform::Platform;
use crate::{files, output, process};

#[derive(clap::Args)]
pub struct Options {
    /// Use the last library that was built, and do not run cargo
    #[arg(long)]
    no_build: bool,
    /// Use the checked dev build, which is slower
    #[arg(long)]
    checked: bool,
    /// Open the project in the editor
    #[arg(long)]
    editor: bool,
    /// Start with this scene, such as res://examples/NAME.tscn
    #[arg(long)]
    scene: Option<String>,
    /// Use this renderer, and not the project's own
    #[arg(long, short)]
    renderer: Option<Renderer>,
    /// Passed on to the demo
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let library = cargo::library(if options.checked { Profile::Dev } else { Profile::Release }, options.no_build)?;
    let godot = Godot::find()?;
    let project = files::repo("godot_project");
    let mut addon = files::addon();
    addon.insert(Platform::host()?.library_path(), library);
    let addon = addon.into_iter().map(|(name, path)| (name[files::ADDON.len() + 1..].to_owned(), path)).collect();
    files::mirror(&addon, &project.join(files::ADDON))?;
    engine::register_extensions(&project)?;

    let mut import = godot.on(&project);
    import.args(["--headless", "--import"]);
    output::faults(&output::collect(import)?).iter().for_each(|fault| eprintln!("{fault}"));

    let mut demo = godot.on(&project);
    demo.args(options.editor.then_some("--editor")).args(&options.scene);
    demo.args(options.renderer.iter().flat_map(|renderer| ["--rendering-method".to_owned(), renderer.to_string()]));
    if display::has_screen() {
        return process::run(demo.arg("--").args(&options.arguments));
    }
    ensure!(!options.editor, "there is no display to open the editor on");
    let _display = Display::attach(&mut demo, None)?;
    demo.arg("--").args(&options.arguments);
    let named = options.arguments.iter().skip_while(|argument| *argument != "--screenshot").nth(1);
    let screenshot = named.map_or_else(|| files::target("pictures/demo.png"), |path| project.join(path));
    if named.is_none() {
        std::fs::create_dir_all(files::target("pictures"))?;
        let _ = std::fs::remove_file(&screenshot);
        demo.arg("--screenshot").arg(&screenshot);
    }
    println!("There is no display, so the demo runs on a virtual one, with a software renderer.");
    let lines = output::collect(demo)?;
    output::prints(&lines).for_each(|line| println!("{line}"));
    let faults = output::faults(&lines);
    ensure!(faults.is_empty(), "the demo logged errors:\n{}", faults.join("\n"));
    ensure!(screenshot.exists(), "the demo saved no {}", screenshot.display());
    println!("Screenshot: {}", screenshot.display());
    Ok(())
}
