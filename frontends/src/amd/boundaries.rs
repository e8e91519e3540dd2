//! Tells the labels that start a kernel from those inside one.

use std::collections::{HashMap, HashSet};

use super::line::Line;
use super::long_branch::{Distance, LongBranch, Step};
use super::{expression, operand};
use crate::document::Row;
use crate::limits::KERNEL_ALIGNMENT;
use crate::section::Section;
use crate::text::split_word;

/// A label and the code up to the next one. Whether it starts a kernel is known only at the end of the file.
pub(super) struct Piece {
    pub section: Section,
    pub module: usize,
    pub address: Option<u64>,
    /// No wave can run into it from above.
    follows_end: bool,
    /// It holds something that only AMD assembly has.
    is_unmistakable: bool,
    /// A place inside it is named, so a label that follows is not the kernel's name.
    has_inner_label: bool,
    /// The lowest and the highest address that it branches to.
    reach: Option<(u64, u64)>,
    /// The last piece with a label that it branches to.
    last_piece_reached: usize,
    /// It branches by a distance, in a listing with no addresses.
    has_blind_branch: bool,
    /// It does more than to end the wave or to branch.
    does_work: bool,
    returns: bool,
}

#[derive(Default)]
pub(super) struct Pieces {
    pub all: Vec<Piece>,
    /// The names that headers give as those of functions.
    pub functions: HashSet<String>,
    pub globals: HashSet<String>,
    is_running: bool,
    /// It called a function, which need not return.
    may_have_ended: bool,
    next_address: Option<u64>,
    long_branch: LongBranch<Option<u64>>,
    /// Where a compiler's long branches and tail calls go, each with its module.
    far_addresses: HashSet<(usize, u64)>,
    branch_labels: HashSet<String>,
    defined_labels: HashSet<String>,
    /// Labels that are not defined yet, each with the first piece that branches to it.
    awaited_labels: HashMap<String, usize>,
}

impl Pieces {
    pub fn start(&mut self, section: Section, module: usize, address: Option<u64>) {
        let is_apart = address.zip(self.next_address).is_some_and(|(own, next)| own != next);
        let is_aligned = address.is_some_and(|address| address.is_multiple_of(KERNEL_ALIGNMENT));
        self.is_running &= !(is_aligned && (is_apart || self.may_have_ended));
        self.all.push(Piece {
            section,
            module,
            address,
            follows_end: !self.is_running,
            is_unmistakable: false,
            has_inner_label: false,
            reach: None,
            last_piece_reached: 0,
            has_blind_branch: false,
            does_work: false,
            returns: false,
        });
    }

    /// Whether a label needs a piece of its own.
    pub fn may_start_kernel(&self, label: &str) -> bool {
        !is_local(label) || self.all.is_empty() || self.functions.contains(label)
    }

    /// Takes each label, after its piece has been started.
    pub fn label(&mut self, name: &str) {
        let Some(last) = self.all.len().checked_sub(1) else { return };
        self.all[last].has_inner_label |= self.all[last].section.name != name;
        if let Some(from) = self.awaited_labels.remove(name) {
            self.all[from].last_piece_reached = last;
        }
        self.defined_labels.insert(name.into());
    }

    /// Code that is not understood belongs to a kernel that has not ended.
    pub fn add_unreadable(&mut self, row: &Row) {
        if let Some(piece) = self.all.last_mut().filter(|_| self.is_running) {
            piece.section.rows.end = row.after();
        }
    }

    pub fn instruction(&mut self, row: &Row, text: &str, line: &Line) {
        let (mnemonic, operands) = split_word(text);
        let mnemonic = mnemonic.to_ascii_lowercase();
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        self.next_address = line.address.zip(line.encoding).map(|(own, it)| own.wrapping_add(it.bytes.into()));
        // A linker fills the gaps between kernels with zeros, which a disassembler takes for code.
        if !self.is_running && line.encoding.is_some_and(|it| it.first_word == 0) {
            return;
        }
        let is_branch = is(&["s_branch", "s_cbranch", "s_call"]);
        if is_branch {
            let target = operands.rsplit(',').next().unwrap_or_default().trim_ascii();
            let encoded = line.encoding.filter(|_| line.address.is_some()).map(|it| i64::from(it.first_word));
            let distance = match expression::constant(target).or(encoded) {
                Some(words) => Distance::Bytes(4 * i64::from(words as i16)),
                None => Distance::Label(target.into()),
            };
            self.branch(self.next_address, distance, true);
            self.branch_labels.insert(target.into());
        }
        let step = self.long_branch.follow(text, self.next_address);
        let sets_counter = is(&["s_setpc", "s_set_pc", "s_add_pc"]);
        let piece = self.all.last_mut().expect("the scan starts a piece first");
        piece.section.rows.end = row.after();
        piece.returns |= sets_counter && !matches!(step, Step::Jumps(_));
        piece.is_unmistakable |= is(&["s_endpgm"]) || operand::is_plain_register(&operands.to_ascii_lowercase());
        if !is(&["s_nop"]) {
            self.is_running = !sets_counter && !is(&["s_endpgm", "s_branch", "s_code_end"]);
            self.may_have_ended = is(&["s_swappc", "s_swap_pc", "s_trap", "s_sethalt"]);
            piece.does_work |= self.is_running && !is_branch && !is(&["s_wait", "s_sendmsg"]);
        }
        if let Step::Jumps(jump) = step {
            self.branch(jump.origin, jump.distance, jump.is_handwritten);
        }
    }

