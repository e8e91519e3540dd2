//! Names the sizes that several readers rely on.

/// Far above any real instruction or mangled name.
pub const LONGEST_LINE: usize = 1 << 20;

/// An AMD kernel starts at a multiple of this many bytes.
pub(crate) const KERNEL_ALIGNMENT: u64 = 256;
