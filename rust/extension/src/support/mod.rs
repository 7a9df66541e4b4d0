//! What every other folder builds on: conversion, validation, and watching resources.

pub mod changes;
pub mod checks;
pub mod convert;
pub mod paths;
