//! Says what one instruction is: what it reads and writes, where it goes, and what it waits for.

use crate::{Category, Class, Command, Computation, Operand, Register, Signal, Term, Wait, Work};

/// An index into [`crate::Kernel::code`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstructionId(pub u32);

impl InstructionId {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// In the user's own file.
    pub line: u32,
    /// With single spaces, and no label, address or control code.
    pub text: String,
    pub class: Class,
    /// Takes the place of `class` in a model that mentions it.
    pub subclass: Option<Class>,
    pub flow: Flow,
    /// The instruction has its effect only where this holds. On a branch it is the condition.
    pub guard: Option<Guard>,
    /// The compiler's scheduling, on chips that need it and in listings that show it.
    pub control: Option<Control>,
    pub work: Option<Work>,
    pub access: Option<Access>,
    pub effect: Effect,
    pub command: Option<Box<Command>>,
    /// A no-op that is only there to align what follows.
    pub is_padding: bool,
    /// Its constant is an address in the program, which moves when other code does.
    pub holds_address: bool,
    /// Bytes of code.
    pub size: u8,
    /// The registers that it reads and writes, implicit ones included.
    pub sources: Vec<Operand>,
    pub results: Vec<Operand>,
    pub signals: Vec<Signal>,
    pub waits: Vec<Wait>,
    pub computations: Vec<Computation>,
}

impl Instruction {
    /// One of which nothing is known but its text.
    pub fn unknown(line: u32, text: String) -> Self {
        Self {
            line,
            text,
            class: Class::Unknown,
            subclass: None,
            flow: Flow::Next,
            guard: None,
            control: None,
            work: None,
            access: None,
            effect: Effect::None,
            command: None,
            is_padding: false,
            holds_address: false,
            size: 8,
            sources: Vec::new(),
            results: Vec::new(),
            signals: Vec::new(),
            waits: Vec::new(),
            computations: Vec::new(),
        }
    }

    /// The sources, then the results.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.sources.iter().chain(&self.results)
    }

    pub fn reads(&self) -> impl Iterator<Item = Register> {
        self.sources.iter().flat_map(|operand| operand.registers())
    }

    pub fn writes(&self) -> impl Iterator<Item = Register> {
        self.results.iter().flat_map(|operand| operand.registers())
    }

    /// Whether either writes a register that the other reads or writes.
    pub fn is_tied_to(&self, other: &Self) -> bool {
        self.operands().any(|a| other.operands().any(|b| !(a.is_read() && b.is_read()) && a.overlap(*b).is_some()))
    }

    pub fn category(&self) -> Category {
        if self.work.is_some() { Category::Fma } else { self.class.category() }
    }

    pub fn flops(&self) -> u64 {
        self.work.map_or(0, |work| work.flops.into())
    }

    pub fn command(&self) -> Option<&Command> {
        self.command.as_deref()
    }

    pub fn is_bulk_copy(&self) -> bool {
        self.subclass == Some(Class::BulkCopy)
    }

    pub fn is_handshake(&self) -> bool {
        self.command().is_some_and(Command::is_handshake)
    }

    /// Whether the next instruction can follow this one.
    pub fn falls_through(&self) -> bool {
        self.guard.is_some() || matches!(self.flow, Flow::Next | Flow::Call(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Next,
    Jump(InstructionId),
    /// A jump through a register.
    Indirect,
    /// `None` where the callee is not in the kernel.
    Call(Option<InstructionId>),
    Return,
    /// The wave ends, or goes to code that the listing does not hold.
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guard {
    pub register: Register,
    /// Holds where the register is zero.
    pub negated: bool,
    /// The register is the mask of active lanes.
    pub is_lane_mask: bool,
    /// It is zero only if the next register is too.
    pub is_pair: bool,
    /// A branch's second condition, which must hold too: its register, and whether that is negated.
    pub also: Option<(Register, bool)>,
}

impl Guard {
    pub fn new(register: Register, negated: bool) -> Self {
        Self { register, negated, is_lane_mask: false, is_pair: false, also: None }
    }

    pub fn second(self) -> Option<Self> {
        self.also.map(|(register, negated)| Self::new(register, negated))
    }

    /// Whether the two cannot both hold.
    pub fn excludes(self, other: Self) -> bool {
        self.register == other.register && self.negated != other.negated
    }

    /// Whether it holds while all lanes run, where that decides it.
    pub fn with_all_lanes_active(self) -> Option<bool> {
        self.is_lane_mask.then_some(!self.negated)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Control {
    /// Cycles to this wave's next issue, as encoded. The model says what 0 and the top values mean.
    pub stall: u8,
    pub yields: bool,
    /// A bit for each counter that must be empty. These are among the instruction's waits.
    pub wait_mask: u8,
}

impl Control {
    /// The counters that a control code can name.
    pub const SCOREBOARDS: u8 = 6;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Global,
    /// Per-thread scratch, where spills go.
    Local,
    Shared,
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    pub is_store: bool,
    /// Per lane; for constant loads, per wave. Zero where the listing does not show it.
    pub bytes: u16,
    /// The constant part of the address.
    pub offset: i32,
    /// The rest of it, low half first. Its steps are among the instruction's computations.
    pub address: Option<[Term; 2]>,
    /// Zero in the lanes that go to no memory: they read zeros, and their stores are dropped.
    pub in_range: Term,
    /// What a store to shared or local memory writes.
    pub data: Option<Operand>,
    pub stores_zero: bool,
    /// The address decides whether this reaches global or shared memory.
    pub is_generic: bool,
    pub layout: Layout,
}

impl Access {
    /// A load or store of `bytes` for each lane, at an address that is not known.
    pub fn new(space: Space, is_store: bool, bytes: u16) -> Self {
        Self {
            space,
            is_store,
            bytes,
            offset: 0,
            address: None,
            in_range: Term::ONES,
            data: None,
            stores_zero: false,
            is_generic: false,
            layout: Layout::Lanes,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Lanes,
    /// Each lane has two elements, this many bytes apart. The access's offset is as if the first lay just before the later.
    Pair {
        gap: u32,
    },
    /// Each of the first lanes gives the address of a matrix row of 16 bytes.
    Rows,
    /// Lanes with one address take turns.
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    None,
    /// The wave sits out this many issue turns, its own included.
    Idle(u16),
    /// Sets the wave's issue priority; higher goes first.
    Priority(u8),
    /// So many accesses after it are to issue with no other wave's between them.
    Clause(u8),
    /// Gives later instructions waits on counters that are hints.
    Delay,
    /// An asynchronous copy fills each lane's bytes at the shared address that this step of its computations gives.
    Fills(u8),
    /// Closes a group of asynchronous copies, and is finished when they are.
    Commit,
    /// Orders memory or signals to others, or reaches registers that it does not name, so no wait may move past it.
    Fence,
    /// Stops the kernel with an error.
    Trap,
    /// Switches some lanes off. The register gets the mask as it was.
    NarrowLanes(Option<Register>),
    /// Switches lanes back on, from a saved mask.
    RestoreLanes(Option<Register>),
    /// Goes on with other lanes.
    SwitchLanes,
}
