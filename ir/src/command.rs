//! Says what an instruction asks of a barrier, a copy engine or a matrix unit that the waves of a block share.

use crate::computation::Term;

/// Its operands are terms in the IR, and values once a wave runs it. A barrier in memory goes by its shared address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Command<T = Term> {
    /// At a numbered barrier, with so many threads; 0 is all of the block. A split barrier arrives and waits apart.
    Meet { number: T, threads: T, arrives: bool, waits: bool },
    /// Sets up a barrier in memory, each of whose phases takes so many arrivals.
    Init { barrier: T, arrivals: T },
    /// Each lane arrives so many times, and tells the phase to wait for so many bytes too.
    Arrive { barrier: T, arrivals: T, bytes: T, after: Option<Backlog> },
    /// Its result says whether the phase with this parity has ended.
    Test { barrier: T, parity: T },
    /// One thread has an engine move a block of data between a shared address and a global place.
    /// That of a load counts towards a barrier's bytes.
    Copy { shared: T, barrier: Option<T>, receivers: T, place: [T; 2], extent: Extent<T> },
    /// Counts bytes that come from elsewhere towards a barrier.
    Deliver { barrier: T },
    /// Closes a group of the wave's earlier jobs, and is finished when they are.
    Close(Backlog),
    /// One thread starts a product on the matrix pipes of the whole unit. The descriptor gives its shape and types.
    Multiply { descriptor: T },
    /// Takes columns of tensor memory, and is taken to succeed.
    Allocate { columns: T },
    /// Gives each lane of the wave so many registers from now on, and is taken to succeed.
    SetRegisters(u16),
    /// Loads the target of a later jump from this byte of a table.
    LookUp { offset: T },
}

/// Jobs of one kind that a wave has started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backlog {
    /// Those of single lanes, to shared memory.
    Copies,
    BulkStores,
    Products,
    /// From registers to tensor memory.
    TensorStores,
}

impl Backlog {
    pub const COUNT: usize = Self::TensorStores as usize + 1;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Extent<T> {
    /// From the address that is the copy's place.
    Bytes(T),
    /// The place is that of a tensor map. These are the tile's coordinates, the innermost first.
    Tile(Vec<T>),
}

impl<T> Extent<T> {
    pub fn operands(&self) -> &[T] {
        match self {
            Self::Bytes(bytes) => std::slice::from_ref(bytes),
            Self::Tile(coordinates) => coordinates,
        }
    }
}

/// The number of the barrier that spans a cluster of blocks. Those of a block come before it.
pub const CLUSTER_BARRIER: u32 = 16;

impl<T> Command<T> {
    pub fn map<U>(&self, mut to: impl FnMut(&T) -> U) -> Command<U> {
        match self {
            &Self::Meet { ref number, ref threads, arrives, waits } => {
                Command::Meet { number: to(number), threads: to(threads), arrives, waits }
            }
            Self::Init { barrier, arrivals } => Command::Init { barrier: to(barrier), arrivals: to(arrivals) },
            Self::Arrive { barrier, arrivals, bytes, after } => {
                Command::Arrive { barrier: to(barrier), arrivals: to(arrivals), bytes: to(bytes), after: *after }
            }
            Self::Test { barrier, parity } => Command::Test { barrier: to(barrier), parity: to(parity) },
            Self::Copy { shared, barrier, receivers, place, extent } => Command::Copy {
                shared: to(shared),
                barrier: barrier.as_ref().map(&mut to),
                receivers: to(receivers),
                place: place.each_ref().map(&mut to),
                extent: match extent {
                    Extent::Bytes(bytes) => Extent::Bytes(to(bytes)),
                    Extent::Tile(coordinates) => Extent::Tile(coordinates.iter().map(to).collect()),
                },
            },
            Self::Deliver { barrier } => Command::Deliver { barrier: to(barrier) },
            Self::Close(backlog) => Command::Close(*backlog),
            Self::Multiply { descriptor } => Command::Multiply { descriptor: to(descriptor) },
            Self::Allocate { columns } => Command::Allocate { columns: to(columns) },
            Self::SetRegisters(count) => Command::SetRegisters(*count),
            Self::LookUp { offset } => Command::LookUp { offset: to(offset) },
        }
    }

    /// The barrier in memory that it works on.
    pub fn barrier(&self) -> Option<&T> {
        match self {
            Self::Init { barrier, .. }
            | Self::Arrive { barrier, .. }
            | Self::Test { barrier, .. }
            | Self::Deliver { barrier } => Some(barrier),
            Self::Copy { barrier, .. } => barrier.as_ref(),
            _ => None,
        }
    }
}

impl Command {
    /// At the barrier for all the waves of a block.
    pub const fn with_block(arrives: bool, waits: bool) -> Self {
        Self::Meet { number: Term::ZERO, threads: Term::ZERO, arrives, waits }
    }

    /// Whether it ties waves together in another way than by that barrier.
    pub fn is_handshake(&self) -> bool {
        match self {
            Self::Meet { number, threads, .. } => [*number, *threads] != [Term::ZERO; 2],
            _ => self.barrier().is_some(),
        }
    }
}
