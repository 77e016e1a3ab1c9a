//! The frame around every page.

use maud::{DOCTYPE, Markup, html};

use super::assets;
use super::messages::message;
use super::ui::Ui;
use crate::auth::may;
use crate::values::Language;

impl Ui {
    /// Each section's path under `/console`, which is also its message's name, if this user may open it.
    fn sections(&self) -> [Vec<&'static str>; 2] {
        let work = [
            ("overview", self.may::<may::ReadRuns>()),
            ("farmers", self.may::<may::ReadFarmers>()),
            ("worklist", self.may::<may::ListFarmers>()),
            ("approvals", self.may::<may::Approve>()),
            ("search", self.may::<may::ListFarmers>()),
            ("surveys", self.may::<may::Survey>()),
            ("duplicates", self.may::<may::Review>()),
            ("villages", self.may::<may::Plan>()),
            ("reports", self.may::<may::Inspect>()),
            ("trust", self.may::<may::ReadRuns>()),
        ];
        let administration = [
            "sources",
            "runs",
            "thresholds",
            "campaigns",
            "partners",
            "keys",
            "users",
            "audit",
        ];
        [
            work.into_iter()
                .filter(|(_, is_allowed)| *is_allowed)
                .map(|(section, _)| section)
                .collect(),
            administration
                .into_iter()
                .filter(|_| self.may::<may::Administer>())
                .collect(),
        ]
    }

    pub fn page(&self, title: &str, content: Markup) -> Markup {
        self.page_under(None, title, content)
    }

    /// `back` is the address and name of the page above this one.
    pub fn page_under(&self, back: Option<(&str, &str)>, title: &str, content: Markup) -> Markup {
        let is_working = self.user.as_ref().is_some_and(|user| !user.must_change);
        html! {
            (DOCTYPE)
            html lang=(self.language.code()) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    // The title stays out of the browser's history if it could name a farmer.
                    title {
                        (self.section().map_or_else(|| title.into(), |section| self.t(&format!("nav-{section}")))) " – "
                        (self.t("pramana"))
                    }
                    link rel="stylesheet" href=(assets::url("console.css"));
                    link rel="icon" href=(assets::url("icon.svg"));
                    script defer src=(assets::url("console.js")) {}
                }
                body {
                    a .skip href="#content" { (self.t("skip")) }
                    (self.masthead())
                    .frame .with-menu[is_working] {
                        @if is_working { (self.menu()) }
                        main #content {
                            @if let Some((address, name)) = back { a .back href=(address) { (name) } }
                            (self.banner())
                            h1 { (title) }
                            (content)
                        }
                    }
                }
            }
        }
    }

    /// For a refusal that no form's page can show.
    pub fn dead_end(&self) -> Markup {
        self.page(
            &self.t("cannot-show"),
            html! { p { a href="/console" { (self.t("go-home")) } } },
        )
    }

    fn section(&self) -> Option<&'static str> {
        self.sections()
            .concat()
            .into_iter()
            .find(|section| self.page.path().split('/').nth(2) == Some(section))
    }

    fn masthead(&self) -> Markup {
        let (other, its_name) = match self.language {
            Language::English => (Language::Odia, "ଓଡ଼ିଆ"),
            Language::Odia => (Language::English, "English"),
        };
        html! {
            header .masthead {
                a .brand href="/console" { (self.t("pramana")) span { (self.t("tagline")) } }
                .account {
                    (self.form("/console/language", |_| html! {
                        button .plain name="language" value=(other.code()) lang=(other.code()) { (its_name) }
                    }))
                    @if let Some(user) = &self.user {
                        a href="/console/password" { (user.name) }
                        (self.form("/console/sign-out", |_| html! { button .plain { (self.t("sign-out")) } }))
                    }
                }
            }
        }
    }

    fn menu(&self) -> Markup {
        html! {
            nav .menu aria-label=(self.t("menu")) {
                @for group in self.sections().iter().filter(|group| !group.is_empty()) {
                    ul {
                        @for section in group {
                            li {
                                a href={ "/console/" (section) } aria-current=[(self.section() == Some(section)).then_some("page")] {
                                    (self.t(&format!("nav-{section}")))
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    fn banner(&self) -> Markup {
        let done = self
            .page
            .query()
            .unwrap_or_default()
            .split('&')
            .find_map(|pair| pair.strip_prefix("done="));
        html! {
            @if let Some(problem) = &self.problem {
                .banner .problem role="alert" tabindex="-1" autofocus {
                    strong { (self.t(&format!("problem-{}", problem.code))) }
                    @if problem.code != "wrong_password" { p lang="en" { (sentence(&problem.detail)) } }
                }
            } @else if let Some(done) = done.and_then(|what| message(self.language, &format!("done-{what}"), &[])) {
                .banner .done role="status" { strong { (done) } }
            }
        }
    }
}

/// The API's refusals are phrases that name members in backticks.
fn sentence(detail: &str) -> String {
    let plain = detail.replace('`', "");
    let mut letters = plain.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .chain(['.'])
        .collect()
}
