//! Tells farmers what looks wrong: by SMS where their number is sound, and otherwise through their extension worker.

mod campaigns;
mod contacts;
mod drafting;
mod funnel;
mod gateway;
mod letters;
mod outbox;
mod release;
mod sender;
mod settings;
mod templates;
mod visits;
mod worklist;

pub use campaigns::{
    Campaign, Status, campaign, list_campaigns, notices_csv, pause_all, set_paused,
};
pub use contacts::{
    Contact, ContactsReport, delete_contact, list_contacts, put_contacts, read_contacts,
};
pub use drafting::{draft, draft_if_due};
pub use funnel::{Counts, FunnelRow, funnel};
pub use gateway::{Gateway, GatewayOptions};
pub use outbox::{OutboxStatus, outbox_status, take_report};
pub use release::release;
pub use sender::Sender;
pub use settings::{Limits, Settings, put_settings, settings};
pub use templates::segments;
pub use visits::{Retraction, Visit, has_opted_out, note_retraction, note_visit, set_opted_out};
pub use worklist::{Errand, worklist};
