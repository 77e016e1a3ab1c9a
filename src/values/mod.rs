//! What a cell means: typed fields, and the rules that turn written text into comparable values.

mod date;
mod deadline;
mod field;
mod identifier;
mod language;
mod name;
mod notation;
mod number;
mod odia;
mod places;
mod plot;
mod reader;
mod similarity;
mod stray;
pub mod text;
mod units;
mod unreadable;
mod value;

pub use date::{INDIA, read_date, today};
pub use deadline::Deadline;
pub use field::{Field, Format, Kind, Label, Per};
pub use identifier::{SecretNumber, Token, read_aadhaar, read_phone, verhoeff_check_digit};
pub use language::Language;
pub use name::fold_name;
pub use notation::{DateOrder, DecimalMark, Notation, NotationClues};
pub use number::read_amount;
pub use odia::is_odia;
pub use places::{FormerPlace, Level, Place, Places};
pub use plot::{CropYear, PlotKey, Season, Term, read_plot_number};
pub use reader::{CellReader, Context, Dialect, Reading};
pub use similarity::{Nearness, nearness, similarity};
pub use stray::{holds_aadhaar, without_aadhaar};
pub use units::Units;
pub use unreadable::Unreadable;
pub use value::{Served, Value};
