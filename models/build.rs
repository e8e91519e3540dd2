//! Has Cargo rebuild the crate when the model files change.

fn main() {
    // Cargo does not otherwise notice a model file that is added to the embedded folder.
    println!("cargo::rerun-if-changed=data");
}
