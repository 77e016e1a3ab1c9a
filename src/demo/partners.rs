//! The demo's partners, consents and saved criteria.

use chrono::Days;
use serde_json::{from_value, json};

use super::ACTOR;
use crate::audit::Audit;
use crate::auth::{self, Area, Caller, NewKey, Role, hash_key};
use crate::db::Paging;
use crate::registry::Registry;
use crate::sharing::{self, Clearance, Standing};
use crate::simulate::World;
use crate::values::today;
use crate::{records, search};

const CONSENTING: usize = 60;

pub async fn share(registry: &Registry, world: &World) -> anyhow::Result<()> {
    let (pool, snapshot) = (&registry.pool, registry.snapshot().await?);
    let partner =
        sharing::create_partner(pool, &from_value(json!({"name": "Demo Millet Buyers"}))?)
            .await?
            .id;
    sharing::create_partner(pool, &from_value(json!({"name": "Demo Crop Insurer"}))?).await?;
    sharing::set_standing(pool, partner, Standing::Approved).await?;
    let fields = ["name", "mobile", "village", "land_area", "crop"];
    let terms = json!({
        "partner": partner, "purpose": "offers to buy millet", "document": "DEMO/1", "fields": fields,
        "valid_until": today() + Days::new(365),
    });
    let agreement = sharing::create_agreement(pool, &snapshot.catalogue, &from_value(terms)?)
        .await?
        .id;

    let (page, mut grants) = (records::page_after(pool, "").await?, Vec::new());
    for records in records::by_farmer(&page).take(CONSENTING.min(world.farmers / 2)) {
        grants.push((
            records[0].farmer.clone(),
            from_value(
                json!({"agreement": agreement, "fields": fields, "evidence": "signed form"}),
            )?,
        ));
    }
    sharing::grant(pool, &snapshot, &Area::everywhere(), &grants, ACTOR).await?;

    let key = NewKey {
        name: "first download".into(),
        role: Role::Partner,
        source: None,
        places: None,
        agreement: Some(agreement),
        expires_at: None,
        requests_per_minute: None,
    };
    let key = auth::create_key(pool, &snapshot.catalogue, &key).await?.key;
    for caller in auth::callers_by_hash(pool, &[hash_key(&key)])
        .await?
        .into_iter()
        .filter_map(|(caller, _)| caller)
    {
        let vault = registry.vault.clone();
        let audit = Audit::spawn(pool.clone(), vault.clone());
        let clearance = Clearance::obtain(pool, &caller, snapshot.clone(), vault, audit).await?;
        sharing::list(
            registry,
            &clearance,
            &from_value(json!({}))?,
            &Paging::default(),
        )
        .await?;
    }

    let criteria = from_value(
        json!({"rules": [{"field": "land_area", "max": 2.5}, {"field": "gender", "in": ["female"]}]}),
    )?;
    Ok(search::put_criteria(
        pool,
        &snapshot.catalogue,
        &registry.vault,
        "women-with-small-farms",
        &criteria,
        &Caller::founding_admin(),
    )
    .await?)
}
