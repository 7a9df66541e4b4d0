//! How large to make buffers whose contents vary in size from frame to frame.

/// The capacity to allocate for `count` instances. A renderer uploads a buffer's whole capacity, so it is at most a
/// quarter more than needed, and comes in few enough sizes that buffers can be reused.
pub fn capacity_for(count: usize) -> usize {
    count.max(16).next_multiple_of((count.next_power_of_two() / 8).max(16))
}

/// Whether a buffer holds `count` instances without much waste. It allows somewhat more than [`capacity_for`] gives,
/// so that a count that wavers round a step does not reallocate each frame.
pub fn capacity_suits(capacity: usize, count: usize) -> bool {
    (count..=capacity_for(count + count / 8)).contains(&capacity)
}

/// Sets the length of a scratch buffer without clearing it, and frees memory once most of it is unused.
pub(super) fn resize_scratch<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 8 - buffer.len());
    }
    buffer.resize(len, T::default());
    if buffer.capacity() > 2 * len + 1024 {
        buffer.shrink_to(len + len / 8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_buffer_suits_its_count_and_wastes_a_quarter_at_most() {
        for count in 1..20_000 {
            let capacity = capacity_for(count);
            assert!(capacity_suits(capacity, count), "{count}");
            assert!(capacity <= count + (count / 4).max(15), "{count}");
        }
    }

    #[test]
    fn a_count_that_wavers_round_a_step_keeps_its_buffer() {
        assert!(capacity_suits(capacity_for(2049), 2048));
        assert!(!capacity_suits(capacity_for(2048), 2049));
        assert!(!capacity_suits(capacity_for(4096), 2048));
    }

    #[test]
    fn a_scratch_buffer_shrinks_once_it_is_mostly_unused() {
        let mut buffer = Vec::<u8>::new();
        resize_scratch(&mut buffer, 100_000);
        resize_scratch(&mut buffer, 60_000);
        assert!(buffer.capacity() >= 100_000);
        resize_scratch(&mut buffer, 100);
        assert!(buffer.capacity() < 1000);
    }
}
