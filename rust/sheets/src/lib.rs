//! Throng sheets.
