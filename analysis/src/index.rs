//! Gives each kind of index a type of its own, so that mixing two up does not compile.

macro_rules! indices {
    ($($(#[$about:meta])* $name:ident;)*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub usize);

        indices!(@into $name, Vec<T>);
        indices!(@into $name, [T]);
    )*};
    (@into $name:ident, $table:ty) => {
        impl<T> std::ops::Index<$name> for $table {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $table {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0]
            }
        }
    };
}

indices! {
    /// A loop of a kernel. Inner loops come before those around them.
    LoopId;
    /// A place in the hot region's trace, and so in its program.
    StepId;
    PipeId;
    /// One way in which the lanes of an access can lie.
    ShapeId;
    /// One phase of a barrier, in a rehearsal.
    EventId;
    /// A SIMD of the compute unit.
    SimdId;
    /// A wave of the compute unit.
    WaveId;
    /// A wave among those of its SIMD. The oldest is first.
    WaveSlot;
}

impl StepId {
    /// Those of a trace of this length.
    pub fn all(length: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..length).map(Self)
    }
}
