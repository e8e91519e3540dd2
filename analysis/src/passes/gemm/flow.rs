//! Follows loaded values into multiply-adds, and products into their accumulators.

use rustc_hash::FxHashMap;
use warpwave_findings::OperandSource;
use warpwave_ir::{Class, Element, Factor, Instruction, Kernel, Product, Register, RegisterFile, Space, Term};

use crate::index::StepId;
use crate::passes::Region;

/// Something that a multiply-add multiplies. Equal ones hold the same value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Value {
    pub source: OperandSource,
    /// The position of its load, counted from the start of the iteration before.
    pub load: Option<usize>,
    identity: (u64, bool),
}

/// One product of two loaded values.
pub(super) struct Update {
    pub step: StepId,
    pub position: usize,
    pub factors: [Value; 2],
    pub accumulator: usize,
    pub result: Register,
    pub shape: [u32; 3],
}

#[derive(Default)]
pub(super) struct Flow {
    /// Those of one iteration that accumulate.
    pub updates: Vec<Update>,
    /// Of any operands.
    pub products: usize,
    /// For each shared store of loaded global data: the position of the load, and its own.
    pub staged: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Default)]
struct Held {
    value: Option<Value>,
    /// For each half.
    sums: [Option<usize>; 2],
}

struct Walk {
    registers: Vec<Held>,
    flow: Flow,
    /// For each accumulator, its products so far. An iteration numbers its own anew.
    lengths: Vec<u32>,
    first_of_iteration: usize,
    renumbered: FxHashMap<usize, usize>,
}

pub(super) fn follow(kernel: &Kernel, region: &Region) -> Flow {
    let registers = vec![Held::default(); Register::COUNT];
    let mut walk = Walk {
        registers,
        flow: Flow::default(),
        lengths: Vec::new(),
        first_of_iteration: 0,
        renumbered: FxHashMap::default(),
    };
    let (mut products, mut ends) = (Vec::new(), vec![0]);
    for instruction in region.instructions(kernel) {
        if instruction.work.is_some() {
            kernel.vocabulary.syntax.add_products(instruction, &mut products);
        }
        ends.push(products.len());
    }
    // The iteration before leaves the values that a loop carries.
    for iteration in usize::from(!region.repeats())..2 {
        (walk.flow, walk.first_of_iteration) =
            (Flow { products: products.len(), ..Flow::default() }, walk.lengths.len());
        for (step, instruction) in region.steps().zip(region.instructions(kernel)) {
            let position = iteration * region.trace.len() + step.0;
            match &products[ends[step.0]..ends[step.0 + 1]] {
                [] if instruction.work.is_some() => {}
                [] => walk.pass(instruction, position),
                own => walk.multiply(instruction, own, step, position),
            }
        }
    }
    let Walk { mut flow, lengths, .. } = walk;
    flow.updates.retain(|update| lengths[update.accumulator] > 1);
    flow
}

impl Walk {
    fn multiply(&mut self, instruction: &Instruction, products: &[Product], step: StepId, position: usize) {
        let mut sums = Vec::with_capacity(products.len());
        for product in products {
            let accumulator = self.accumulator(product.addend);
            self.lengths[accumulator] += 1;
            sums.push((product.result, accumulator));
            // A warpgroup's products differ in their rows, and share the columns of each K step.
            let in_shared = [(position as u64, false), (self.lengths[accumulator].into(), true)];
            if let [Some(a), Some(b)] = [0, 1].map(|side| self.value(product.factors[side], in_shared[side]))
                && a != b
            {
                let (result, shape) = (product.result.register, product.shape);
                self.flow.updates.push(Update { step, position, factors: [a, b], accumulator, result, shape });
            }
        }
        instruction.writes().for_each(|register| self.registers[register.dense()] = Held::default());
        for (Element { register, is_upper_half }, accumulator) in sums {
            self.registers[register.dense()].sums[usize::from(is_upper_half)] = Some(accumulator);
        }
    }

    fn accumulator(&mut self, addend: Option<Element>) -> usize {
        let fresh = self.lengths.len();
        let (accumulator, earlier) =
            match addend.and_then(|it| self.registers[it.register.dense()].sums[usize::from(it.is_upper_half)]) {
                Some(own) if own >= self.first_of_iteration => (own, 0),
                Some(carried) => (*self.renumbered.entry(carried).or_insert(fresh), 1),
                None => (fresh, 0),
            };
        self.lengths.extend((accumulator == fresh).then_some(earlier));
        accumulator
    }

    fn value(&self, factor: Factor, in_shared: (u64, bool)) -> Option<Value> {
        match factor {
            Factor::Element(Element { register, is_upper_half }) => self.registers[register.dense()]
                .value
                .map(|it| Value { identity: (it.identity.0, is_upper_half), ..it }),
            Factor::Constant(place) => {
                Some(Value { source: OperandSource::Constant, load: None, identity: (place, false) })
            }
            Factor::Shared => Some(Value { source: OperandSource::Shared, load: None, identity: in_shared }),
            Factor::Literal => None,
        }
    }

    /// Takes in an instruction that is no multiply-add.
    fn pass(&mut self, instruction: &Instruction, position: usize) {
        let holds_data = |register: &Register| register.file.is_per_lane() || register.file == RegisterFile::Scalar;
        let inputs = Vec::from_iter(instruction.reads().filter(holds_data).map(|it| self.registers[it.dense()]));
        let loaded = inputs.iter().find_map(|held| held.value);
        if instruction.class == Class::SharedStore {
            let from_global = inputs.iter().filter_map(|held| held.value).find(|it| it.source == OperandSource::Global);
            self.flow.staged.extend(from_global.and_then(|value| Some((value.load?, position))));
        }
        let is_copy =
            matches!(instruction.class, Class::Move | Class::Multiply | Class::WideInteger | Class::Fp32Packed)
                && inputs.len() == instruction.writes().count();
        for (word, register) in instruction.writes().enumerate() {
            let identity = ((position as u64) << 8 | word as u64, false);
            let value = match source_of(instruction, register) {
                Some(source) => Some(Value { source, load: instruction.access.map(|_| position), identity }),
                // Unpacking and converting keep an operand what it is.
                None => loaded.filter(|_| instruction.class != Class::Fp32).map(|it| Value { identity, ..it }),
            };
            self.registers[register.dense()] = if is_copy { inputs[word] } else { Held { value, ..Held::default() } };
        }
    }
}

fn source_of(instruction: &Instruction, result: Register) -> Option<OperandSource> {
    let is_parameter = |term: &Term| matches!(term, Term::Argument(_) | Term::Parameter(_));
    Some(match instruction.access.map(|access| access.space) {
        Some(Space::Shared) => OperandSource::Shared,
        Some(Space::Global | Space::Local) => OperandSource::Global,
        Some(Space::Constant) if result.file == RegisterFile::Scalar => OperandSource::Scalar,
        Some(Space::Constant) => OperandSource::Constant,
        None if instruction.sources.is_empty()
            && instruction.computations.iter().any(|it| it.terms.iter().any(is_parameter)) =>
        {
            OperandSource::Constant
        }
        None => return None,
    })
}
