//! Decides what the seats are shown: the change, in parts that fit, and what bears on it.

pub mod cohorts;
pub mod guidelines;
mod prepare;
pub mod related;
pub mod shards;
mod subject;

pub use subject::Subject;
