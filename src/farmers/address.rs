use crate::values::Term;

/// Which of a farmer's values is meant. The order is the one in which values are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    /// The position in `Dossier::plots`.
    pub plot: Option<u16>,
    pub term: Option<Term>,
    /// The position in the catalogue.
    pub field: u16,
}

impl Address {
    pub fn of_farmer(field: usize) -> Self {
        Self {
            plot: None,
            term: None,
            field: field as u16,
        }
    }

    /// Orders as the address does, in one comparison.
    pub(super) fn sort_key(self) -> u64 {
        let plot = self.plot.map_or(0, |plot| u64::from(plot) + 1);
        let term = self
            .term
            .map_or(0, |term| u64::from(term.year.0) << 2 | term.season as u64);
        plot << 40 | term << 16 | u64::from(self.field)
    }
}
