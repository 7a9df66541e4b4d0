//! Gives Godot somewhere to draw.

use std::env;
use std::fmt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use crate::process::{self, Watched};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Renderer {
    #[value(alias = "gl")]
    GlCompatibility,
    Mobile,
    ForwardPlus,
}

impl Renderer {
    /// The chosen renderer, or all of them.
    pub fn each(chosen: Option<Self>) -> Vec<Self> {
        chosen.map_or(Self::value_variants().to_vec(), |one| vec![one])
    }
}

impl fmt::Display for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// Whether this machine has a screen.
pub fn has_screen() -> bool {
    !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var(name).is_ok_and(|v| !v.is_empty()))
}

/// A display that lasts until this is dropped.
pub struct Display {
    _server: Option<Watched>,
}

impl Display {
    /// Points `godot` at a new virtual display, or at the screen where there is one and Xvfb is not installed.
    pub fn attach(godot: &mut Command, renderer: Option<Renderer>) -> Result<Self> {
        godot.args(["--audio-driver", "Dummy"]);
        if let Some(renderer) = renderer {
            godot.args(["--rendering-method", &renderer.to_string()]);
        }
        if !cfg!(target_os = "linux") || which::which("Xvfb").is_err() {
            if has_screen() {
                return Ok(Self { _server: None });
            }
            process::install(&["xvfb"]).context("there is no display")?;
        }
        // With -terminate the server goes by itself soon after Godot does, even if this process is killed.
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-terminate", "60"]);
        let mut server = Watched::start(xvfb, Duration::from_secs(60))?;
        let mut said = String::new();
        while let Some(line) = server.next_line()? {
            if line.parse::<u32>().is_ok() {
                godot.env("DISPLAY", format!(":{line}")).env_remove("WAYLAND_DISPLAY");
                return Ok(Self { _server: Some(server) });
            }
            said += &format!("\n{line}");
        }
        bail!("Xvfb did not start:{said}")
    }
}
