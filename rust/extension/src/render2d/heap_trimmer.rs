//! Gives memory back to the system once a large crowd has gone.

/// A crowd smaller than this leaves too little behind to matter.
const LARGE: usize = 50_000;

#[derive(Default)]
pub struct HeapTrimmer {
    most_units: usize,
}

impl HeapTrimmer {
    /// Comes after a picture, when the buffers have shrunk too.
    pub fn follow(&mut self, units: usize) {
        self.most_units = self.most_units.max(units);
        if self.most_units >= LARGE && units < self.most_units / 64 {
            self.most_units = units;
            trim();
        }
    }
}

/// glibc keeps freed blocks of a chunk's size for itself: about 60 MB after a million units.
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
