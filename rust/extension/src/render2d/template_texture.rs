//! The [`TemplateTable`] as a texture.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;
use throng_core::render::TemplateTable;

pub struct TemplateTexture {
    pub table: TemplateTable,
    texture: Gd<ImageTexture>,
}

impl Default for TemplateTexture {
    fn default() -> Self {
        let mut templates = Self { table: TemplateTable::default(), texture: ImageTexture::new_gd() };
        templates.upload();
        templates
    }
}

impl TemplateTexture {
    /// It stays the same when the table grows.
    pub fn rid(&self) -> Rid {
        self.texture.get_rid()
    }

    /// Uploads the table if it has changed.
    pub fn upload(&mut self) {
        let Some(words) = self.table.take_changes() else { return };
        let height = (words.len() / TemplateTable::WIDTH) as i32;
        let bytes = PackedByteArray::from(bytemuck::cast_slice::<u32, u8>(words));
        match Image::create_from_data(TemplateTable::WIDTH as i32, height, false, Format::RGBA8, &bytes) {
            Some(image) if self.texture.get_height() == height => self.texture.update(&image),
            Some(image) => self.texture.set_image(&image),
            None => {}
        }
    }
}