    /// `stays_inside` is false where it may be a tail call.
    fn branch(&mut self, origin: Option<u64>, distance: Distance, stays_inside: bool) {
        let index = self.all.len() - 1;
        let piece = &mut self.all[index];
        match (distance, origin) {
            (Distance::Bytes(bytes), Some(origin)) => {
                let target = origin.wrapping_add_signed(bytes);
                let (lowest, highest) = piece.reach.unwrap_or((target, target));
                match stays_inside {
                    true => piece.reach = Some((lowest.min(target), highest.max(target))),
                    false => _ = self.far_addresses.insert((piece.module, target)),
                }
            }
            (Distance::Bytes(_), None) => piece.has_blind_branch = true,
            (Distance::Label(name), _) => {
                if stays_inside && !self.defined_labels.contains(&name) {
                    self.awaited_labels.entry(name.clone()).or_insert(index);
                }
                self.branch_labels.insert(name);
            }
        }
    }

    /// Joins the pieces of each kernel.
    pub fn into_kernels(mut self) -> impl Iterator<Item = Piece> {
        let mut kernels: Vec<Piece> = Vec::new();
        for (index, mut piece) in std::mem::take(&mut self.all).into_iter().enumerate() {
            let name = &piece.section.name;
            let is_declared = self.functions.contains(name);
            let is_target = is_local(name) || self.branch_labels.contains(name);
            let continues = |open: &&mut Piece| {
                !is_declared
                    && match open.is_unmistakable || self.functions.contains(&open.section.name) {
                        true => is_target || !open.section.has_code() || self.is_inside(&piece, index, open),
                        false => is_target || open.has_inner_label && !open.section.has_code(),
                    }
            };
            match kernels.last_mut().filter(continues) {
                Some(open) if piece.section.has_code() => open.take_in(piece),
                Some(open) => open.has_inner_label |= is_target,
                None => {
                    if is_target && !is_declared {
                        piece.section.name = Section::UNNAMED.into();
                    }
                    kernels.push(piece);
                }
            }
        }
        kernels.into_iter().filter(|kernel| kernel.is_unmistakable)
    }

    /// Whether a label that no branch names is a part of the kernel above it all the same.
    fn is_inside(&self, piece: &Piece, index: usize, open: &Piece) -> bool {
        let Some(address) = piece.address else {
            let is_local = self.functions.contains(&open.section.name) && !self.globals.contains(&piece.section.name);
            return !piece.follows_end || open.last_piece_reached >= index || open.has_blind_branch && is_local;
        };
        let is_further_on = piece.module == open.module && open.address.is_none_or(|start| start < address);
        is_further_on
            && (!piece.follows_end
                || !piece.returns
                    && self.functions.contains(&open.section.name)
                    && !address.is_multiple_of(KERNEL_ALIGNMENT)
                || open.reach.is_some_and(|(_, highest)| highest >= address)
                || piece.reach.is_some_and(|(lowest, _)| lowest < address)
                || !piece.returns && self.far_addresses.contains(&(piece.module, address))
                || !piece.returns && !piece.does_work && !address.is_multiple_of(KERNEL_ALIGNMENT))
    }
}

impl Piece {
    fn take_in(&mut self, next: Self) {
        self.section.rows.end = next.section.rows.end;
        self.is_unmistakable |= next.is_unmistakable;
        self.has_blind_branch |= next.has_blind_branch;
        self.last_piece_reached = self.last_piece_reached.max(next.last_piece_reached);
        self.reach = [self.reach, next.reach].into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }
}

/// Names that tools give to places inside a kernel.
fn is_local(name: &str) -> bool {
    let is_numbered =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    name.starts_with(".L") || name.starts_with("label_") || ["", "BB", "L"].into_iter().any(is_numbered)
}
