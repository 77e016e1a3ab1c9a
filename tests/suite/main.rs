//! One test binary. Most tests start the real `pramana` on a database of their own.

mod access;
mod catalogue;
mod commands;
mod copying;
mod explanations;
mod files;
mod flags;
mod linking;
mod loads;
mod plots;
mod properties;
mod runs;
mod secrets;
mod sharing;
mod specification;
mod support;
mod surveys;
