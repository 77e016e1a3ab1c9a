use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::{Error, Result};

const DEFAULT_LIMIT: usize = 100;
const SHORT_LIMIT: usize = 30;
const MAX_LIMIT: usize = 1000;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// How many items to return: 100 by default.
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<usize>,
    /// The `next` of the previous page.
    pub after: Option<String>,
}

impl Paging {
    pub fn longest() -> Self {
        Self {
            limit: Some(MAX_LIMIT),
            after: None,
        }
    }

    /// For a page that a person reads.
    pub fn short(self) -> Self {
        Self {
            limit: Some(SHORT_LIMIT),
            ..self
        }
    }

    pub fn limit(&self) -> Result<usize> {
        checked_limit(self.limit.unwrap_or(DEFAULT_LIMIT))
    }

    /// One more than the limit, which shows whether another page follows.
    pub fn rows_to_fetch(&self) -> Result<i64> {
        Ok(self.limit()? as i64 + 1)
    }

    /// For lists that run from the newest id down.
    pub fn before_id(&self) -> Result<i64> {
        self.after.as_ref().map_or(Ok(i64::MAX), |after| {
            after.parse().map_err(|_| Self::bad_cursor())
        })
    }

    pub fn bad_cursor() -> Error {
        Error::invalid("`after` must be the `next` of an earlier page")
    }

    pub fn page<T, Cursor: ToString>(
        &self,
        mut items: Vec<T>,
        cursor: impl Fn(&T) -> Cursor,
    ) -> Result<Page<T>> {
        let has_more = items.len() > self.limit()?;
        items.truncate(self.limit()?);
        let next = items
            .last()
            .filter(|_| has_more)
            .map(|last| cursor(last).to_string());
        Ok(Page { items, next })
    }

    /// Pages through items that are in memory, in order of a unique name.
    pub fn by_name<T>(
        &self,
        items: impl Iterator<Item = T>,
        name: impl Fn(&T) -> &str,
    ) -> Result<Page<T>> {
        let mut later: Vec<T> = items
            .filter(|item| Some(name(item)) > self.after.as_deref())
            .collect();
        later.sort_by(|a, b| name(a).cmp(name(b)));
        self.page(later, |item| name(item).to_owned())
    }
}

/// Paging for a list that is worked out whole.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct WholeList {
    /// How many items to return: all by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// The `next` of the previous page.
    after: Option<String>,
}

impl WholeList {
    pub fn page<T>(&self, items: Vec<T>) -> Result<Page<T>> {
        let start = self.after.as_deref().map_or(Ok(0), str::parse::<usize>);
        let start = start.map_err(|_| Paging::bad_cursor())?;
        let limit = self.limit.map_or(Ok(usize::MAX), checked_limit)?;
        let end = start.saturating_add(limit);
        Ok(Page {
            next: (end < items.len()).then(|| end.to_string()),
            items: items.into_iter().skip(start).take(limit).collect(),
        })
    }
}

fn checked_limit(limit: usize) -> Result<usize> {
    match limit {
        1..=MAX_LIMIT => Ok(limit),
        _ => Err(Error::invalid(format!(
            "`limit` must be from 1 to {MAX_LIMIT}"
        ))),
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass this as `after` for the next page. Null on the last.
    #[schema(required)]
    pub next: Option<String>,
}

impl<T> Page<T> {
    pub fn whole(items: Vec<T>) -> Self {
        Self { items, next: None }
    }
}
