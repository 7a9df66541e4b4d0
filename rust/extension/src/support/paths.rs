//! Paths in the engine's file system.

pub const PROJECT: &str = "res://";

/// Whether `path` starts in the project and cannot lead out of it, on any platform.
pub fn is_in_project(path: &str) -> bool {
    let stays_inside = |rest: &str| !rest.contains("://") && rest.split(['/', '\\']).all(|part| part.trim() != "..");
    path.strip_prefix(PROJECT).is_some_and(stays_inside) && !path.contains(char::is_control)
}
