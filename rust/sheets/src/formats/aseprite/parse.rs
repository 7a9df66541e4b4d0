//! Reads the header and the chunks. Chunks of unknown types are passed over, as the format asks.

use super::blend::Mode;
use super::bytes::Bytes;
use super::document::{Cel, ColorMode, Document, Frame, Layer, TileBits, Tileset};
use super::in_frame;
use crate::draft::{Playback, Slice, TagRange};
use crate::limits::{self, Budget};
use crate::{Error, Result};

const OLD_PALETTE: u16 = 0x0004;
const OLD_SIX_BIT_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const CEL_EXTRA: u16 = 0x2006;
const TAGS: u16 = 0x2018;
const PALETTE: u16 = 0x2019;
const USER_DATA: u16 = 0x2020;
const SLICE: u16 = 0x2022;
const TILESET: u16 = 0x2023;

struct Parser<'a> {
    document: Document<'a>,
    frame: Frame<'a>,
    layers_have_opacity: bool,
    has_new_palette: bool,
    /// Whether user data that comes now belongs to the last cel.
    after_cel: bool,
    chunks: Budget,
}

pub fn document(bytes: &[u8]) -> Result<Document<'_>> {
    let mut file = Bytes(bytes);
    let mut header = Bytes(file.take(128).map_err(|error| error.at("header"))?);
    header.take(6)?;
    let (frames, size, depth, flags, speed) =
        (header.u16()?, header.size()?, header.u16()?, header.u32()?, header.u16()?);
    header.take(8)?;
    let color_mode = match depth {
        32 => ColorMode::Rgba,
        16 => ColorMode::Grey,
        8 => ColorMode::Indexed { transparent: header.u8()? },
        _ => return Err(Error::damaged(format!("header: the color depth is {depth}, and must be 8, 16 or 32"))),
    };
    if size.contains(&0) {
        return Err(Error::damaged("header: the canvas has no size"));
    }
    limits::check_size(size).map_err(|error| error.at("canvas"))?;

    let mut parser = Parser {
        document: Document { size, color_mode, composes_groups: flags & 2 != 0, ..Document::default() },
        frame: Frame::default(),
        layers_have_opacity: flags & 1 != 0,
        has_new_palette: false,
        after_cel: false,
        chunks: Budget::new(limits::PARTS, "chunks"),
    };
    for index in 0..frames {
        file.block().and_then(|frame| parser.frame(frame, speed)).map_err(|error| in_frame(error, index.into()))?;
    }
    Ok(parser.document)
}

impl<'a> Parser<'a> {
    fn frame(&mut self, mut bytes: Bytes<'a>, speed: u16) -> Result<()> {
        if bytes.u16()? != 0xF1FA {
            return Err(Error::damaged("its header is damaged"));
        }
        let (old_count, millis, _, count) = (bytes.u16()?, bytes.u16()?, bytes.u16()?, bytes.u32()?);
        self.frame.millis = if millis == 0 { speed } else { millis };
        self.after_cel = false;
        for _ in 0..if count == 0 { old_count.into() } else { count } {
            self.chunks.spend(1)?;
            let mut chunk = bytes.block()?;
            let kind = chunk.u16()?;
            self.chunk(kind, chunk)?;
            self.after_cel = kind == CEL || (kind == CEL_EXTRA && self.after_cel);
        }
        self.frame.cels.sort_by_key(|cel| cel.layer);
        self.document.frames.push(std::mem::take(&mut self.frame));
        Ok(())
    }

