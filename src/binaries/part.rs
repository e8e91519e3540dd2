//! Splits a disassembly into parts, since a library's can have gigabytes.

use super::error::Result;

/// Disassembles some kernels.
pub type Part = Box<dyn FnOnce() -> Result<String> + Send>;

/// Splits items into runs whose sizes add up to about `most`.
pub fn batches<T>(items: impl IntoIterator<Item = T>, most: usize, size: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    let (mut batches, mut total) = (Vec::<Vec<T>>::new(), usize::MAX);
    for item in items {
        if total >= most {
            batches.push(Vec::new());
            total = 0;
        }
        total += size(&item);
        batches.last_mut().expect("one has been started").push(item);
    }
    batches
}
