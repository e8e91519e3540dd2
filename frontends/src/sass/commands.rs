//! Says what the instructions ask that work on barriers, the copy engine and tensor memory.

use warpwave_ir::{
    Access, Backlog, CLUSTER_BARRIER, Class, Command, Extent, Flow, Instruction, Operator, Register, Term,
};

use super::opcodes::Mnemonic;
use super::operand::{Field, register_of};
use super::terms::{self, Sources};
use crate::meaning::{Meaning, Pair, ZERO, number};

const ONE: Term = number(1);
/// A barrier holds this less its count, from its second bit on.
const MOST_ARRIVALS: u32 = 1 << 20;
const NEAR_STORES: usize = 32;
const COLUMNS_IN_A_CHUNK: u32 = 32;
/// Where ptxas keeps the tables of its jumps.
const TABLES: &str = "C[0X2]";

struct Describer<'a, 'i> {
    meaning: &'a mut Meaning<'i>,
    mnemonic: Mnemonic<'a>,
    sources: Sources<'a>,
}

pub(super) fn describe(meaning: &mut Meaning, mnemonic: Mnemonic, sources: Sources) -> Option<Command> {
    let mut own = Describer { meaning, mnemonic, sources };
    let with_cluster =
        |arrives, waits| Command::Meet { number: number(CLUSTER_BARRIER), threads: ZERO, arrives, waits };
    Some(match mnemonic.base {
        "BAR" => own.meet(),
        "UCGABAR_ARV" => with_cluster(true, false),
        "UCGABAR_WAIT" => with_cluster(false, true),
        "SYNCS" => own.handshake()?,
        "ARRIVES" => own.arrive_after(Backlog::Copies, number(mnemonic.has("ARVCNT").into())),
        "UTCBAR" => own.arrive_after(Backlog::Products, ONE),
        "UTMALDG" | "UTMASTG" | "UTMAREDG" => own.tile_copy()?,
        "UBLKCP" | "UBLKRED" => own.flat_copy(),
        "STAS" | "REDAS" | "UGETNEXTWORKID" => Command::Deliver { barrier: own.in_brackets(0, 1) },
        "UTMACMDFLUSH" => Command::Close(Backlog::BulkStores),
        "FENCE" if mnemonic.has("T") => Command::Close(Backlog::TensorStores),
        "UTCHMMA" | "UTCQMMA" | "UTCIMMA" | "UTCOMMA" => {
            let place = sources.fields.iter().position(|field| field.text.starts_with("IDESC["));
            Command::Multiply { descriptor: place.map_or(Term::Unknown, |place| own.in_brackets(place, 0)) }
        }
        "UTCATOMSWS" if mnemonic.has("FIND_AND_SET") => {
            let chunks = own.value(0);
            Command::Allocate { columns: own.meaning.binary(Operator::MultiplyAdd, chunks, number(COLUMNS_IN_A_CHUNK)) }
        }
        "USETMAXREG" => Command::SetRegisters(own.value(0).constant()? as u16),
        "LDC" | "LDCU" | "ULDC" => {
            let field = sources.fields.first().filter(|field| field.text.starts_with(TABLES))?;
            let index = field.inner_registers().next().map(|_| terms::address(own.meaning, field, false, sources.set));
            Command::LookUp { offset: index?[0] }
        }
        _ => return None,
    })
}

/// From Blackwell on, lanes set up barriers of their own with a plain store, and then drop the barriers' cache.
pub(super) fn mark_stored_barriers(before: &mut [Instruction]) {
    let nearby = before.iter_mut().rev().take_while(|it| it.flow == Flow::Next && it.class != Class::Barrier);
    for store in nearby.take(NEAR_STORES).filter(|it| it.class == Class::SharedStore) {
        if let Some(Access { bytes: 8, address: Some([base, _]), data: Some(state), offset, .. }) = store.access {
            let mut meaning = Meaning(&mut store.computations);
            let barrier = meaning.add(base, number(offset as u32));
            store.command = Some(Box::new(set_up(&mut meaning, barrier, Term::Register(state.first()))));
        }
    }
}

fn set_up(meaning: &mut Meaning, barrier: Term, state: Term) -> Command {
    let rest = meaning.bits(state, 1, 20);
    Command::Init { barrier, arrivals: meaning.subtract(number(MOST_ARRIVALS), rest) }
}

