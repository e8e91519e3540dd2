//! Models a cache that keeps the sectors used most recently. Its clock counts the sectors that push others out.

use rustc_hash::FxHashMap;

pub(super) struct Cache {
    /// In sectors.
    capacity: f64,
    sectors: FxHashMap<i64, Sector>,
    clock: f64,
    /// What a request stands for now, and the lower weights before it, each with the clock at which it ended.
    weight: f64,
    earlier_weights: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sector {
    used_at: f64,
    /// When a load brought it in, in ticks.
    pub fetched_at: Option<u64>,
    /// What stores have written, and how much is to be written back for that.
    pub written_bytes: u32,
    pub dirty_bytes: u32,
    /// The instruction that is charged for reading the rest, while stores have left a piece of it incomplete.
    pub debtor: Option<usize>,
}

impl Cache {
    pub fn new(capacity: f64) -> Self {
        Self { capacity, sectors: FxHashMap::default(), clock: 0.0, weight: 1.0, earlier_weights: Vec::new() }
    }

    /// Also returns whether the sector was there.
    pub fn touch(&mut self, number: i64) -> (&mut Sector, bool) {
        let sector = self.sectors.entry(number).or_insert(Sector { used_at: f64::NEG_INFINITY, ..Sector::default() });
        let age = self.clock - sector.used_at;
        if age >= self.capacity {
            *sector = Sector::default();
        }
        // A young sector has been counted since most others came.
        self.clock += f64::from(age >= self.capacity / 2.0);
        sector.used_at = self.clock;
        (sector, age < self.capacity)
    }

    pub fn has_held(&self, number: i64) -> bool {
        self.sectors.contains_key(&number)
    }

    /// When a loop ends of which only some trips were given, the others pass through the cache too.
    pub fn set_weight(&mut self, weight: f64) {
        if weight > self.weight {
            self.earlier_weights.push((self.weight, self.clock));
        }
        while let Some((lower, since)) = self.earlier_weights.pop_if(|(lower, _)| *lower >= weight) {
            self.clock += (self.clock - since) * (self.weight / lower - 1.0);
            self.weight = lower;
        }
        self.weight = weight;
    }
}

#[test]
fn a_ring_hits_only_if_it_fits() {
    for (ring, hits) in [(90, 180), (110, 0)] {
        let mut cache = Cache::new(100.0);
        assert_eq!((0..3 * ring).filter(|step| cache.touch(step % ring).1).count(), hits);
    }
}
