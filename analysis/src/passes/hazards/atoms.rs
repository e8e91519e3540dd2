//! Writes conditions as formulas over atoms, such as "s5 is below 2" or "P1 is false".

use std::collections::BTreeSet;

use warpwave_ir::{Comparison, Exchange, Guard, Instruction, Operator, Register, RegisterFile, Term, logic};

/// A value in terms of what registers hold. Equal expressions have equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Expression {
    Term(Term),
    Operation(Operator, Box<[Expression; 3]>),
}

/// Holds where a value is not zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Atom {
    value: Expression,
    /// The value is a mask of some lanes, and so also depends on this mask of the active ones.
    lanes: Option<Register>,
}

#[derive(Clone)]
pub(super) enum Formula<A = Atom> {
    Known(bool),
    Unknown,
    Atom(A),
    /// A truth table as in [`Operator::Logic`].
    Logic(u8, Box<[Formula<A>; 3]>),
}

const ZERO: Expression = Expression::Term(Term::ZERO);
const EQUAL: Operator = Operator::Compare { comparison: Comparison::Equal, signed: false };

impl Expression {
    fn of(op: Operator, inputs: [Self; 3]) -> Self {
        let constants = inputs.each_ref().map(Self::constant);
        let simpler = match (op, constants) {
            (_, [Some(a), Some(b), Some(c)]) => op.apply([a, b, c]).map(|it| Self::Term(Term::Constant(it))),
            (Operator::Add, [_, Some(0), Some(0)]) => Some(inputs[0].clone()),
            // A mask stands for the truth in each lane, and a 64-bit counter for its low half.
            (Operator::Across(Exchange::Ballot { .. } | Exchange::OwnBit), _) => Some(inputs[0].clone()),
            (Operator::SameUpperHalf, _) => Some(Self::Term(Term::ONES)),
            (Operator::Select, [_, _, Some(condition)]) => Some(inputs[usize::from(condition == 0)].clone()),
            (Operator::Logic(table), _) => Self::with_one_input(table, &inputs),
            _ => None,
        };
        simpler.unwrap_or_else(|| Self::Operation(op, Box::new(inputs)))
    }

    /// Logic such as `exec & ~x`, which is a constant, a register or its inverse.
    fn with_one_input(table: u8, inputs: &[Self; 3]) -> Option<Self> {
        let mut open = inputs.iter().filter(|input| input.constant().is_none());
        let (&Self::Term(Term::Register(register)), None) = (open.next()?, open.next()) else { return None };
        let with = |value| logic(table, inputs.each_ref().map(|input| input.constant().unwrap_or(value)));
        Some(Self::Term(match (with(0), with(u32::MAX)) {
            (0, u32::MAX) => Term::Register(register),
            (u32::MAX, 0) => Term::Inverted(register),
            (low, high) if low == high => Term::Constant(low),
            _ => return None,
        }))
    }

    fn constant(&self) -> Option<u32> {
        if let Self::Term(Term::Constant(value)) = self { Some(*value) } else { None }
    }

    /// The register whose lowest bit this is.
    fn parity_of(&self) -> Option<Register> {
        let Self::Operation(Operator::AND, inputs) = self else { return None };
        match &inputs[..2] {
            [Self::Term(Term::Register(register)), one] | [one, Self::Term(Term::Register(register))] => {
                (one.constant() == Some(1)).then_some(*register)
            }
            _ => None,
        }
    }

    fn has_term(&self, test: &impl Fn(Term) -> bool) -> bool {
        match self {
            Self::Term(term) => test(*term),
            Self::Operation(_, inputs) => inputs.iter().any(|input| input.has_term(test)),
        }
    }

    fn has_register(&self, test: impl Fn(Register) -> bool) -> bool {
        self.has_term(&|term| term.register().is_some_and(&test))
    }

    /// Whether it is all ones or zero, in each lane.
    fn is_truth(&self) -> bool {
        match self {
            Self::Term(Term::Constant(value)) => matches!(*value, 0 | u32::MAX),
            Self::Term(Term::Register(register) | Term::Inverted(register)) => {
                matches!(register.file, RegisterFile::Predicate | RegisterFile::ScalarPredicate)
            }
            Self::Operation(Operator::Logic(_), inputs) => inputs.iter().all(Self::is_truth),
            Self::Operation(op, _) => matches!(op, Operator::Compare { .. } | Operator::CompareFloats(_)),
            Self::Term(_) => false,
        }
    }
}

impl<A> Formula<A> {
    fn not(self) -> Self {
        Self::Logic(!0xf0, Box::new([self, Self::Known(false), Self::Known(false)]))
    }

    fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::Logic(0xca, Box::new([self, then, otherwise]))
    }

    /// With each atom replaced.
    pub fn map<B>(&self, replace: &mut impl FnMut(&A) -> Formula<B>) -> Formula<B> {
        match self {
            Self::Known(truth) => Formula::Known(*truth),
            Self::Unknown => Formula::Unknown,
            Self::Atom(atom) => replace(atom),
            Self::Logic(table, inputs) => Formula::Logic(*table, Box::new(inputs.each_ref().map(|it| it.map(replace)))),
        }
    }
}

