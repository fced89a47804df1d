//! A hint to the processor about memory that will soon be read. It affects speed, never results.

/// Starts to bring an item into the cache, without waiting for it. `at` may be out of bounds.
///
/// Large inputs spend most of their time waiting for memory, and the processor can wait for many
/// places at once if it is told of them early.
#[inline(always)]
pub(crate) fn prefetch<T: Copy>(items: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and no address makes it fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(at).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(items.get(at).copied());
}
