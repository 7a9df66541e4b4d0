//! What the vector code gains: the core's frame, built as usual and built with the compiler's vectorisers off.

use anyhow::Result;

use super::table::{Kind, Row};
use crate::{cargo, files, process};

pub const NAME: &str = "vectors";

fn frame_time(folder: &str, rustflags: &str) -> Result<f64> {
    let mut command =
        cargo::command(&["run", "--quiet", "--release", "--package", "throng-core", "--example", "frame_time"]);
    command.env("CARGO_TARGET_DIR", files::target(folder)).env("RUSTFLAGS", rustflags);
    Ok(process::read(&mut command)?.parse()?)
}

pub fn measure() -> Result<Row> {
    let baseline = frame_time("vectors/off", "-C no-vectorize-loops -C no-vectorize-slp")?;
    Ok(Row {
        title: "stepping and packing 100,000 outside Godot: vectorised, beside not".into(),
        ours: frame_time("vectors/on", "")?,
        target: Some(1.0),
        kind: Kind::Faster { baseline, chart_baseline: String::new() },
    })
}
