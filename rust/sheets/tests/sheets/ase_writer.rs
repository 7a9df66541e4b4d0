//! Writes `.aseprite` files, chunk by chunk.

use miniz_oxide::deflate::compress_to_vec_zlib;

pub const VISIBLE: u16 = 1;
pub const BACKGROUND: u16 = 8;
pub const REFERENCE: u16 = 64;

#[derive(Clone)]
pub struct Ase {
    pub size: [u16; 2],
    pub depth: u16,
    pub flags: u32,
    pub transparent: u8,
    frames: Vec<(u16, Vec<Vec<u8>>)>,
}

#[derive(Clone, Copy)]
pub struct Layer {
    pub name: &'static str,
    pub flags: u16,
    pub kind: u16,
    pub level: u16,
    pub mode: u16,
    pub opacity: u8,
}

pub const LAYER: Layer = Layer { name: "layer", flags: VISIBLE, kind: 0, level: 0, mode: 0, opacity: 255 };
pub const GROUP: Layer = Layer { name: "group", kind: 1, ..LAYER };
pub const TILEMAP: Layer = Layer { name: "tiles", kind: 2, ..LAYER };

#[derive(Clone, Copy)]
pub struct Cel {
    pub layer: u16,
    pub at: [i16; 2],
    pub size: [u16; 2],
    pub opacity: u8,
    pub z_index: i16,
}

pub const fn on(layer: u16) -> Cel {
    Cel { layer, at: [0, 0], size: [1, 1], opacity: 255, z_index: 0 }
}

pub fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn longs(longs: &[u32]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

fn block(parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [longs(&[body.len() as u32 + 4]), body].concat()
}

impl Ase {
    /// An RGBA sprite, with a first frame of 100 ms.
    pub fn new(width: u16, height: u16) -> Self {
        Self { size: [width, height], depth: 32, flags: 1, transparent: 0, frames: vec![(100, Vec::new())] }
    }

    pub fn frame(mut self, millis: u16) -> Self {
        self.frames.push((millis, Vec::new()));
        self
    }

    pub fn chunk(mut self, kind: u16, parts: &[&[u8]]) -> Self {
        self.frames.last_mut().unwrap().1.push(block(&[&words(&[kind]), &parts.concat()]));
        self
    }

    pub fn layer(self, Layer { name, flags, kind, level, mode, opacity }: Layer) -> Self {
        let tileset = if kind == 2 { &[0; 4][..] } else { &[] };
        self.chunk(0x2004, &[&words(&[flags, kind, level, 0, 0, mode]), &[opacity, 0, 0, 0], &string(name), tileset])
    }

    pub fn any_cel(self, cel: Cel, kind: u16, body: &[&[u8]]) -> Self {
        let place = words(&[cel.layer, cel.at[0] as u16, cel.at[1] as u16]);
        self.chunk(0x2005, &[&place, &[cel.opacity], &words(&[kind, cel.z_index as u16]), &[0; 5], &body.concat()])
    }

    pub fn cel(self, cel: Cel, pixels: &[u8]) -> Self {
        self.any_cel(cel, 2, &[&words(&cel.size), &compress_to_vec_zlib(pixels, 1)])
    }

    pub fn raw_cel(self, cel: Cel, pixels: &[u8]) -> Self {
        self.any_cel(cel, 0, &[&words(&cel.size), pixels])
    }

    pub fn link(self, cel: Cel, frame: u16) -> Self {
        self.any_cel(cel, 1, &[&words(&[frame])])
    }

    /// A tile's top three bits flip it in x, in y and diagonally.
    pub fn tiles(self, cel: Cel, tiles: &[u32]) -> Self {
        let masks = longs(&[0x1fff_ffff, 1 << 31, 1 << 30, 1 << 29]);
        let data = compress_to_vec_zlib(&longs(tiles), 1);
        self.any_cel(cel, 3, &[&words(&cel.size), &words(&[32]), &masks, &[0; 10], &data])
    }

    pub fn tileset(self, count: u32, size: [u16; 2], pixels: &[u8]) -> Self {
        let data = compress_to_vec_zlib(pixels, 1);
        let length = longs(&[data.len() as u32]);
        self.chunk(0x2023, &[&longs(&[0, 6, count]), &words(&size), &[0; 16], &string("set"), &length, &data])
    }

    pub fn palette(self, first: u32, colours: &[[u8; 4]]) -> Self {
        let entries: Vec<u8> = colours.iter().flat_map(|rgba| [&[1, 0][..], rgba, &string("c")].concat()).collect();
        let last = first + colours.len() as u32 - 1;
        self.chunk(0x2019, &[&longs(&[last + 1, first, last, 0, 0]), &entries])
    }

    pub fn text(self, text: &str) -> Self {
        self.chunk(0x2020, &[&longs(&[1]), &string(text)])
    }

    /// Each is a name, from, to, direction and repeat count.
    pub fn tags(self, tags: &[(&str, u16, u16, u8, u16)]) -> Self {
        let tag = |&(name, from, to, direction, repeat)| {
            [words(&[from, to]), vec![direction], words(&[repeat]), vec![0; 10], string(name)].concat()
        };
        self.chunk(0x2018, &[&words(&[tags.len() as u16]), &[0; 8], &tags.iter().flat_map(tag).collect::<Vec<u8>>()])
    }

    /// Each key is a frame, x, y, width and height, and what `flags` adds.
    pub fn slice(self, name: &str, flags: u32, keys: &[&[u32]]) -> Self {
        self.chunk(0x2022, &[&longs(&[keys.len() as u32, flags, 0]), &string(name), &longs(&keys.concat())])
    }
}

impl From<Ase> for Vec<u8> {
    fn from(ase: Ase) -> Self {
        let start = words(&[0xA5E0, ase.frames.len() as u16, ase.size[0], ase.size[1], ase.depth]);
        let mut header = [start, longs(&[ase.flags]), words(&[250]), vec![0; 8], vec![ase.transparent]].concat();
        header.resize(124, 0);
        let frame = |(millis, chunks): &(u16, Vec<Vec<u8>>)| {
            block(&[&words(&[0xF1FA, chunks.len() as u16, *millis, 0]), &[0; 4], &chunks.concat()])
        };
        block(&[&header, &ase.frames.iter().flat_map(frame).collect::<Vec<u8>>()])
    }
}
