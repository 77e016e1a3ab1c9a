//! The catalogue and the published model, as one request or one run sees them.

use std::sync::Arc;

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};

use crate::catalogue::Catalogue;
use crate::db;
use crate::error::Result;
use crate::truth::{FieldModel, Model, SourceId};

pub struct Snapshot {
    pub revision: i64,
    pub catalogue: Arc<Catalogue>,
    /// Until a run is published, the model has only its starting values.
    pub run: Option<i64>,
    pub model: Arc<Model>,
    /// By the field's position in the catalogue.
    pub field_models: Vec<Arc<FieldModel>>,
    /// The model's id for each of the catalogue's sources.
    pub source_ids: Vec<SourceId>,
    /// By the model's id.
    source_names: Vec<String>,
}

impl Snapshot {
    pub fn new(
        revision: i64,
        catalogue: Arc<Catalogue>,
        run: Option<i64>,
        model: Arc<Model>,
    ) -> Self {
        let mut newcomers: Vec<String> = catalogue
            .sources
            .iter()
            .map(|source| source.name.clone())
            .collect();
        newcomers.retain(|name| !model.sources.contains(name));
        newcomers.sort();
        let source_names = [model.sources.clone(), newcomers].concat();
        let id_of = |name: &String| {
            source_names
                .iter()
                .position(|known| known == name)
                .unwrap_or_default() as SourceId
        };
        Self {
            source_ids: catalogue
                .sources
                .iter()
                .map(|source| id_of(&source.name))
                .collect(),
            field_models: catalogue
                .fields
                .iter()
                .map(|field| model.field(&field.name))
                .collect(),
            revision,
            catalogue,
            run,
            model,
            source_names,
        }
    }

    /// Reuses what has not changed since `earlier`.
    pub async fn load(pool: &PgPool, earlier: Option<&Self>) -> Result<Self> {
        let mut transaction = db::begin_frozen(pool).await?;
        let snapshot = Self::load_in(&mut transaction, earlier).await?;
        transaction.commit().await?;
        Ok(snapshot)
    }

    /// For a transaction that already sees one state of the database.
    pub async fn load_in(connection: &mut PgConnection, earlier: Option<&Self>) -> Result<Self> {
        let (revision, run): (i64, Option<i64>) =
            sqlx::query_as("SELECT revision, published_run FROM state")
                .fetch_one(&mut *connection)
                .await?;
        let catalogue =
            Catalogue::load(connection, earlier.map(|earlier| &*earlier.catalogue)).await?;
        let model = match (run, earlier) {
            (None, _) => Arc::new(Model {
                method: catalogue.settings.model,
                ..Model::default()
            }),
            (_, Some(earlier)) if earlier.run == run => earlier.model.clone(),
            _ => {
                let query = sqlx::query_scalar("SELECT model FROM runs WHERE id = $1").bind(run);
                let Json(model) = query.fetch_one(connection).await?;
                Arc::new(model)
            }
        };
        Ok(Self::new(revision, Arc::new(catalogue), run, model))
    }

    /// The same catalogue under another model.
    pub fn with_model(&self, run: Option<i64>, model: Arc<Model>) -> Self {
        Self::new(self.revision, self.catalogue.clone(), run, model)
    }

    pub fn source_name(&self, source: SourceId) -> &str {
        &self.source_names[source as usize]
    }

    /// In the order of their ids.
    pub fn source_names(&self) -> &[String] {
        &self.source_names
    }
}
