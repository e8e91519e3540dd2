//! Follows what branches and comparisons show about later conditions.
//!
//! A walk backwards finds the atoms that a later guard depends on. A [`Condition`] is then the set of truths that
//! those atoms can have together, as a binary decision diagram, and each instruction carries it forward.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use biodivine_lib_bdd::{Bdd, BddPartialValuation, BddVariable, BddVariableSet};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use warpwave_ir::{Flow, InstructionId, Kernel};

use super::atoms::{Atom, Formula, Formulas};
use crate::passes::{BlockId, Graph};

/// Past any of these, something is forgotten, which can only add alarms.
const MOST_ATOMS: usize = 30_000;
const MOST_NEEDED_AT_ONCE: usize = 96;
const MOST_NODES: usize = 2000;

/// `None` always holds.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Condition(Option<Arc<Bdd>>);

impl Condition {
    fn new(truths: Bdd) -> Self {
        Self((!truths.is_true() && truths.size() <= MOST_NODES).then(|| Arc::new(truths)))
    }

    pub fn is_possible(&self) -> bool {
        self.0.as_ref().is_none_or(|truths| !truths.is_false())
    }

    pub fn and(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Some(own), Some(more)) => Self::new(own.and(more)),
            (own, more) => Self(own.as_ref().or(more.as_ref()).cloned()),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Some(own), Some(more)) if own != more => Self::new(own.or(more)),
            (Some(_), Some(_)) => self.clone(),
            _ => Self(None),
        }
    }
}

/// What one instruction does to the atoms.
pub(super) struct Change {
    /// Between the atoms before it and the new truths of those that it changes.
    relation: Bdd,
    /// Those that it changes, and those that nothing after it needs.
    outdated: Vec<BddVariable>,
    /// Makes the new truths the current ones.
    renewal: Bdd,
    new_truths: Vec<BddVariable>,
}

impl Change {
    pub fn apply(&self, condition: &Condition) -> Condition {
        let related = condition.0.as_ref().map_or_else(|| self.relation.clone(), |own| own.and(&self.relation));
        Condition::new(related.exists(&self.outdated).and(&self.renewal).exists(&self.new_truths))
    }
}

/// By default it knows nothing, and every path is possible.
#[derive(Default)]
pub(super) struct Conditions {
    changes: FxHashMap<InstructionId, Change>,
    /// Where the guard can fail, and where it can hold.
    guards: FxHashMap<InstructionId, [Condition; 2]>,
}

impl Conditions {
    /// Follows the guards of all branches, and of the instructions that `matters` accepts.
    pub fn new(kernel: &Kernel, graph: &Graph, matters: &dyn Fn(InstructionId) -> bool) -> Self {
        let formulas =
            Formulas { lane_mask: kernel.vocabulary.lane_mask, unnamed_state: kernel.vocabulary.unnamed_state };
        let mut search = Search { kernel, matters, formulas, atoms: IndexSet::default(), follows_parity: false };
        let mut needed_after = search.needed_after_blocks(graph);
        // A loop that swaps two buffers is left by a test of whether it had an odd number of trips.
        if search.atoms.iter().any(Atom::is_parity) {
            search.follows_parity = true;
            needed_after = search.needed_after_blocks(graph);
        }
        let mut steps = Vec::new();
        for &block in &graph.order {
            let mut needed = needed_after[block.index()].clone();
            steps.extend(graph[block].ids().rev().filter_map(|id| Some((id, search.step_back(id, &mut needed)?))));
        }
        let diagrams =
            Diagrams { variables: BddVariableSet::new_anonymous(2 * search.atoms.len() as u16), atoms: search.atoms };
        let mut conditions = Self::default();
        for (id, step) in steps {
            conditions.changes.extend(diagrams.change(&step).map(|change| (id, change)));
            let axioms = diagrams.axioms(&step);
            let outcomes = |guard| diagrams.outcomes(guard).map(|truths| Condition::new(truths.and(&axioms)));
            conditions.guards.extend(step.guard.as_ref().map(|guard| (id, outcomes(guard))));
        }
        conditions
    }

    pub fn change_by(&self, id: InstructionId) -> Option<&Change> {
        self.changes.get(&id)
    }

    /// Where an instruction's guard can have this outcome.
    pub fn guard(&self, id: InstructionId, holds: bool) -> Condition {
        self.guards.get(&id).map(|outcomes| outcomes[usize::from(holds)].clone()).unwrap_or_default()
    }
}

/// Atoms by their numbers.
type Needed = BTreeSet<usize>;

struct Step {
    guard: Option<Formula<usize>>,
    /// Each atom that the instruction changes, with its new truth.
    assignments: BTreeMap<usize, Formula<usize>>,
    /// The atoms in those formulas.
    tested: Needed,
    before: Needed,
    /// Those that nothing after it needs.
    last_used: Needed,
}

struct Search<'a> {
    kernel: &'a Kernel,
    matters: &'a dyn Fn(InstructionId) -> bool,
    formulas: Formulas,
    atoms: IndexSet<Atom, FxBuildHasher>,
    follows_parity: bool,
}

