//! What the commands that read files share.

use std::fs::File;
use std::path::Path;

use anyhow::Context;
use encoding_rs::Encoding;
use serde::de::DeserializeOwned;

use crate::fuse::SetAside;
use crate::tables::Layout;
use crate::values::{DateOrder, DecimalMark, Notation};

#[derive(clap::Args)]
pub struct FileOptions {
    /// The order of dates such as 03/04/1971
    #[arg(long, value_enum, default_value_t)]
    pub dates: DateOrder,
    /// The decimal mark
    #[arg(long, value_enum, default_value_t)]
    pub decimals: DecimalMark,
    /// The sheet of a workbook; by default, the one that has the expected columns
    #[arg(long)]
    pub sheet: Option<String>,
    /// The encoding of text without a byte-order mark, such as windows-1252
    #[arg(long, default_value = "utf-8")]
    pub charset: String,
}

impl FileOptions {
    pub fn notation(&self) -> Notation {
        Notation {
            dates: self.dates,
            decimals: self.decimals,
        }
    }

    pub fn layout(&self, path: &Path) -> anyhow::Result<Layout> {
        let charset = Encoding::for_label(self.charset.as_bytes());
        let charset =
            charset.with_context(|| format!("`{}` is not a known charset", self.charset))?;
        Ok(Layout {
            charset: Some(charset),
            sheet: self.sheet.clone(),
            ..Layout::of_path(path)
        })
    }
}

pub fn open(path: &Path) -> anyhow::Result<File> {
    File::open(path).with_context(|| format!("cannot open {}", path.display()))
}

/// Takes JSON itself, or the path of a file that holds it.
pub fn read_json<T: DeserializeOwned>(json_or_path: &str) -> anyhow::Result<T> {
    let (json, origin) = if json_or_path.trim_start().starts_with('{') {
        (json_or_path.to_owned(), "the JSON given")
    } else {
        let bytes =
            std::fs::read(json_or_path).with_context(|| format!("cannot read {json_or_path}"))?;
        (
            encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
            json_or_path,
        )
    };
    let mut parser = serde_json::Deserializer::from_str(&json);
    let parsed = serde_path_to_error::deserialize(&mut parser).context(origin.to_owned())?;
    parser.end().context(origin.to_owned())?;
    Ok(parsed)
}

pub fn report_set_aside(set_aside: &SetAside) {
    for ((field, reason), count) in set_aside {
        eprintln!("{field}: set aside {count} as {reason}");
    }
}
