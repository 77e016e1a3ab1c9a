//! A made-up Odisha: farmers, the truth about them, and fourteen databases that get it wrong.
//!
//! Everything is a pure function of the seed and a farmer's number, so any size streams.

mod boundaries;
mod claims;
mod exports;
mod facts;
mod geography;
mod names;
mod sources;
mod world;

pub use boundaries::boundaries_geojson;
pub use exports::{export, places_csv, write_registry};
pub use sources::SimulatedSource;
pub use world::World;
