//! The text of a report, from the files that offices send.

use std::io::Cursor;

use quick_xml::events::Event;

use crate::tables::{TableError, read_text};

pub const MAX_DOCUMENT_BYTES: u64 = 32 << 20;
const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_XML_BYTES: u64 = 64 << 20;
/// A scan can carry a stamp or a page number as text.
const FEWEST_LETTERS: usize = 20;

pub enum Kind {
    Text,
    Docx,
    Pdf,
}

impl Kind {
    pub fn of(file: &[u8]) -> Self {
        match file {
            [b'%', b'P', b'D', b'F', ..] => Self::Pdf,
            [b'P', b'K', 3, 4, ..] => Self::Docx,
            _ => Self::Text,
        }
    }
}

fn unreadable(reason: &str) -> TableError {
    TableError::Malformed(format!("the file is unreadable: {reason}"))
}

/// Each paragraph ends with an empty line. Deleted text of tracked changes is left out.
pub fn docx_text(file: &[u8]) -> Result<String, TableError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(file))
        .map_err(|_| unreadable("the docx file is damaged"))?;
    let xml = read_text(
        archive
            .by_name("word/document.xml")
            .map_err(|_| unreadable("it is an archive, but not a docx file"))?,
        MAX_XML_BYTES,
    )?;
    let (mut reader, mut text) = (quick_xml::Reader::from_str(&xml), String::new());
    let damaged = |_| unreadable("the docx file is damaged");
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(tag) if tag.name().as_ref() == "w:t" => {
                let span = reader.read_to_end(tag.name()).map_err(damaged)?;
                text += &quick_xml::escape::unescape(&xml[span.start as usize..span.end as usize])
                    .map_err(|error| damaged(error.into()))?;
            }
            Event::Empty(tag) if ["w:tab", "w:br"].contains(&tag.name().as_ref()) => text.push(' '),
            Event::End(tag) if tag.name().as_ref() == "w:p" => text += "\n\n",
            Event::Eof => return Ok(text),
            _ => {}
        }
    }
}

/// A bad PDF can make the parser panic, or run without end, so call this in a process of its own.
pub fn pdf_text(file: &[u8]) -> Result<String, TableError> {
    pdf_extract::extract_text_from_mem(file)
        .map_err(|_| unreadable("the PDF is damaged, or needs a password"))
}

pub fn require_prose(text: &str) -> Result<(), TableError> {
    let garbled = text
        .chars()
        .filter(|letter| matches!(letter, '\0' | '\u{fffd}' | '\u{e000}'..='\u{f8ff}'))
        .count();
    // Akruti and its like put Odia's letters where Latin-1 has its accents, of which French uses far fewer.
    let accents = text
        .chars()
        .filter(|letter| ('\u{a1}'..='\u{ff}').contains(letter))
        .count();
    let letters = text.chars().filter(|letter| letter.is_alphabetic()).count();
    if text.len() > MAX_TEXT_BYTES {
        Err(TableError::TooLarge(
            "the report is over the limit of 4 MiB of text".into(),
        ))
    } else if 10 * garbled > letters || 4 * accents > letters {
        Err(unreadable(
            "its letters are not Unicode text, as with an old Odia font",
        ))
    } else if letters < FEWEST_LETTERS {
        Err(unreadable(
            "it has next to no text; if it is scanned, send a copy with text, or run it through OCR",
        ))
    } else {
        Ok(())
    }
}
