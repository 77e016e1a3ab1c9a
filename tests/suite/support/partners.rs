use serde_json::{Value, json};

use super::Caller;

/// An approved partner with an agreement and a key.
pub struct Deal {
    pub partner: String,
    pub terms: Value,
    pub id: Value,
    pub key: Caller,
}

impl Deal {
    pub fn new(service: &Caller, mut terms: Value) -> Self {
        let partner = service.post("/v1/partners", json!({"name": "A bank"})).ok()["id"].take();
        service
            .post(&format!("/v1/partners/{partner}/approval"), json!({}))
            .ok();
        let usual = json!({
            "partner": partner, "purpose": "crop loans", "valid_until": "2099-12-31",
            "document": "MoU 7",
        });
        terms
            .as_object_mut()
            .unwrap()
            .extend(usual.as_object().unwrap().clone());
        let id = service.post("/v1/agreements", terms.clone()).ok()["id"].take();
        let key = service.with_key(json!({"role": "partner", "agreement": id}));
        Self {
            partner: format!("/v1/partners/{partner}"),
            terms,
            id,
            key,
        }
    }

    pub fn grant(&self, caller: &Caller, farmer: &str, fields: Value) -> Value {
        caller
            .post(
                &format!("/v1/farmers/{farmer}/consents"),
                json!({"agreement": self.id, "fields": fields, "evidence": "form 12"}),
            )
            .ok()
    }

    pub fn fields_of(&self, farmer: &str) -> Vec<String> {
        self.key.get(&format!("/v1/shared/farmers/{farmer}")).ok()["fields"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect()
    }
}
