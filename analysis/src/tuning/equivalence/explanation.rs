//! Traces two effects that differ back to the first values that do, and says whether that settles anything.

use rustc_hash::FxHashSet;
use warpwave_findings::{Difference, DifferenceKind};
use warpwave_ir::{Algebra, Category, Class, Input, InstructionId};

use super::lockstep::Lockstep;
use super::terms::{Head, Term, Value};

type Places = [Option<InstructionId>; 2];

#[derive(Clone, Copy)]
struct Lead {
    values: [Value; 2],
    /// The instructions that use them.
    users: Places,
    /// Integer arithmetic on the way has several inputs that differ, so two changes might make up for each other.
    may_cancel: bool,
    /// They are what a guarded write leaves behind, which nothing need read.
    is_leftover: bool,
}

impl Lockstep<'_> {
    /// Takes the first effect of each kernel that the other lacks.
    pub fn explain(&self, effects: [Option<(Value, InstructionId)>; 2], are_as_many: bool) -> Difference {
        let users = effects.map(|effect| Some(effect?.1));
        let [Some((old, _)), Some((new, _))] = effects else { return self.lone(users) };
        if !are_as_many {
            return self.say(
                DifferenceKind::Unproven,
                users,
                "are the first of unequal numbers of stores and barriers",
            );
        }
        let first = Lead { values: [old, new], users, may_cancel: false, is_leftover: false };
        let (mut leads, mut seen, mut found) = (vec![first], FxHashSet::default(), None::<Difference>);
        while let Some(lead) = leads.pop() {
            if lead.values[0] == lead.values[1] || !seen.insert(lead.values) {
                continue;
            }
            match (self.follow(lead), &found) {
                (Ok(further), _) => leads.extend(further),
                (Err(difference), None) if !lead.may_cancel => return difference,
                (Err(difference), None) => found = Some(difference),
                (Err(other), Some(first)) if other != *first => {
                    return Difference { kind: DifferenceKind::Unproven, ..first.clone() };
                }
                (Err(_), Some(_)) => {}
            }
        }
        found.unwrap_or_else(|| self.say(DifferenceKind::Unproven, users, "could not be shown to have the same inputs"))
    }

    pub fn in_another_order(&self, places: Places) -> Difference {
        self.say(DifferenceKind::Unproven, places, "come in another order with accesses that may touch the same memory")
    }

    /// The pairs that these are made of, the earliest last; or what is wrong with these themselves.
    fn follow(&self, lead: Lead) -> Result<Vec<Lead>, Difference> {
        let [old, new] = lead.values.map(|value| &self.terms[value]);
        let merged_at = |head| if let Head::Merged { block, .. } = head { Some(block) } else { None };
        if let Some(block) = merged_at(old.head).max(merged_at(new.head)) {
            let brought = |state: &Vec<Value>, value: Value| match self.terms[value].head {
                Head::Merged { block: own, slot } if own == block => state[slot],
                _ => value,
            };
            let ways = self.arrivals.range((block, None)..(block + 1, None)).rev();
            return Ok(ways
                .map(|(_, state)| Lead { values: lead.values.map(|it| brought(state, it)), ..lead })
                .collect());
        }
        let makers = self.makers(lead.values);
        let is_picked_otherwise = (0..2).all(|side| self.sides[1 - side].origins.contains_key(&lead.values[side]));
        let verdict = |is_sure: bool| if is_sure { DifferenceKind::Value } else { DifferenceKind::Unproven };
        match (old.head, new.head) {
            (Head::Barriers, _) | (_, Head::Barriers) => {
                Err(self.say(DifferenceKind::Order, lead.users, "are on different sides of a barrier"))
            }
            (Head::Memory, _) | (_, Head::Memory) => Err(self.in_another_order(lead.users)),
            (Head::Operation(own), Head::Operation(other)) if own != other && !is_picked_otherwise => {
                let places = [0, 1].map(|side| makers[side].or(lead.users[side]));
                let is_sure = self.are_floats(places) || old.inputs == new.inputs && self.have_one_opcode(places);
                let moves_with_code = places[1].is_some_and(|id| self.sides[1].code.kernel[id].holds_address);
                Err(self.say(
                    verdict(is_sure && !moves_with_code && !self.are(places, &[Category::Wait])),
                    places,
                    "do different things",
                ))
            }
            (own, other) if own != other || old.inputs.len() != new.inputs.len() || is_picked_otherwise => {
                let is_given = |head| matches!(head, Head::Entry(_) | Head::Input(_));
                let is_sure = is_picked_otherwise || old.inputs == new.inputs || is_given(own) && is_given(other);
                Err(self.say(verdict(is_sure && !lead.is_leftover), lead.users, "read different values"))
            }
            _ => {
                let users = if makers.iter().all(Option::is_some) { makers } else { lead.users };
                let [ours, theirs] = [(old, new), (new, old)].map(|(own, other)| {
                    Vec::from_iter(own.inputs.iter().copied().filter(|input| !other.inputs.contains(input)))
                });
                let is_integer = self.are(users, &[Category::Integer, Category::Scalar]);
                if self.leaves(old) == self.leaves(new) && self.may_commute(old, users) {
                    return Err(self.say(
                        DifferenceKind::Unproven,
                        users,
                        "take their inputs in another order or with other signs",
                    ));
                }
                let pairs = match ours.len() == theirs.len() && !ours.is_empty() {
                    true => Vec::from_iter(ours.into_iter().zip(theirs)),
                    false => {
                        old.inputs.iter().copied().zip(new.inputs.iter().copied()).filter(|(a, b)| a != b).collect()
                    }
                };
                let may_cancel = lead.may_cancel || pairs.len() > 1 && is_integer;
                let is_leftover = lead.is_leftover
                    || old.head == Head::Guarded && old.inputs[..2] == new.inputs[..2]
                    || matches!(old.head, Head::Input(form) if self.terms.is_called(form, Input::KEPT));
                let mut further = Vec::from_iter(pairs.into_iter().map(|it| Lead {
                    values: it.into(),
                    users,
                    may_cancel,
                    is_leftover,
                }));
                further.sort_by_key(|lead| {
                    (self.terms[lead.values[0]].head == Head::Barriers, std::cmp::Reverse(lead.values[0]))
                });
                Ok(further)
            }
        }
    }

    /// Where several instructions make a value, those that write the same registers are likeliest to belong together.
    fn makers(&self, values: [Value; 2]) -> Places {
        let [old, new] = [0, 1].map(|side| self.sides[side].origins.get(&values[side]).map_or(&[][..], Vec::as_slice));
        let results = |side: usize, id: InstructionId| &self.sides[side].code.kernel[id].results;
        let mut pairs = old.iter().flat_map(|&own| new.iter().map(move |&other| [own, other]));
        let alike = pairs.find(|&[own, other]| results(0, own) == results(1, other));
        alike.map_or([old.first().copied(), new.first().copied()], |pair| pair.map(Some))
    }

    /// Its inputs without their signs and their order.
    fn leaves(&self, term: &Term) -> Vec<Value> {
        let unwrapped = |&input: &Value| match &self.terms[input] {
            Term { head: Head::Input(_), inputs } if !inputs.is_empty() => inputs.clone(),
            _ => vec![input],
        };
        let mut leaves = Vec::from_iter(term.inputs.iter().flat_map(unwrapped));
        leaves.sort_unstable();
        leaves
    }

    /// Where an operation is known to commute, another order of its inputs is another value.
    fn may_commute(&self, term: &Term, places: Places) -> bool {
        let is_known = |id: InstructionId| {
            let kernel = self.sides[0].code.kernel;
            kernel.vocabulary.syntax.operations(&kernel[id]).iter().all(|it| it.algebra != Algebra::Other)
        };
        let is_integer = self.are(places, &[Category::Integer, Category::Scalar]);
        matches!(term.head, Head::Operation(_))
            && (is_integer || self.are(places, &[Category::Fma]) && !places[0].is_some_and(is_known))
    }

    fn are(&self, places: Places, categories: &[Category]) -> bool {
        (0..2).all(|side| {
            places[side].is_some_and(|id| categories.contains(&self.sides[side].code.kernel[id].category()))
        })
    }

    /// Of one class, since a packed instruction can do what two others do.
    fn are_floats(&self, places: Places) -> bool {
        let class = |side: usize| places[side].map(|id| self.sides[side].code.kernel[id].class);
        self.are(places, &[Category::Fma, Category::OtherFloat]) && class(0) == class(1)
    }

    fn have_one_opcode(&self, places: Places) -> bool {
        let opcode = |side: usize| {
            let kernel = self.sides[side].code.kernel;
            places[side].map(|id| kernel.mnemonic_of(&kernel[id]))
        };
        opcode(0) == opcode(1)
    }

    fn lone(&self, places: Places) -> Difference {
        let (side, id) = places[0].map_or((1, places[1].unwrap_or_default()), |id| (0, id));
        let (code, [own, other]) = (self.sides[side].code, if side == 0 { ["old", "new"] } else { ["new", "old"] });
        let changes_memory =
            code.kernel[id].access.is_some_and(|it| it.is_store) || code.kernel[id].class == Class::Barrier;
        let kind = if changes_memory { DifferenceKind::Value } else { DifferenceKind::Unproven };
        self.at(kind, places, format!("{own} {} has no counterpart in that part of the {other} kernel", code.quote(id)))
    }

    fn say(&self, kind: DifferenceKind, places: Places, finding: &str) -> Difference {
        let [old, new] = [0, 1].map(|side| places[side].map_or("code".into(), |id| self.sides[side].code.quote(id)));
        self.at(kind, places, format!("old {old} and new {new} {finding}"))
    }

    fn at(&self, kind: DifferenceKind, places: Places, message: String) -> Difference {
        let [old_line, new_line] = [0, 1].map(|side| places[side].map(|id| self.sides[side].code.kernel[id].line));
        Difference { kind, message, old_line, new_line }
    }
}
