//! The directory of extension workers and Mo Seba Kendras.

use std::io::Read;

use serde::Serialize;
use sqlx::PgPool;
use sqlx::types::Json;
use utoipa::ToSchema;

use crate::auth::Area;
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::tables::{self, Columns, Layout, Row, TableError};
use crate::values::text::{header_key, is_placeholder, tidy};
use crate::values::{read_phone, without_aadhaar};

const MAX_CONTACTS: usize = 200_000;
const LONGEST_NAME: usize = 300;
const ROLES: [(&str, &[&str]); 2] = [
    ("extension_worker", &["extensionworker", "worker", "vaw"]),
    ("kendra", &["kendra", "mosebakendra", "msk"]),
];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema, sqlx::FromRow)]
pub struct Contact {
    pub id: i64,
    /// `extension_worker` or `kendra`.
    pub role: String,
    /// The code of the place that it serves.
    pub place: String,
    pub name: String,
    /// A worker without one has a worklist, but gets no digest.
    pub mobile: Option<String>,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct ContactsReport {
    pub loaded: i64,
    /// Earlier entries for the same roles and places.
    pub replaced: i64,
}

pub fn read_contacts(
    catalogue: &Catalogue,
    input: impl Read,
    layout: &Layout,
) -> Result<Vec<Contact>> {
    let mut columns = Columns::required(["role", "place", "name"]).with("mobile", false);
    let mut contacts = Vec::new();
    tables::read(input, layout, &mut columns, |row| {
        if contacts.len() == MAX_CONTACTS {
            return Err(TableError::TooLarge(format!(
                "the file is over the limit of {MAX_CONTACTS} contacts"
            )));
        }
        contacts.push(contact(catalogue, &row)?);
        Ok(())
    })?;
    contacts.sort();
    contacts.dedup();
    Ok(contacts)
}

fn contact(catalogue: &Catalogue, row: &Row) -> Result<Contact, TableError> {
    row.require_whole()?;
    let role = ROLES
        .iter()
        .find(|(_, words)| words.contains(&header_key(row.cell(0)).as_str()));
    let (role, _) = role.ok_or_else(|| row.error("the role must be extension_worker or kendra"))?;
    let place = catalogue
        .places
        .resolve(&tidy(row.cell(1)), None, &[], None)
        .map_err(|fault| row.error(format_args!("the place is {fault}")))?;
    let (name, mobile) = (tidy(row.cell(2)), tidy(row.cell(3)));
    if is_placeholder(&name) || name.len() > LONGEST_NAME {
        return Err(row.error(format_args!(
            "the name must have from 1 to {LONGEST_NAME} bytes"
        )));
    }
    let mobile = if is_placeholder(&mobile) {
        Ok(None)
    } else {
        read_phone(&mobile)
    };
    Ok(Contact {
        id: 0,
        role: role.to_string(),
        place: place.code.clone(),
        name: without_aadhaar(name.into()),
        mobile: mobile
            .map_err(|fault| row.error(format_args!("the mobile is {fault}")))?
            .map(String::from),
    })
}

/// For each role and place that they name, these take the place of whoever was there.
pub async fn put_contacts(pool: &PgPool, contacts: &[Contact]) -> Result<ContactsReport> {
    let mut transaction = pool.begin().await?;
    sqlx::query("LOCK contacts IN EXCLUSIVE MODE")
        .execute(&mut *transaction)
        .await?;
    let statement = sqlx::query_as(
        "WITH listed AS (SELECT role, place, name, mobile FROM jsonb_populate_recordset(NULL::contacts, $1)),
              replaced AS (DELETE FROM contacts WHERE (role, place) IN (SELECT role, place FROM listed) RETURNING id),
              loaded AS (INSERT INTO contacts (role, place, name, mobile) TABLE listed RETURNING id)
         SELECT (SELECT count(*) FROM loaded) AS loaded, (SELECT count(*) FROM replaced) AS replaced",
    );
    let report = statement
        .bind(Json(contacts))
        .fetch_one(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(report)
}

/// Those that serve any part of the area, newest first.
pub async fn list_contacts(
    pool: &PgPool,
    catalogue: &Catalogue,
    area: &Area,
    paging: &Paging,
) -> Result<Page<Contact>> {
    let query = sqlx::query_as("SELECT * FROM contacts WHERE id < $1 ORDER BY id DESC");
    let mut contacts: Vec<Contact> = query.bind(paging.before_id()?).fetch_all(pool).await?;
    contacts.retain(|contact| {
        catalogue
            .places
            .path(&contact.place)
            .is_some_and(|path| !area.within(path).paths().is_empty())
    });
    paging.page(contacts, |contact| contact.id)
}

pub async fn delete_contact(pool: &PgPool, id: i64) -> Result<()> {
    let statement = sqlx::query("DELETE FROM contacts WHERE id = $1 RETURNING id");
    statement
        .bind(id)
        .fetch_optional(pool)
        .await?
        .map(drop)
        .ok_or(Error::NotFound("contact"))
}
