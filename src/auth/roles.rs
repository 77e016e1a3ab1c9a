use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Role {
    Admin,
    /// The Krushak Odisha portal's backend.
    Portal,
    /// A department that sends one source's records.
    Source,
    /// A Mo Seba Kendra's counter.
    Operator,
    /// Visits farmers in the field.
    ExtensionWorker,
    Officer,
    /// Reads only what its agreement and farmers' consents allow.
    Partner,
}

impl std::fmt::Display for Role {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// Something that only certain roles may do. A handler names one in its arguments.
pub trait Permission: Send + Sync + 'static {
    const ROLES: &[Role];
}

macro_rules! permissions {
    ($($(#[$doc:meta])* $name:ident: $($role:ident),+;)+) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Permission for $name {
            const ROLES: &[Role] = &[$(Role::$role),+];
        }
    )+};
}

pub mod may {
    use super::{Permission, Role};

    permissions! {
        /// Change the catalogue, start runs, manage keys and read the audit log.
        Administer: Admin;
        ReadCatalogue: Admin, Portal, Source, Operator, ExtensionWorker, Officer;
        /// A source's key is limited to its own source.
        LoadRecords: Admin, Source;
        ReadRuns: Admin, Portal, Officer;
        /// A source's key sees only its own.
        ReadTrust: Admin, Portal, Source, Officer;
        /// One at a time.
        ReadFarmers: Admin, Portal, Operator, ExtensionWorker, Officer;
        ListFarmers: Admin, Portal, ExtensionWorker, Officer;
        ExportFarmers: Admin, Officer;
        /// Decide which records are one person.
        Review: Admin, Officer;
        /// Save criteria, and see totals.
        Plan: Admin, ExtensionWorker, Officer;
        Correct: Admin, Portal, Operator;
        Revert: Admin, Portal, Operator, Officer;
        /// Never their own change.
        Approve: Admin, Portal, ExtensionWorker, Officer;
        /// Upload and read reports on offices.
        Inspect: Admin, Officer;
        TakeApplications: Admin, Portal;
        RecordConsent: Admin, Portal, Operator;
        /// Not even an admin, who has no agreement.
        ReadShared: Partner;
        /// Work on the call sheet, and read its report.
        Survey: Admin, ExtensionWorker, Officer;
    }
}
