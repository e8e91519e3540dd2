//! The line of each instruction in the user's own file, in little more than a byte.

use crate::InstructionId;

const GROUP: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Lines {
    /// The line of the first instruction of each group.
    firsts: Vec<u32>,
    /// How far below that each instruction stands, or 255 where `far` has its line.
    offsets: Vec<u8>,
    far: Vec<(InstructionId, u32)>,
}

impl Lines {
    #[inline]
    pub fn push(&mut self, line: u32) {
        let index = self.offsets.len();
        if index.is_multiple_of(GROUP) {
            self.firsts.push(line);
        }
        let offset = line.wrapping_sub(self.firsts[index / GROUP]).try_into().unwrap_or(u8::MAX);
        self.offsets.push(offset);
        if offset == u8::MAX {
            self.far.push((InstructionId(index as u32), line));
        }
    }

    #[inline]
    pub fn of(&self, id: InstructionId) -> u32 {
        match self.offsets[id.index()] {
            u8::MAX => self.far[self.far.partition_point(|(own, _)| *own < id)].1,
            offset => self.firsts[id.index() / GROUP] + u32::from(offset),
        }
    }

    /// The first instruction on a line.
    pub fn find(&self, line: u32) -> Option<InstructionId> {
        let start = GROUP * self.firsts.partition_point(|&first| first < line).saturating_sub(1);
        (start..self.offsets.len())
            .take(GROUP + 1)
            .map(|index| InstructionId(index as u32))
            .find(|&id| self.of(id) == line)
    }
}

#[test]
fn every_line_comes_back_however_far_apart() {
    let gaps = [1, 0, 2, 254, 1, 255, 256, 1, 100_000, 3, 1].into_iter().cycle().take(200);
    let all: Vec<u32> = gaps.scan(0, |line, gap| Some(std::mem::replace(line, *line + gap) + 1)).collect();
    let mut lines = Lines::default();
    all.iter().for_each(|&line| lines.push(line));
    for (&line, id) in all.iter().zip(0..) {
        assert_eq!(lines.of(InstructionId(id)), line);
        for near in [line, line + 1] {
            assert_eq!(lines.find(near).map(InstructionId::index), all.iter().position(|&own| own == near));
        }
    }
}
