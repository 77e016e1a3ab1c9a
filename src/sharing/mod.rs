//! Sharing with partners, under approval, agreement and consent.
//!
//! Only `gate` can make what a partner is sent, and it checks all three and logs the disclosure.

mod agreements;
mod consents;
mod disclosures;
mod feed;
mod gate;
mod partners;
mod reads;
mod shared;

pub use agreements::{
    Agreement, Notice, Terms, agreement, create_agreement, end_agreement, list_agreements,
    revise_agreement,
};
pub use consents::{Consent, Grant, consent, grant, list_consents, withdraw};
pub use disclosures::{Disclosure, list_disclosures};
pub use feed::{Feed, changes};
pub use gate::Clearance;
pub use partners::{NewPartner, Partner, Standing, create_partner, list_partners, set_standing};
pub use reads::{SharedFilter, SharedPage, export, list, one, totals};
pub use shared::SharedRecord;
