//! Throng core.
