//! What every other folder builds on: conversion, validation, walking up the tree, and watching resources.

pub mod ancestors;
pub mod checks;
pub mod connection;
pub mod convert;
pub mod device;
pub mod field_value;
pub mod node_handle;
pub mod paths;
mod thread_callable;
pub mod watcher;
