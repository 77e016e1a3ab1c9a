//! The parts that pages are made of.

use maud::{Markup, html};

use super::controls::Choice;
use super::format::percent;
use super::ui::{Ui, code_of};
use crate::auth::Area;
use crate::catalogue::Catalogue;
use crate::truth::Confidence;
use crate::values::Level;

impl Ui {
    /// `headings` are messages; one that starts with `#` heads a column of numbers.
    pub fn table(&self, name: &str, headings: &[&str], rows: Markup) -> Markup {
        if rows.0.is_empty() {
            return self.empty(&format!("{name}-empty"));
        }
        html! {
            .scroll tabindex="0" role="group" aria-label=(self.t(name)) {
                table {
                    thead {
                        tr {
                            @for heading in headings {
                                th .number[heading.starts_with('#')] { (self.t(heading.trim_start_matches('#'))) }
                            }
                        }
                    }
                    tbody { (rows) }
                }
            }
        }
    }

    pub fn empty(&self, message: &str) -> Markup {
        html! { p .empty { (self.t(message)) } }
    }

    pub fn lead(&self, message: &str) -> Markup {
        html! { p .lead { (self.t(message)) } }
    }

    pub fn heading(&self, message: &str) -> Markup {
        html! { h2 { (self.t(message)) } }
    }

    /// Each figure with the message that names it.
    pub fn figures(&self, figures: &[(&str, String)]) -> Markup {
        html! { dl .figures { @for (name, figure) in figures { div { dt { (self.t(name)) } dd { (figure) } } } } }
    }

    pub fn next_page(&self, next: &Option<String>) -> Markup {
        html! {
            @if let Some(cursor) = next {
                p { a .next href=(self.page_with("after", cursor)) { (self.t("next-page")) } }
            }
        }
    }

    /// The word always stands beside the colour.
    pub fn status(&self, status: &impl serde::Serialize) -> Markup {
        let tone = match code_of(status).as_str() {
            "applied" | "published" | "approved" | "released" | "active" | "corrected" => "good",
            "pending" | "queued" | "running" | "paused" | "draft" | "doubtful" | "missing"
            | "contested" | "different" => "warn",
            "failed" | "refused" | "rejected" | "suspended" => "bad",
            _ => "",
        };
        html! { span class={ "tag " (tone) } { (self.t_of("status", status)) } }
    }

    pub fn confidence(&self, confidence: Confidence) -> Markup {
        html! { span .share { meter value=(confidence) aria-hidden="true" {} (percent(confidence.get())) } }
    }

    /// A secret that is shown once.
    pub fn handover(&self, message: &str, secret: &str) -> Markup {
        html! { .banner .done role="status" { strong { (self.t(message)) } p { code .secret { (secret) } } } }
    }

    /// The whole area, and then its districts and blocks.
    pub fn place_choices(&self, catalogue: &Catalogue, area: &Area) -> Vec<Choice> {
        let large = catalogue
            .places
            .all()
            .iter()
            .take_while(|place| place.level <= Level::Block);
        let mut paths: Vec<&str> = large
            .filter_map(|place| catalogue.places.path(&place.code))
            .filter(|path| area.contains(path))
            .collect();
        let smaller = area
            .paths()
            .iter()
            .map(String::as_str)
            .filter(|path| path.matches('/').count() > 2);
        paths.extend(smaller);
        paths.sort_by_cached_key(|path| {
            path.split('/')
                .map(|code| self.place(catalogue, code))
                .collect::<Vec<_>>()
        });
        let choice = |path: &str| {
            let codes: Vec<&str> = path.split_terminator('/').collect();
            let names: Vec<&str> = codes
                .iter()
                .map(|code| self.place(catalogue, code))
                .collect();
            (codes[codes.len() - 1].to_owned(), names.join(" › "))
        };
        [(String::new(), self.t("whole-area"))]
            .into_iter()
            .chain(paths.into_iter().map(choice))
            .collect()
    }
}
