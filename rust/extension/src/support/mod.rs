//! What every other folder builds on: conversion, validation, and watching resources.

pub mod checks;
pub mod convert;
pub mod field_value;
pub mod paths;
pub mod watcher;
