//! What a format's reader gives: frames, and tags that are not yet written out as clips.

use std::rc::Rc;

use crate::limits::{self, Budget};
use crate::options::Patterns;
use crate::{Error, Frame, Options, Page, Result, names};

pub struct Draft {
    pub pages: Vec<DraftPage>,
    pub frames: Vec<Frame>,
    pub tags: Vec<Tag>,
    /// The speed of frames with no duration, if the file gives one.
    pub fps: Option<f64>,
    pub skip_layers: Patterns,
    pub warnings: Vec<String>,
    pub square_strips: Vec<(usize, String)>,
    tagged_frames: Budget,
}

pub enum DraftPage {
    Named(NamedImage),
    Ready(Page),
}

/// An image as a sheet names it.
pub struct NamedImage {
    /// The path of the file that names it.
    pub sheet: String,
    pub written: Option<String>,
    pub size: Option<[u32; 2]>,
    /// Whether it is that file's only image, so that an image named like the file may replace it.
    pub is_only_image: bool,
}

pub struct Tag {
    pub name: String,
    pub frames: Vec<usize>,
    pub playback: Playback,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Playback {
    pub reverse: bool,
    pub ping_pong: bool,
    /// One-way passes; 0 is for ever.
    pub repeat: u32,
}

/// A tag as Aseprite stores it: a range of frames, with both ends included.
#[derive(Debug, Clone)]
pub struct TagRange {
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub playback: Playback,
}

/// An Aseprite slice that has a pivot.
pub struct Slice {
    pub name: String,
    /// The frame from which each pivot holds, and the pivot on the canvas.
    pub keys: Vec<(usize, [f32; 2])>,
}

impl TagRange {
    pub fn check(&self, frames: usize) -> Result<()> {
        let TagRange { name, from, to, .. } = self;
        let problem = if from > to {
            format!("tag \"{name}\" runs from frame {from} back to {to}")
        } else if *to >= frames {
            format!(
                "tag \"{name}\" runs from frame {from} to {to}, past the last frame, {} (counting from 0)",
                frames.saturating_sub(1)
            )
        } else {
            return Ok(());
        };
        Err(Error::new(problem, "Correct the tag, or export again with all frames and Ignore Empty off"))
    }
}

impl Draft {
    pub fn new(options: &Options) -> Self {
        Self {
            pages: Vec::new(),
            frames: Vec::new(),
            tags: Vec::new(),
            fps: None,
            skip_layers: Patterns::new(&options.skip_layers),
            warnings: Vec::new(),
            square_strips: Vec::new(),
            tagged_frames: Budget::steps(),
        }
    }

    /// Gives the new page's index.
    pub fn add_image(&mut self, image: NamedImage) -> Result<usize> {
        limits::check(self.pages.len() as u64 + 1, limits::PAGES, "images")?;
        self.pages.push(DraftPage::Named(image));
        Ok(self.pages.len() - 1)
    }

    pub fn add_frame(&mut self, frame: Frame) -> Result<()> {
        limits::check(self.frames.len() as u64 + 1, limits::FRAMES, "frames")?;
        limits::check(frame.name.len() as u64, limits::NAME_BYTES, "bytes in a frame's name")?;
        limits::check_size(frame.size).map_err(|error| error.at(format_args!("frame \"{}\"", frame.name)))?;
        self.frames.push(frame);
        Ok(())
    }

    pub fn add_tag(
        &mut self,
        name: &str,
        frames: impl ExactSizeIterator<Item = usize>,
        playback: Playback,
    ) -> Result<()> {
        limits::check(self.tags.len() as u64 + 1, limits::FRAMES, "clips")?;
        limits::check(name.len() as u64, limits::NAME_BYTES, "bytes in a clip's name")?;
        self.tagged_frames.spend(frames.len() as u64)?;
        let name = Some(name.replace('\0', "")).filter(|name| !name.trim().is_empty()).unwrap_or("default".to_owned());
        if frames.len() > 0 {
            self.tags.push(Tag { name, frames: frames.collect(), playback });
        }
        Ok(())
    }

    /// Adds Aseprite's tags over `frames`, or one clip of them all if there are none.
    pub fn add_tag_ranges(&mut self, prefix: &str, ranges: &[TagRange], frames: &[usize]) -> Result<()> {
        if ranges.is_empty() {
            return self.add_tag(&format!("{prefix}default"), frames.iter().copied(), Playback::default());
        }
        ranges.iter().try_for_each(|range| {
            range.check(frames.len())?;
            self.add_tag(
                &format!("{prefix}{}", range.name),
                frames[range.from..=range.to].iter().copied(),
                range.playback,
            )
        })
    }

    pub fn add_implied_tags(&mut self) -> Result<()> {
        let clips = names::implied_clips(self.frames.iter().map(|frame| frame.name.as_str()));
        clips.into_iter().try_for_each(|(name, frames)| self.add_tag(&name, frames.into_iter(), Playback::default()))
    }

    /// Gives `frames` their pivots from the slice named `pivot` or `origin`, or else from the first.
    pub fn add_pivots(&mut self, slices: &[Slice], frames: &[usize]) {
        let mut usable = slices.iter().filter(|slice| !slice.keys.is_empty());
        let named = |slice: &&Slice| ["pivot", "origin"].iter().any(|name| slice.name.eq_ignore_ascii_case(name));
        let Some(slice) = usable.clone().find(named).or_else(|| usable.next()) else { return };
        let mut keys = slice.keys.clone();
        keys.sort_by_key(|key| key.0);
        for (index, &frame) in frames.iter().enumerate() {
            let key = keys.partition_point(|key| key.0 <= index).saturating_sub(1);
            self.frames[frame].pivot = Some(keys[key].1);
        }
    }

    /// Makes a cel's user data an event of its frame.
    pub fn add_event(&mut self, frame: usize, text: &str) {
        const MOST_ON_A_FRAME: usize = 256;
        let events = &mut self.frames[frame].events;
        if text.len() as u64 > limits::NAME_BYTES || events.len() == MOST_ON_A_FRAME {
            if self.warnings.is_empty() {
                let warning = format!("frame {frame} has more cel user data than events can hold. Shorten it.");
                self.warnings.push(warning);
            }
            return;
        }
        let name = text.trim().replace('\0', "");
        if !name.is_empty() && events.iter().all(|event| **event != *name) {
            events.push(Rc::from(name));
        }
    }
}
