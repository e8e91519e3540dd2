//! Sums a figure over any stretch of the repeating region.

use crate::dependence::Dependence;

pub(crate) struct RunningSum {
    /// The low half of the sum before each position.
    low: Vec<u32>,
    /// The positions at which the high half goes up.
    carries: Vec<u32>,
}

impl RunningSum {
    pub fn new(per_step: impl Iterator<Item = u32>) -> Self {
        let (mut sum, mut carries) = (0u32, Vec::new());
        let add = |(index, value): (usize, u32)| {
            let (low, has_carry) = sum.overflowing_add(value);
            if has_carry {
                carries.push(index as u32 + 1);
            }
            sum = low;
            low
        };
        Self { low: [0].into_iter().chain(per_step.enumerate().map(add)).collect(), carries }
    }

    /// The sum over the steps before this position, which may lie in a later iteration.
    pub fn before(&self, position: usize) -> u64 {
        let length = self.low.len() - 1;
        let within =
            |at: usize| (self.carries.partition_point(|&it| it as usize <= at) as u64) << 32 | u64::from(self.low[at]);
        match position.checked_sub(length) {
            None => within(position),
            Some(later) if later < length => within(length) + within(later),
            Some(_) => (position / length) as u64 * within(length) + within(position % length),
        }
    }

    /// From the producer up to, but not including, the consumer.
    pub fn across(&self, dependence: &Dependence) -> u64 {
        self.before(dependence.producer() + dependence.distance()) - self.before(dependence.producer())
    }
}

#[test]
fn sums_go_past_32_bits_and_into_later_iterations() {
    let figures = [u32::MAX, 1, 7, u32::MAX, u32::MAX];
    let sums = RunningSum::new(figures.into_iter());
    for position in 0..20 {
        assert_eq!(sums.before(position), figures.into_iter().cycle().take(position).map(u64::from).sum::<u64>());
    }
}