    fn chunk(&mut self, kind: u16, mut bytes: Bytes<'a>) -> Result<()> {
        match kind {
            OLD_PALETTE | OLD_SIX_BIT_PALETTE if !self.has_new_palette => {
                self.old_palette(bytes, kind == OLD_SIX_BIT_PALETTE)
            }
            PALETTE => self.palette(bytes),
            LAYER => self.layer(bytes),
            CEL => self.cel(bytes),
            TAGS => self.tags(bytes),
            SLICE => self.slice(bytes),
            TILESET => self.tileset(bytes),
            USER_DATA if self.after_cel => {
                if let (1, Some(cel)) = (bytes.u32()? & 1, self.frame.cels.last_mut()) {
                    cel.text = bytes.raw_string()?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// A pixel is one byte, so later entries cannot be used.
    fn set_colour(&mut self, index: u64, color: [u8; 4]) {
        self.frame.palette.extend(u8::try_from(index).ok().map(|index| (index, color)));
    }

    fn old_palette(&mut self, mut bytes: Bytes, six_bits: bool) -> Result<()> {
        let mut index = 0;
        for _ in 0..bytes.u16()? {
            index += u64::from(bytes.u8()?);
            // A count of 0 means 256.
            for _ in 0..=bytes.u8()?.wrapping_sub(1) {
                let [r, g, b] = bytes.array()?.map(|c| if six_bits { (c << 2) | ((c & 63) >> 4) } else { c });
                self.set_colour(index, [r, g, b, 255]);
                index += 1;
            }
        }
        Ok(())
    }

    fn palette(&mut self, mut bytes: Bytes) -> Result<()> {
        self.has_new_palette = true;
        let (_, first, last) = (bytes.u32()?, bytes.u32()?, bytes.u32()?);
        bytes.take(8)?;
        for index in first..=last.min(255) {
            let has_name = bytes.u16()? & 1 != 0;
            self.set_colour(index.into(), bytes.array()?);
            if has_name {
                bytes.raw_string()?;
            }
        }
        Ok(())
    }

    fn layer(&mut self, mut bytes: Bytes) -> Result<()> {
        let (flags, kind, level, _) = (bytes.u16()?, bytes.u16()?, usize::from(bytes.u16()?), bytes.size()?);
        let (mode, opacity) = (bytes.u16()?, bytes.u8()?);
        bytes.take(3)?;
        let name = bytes.string()?;
        let layers = &self.document.layers;
        limits::check(layers.len() as u64 + 1, limits::LAYERS, "layers")?;
        limits::check(level as u64, limits::NESTING, "levels of layer groups")?;
        limits::check(name.len() as u64, limits::NAME_BYTES, "bytes in a layer's name")?;

        let before = layers.len().checked_sub(1);
        let parent = before.and_then(|last| self.document.ancestors(last).find(|&layer| layers[layer].depth < level));
        let below = before.and_then(|last| self.document.ancestors(last).find(|&layer| layers[layer].parent == parent));
        let is_background = flags & 8 != 0;
        let blends = !is_background && (kind != 1 || self.document.composes_groups);
        let mode = Mode::from_number(if blends { mode } else { 0 }).ok_or_else(|| {
            Error::new(format!("layer \"{name}\" has the unknown blend mode {mode}"), "Give it another mode")
        })?;
        let layer = Layer {
            parent,
            depth: parent.map_or(0, |parent| layers[parent].depth + 1),
            rank: below.map_or(0, |below| layers[below].rank + 1),
            shown: flags & 1 != 0 && flags & 64 == 0 && parent.is_none_or(|parent| layers[parent].shown),
            is_background,
            mode,
            opacity: if blends && (kind == 1 || self.layers_have_opacity) { opacity } else { 255 },
            tileset: if kind == 2 { Some(bytes.u32()?) } else { None },
            name,
        };
        self.document.layers.push(layer);
        Ok(())
    }

    fn cel(&mut self, mut bytes: Bytes<'a>) -> Result<()> {
        let layer = usize::from(bytes.u16()?);
        let at = [bytes.i16()?.into(), bytes.i16()?.into()];
        let (opacity, kind, z_index) = (bytes.u8()?, bytes.u16()?, bytes.i16()?.into());
        bytes.take(5)?;
        if layer >= self.document.layers.len() {
            return Err(Error::damaged(format!("a cel is on layer {layer}, which does not exist")));
        }
        let cel = match kind {
            1 => Cel { at, opacity, z_index, is_link: true, ..self.linked(layer, bytes.u16()?.into())? },
            0 | 2 | 3 => {
                let size = bytes.size()?;
                let tiles = if kind == 3 { Some(tile_bits(&mut bytes)?) } else { None };
                let (data, compressed) = (bytes.0, kind != 0);
                Cel { layer, at, opacity, z_index, size, data, compressed, tiles, is_link: false, text: &[] }
            }
            _ => {
                let problem =
                    format!("layer \"{}\" has a cel of unknown type {kind}", self.document.layers[layer].name);
                return Err(Error::new(problem, "Export the sprite as a sheet with JSON data"));
            }
        };
        self.frame.cels.push(cel);
        Ok(())
    }

    fn linked(&self, layer: usize, frame: usize) -> Result<Cel<'a>> {
        let cels = self.document.frames.get(frame).map_or(&[][..], |frame| &frame.cels);
        cels.binary_search_by_key(&layer, |cel| cel.layer).map(|found| cels[found]).map_err(|_| {
            let name = &self.document.layers[layer].name;
            Error::damaged(format!("layer \"{name}\" links to frame {}, where it has no earlier cel", frame + 1))
        })
    }

    fn tags(&mut self, mut bytes: Bytes) -> Result<()> {
        let count = bytes.u16()?;
        limits::check(self.document.tags.len() as u64 + u64::from(count), limits::FRAMES, "clips")?;
        bytes.take(8)?;
        for _ in 0..count {
            let (from, to, direction, repeat) = (bytes.u16()?.into(), bytes.u16()?.into(), bytes.u8()?, bytes.u16()?);
            bytes.take(10)?;
            let (reverse, ping_pong) = (matches!(direction, 1 | 3), matches!(direction, 2 | 3));
            let playback = Playback { reverse, ping_pong, repeat: repeat.into() };
            self.document.tags.push(TagRange { name: bytes.string()?, from, to, playback });
        }
        Ok(())
    }

    fn slice(&mut self, mut bytes: Bytes) -> Result<()> {
        let (count, flags, _, name) = (bytes.u32()?, bytes.u32()?, bytes.u32()?, bytes.string()?);
        if flags & 2 == 0 {
            return Ok(());
        }
        let mut keys = Vec::new();
        for _ in 0..count {
            let (frame, x, y, width, height) = (bytes.u32()?, bytes.i32()?, bytes.i32()?, bytes.u32()?, bytes.u32()?);
            bytes.take(if flags & 1 != 0 { 16 } else { 0 })?;
            let pivot = [x as f32 + bytes.i32()? as f32, y as f32 + bytes.i32()? as f32];
            if width > 0 && height > 0 {
                keys.push((frame as usize, pivot));
            }
        }
        self.document.slices.push(Slice { name, keys });
        Ok(())
    }

    fn tileset(&mut self, mut bytes: Bytes<'a>) -> Result<()> {
        let (id, flags, count, tile_size) = (bytes.u32()?, bytes.u32()?, bytes.u32()?, bytes.size()?);
        bytes.take(16)?;
        bytes.raw_string()?;
        bytes.take(if flags & 1 != 0 { 8 } else { 0 })?;
        let data =
            if flags & 2 != 0 { Some(bytes.u32().and_then(|length| bytes.take(length as usize))?) } else { None };
        self.document.tilesets.insert(id, Tileset { tile_size, count, zero_is_empty: flags & 4 != 0, data });
        Ok(())
    }
}

fn tile_bits(bytes: &mut Bytes) -> Result<TileBits> {
    let bits = bytes.u16()?;
    if !matches!(bits, 8 | 16 | 32) {
        return Err(Error::damaged(format!("a tilemap has {bits} bits a tile, and must have 8, 16 or 32")));
    }
    let (id, flip_x, flip_y, flip_diagonal) = (bytes.u32()?, bytes.u32()?, bytes.u32()?, bytes.u32()?);
    bytes.take(10)?;
    Ok(TileBits { bytes: usize::from(bits / 8), id, flip_x, flip_y, flip_diagonal })
}