impl Atom {
    pub fn depends_on(&self, instruction: &Instruction) -> bool {
        let is_written =
            |register: Register| instruction.results.iter().any(|it| it.dense().contains(&register.dense()));
        self.value.has_register(is_written) || self.lanes.is_some_and(is_written)
    }

    /// What is compared with a constant, how, and that constant.
    fn test(&self) -> Option<(&Expression, Operator, u32)> {
        match &self.value {
            Expression::Operation(op @ Operator::Compare { .. }, inputs) if self.lanes.is_none() => {
                Some((&inputs[0], *op, inputs[1].constant()?))
            }
            _ => None,
        }
    }

    pub fn is_parity(&self) -> bool {
        self.test().is_some_and(|(subject, ..)| subject.parity_of().is_some())
    }

    /// For "s5 is 2", the atom "s5 is even".
    pub fn implied_parity(&self) -> Option<Self> {
        match self.test()? {
            (&Expression::Term(Term::Register(register)), EQUAL, _) if register.file == RegisterFile::Scalar => {
                Some(is_even(register))
            }
            _ => None,
        }
    }

    /// The one value that decides it.
    pub fn subject(&self) -> Option<Expression> {
        let (subject, ..) = self.test()?;
        Some(subject.parity_of().map_or_else(|| subject.clone(), |register| Expression::Term(Term::Register(register))))
    }

    /// The truths that tests of one subject can have together.
    pub fn agreements(atoms: &[&Self]) -> BTreeSet<Vec<bool>> {
        let tests = || atoms.iter().filter_map(|atom| atom.test());
        // A comparison changes its outcome only at these edges, and two values on each side have both parities.
        let edges = tests().map(|(.., bound)| bound).chain([0, 1 << 31]);
        let values = edges.flat_map(|edge| (-2..=2).map(move |step| edge.wrapping_add_signed(step)));
        let holds = |value: u32, (subject, op, bound): (&Expression, _, _)| {
            passes(op, subject.parity_of().map_or(value, |_| value % 2), bound)
        };
        values.map(|value| tests().map(|test| holds(value, test)).collect()).collect()
    }
}

fn passes(op: Operator, value: u32, bound: u32) -> bool {
    op.apply([value, bound, 0]) != Some(0)
}

/// Makes formulas for one chip.
#[derive(Clone, Copy)]
pub(super) struct Formulas {
    pub lane_mask: Option<Register>,
    pub unnamed_state: Option<RegisterFile>,
}

impl Formulas {
    pub fn of_guard(self, guard: Guard) -> Formula {
        if let Some(second) = guard.second() {
            let both = [self.of_guard(Guard { also: None, ..guard }), self.of_guard(second), Formula::Known(false)];
            return Formula::Logic(0xf0 & 0xcc, Box::new(both));
        }
        if self.unnamed_state == Some(guard.register.file) {
            return Formula::Unknown;
        }
        let value = Expression::Term(Term::Register(guard.register));
        // Computations take all lanes to be active, so what they write to the mask is not followed.
        let holds = if guard.is_lane_mask { self.atom(value, None) } else { self.is_not_zero(&value) };
        if guard.negated { holds.not() } else { holds }
    }

    /// What must hold before an instruction runs, for the atom to hold after it.
    pub fn before(self, atom: &Atom, instruction: &Instruction) -> Formula {
        let value_of = |register: Register| {
            written_to(register, instruction, self.lane_mask)
                .filter(|_| self.lane_mask.is_none() || !register.file.is_per_lane())
        };
        let known = match atom.test() {
            Some((Expression::Term(Term::Register(own)), op, bound)) => {
                value_of(*own).map(|it| self.test(&it, op, bound))
            }
            Some((subject, ..)) => subject.parity_of().and_then(value_of).as_ref().map(evenness),
            None => None,
        };
        known.unwrap_or(Formula::Unknown)
    }

    fn is_not_zero(self, value: &Expression) -> Formula {
        self.test(value, Operator::Compare { comparison: Comparison::NotEqual, signed: false }, 0)
    }

