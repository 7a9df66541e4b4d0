//! What a world can hold, and the error for passing each limit.

/// Baked units in one world; nodes have as many again.
pub const UNITS: usize = 1 << 23;
/// Baked kinds with living units in one world.
pub const KINDS: usize = 4096;
/// Layers in one kind.
pub const LAYERS: usize = 64;
/// States in one kind, the four built in included.
pub const STATES: usize = 64;
/// Clips in one set.
pub const CLIPS: usize = 8192;
/// Frames in one set, over all its clips.
pub const FRAMES: usize = 65_536;
/// Frame events in one kind.
pub const EVENTS: usize = 32_768;
/// Attacks stop firing a kind of projectile while one world holds this many of it.
pub const PROJECTILES: usize = 100_000;
/// The largest magnitude of a position, velocity or scale: its square still fits an `f32`.
pub const MAGNITUDE: f32 = 1e15;

/// A request that would pass a limit. Nothing was changed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    #[error("that makes {0} units, and a throng holds {UNITS} at most. Despawn some, or use a second throng")]
    Units(usize),
    #[error("there is no memory for {0} more units. Spawn fewer")]
    Memory(usize),
    #[error("a throng holds units of {KINDS} kinds at most. Spawn from one shared resource, not from copies of it")]
    Kinds,
    #[error(
        "there are {PROJECTILES} projectiles of one kind, so attacks fire no more of it until some are gone. Shorten its \
         lifetime, or lengthen the cooldown of what fires it"
    )]
    Projectiles,
    #[error("it has {0} layers, and a unit has {LAYERS} at most. Merge some")]
    Layers(usize),
    #[error("it has {0} states, and a controller has {STATES} at most, the built-in four included. Remove some")]
    States(usize),
    #[error("it has {0} clips, and a SpriteFrames may have {CLIPS} at most. Split it")]
    Clips(usize),
    #[error("it has {0} frames, and a SpriteFrames may have {FRAMES} at most. Split it")]
    Frames(usize),
    #[error("it has {0} frame events, and a unit has {EVENTS} at most. Remove some")]
    Events(usize),
    #[error("{name} is {value}. Give {expected}")]
    OutOfRange { name: &'static str, value: String, expected: &'static str },
}

/// Whether this many bytes can be allocated now. Check before large work, as a failed allocation aborts the game.
pub fn memory_allows(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let allowed = probe.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(&probe);
    allowed
}

pub(crate) fn at_most(count: usize, limit: usize, error: fn(usize) -> LimitError) -> Result<(), LimitError> {
    if count <= limit { Ok(()) } else { Err(error(count)) }
}
