//! Reads the names in a script's dictionaries, and quotes values for errors.

use godot::prelude::*;

pub fn text(value: &Variant) -> Option<String> {
    matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME).then(|| value.to_string())
}

pub fn shown(value: &Variant) -> String {
    text(value).map_or_else(|| format!("{:.60}", value.to_string()), |text| format!("\"{text:.60}\""))
}
