//! Saving and loading every baked unit.
