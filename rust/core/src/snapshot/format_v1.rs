//! Reads version 1 of the format, whose columns have no tags and come in a fixed order.
//!
//! The body is a [`Header`] in postcard's encoding, then the next id of each free slot, then each table's columns: its
//! ids, its [`UNIT_COLUMNS`], a hold timer per state, and for each layer its frames and its [`LAYER_COLUMNS`]. Each but
//! the ids and frames starts with a byte: 0 for one value that all units share, 1 for one value per unit.

use serde::Deserialize;

use super::columns::{hold_timer_tag, layer_tag};
use super::format::{Contents, Counters, Layout, RawColumns, SlotSummary, TableInfo, read_header, take};
use super::sections::Sections;
use super::{SnapshotError, require};

#[derive(Deserialize)]
struct Header {
    counters: Counters,
    slots: SlotSummary,
    chase_targets: Vec<String>,
    tables: Vec<TableInfo>,
}

/// The tag that each column has in later versions, and the size of one value in bytes.
const UNIT_COLUMNS: [(&str, u64); 31] = [
    ("spawn_index", 4),
    ("flags", 2),
    ("position", 8),
    ("velocity", 8),
    ("state", 1),
    ("heading", 1),
    ("facing", 8),
    ("health", 4),
    ("scale", 8),
    ("rotation", 4),
    ("tint", 16),
    ("custom", 4),
    ("tag", 8),
    ("move_speed", 4),
    ("radius", 4),
    ("mass", 4),
    ("attack_range", 4),
    ("team", 1),
    ("lifetime", 8),
    ("corpse_time", 8),
    ("blocked_by_obstacles", 1),
    ("corpse_age", 8),
    ("flash", 8),
    ("held", 8),
    ("triggered", 8),
    ("aim", 8),
    ("command", 12),
    ("engage_teams", 4),
    ("engage_distance", 4),
    ("target", 8),
    ("swing_time", 8),
];

const LAYER_COLUMNS: [(&str, u64); 4] = [("time_left", 8), ("flags", 2), ("speed_scale", 4), ("custom_speed", 4)];

pub(super) fn split(body: &[u8]) -> Result<Contents<'_>, SnapshotError> {
    let (header, mut rest) = read_header::<Header>(body)?;
    let free_ids = take(&mut rest, u64::from(header.slots.free_count) * 8)?;
    let mut tables = Vec::new();
    for info in header.tables {
        let columns = split_table(&info, &mut rest)?;
        tables.push((info, columns));
    }
    require(rest.is_empty(), "more bytes follow its last column")?;
    let mut sections = Sections::default();
    sections.chase_targets.0 = header.chase_targets;
    Ok(Contents { counters: header.counters, slots: header.slots, free_ids, tables, sections })
}

fn split_table<'a>(info: &TableInfo, rest: &mut &'a [u8]) -> Result<RawColumns<'a>, SnapshotError> {
    let kind = info.saved_kind()?;
    let mut columns = RawColumns::new();
    // Without a `layout`, the column's first byte gives it.
    let mut add = |tag: String, size: u64, layout: Option<Layout>| {
        let layout = match layout {
            Some(layout) => layout,
            None => match take(rest, 1)? {
                [0] => Layout::Uniform,
                [1] => Layout::PerUnit,
                _ => return Err(SnapshotError::Damaged("a column has no known layout")),
            },
        };
        let count = if layout == Layout::Uniform { 1 } else { info.units.into() };
        columns.insert(tag, (layout, take(rest, size * count)?));
        Ok(())
    };
    add("id".into(), 8, Some(Layout::PerUnit))?;
    for (tag, size) in UNIT_COLUMNS {
        add(tag.into(), size, None)?;
    }
    for state in 0..kind.state_names().count() {
        add(hold_timer_tag(state), 8, None)?;
    }
    for layer in 0..kind.layers.len() {
        add(layer_tag(layer, "frame"), 4, Some(Layout::PerUnit))?;
        for (name, size) in LAYER_COLUMNS {
            add(layer_tag(layer, name), size, None)?;
        }
    }
    Ok(columns)
}
