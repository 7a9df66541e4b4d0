//! Keeps unused buffers for a while, because allocating one costs far more than filling it.

/// How many frames an unused thing is kept for.
const MAX_IDLE_FRAMES: u32 = 30;

/// Unused things, each with the number of frames since its last use.
pub struct Pool<T>(Vec<(T, u32)>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pool<T> {
    /// Takes the most recently used that suits, as it is the likeliest to be in cache.
    pub fn take(&mut self, suits: impl Fn(&T) -> bool) -> Option<T> {
        Some(self.0.remove(self.0.iter().rposition(|(thing, _)| suits(thing))?).0)
    }

    pub fn put(&mut self, thing: T) {
        self.0.push((thing, 0));
    }

    /// Call it once a frame. Drops what has been unused for too long.
    pub fn age(&mut self) {
        self.0.retain_mut(|(_, idle)| {
            *idle += 1;
            *idle <= MAX_IDLE_FRAMES
        });
    }
}