    /// Compares a value with a constant.
    fn test(self, value: &Expression, op: Operator, bound: u32) -> Formula {
        let is_mask = self.lane_mask.is_some() && value.has_register(|register| register.file.is_per_lane());
        let by_truth = |truth: Formula| {
            truth.choose(Formula::Known(passes(op, u32::MAX, bound)), Formula::Known(passes(op, 0, bound)))
        };
        match value {
            Expression::Term(Term::Constant(value)) => Formula::Known(passes(op, *value, bound)),
            _ if is_mask && bound == 0 && value.is_truth() && passes(op, 1, 0) == passes(op, u32::MAX, 0) => {
                by_truth(self.atom(value.clone(), self.lane_mask))
            }
            _ if is_mask => Formula::Unknown,
            _ if value.parity_of().is_some() => {
                let [if_even, if_odd] = [0, 1].map(|bit| Formula::Known(passes(op, bit, bound)));
                value.parity_of().map_or(Formula::Unknown, |it| Formula::Atom(is_even(it))).choose(if_even, if_odd)
            }
            Expression::Term(Term::Register(_)) if value.is_truth() => {
                by_truth(self.atom(equal(value.clone(), ZERO), None).not())
            }
            Expression::Term(Term::Inverted(register)) => {
                self.test(&Expression::Term(Term::Register(*register)), mirrored(op), !bound)
            }
            Expression::Operation(Operator::Select, inputs) => {
                self.is_not_zero(&inputs[2]).choose(self.test(&inputs[0], op, bound), self.test(&inputs[1], op, bound))
            }
            Expression::Operation(own, inputs) if value.is_truth() => by_truth(match *own {
                Operator::Logic(table) => {
                    Formula::Logic(table, Box::new(inputs.each_ref().map(|it| self.is_not_zero(it))))
                }
                Operator::Compare { .. } => match [&inputs[0], &inputs[1]].map(Expression::constant) {
                    [_, Some(bound)] => self.test(&inputs[0], *own, bound),
                    [Some(bound), _] => self.test(&inputs[1], mirrored(*own), bound),
                    _ => self.comparison(*own, inputs[0].clone(), inputs[1].clone()),
                },
                _ => self.atom(value.clone(), None),
            }),
            // Through sums, a loop's counter would give ever new atoms.
            Expression::Term(_) | Expression::Operation(Operator::Logic(_), _) => {
                self.comparison(op, value.clone(), Expression::Term(Term::Constant(bound)))
            }
            Expression::Operation(..) => Formula::Unknown,
        }
    }

    /// A comparison and its opposite share an atom.
    fn comparison(self, op: Operator, a: Expression, b: Expression) -> Formula {
        let Operator::Compare { comparison, signed } = op else { return Formula::Unknown };
        let ordered =
            |comparison, a, b| self.atom(Expression::of(Operator::Compare { comparison, signed }, [a, b, ZERO]), None);
        match comparison {
            Comparison::Equal => self.atom(equal(a, b), None),
            Comparison::NotEqual => self.atom(equal(a, b), None).not(),
            Comparison::Less => ordered(Comparison::Less, a, b),
            Comparison::GreaterOrEqual => ordered(Comparison::Less, a, b).not(),
            _ if b.constant().is_none() => self.comparison(mirrored(op), b, a),
            Comparison::Greater => ordered(Comparison::Greater, a, b),
            Comparison::LessOrEqual => ordered(Comparison::Greater, a, b).not(),
        }
    }

    fn atom(self, value: Expression, lanes: Option<Register>) -> Formula {
        let is_nameless = value.has_term(&|term| matches!(term, Term::Uniform | Term::Unknown));
        if is_nameless { Formula::Unknown } else { Formula::Atom(Atom { value, lanes }) }
    }
}

/// The same comparison, for swapped inputs.
fn mirrored(op: Operator) -> Operator {
    let Operator::Compare { comparison, signed } = op else { return op };
    let comparison = match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        symmetric => symmetric,
    };
    Operator::Compare { comparison, signed }
}

fn equal(a: Expression, b: Expression) -> Expression {
    Expression::of(EQUAL, [a, b, ZERO])
}

fn is_even(register: Register) -> Atom {
    let inputs = [Term::Register(register), Term::Constant(1), Term::ZERO].map(Expression::Term);
    Atom { value: equal(Expression::of(Operator::AND, inputs), ZERO), lanes: None }
}

/// Whether a register with a constant added, or a constant alone, is even.
fn evenness(value: &Expression) -> Formula {
    match value {
        Expression::Term(Term::Constant(value)) => Formula::Known(value % 2 == 0),
        Expression::Term(Term::Register(register)) => Formula::Atom(is_even(*register)),
        Expression::Operation(Operator::Add, inputs)
            if inputs.iter().filter(|it| it.constant().is_none()).count() == 1 =>
        {
            Formula::Logic(0xf0 ^ 0xcc ^ 0xaa, Box::new(inputs.each_ref().map(evenness)))
        }
        _ => Formula::Unknown,
    }
}

/// With all lanes active.
fn written_to(register: Register, instruction: &Instruction, lane_mask: Option<Register>) -> Option<Expression> {
    let is_mask =
        |own: Register| lane_mask.is_some_and(|mask| own.file == mask.file && own.index / 2 == mask.index / 2);
    let last = instruction.computations.iter().rposition(|it| it.result == Some(register))?;
    let mut steps: Vec<Expression> = Vec::new();
    for computation in &instruction.computations[..=last] {
        let input = |term: Term| match term {
            Term::Step(step) => steps[usize::from(step)].clone(),
            Term::ActiveLanes { .. } => Expression::Term(Term::ONES),
            Term::Register(own) if is_mask(own) => Expression::Term(Term::ONES),
            _ => Expression::Term(term),
        };
        steps.push(Expression::of(computation.operator, computation.terms.map(input)));
    }
    steps.pop()
}
