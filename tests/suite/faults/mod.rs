//! What the service does when things break.

mod kills;
mod replicas;
mod strain;
