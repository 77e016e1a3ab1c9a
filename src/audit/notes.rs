//! Lets an action say what it did, for the entry that records how its request ended.
//!
//! The notes belong to the request's task, so an action reports in the same way whether the API or the
//! console called it. Outside a request, as in the demo, they go nowhere.

use std::cell::RefCell;

use crate::values::without_aadhaar;

const LONGEST_NOTE: usize = 2000;

tokio::task_local! {
    static NOTES: RefCell<Vec<Note>>;
}

pub struct Note {
    pub farmer: Option<String>,
    pub what: String,
}

/// `what` must hold no secret, and none of a farmer's values.
pub fn note(what: String) {
    add(None, what);
}

/// The entry also shows in this farmer's log.
pub fn note_about(farmer: &str, what: String) {
    add(Some(farmer.into()), what);
}

fn add(farmer: Option<String>, mut what: String) {
    what = without_aadhaar(what);
    what.truncate(what.floor_char_boundary(LONGEST_NOTE));
    let _ = NOTES.try_with(|notes| notes.borrow_mut().push(Note { farmer, what }));
}

/// Runs `work`, and gives its output with the notes that it made.
pub async fn taking_notes<T>(work: impl Future<Output = T>) -> (T, Vec<Note>) {
    let noted = async { (work.await, NOTES.with(RefCell::take)) };
    NOTES.scope(RefCell::default(), noted).await
}
