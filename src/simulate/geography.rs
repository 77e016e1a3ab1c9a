//! Made-up places, nested as Odisha's are, and as many as the farmers need.

use super::names::{PLACE_ENDS, PLACE_STARTS};
use crate::values::{Level, Place};

const FARMERS_PER_VILLAGE: usize = 145;
pub const LEVELS: [Level; 4] = [
    Level::District,
    Level::Block,
    Level::GramPanchayat,
    Level::Village,
];
/// Clear of the codes that Odisha's real places have.
const FIRST_CODES: [usize; 4] = [9001, 90_001, 8_000_001, 9_000_001];

pub struct Geography {
    pub villages: usize,
    /// How many villages a place of each level holds.
    spans: [usize; 4],
}

impl Geography {
    pub fn for_farmers(farmers: usize) -> Self {
        let districts = (farmers / 800).clamp(2, 30);
        let blocks_in_each = (farmers / districts / 200).clamp(2, 10);
        let wanted_in_block = farmers / (districts * blocks_in_each) / FARMERS_PER_VILLAGE;
        let in_panchayat = (wanted_in_block / 2).clamp(2, 7);
        let in_block = in_panchayat * (wanted_in_block / in_panchayat).max(2);
        let in_district = in_block * blocks_in_each;
        Self {
            villages: districts * in_district,
            spans: [in_district, in_block, in_panchayat, 1],
        }
    }

    /// The number of the place of this level that holds a village.
    pub fn around(&self, village: usize, level: Level) -> usize {
        village / self.spans[level as usize]
    }

    pub fn code(&self, village: usize, level: Level) -> usize {
        FIRST_CODES[level as usize] + self.around(village, level)
    }

    /// Names recur across the state, as real ones do, but not among neighbours.
    pub fn name(&self, village: usize, level: Level) -> String {
        let number = self.around(village, level) + 97 * level as usize;
        format!(
            "{}{}",
            PLACE_STARTS[number % PLACE_STARTS.len()],
            PLACE_ENDS[number % PLACE_ENDS.len()]
        )
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        LEVELS.into_iter().flat_map(move |level| {
            let parent_level = (level as usize).checked_sub(1).map(|above| LEVELS[above]);
            (0..self.villages)
                .step_by(self.spans[level as usize])
                .map(move |village| Place {
                    code: self.code(village, level).to_string(),
                    level,
                    name: self.name(village, level),
                    local_name: None,
                    parent: parent_level.map(|above| self.code(village, above).to_string()),
                })
        })
    }
}
