//! One test binary. Most tests start the real `pramana` on a database of their own.

mod access;
mod catalogue;
mod commands;
mod console;
mod copying;
mod corrections;
mod cycles;
mod explanations;
mod faults;
mod files;
mod flags;
mod histories;
mod linking;
mod loads;
mod notices;
mod operations;
mod plots;
mod properties;
mod runs;
mod secrets;
mod sharing;
mod specification;
mod support;
mod surveys;
mod tone;
mod villages;
