//! One reading of a `SpriteFrames`.

use std::sync::Arc;

use godot::classes::canvas_item::TextureFilter;
use godot::classes::{AtlasTexture, CanvasTexture, SpriteFrames, Texture2D};
use godot::prelude::*;
use throng_core::{ClipSet, ClipSpec, EventSpec, Name};

use super::loop_mode::{LoopMode, LoopModeReader};

pub const PIVOTS: &str = "throng_pivots";
pub const EVENTS: &str = "throng_events";

/// What one frame of a clip shows.
#[derive(Clone, Default)]
pub struct FrameTexture {
    pub texture: Option<Gd<Texture2D>>,
    /// In pixels from the untrimmed frame's top left. It takes the place of `centered`.
    pub pivot: Option<Vector2>,
}

/// Never changed: an edit of the `SpriteFrames` makes a new one.
pub struct Sheet {
    pub clips: Arc<ClipSet>,
    /// One for each frame of `clips`.
    pub textures: Vec<FrameTexture>,
    /// The events that the resource's metadata lists.
    pub events: Vec<EventSpec>,
    /// Whether a copy of some frame's pixels would not look like the frame.
    pub has_live_texture: bool,
}

impl Sheet {
    pub(super) fn read(frames: &Gd<SpriteFrames>) -> Self {
        let loop_reader = LoopModeReader::of(frames);
        let spec = |name: &GString| {
            let clip = StringName::from(name);
            let loop_mode = loop_reader.read(frames, &clip);
            ClipSpec {
                name: name.to_string().into(),
                fps: frames.get_animation_speed(&clip),
                loops: loop_mode != LoopMode::None,
                ping_pong: loop_mode == LoopMode::PingPong,
                durations: (0..frames.get_frame_count(&clip)).map(|at| frames.get_frame_duration(&clip, at)).collect(),
            }
        };
        let clips = ClipSet::new(frames.get_animation_names().as_slice().iter().map(spec).collect());
        let clips = clips.unwrap_or_else(|limit| {
            godot_error!("Throng cannot play the SpriteFrames '{}': {limit}.", frames.get_path());
            ClipSet::default()
        });

        let pivots = metadata(frames, PIVOTS).try_to::<AnyDictionary>().ok();
        let mut textures = vec![FrameTexture::default(); clips.all_frames().len()];
        for clip in clips.clips().iter().filter(|clip| clip.frames() > 0) {
            let name = StringName::from(&*clip.spec.name);
            let pivots = pivots.as_ref().and_then(|pivots| pivots.get(&name.to_variant()));
            let pivots = pivots.and_then(|list| list.try_to_relaxed::<PackedVector2Array>().ok()).unwrap_or_default();
            for (frame, shown) in textures[clip.first as usize..][..clip.frames() as usize].iter_mut().enumerate() {
                shown.texture = frames.get_frame_texture(&name, frame as i32);
                shown.pivot = pivots.get(frame).filter(|pivot| pivot.is_finite());
            }
        }
        let has_live_texture = textures.iter().filter_map(|frame| frame.texture.clone()).any(is_live);
        Self { clips: Arc::new(clips), textures, events: read_events(frames), has_live_texture }
    }
}

/// Whether a texture changes by itself, is drawn by a script or as a mesh, or brings a filter of its own.
fn is_live(texture: Gd<Texture2D>) -> bool {
    const LIVE: [&str; 5] = ["AnimatedTexture", "CameraTexture", "MeshTexture", "Texture2DRD", "ViewportTexture"];
    /// Textures that wrap each other in a circle are not followed further than this.
    const DEEPEST: usize = 8;
    let inner = |texture: &Gd<Texture2D>| match texture.clone().try_cast::<AtlasTexture>() {
        Ok(part) => part.get_atlas(),
        Err(other) => other.try_cast::<CanvasTexture>().ok()?.get_diffuse_texture(),
    };
    std::iter::successors(Some(texture), inner).take(DEEPEST).any(|texture| {
        let maps = texture.clone().try_cast::<CanvasTexture>().ok();
        LIVE.contains(&&*texture.get_class().to_string())
            || texture.get_script().is_some() && texture.has_method("_draw_rect_region")
            || maps.is_some_and(|maps| maps.get_texture_filter() != TextureFilter::PARENT_NODE)
    })
}

pub(super) fn metadata(frames: &Gd<SpriteFrames>, key: impl godot::meta::AsArg<StringName> + Copy) -> Variant {
    if frames.has_meta(key) { frames.get_meta(key) } else { Variant::nil() }
}

fn read_events(frames: &Gd<SpriteFrames>) -> Vec<EventSpec> {
    let event = |entry: Variant| {
        let entry = entry.try_to::<AnyDictionary>().ok()?;
        let field = |key: &str| entry.get(&key.to_variant());
        let name = |key: &str| Some(Name::from(field(key)?.try_to_relaxed::<GString>().ok()?.to_string()));
        let frame = field("frame")?.try_to_relaxed::<i64>().ok()?.try_into().ok()?;
        Some(EventSpec { animation: name("animation")?, frame, event: name("event")? })
    };
    let Ok(entries) = metadata(frames, EVENTS).try_to::<AnyArray>() else { return Vec::new() };
    let events: Vec<EventSpec> = entries.iter_shared().filter_map(event).collect();
    if events.len() < entries.len() {
        godot_warn!(
            "Throng left out {} of the {EVENTS} of the SpriteFrames '{}'. Give each an animation, a frame and an event.",
            entries.len() - events.len(),
            frames.get_path()
        );
    }
    events
}
