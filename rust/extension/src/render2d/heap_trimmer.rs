//! Gives memory back to the system once a large crowd has gone.

/// A crowd smaller than this leaves too little freed memory to matter.
const LARGE_CROWD: usize = 50_000;

#[derive(Default)]
pub struct HeapTrimmer {
    /// The most units since the last trim.
    peak: usize,
}

impl HeapTrimmer {
    /// Call it after drawing, when the draw buffers have shrunk too.
    pub fn update(&mut self, units: usize) {
        self.peak = self.peak.max(units);
        if self.peak >= LARGE_CROWD && units < self.peak / 64 {
            self.peak = units;
            trim();
        }
    }
}

/// glibc keeps freed blocks of a chunk's size for reuse: about 60 MB after a million units.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn trim() {
    // SAFETY: this is the function's signature, and any argument is valid.
    unsafe extern "C" {
        safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
    }
    malloc_trim(0);
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn trim() {}
