//! The stored form of a record: its rows, one after another.
//!
//! A row is a byte of flags, its date if it has one (days from year 1, four bytes, big-endian),
//! then tagged cells in slot order, then `END`. Tags are LEB128. Cells hold what the source wrote,
//! so that a corrected mapping applies to stored records at once.

use chrono::{Datelike, NaiveDate};

use crate::values::{DateOrder, DecimalMark, Notation, Token};

const HAS_DATE: u8 = 1;
const MONTH_FIRST: u8 = 2;
const DECIMAL_COMMA: u8 = 4;

const END: usize = 0;
/// Tags from 1 to this skip that many blank slots.
const LONGEST_SKIP: usize = 13;
const SECRET: usize = 14;
const SEALED: usize = 15;
/// Larger tags are text, of this many bytes fewer than the tag.
const TEXT: usize = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cell<'a> {
    #[default]
    Blank,
    Text(&'a str),
    /// An Aadhaar or account number.
    Secret(Token),
    /// A cell that could not be read, and is in the vault because it may hold such a number.
    Sealed(Token),
}

impl<'a> Cell<'a> {
    pub fn text(self) -> &'a str {
        match self {
            Self::Text(text) => text,
            _ => "",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RowHeader {
    pub observed: Option<NaiveDate>,
    pub notation: Notation,
}

/// Appends a row whose cells are in slot order.
pub fn pack<'a>(out: &mut Vec<u8>, header: RowHeader, cells: impl Iterator<Item = Cell<'a>>) {
    let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
    out.push(
        flag(header.observed.is_some(), HAS_DATE)
            | flag(header.notation.month_first(), MONTH_FIRST)
            | flag(header.notation.decimal_comma(), DECIMAL_COMMA),
    );
    if let Some(date) = header.observed {
        out.extend(date.num_days_from_ce().to_be_bytes());
    }
    let mut blanks = 0;
    for cell in cells {
        let (tag, bytes) = match &cell {
            Cell::Blank | Cell::Text("") => {
                blanks += 1;
                continue;
            }
            Cell::Text(text) => (TEXT + text.len(), text.as_bytes()),
            Cell::Secret(token) => (SECRET, token.as_bytes()),
            Cell::Sealed(token) => (SEALED, token.as_bytes()),
        };
        while blanks > 0 {
            let skip = blanks.min(LONGEST_SKIP);
            push_tag(out, skip);
            blanks -= skip;
        }
        push_tag(out, tag);
        out.extend_from_slice(bytes);
    }
    push_tag(out, END);
}

/// Takes the next row off `packed`, putting its cells in `cells` by slot. `None` at the end.
pub fn unpack<'a>(packed: &mut &'a [u8], cells: &mut Vec<Cell<'a>>) -> Option<RowHeader> {
    let flags = *packed.split_off_first()?;
    let observed = match flags & HAS_DATE {
        0 => None,
        _ => NaiveDate::from_num_days_from_ce_opt(i32::from_be_bytes(take(packed)?)),
    };
    let notation = Notation {
        dates: if flags & MONTH_FIRST == 0 {
            DateOrder::DayFirst
        } else {
            DateOrder::MonthFirst
        },
        decimals: if flags & DECIMAL_COMMA == 0 {
            DecimalMark::Usual
        } else {
            DecimalMark::Comma
        },
    };
    cells.clear();
    loop {
        match take_tag(packed)? {
            END => return Some(RowHeader { observed, notation }),
            skip @ 1..=LONGEST_SKIP => cells.resize(cells.len() + skip, Cell::Blank),
            SECRET => cells.push(Cell::Secret(Token(take(packed)?))),
            SEALED => cells.push(Cell::Sealed(Token(take(packed)?))),
            tag => cells.push(Cell::Text(
                str::from_utf8(packed.split_off(..tag - TEXT)?).ok()?,
            )),
        }
    }
}

fn take<const N: usize>(packed: &mut &[u8]) -> Option<[u8; N]> {
    packed.split_off(..N)?.try_into().ok()
}

fn push_tag(out: &mut Vec<u8>, mut tag: usize) {
    while tag >= 0x80 {
        out.push(tag as u8 | 0x80);
        tag >>= 7;
    }
    out.push(tag as u8);
}

fn take_tag(packed: &mut &[u8]) -> Option<usize> {
    let mut tag = 0;
    for shift in [0, 7, 14, 21] {
        let byte = *packed.split_off_first()?;
        tag |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(tag);
        }
    }
    None
}