impl Describer<'_, '_> {
    fn meet(&mut self) -> Command {
        let fields = self.sources.fields;
        let has_count = fields.get(1).is_some_and(|field| !field.is_predicate());
        let (mut barrier, mut threads) = (self.value(0), if has_count { self.value(1) } else { ZERO });
        // One register that is named twice holds both.
        if has_count && register_of(&fields[0]).is_some() && barrier == threads {
            (barrier, threads) = (self.meaning.bits(barrier, 0, 4), self.meaning.bits(threads, 16, 16));
        }
        Command::Meet { number: barrier, threads, arrives: true, waits: !self.mnemonic.has("ARV") }
    }

    fn handshake(&mut self) -> Option<Command> {
        let kind = self.mnemonic.modifiers().next()?;
        let (barrier, operand) = (self.address(0), self.value(1));
        Some(match kind {
            "EXCH" => set_up(self.meaning, barrier, operand),
            "PHASECHK" => Command::Test { barrier, parity: self.meaning.bits(operand, 31, 1) },
            // After the A come the arrivals and after the T the bytes: 0, 1, or R for the operand.
            "ARRIVE" => match self.mnemonic.modifiers().find(|it| it.len() == 4 && it.starts_with('A')) {
                Some("A0TX") => Command::Deliver { barrier },
                // It holds the phase open for the ARRIVES that follows, as that does by itself here.
                Some("A0T1") => return None,
                counts => {
                    let count = |place: usize| match counts.unwrap_or("A1TR").as_bytes()[place] {
                        b'R' => operand,
                        digit => number((digit == b'1').into()),
                    };
                    Command::Arrive { barrier, arrivals: count(1), bytes: count(3), after: None }
                }
            },
            _ => return None,
        })
    }

    fn arrive_after(&mut self, backlog: Backlog, arrivals: Term) -> Command {
        Command::Arrive { barrier: self.address(0), arrivals, bytes: ZERO, after: Some(backlog) }
    }

    /// Its first operand starts a run of registers: the shared address, a load's barrier, then the coordinates.
    fn tile_copy(&mut self) -> Option<Command> {
        let is_load = self.mnemonic.base == "UTMALDG";
        let axes = self.mnemonic.modifiers().find_map(|it| it.strip_suffix('D')?.parse::<u8>().ok())?.min(5);
        let coordinates = (1..=axes).map(|axis| self.in_brackets(0, axis + u8::from(is_load)));
        Some(Command::Copy {
            shared: self.in_brackets(0, 0),
            extent: Extent::Tile(coordinates.collect()),
            barrier: is_load.then(|| self.in_brackets(0, 1)),
            receivers: self.receivers(),
            place: self.pair_in_brackets(1),
        })
    }

    /// The modifiers say where it goes and where it comes from. Its size is in sixteens of bytes.
    fn flat_copy(&mut self) -> Command {
        let spaces = Vec::from_iter(self.mnemonic.modifiers().take(2));
        let (is_load, barrier) = (spaces.first() == Some(&"S"), self.in_brackets(0, 1));
        if spaces == ["S", "S"] {
            return Command::Deliver { barrier };
        }
        let size = self.value(2);
        let sixteens = self.meaning.bits(size, 0, 16);
        Command::Copy {
            shared: self.in_brackets((!is_load).into(), 0),
            extent: Extent::Bytes(self.meaning.shift_left(sixteens, number(4))),
            barrier: is_load.then_some(barrier),
            receivers: self.receivers(),
            place: self.pair_in_brackets(is_load.into()),
        }
    }

    /// The upper half of a multicast's third operand has a bit for each block that gets the data.
    fn receivers(&mut self) -> Term {
        if !self.mnemonic.has("MULTICAST") {
            return ONE;
        }
        let operand = self.value(2);
        let mask = self.meaning.bits(operand, 16, 16);
        self.meaning.unary(Operator::CountOnes, mask)
    }

    fn value(&mut self, index: usize) -> Term {
        self.sources.unsigned(index).unwrap_or(Term::Unknown)
    }

    fn address(&mut self, index: usize) -> Term {
        let Some(field) = self.sources.fields.get(index).filter(|field| field.is_address()) else {
            return Term::Unknown;
        };
        let [base, _] = terms::address(self.meaning, field, false, self.sources.set);
        self.meaning.add(base, number(field.offset() as u32))
    }

    /// The register so many after the one in an operand's brackets.
    fn in_brackets(&self, index: usize, later: u8) -> Term {
        let register = |field: &Field| {
            let (_, named) = field.inner_registers().next()?;
            let index = named.index?.checked_add(later.into()).filter(|&it| it < named.file.size().into())?;
            Some(Term::Register(Register::new(named.file, index as u8)))
        };
        self.sources.fields.get(index).and_then(register).unwrap_or(Term::Unknown)
    }

    fn pair_in_brackets(&self, index: usize) -> Pair {
        [0, 1].map(|half| self.in_brackets(index, half))
    }
}
