//! Numerical tools that several models share. Nothing here knows about farmers.

mod minimise;

pub use minimise::minimise;
