//! The console, in a real browser.

mod accounts;
mod every_page;
mod tasks;
