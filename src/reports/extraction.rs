//! Gets the text out of an uploaded report.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use rustix::process::{Resource, Rlimit, setrlimit};

use crate::error::{Error, Result};
use crate::tables::{read_bytes, read_text};
use crate::tone::{self, Kind, MAX_DOCUMENT_BYTES};
use crate::values::text::without_long_numbers;
use crate::values::without_aadhaar;

/// The hidden command by which the service runs itself to read a PDF.
pub const PDF_COMMAND: &str = "read-pdf";
const PDF_SECONDS: u64 = 60;
const PDF_MEMORY: u64 = 2 << 30;

/// Blocks. Long numbers are masked, since reports quote farmers' accounts.
pub fn text_of(input: impl Read) -> Result<String> {
    let file = read_bytes(input, MAX_DOCUMENT_BYTES)?;
    let text = match Kind::of(&file) {
        Kind::Docx => tone::docx_text(&file)?,
        Kind::Pdf => read_pdf_apart(&file)?,
        Kind::Text => read_text(file.as_slice(), MAX_DOCUMENT_BYTES)
            .map_err(|_| Error::invalid("the file is unreadable: it is not UTF-8 text, docx or PDF. A scan or a photo needs OCR first"))?,
    };
    tone::require_prose(&text)?;
    let lines = text.replace("\r\n", "\n").replace('\r', "\n");
    Ok(without_aadhaar(without_long_numbers(
        &lines.replace('\0', ""),
    )))
}

fn read_pdf_apart(file: &[u8]) -> Result<String> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    // This path still leads to the running program after an upgrade has replaced its file.
    let mut command = Command::new("/proc/self/exe");
    let mut reader = command
        .arg(PDF_COMMAND)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    // If the reader stops early, its exit status says so.
    let _ = reader.stdin.take().map(|mut input| input.write_all(file));
    let text = reader
        .stdout
        .take()
        .map(|output| read_text(output, MAX_DOCUMENT_BYTES))
        .transpose();
    match reader.wait()?.success() {
        true => Ok(text?.unwrap_or_default()),
        false => Err(Error::invalid(
            "the file is unreadable: the PDF is damaged, needs a password, or is too complex",
        )),
    }
}

/// Reads a PDF from standard input, and writes its text, within limits of time and memory.
pub fn answer_as_pdf_reader() -> anyhow::Result<()> {
    for (resource, limit) in [
        (Resource::Cpu, PDF_SECONDS),
        (Resource::Data, PDF_MEMORY),
        (Resource::Core, 0),
    ] {
        setrlimit(
            resource,
            Rlimit {
                current: Some(limit),
                maximum: Some(limit),
            },
        )?;
    }
    let text = tone::pdf_text(&read_bytes(io::stdin(), MAX_DOCUMENT_BYTES)?)?;
    Ok(io::stdout().write_all(text.as_bytes())?)
}