impl Search<'_> {
    fn needed_after_blocks(&mut self, graph: &Graph) -> Vec<Needed> {
        let mut needed_after = vec![Needed::new(); graph.blocks.len()];
        let mut pending: BTreeSet<(_, BlockId)> = graph.order.iter().map(|&block| (graph.rank(block), block)).collect();
        while let Some((_, block)) = pending.pop_last() {
            let mut needed = needed_after[block.index()].clone();
            graph[block].ids().rev().for_each(|id| _ = self.step_back(id, &mut needed));
            for &earlier in &graph[block].predecessors {
                let known = &mut needed_after[earlier.index()];
                let new: Vec<_> = needed.difference(known).copied().take(MOST_NEEDED_AT_ONCE - known.len()).collect();
                pending.extend((!new.is_empty()).then(|| (graph.rank(earlier), earlier)));
                known.extend(new);
            }
        }
        needed_after
    }

    /// Turns the atoms that are needed after an instruction into those before it. `None` where it touches none.
    fn step_back(&mut self, id: InstructionId, needed: &mut Needed) -> Option<Step> {
        let instruction = &self.kernel[id];
        let changed: Vec<_> = needed.iter().copied().filter(|&atom| self.atoms[atom].depends_on(instruction)).collect();
        let guard =
            instruction.guard.filter(|_| !changed.is_empty() || instruction.flow != Flow::Next || (self.matters)(id));
        if changed.is_empty() && guard.is_none() {
            return None;
        }
        let (after, mut tested) = (needed.clone(), Needed::new());
        let guard = guard.map(|guard| self.numbered(&self.formulas.of_guard(guard), &mut tested));
        let assignment =
            |atom: usize| (atom, self.numbered(&self.formulas.before(&self.atoms[atom], instruction), &mut tested));
        let assignments: BTreeMap<_, _> = changed.into_iter().map(assignment).collect();
        needed.retain(|atom| guard.is_some() || !assignments.contains_key(atom));
        needed.extend(&tested);
        let last_used = needed.difference(&after).copied().collect();
        Some(Step { guard, assignments, tested, before: needed.clone(), last_used })
    }

    fn numbered(&mut self, formula: &Formula, tested: &mut Needed) -> Formula<usize> {
        formula.map(&mut |atom| {
            if self.atoms.len() >= MOST_ATOMS && !self.atoms.contains(atom) {
                return Formula::Unknown;
            }
            let (number, _) = self.atoms.insert_full(atom.clone());
            tested.insert(number);
            let parity = atom.implied_parity().filter(|_| self.follows_parity);
            tested.extend(parity.map(|parity| self.atoms.insert_full(parity).0));
            Formula::Atom(number)
        })
    }
}

/// Each atom has a variable for its current truth, and next to it one for its new truth.
struct Diagrams {
    variables: BddVariableSet,
    atoms: IndexSet<Atom, FxBuildHasher>,
}

fn current(atom: usize) -> BddVariable {
    BddVariable::from_index(2 * atom)
}

fn new(atom: usize) -> BddVariable {
    BddVariable::from_index(2 * atom + 1)
}

impl Diagrams {
    /// Where a formula can be false, and where it can be true.
    fn outcomes(&self, formula: &Formula<usize>) -> [Bdd; 2] {
        let constant = |truth| if truth { self.variables.mk_true() } else { self.variables.mk_false() };
        match formula {
            Formula::Known(truth) => [constant(!truth), constant(*truth)],
            Formula::Unknown => [true; 2].map(constant),
            Formula::Atom(atom) => [false, true].map(|truth| self.variables.mk_literal(current(*atom), truth)),
            Formula::Logic(table, inputs) => {
                let [a, b, c] = inputs.each_ref().map(|input| self.outcomes(input));
                let mut outcomes = [false; 2].map(constant);
                for row in 0..8 {
                    let inputs = [&a[row >> 2], &b[row >> 1 & 1], &c[row & 1]];
                    if inputs.iter().all(|input| !input.is_false()) {
                        let outcome = &mut outcomes[usize::from(table >> row & 1)];
                        *outcome = outcome.or(&inputs[0].and(inputs[1]).and(inputs[2]));
                    }
                }
                outcomes
            }
        }
    }

    /// What the tested atoms imply about other tests of the same values.
    fn axioms(&self, step: &Step) -> Bdd {
        let subjects: IndexSet<_> = step.tested.iter().filter_map(|&atom| self.atoms[atom].subject()).collect();
        let axiom = |subject| {
            let tests = step.before.iter().map(|&number| (number, &self.atoms[number]));
            let (numbers, atoms): (Vec<_>, Vec<_>) =
                tests.filter(|(_, it)| it.subject().as_ref() == Some(subject)).unzip();
            let clause = |truths: Vec<bool>| {
                let literals: Vec<_> = numbers.iter().copied().map(current).zip(truths).collect();
                BddPartialValuation::from_values(&literals)
            };
            self.variables.mk_dnf(&Vec::from_iter(Atom::agreements(&atoms).into_iter().map(clause)))
        };
        subjects.iter().map(axiom).fold(self.variables.mk_true(), |all, axiom| all.and(&axiom))
    }

    fn change(&self, step: &Step) -> Option<Change> {
        let outdated: Vec<_> = step.assignments.keys().chain(&step.last_used).copied().map(current).collect();
        if outdated.is_empty() {
            return None;
        }
        let (mut if_run, mut renewal) = (self.variables.mk_true(), self.variables.mk_true());
        for (&atom, formula) in &step.assignments {
            let ([fails, holds], truth) = (self.outcomes(formula), self.variables.mk_var(new(atom)));
            if_run = Some(if_run.and(&Bdd::if_then_else(&truth, &holds, &fails)))
                .filter(|it| it.size() <= MOST_NODES)
                .unwrap_or(if_run);
            renewal = renewal.and(&truth.iff(&self.variables.mk_var(current(atom))));
        }
        let relation = match step.guard.as_ref().map(|guard| self.outcomes(guard)) {
            Some([fails, holds]) => holds.and(&if_run).or(&fails.and(&renewal)),
            None => if_run,
        };
        let new_truths = step.assignments.keys().copied().map(new).collect();
        Some(Change { relation: relation.and(&self.axioms(step)), outdated, renewal, new_truths })
    }
}
