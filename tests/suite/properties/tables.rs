use pramana::records::packing::{self, Cell, RowHeader};
use pramana::tables::{self, Columns, Format, Layout, TableError};
use pramana::values::Token;
use proptest::collection::vec;
use proptest::prelude::*;

use super::seeded;

fn read(file: &[u8], format: Format) -> Result<Vec<Vec<String>>, TableError> {
    let mut rows = Vec::new();
    tables::read(
        file,
        &Layout {
            format,
            ..Layout::default()
        },
        &mut Columns::required(["a", "b"]),
        |row| {
            row.require_whole()
                .map(|()| rows.push(vec![row.cell(0).into(), row.cell(1).into()]))
        },
    )?;
    Ok(rows)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_cells_survive_any_separator(rows in vec(vec("[xଓ]([,;\t|\"\n\r x]{0,6}x)?", 2), 0..8), separator in 0..4_usize) {
        let mut writer = csv::WriterBuilder::new().delimiter(b",;\t|"[separator]).from_writer(Vec::new());
        writer.write_record(["B", "A"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row.iter().rev()).unwrap());
        prop_assert_eq!(read(&writer.into_inner().unwrap(), Format::Csv).unwrap(), rows);
    }

    #[test]
    fn json_cut_anywhere_is_refused(rows in vec("[a-z\"\\\\]{0,5}", 1..5), cut in any::<prop::sample::Index>()) {
        let json = serde_json::Value::from_iter(rows.iter().map(|cell| serde_json::json!({"a": cell, "b": 1}))).to_string();
        prop_assert_eq!(read(json.as_bytes(), Format::Json).unwrap().len(), rows.len());
        prop_assert!(read(&json.as_bytes()[..cut.index(json.len())], Format::Json).is_err());
    }

    #[test]
    fn no_bytes_make_a_reader_panic_or_invent_rows(bytes in vec(any::<u8>(), 0..200)) {
        let file = [b"a,b\n", bytes.as_slice()].concat();
        prop_assert!(read(&file, Format::Csv).map_or(0, |rows| rows.len()) <= bytes.len());
        prop_assert!(read(&file, Format::Json).is_err() && read(&file, Format::Xlsx).is_err());
    }

    #[test]
    fn a_packed_row_unpacks_to_itself(texts in vec(prop_oneof![8 => Just(String::new()), 1 => "\\PC{1,200}"], 0..60), token in any::<[u8; 16]>()) {
        let mut cells: Vec<Cell> = texts.iter().map(|text| if text.is_empty() { Cell::Blank } else { Cell::Text(text) }).collect();
        cells.extend([Cell::Secret(Token(token)), Cell::Sealed(Token(token))]);
        let header = RowHeader { observed: chrono::NaiveDate::from_yo_opt(2026, 1 + texts.len() as u32), ..RowHeader::default() };
        let mut packed = Vec::new();
        packing::pack(&mut packed, header, cells.iter().copied());

        let (mut unread, mut unpacked) = (packed.as_slice(), Vec::new());
        prop_assert_eq!(packing::unpack(&mut unread, &mut unpacked), Some(header));
        prop_assert_eq!((unread.len(), unpacked), (0, cells));
    }
}
