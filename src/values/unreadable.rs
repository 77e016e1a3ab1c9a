/// Why a cell was set aside. No message repeats the cell, which may be personal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
pub enum Unreadable {
    #[error("a spreadsheet error, not a value")]
    SpreadsheetError,
    #[error("a number in exponent form, which may have lost digits; export the column as text")]
    Exponent,
    #[error("not a number")]
    NotNumber,
    #[error("a number whose decimal mark is not the one in use, which by default is a point")]
    OtherDecimalMark,
    #[error("a unit that does not convert to the field's unit")]
    OtherUnit,
    #[error("a number under the least that the field can be")]
    TooSmall,
    #[error("not a date")]
    NotDate,
    #[error(
        "a date whose day and month are not in the order in use, which by default is day first"
    )]
    OtherDateOrder,
    #[error("a date that can be read in two ways")]
    AmbiguousDate,
    #[error("a date in the future")]
    FutureDate,
    #[error("not yes or no")]
    NotBoolean,
    #[error("not one of the field's known spellings")]
    UnknownSpelling,
    #[error("not a name: it has no letters, or holds a long number")]
    NotName,
    #[error("not a mobile number: ten digits, the first from 6 to 9")]
    NotPhone,
    #[error(
        "not an Aadhaar number: twelve digits, the first from 2 to 9, with a valid check digit"
    )]
    NotAadhaar,
    #[error("not an account number: 9 to 18 digits")]
    NotAccount,
    #[error("not an IFSC: four letters, a zero, then six letters or digits")]
    NotIfsc,
    #[error("not a PIN code: six digits, the first not zero")]
    NotPin,
    #[error("not a known place")]
    UnknownPlace,
    #[error("the name of several places; give its code, or a column with its parent")]
    AmbiguousPlace,
    #[error("not a season: Kharif, Rabi or Summer")]
    NotSeason,
    #[error("not a crop year such as 2026-27")]
    NotCropYear,
    #[error("a khata or plot number that a spreadsheet has turned into a date")]
    PlotNumberAsDate,
    #[error("a plot's value in a row that lacks the plot's village, khata or number")]
    NoPlot,
    #[error("a season's value in a row that lacks the season or year")]
    NoSeason,
    #[error(
        "holds what looks like an Aadhaar number; if it is another id, make the field an identifier"
    )]
    StrayAadhaar,
    #[error("longer than 2,000 bytes")]
    TooLong,
}
