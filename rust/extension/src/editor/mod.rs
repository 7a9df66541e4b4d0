//! What only the editor needs. Its viewport tools and its conversion are scripts, in `addons/throng/editor`.

mod name_lists;
mod plugin;
