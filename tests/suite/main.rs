//! The integration tests, as one program so that they link once.

mod addresses;
mod advice;
mod amd;
mod analyses;
mod charts;
mod cli;
mod corpus;
mod diff;
mod gate;
mod hashes;
mod inputs;
mod manual;
mod models;
mod oracles;
mod pitfalls;
mod replay;
mod sass;
mod scale;
mod simulation;
mod sources;
mod support;
mod waits;
