//! Forms and their controls. A control shows what was typed into it, if its form has just been sent.

use std::fmt::Display;

use maud::{Markup, html};

use super::form::Form;
use super::messages::message;
use super::ui::Ui;

/// A value, and the text that stands for it.
pub type Choice = (String, String);

pub struct Controls<'a> {
    ui: &'a Ui,
    sent: Option<&'a Form>,
}

impl Ui {
    pub fn form(&self, action: &str, content: impl FnOnce(&Controls) -> Markup) -> Markup {
        self.form_of(action, None, content)
    }

    /// The file comes last, after the controls that say what to do with it.
    pub fn upload_form(
        &self,
        action: &str,
        button: &str,
        content: impl FnOnce(&Controls) -> Markup,
    ) -> Markup {
        self.form_of(action, Some("multipart/form-data"), |controls| {
            html! {
                (content(controls))
                (controls.labelled("file", html! { input type="file" name="file" required; }))
                (controls.submit(button))
                p .progress hidden role="status" {
                    progress max="1" aria-label=(self.t("sending")) {} " " (self.t("sending"))
                }
            }
        })
    }

    /// A form that narrows this page's list, by its address.
    pub fn filter(&self, content: impl FnOnce(&Controls) -> Markup) -> Markup {
        html! {
            form .inline action=(self.page.path()) {
                (content(&Controls { ui: self, sent: None })) button .secondary { (self.t("show")) }
            }
        }
    }

    /// A form that is only a button.
    pub fn action(&self, action: &str, button: &str) -> Markup {
        self.form(action, |_| html! { button .secondary { (self.t(button)) } })
    }

    /// A form that stays folded away until it is wanted, or has been refused.
    pub fn folded(
        &self,
        summary: &str,
        action: &str,
        content: impl FnOnce(&Controls) -> Markup,
    ) -> Markup {
        html! {
            details open[self.sent_to(action).is_some() && self.problem.is_some()] {
                summary { (self.t(summary)) } (self.form(action, content))
            }
        }
    }

    fn sent_to(&self, action: &str) -> Option<&Form> {
        self.sent
            .as_ref()
            .filter(|sent| sent.action == action)
            .map(|sent| &sent.form)
    }

    fn form_of(
        &self,
        action: &str,
        encoding: Option<&str>,
        content: impl FnOnce(&Controls) -> Markup,
    ) -> Markup {
        let sent = self.sent_to(action);
        html! {
            form .refused[sent.is_some() && self.problem.is_some()] method="post" action=(action) enctype=[encoding] autocomplete="off" {
                (hidden("csrf", &self.csrf))
                (hidden("page", &self.page))
                (content(&Controls { ui: self, sent }))
            }
        }
    }
}

pub fn hidden(name: &str, value: impl Display) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

impl Controls<'_> {
    /// Takes the message `label`, and `{label}-hint` if there is one.
    pub fn labelled(&self, label: &str, control: Markup) -> Markup {
        html! {
            label {
                span .label { (self.ui.t(label)) }
                @if let Some(hint) = message(self.ui.language, &format!("{label}-hint"), &[]) { span .hint { (hint) } }
                (control)
            }
        }
    }

    pub fn value(&self, name: &str, initial: impl Display) -> String {
        self.sent
            .and_then(|sent| sent.typed(name))
            .map_or_else(|| initial.to_string(), String::from)
    }

    pub fn text(&self, name: &str, label: &str, initial: impl Display) -> Markup {
        self.labelled(
            label,
            html! { input name=(name) value=(self.value(name, initial)); },
        )
    }

    pub fn required(&self, name: &str, label: &str, initial: impl Display) -> Markup {
        self.labelled(
            label,
            html! { input name=(name) value=(self.value(name, initial)) required; },
        )
    }

    pub fn number(&self, name: &str, label: &str, initial: impl Display) -> Markup {
        self.labelled(label, html! { input .short name=(name) value=(self.value(name, initial)) inputmode="decimal"; })
    }

    pub fn date(&self, name: &str, label: &str) -> Markup {
        self.labelled(
            label,
            html! { input .short type="date" name=(name) value=(self.value(name, "")) required; },
        )
    }

    pub fn paragraph(&self, name: &str, label: &str, initial: impl Display) -> Markup {
        self.labelled(
            label,
            html! { textarea name=(name) rows="3" { (self.value(name, initial)) } },
        )
    }

    /// Never shown again.
    pub fn password(&self, name: &str, label: &str, purpose: &str) -> Markup {
        self.labelled(
            label,
            html! { input type="password" name=(name) autocomplete=(purpose) required; },
        )
    }

    pub fn select(
        &self,
        name: &str,
        label: &str,
        choices: impl IntoIterator<Item = Choice>,
        initial: &str,
    ) -> Markup {
        let chosen = self.value(name, initial);
        self.labelled(label, html! {
            select name=(name) {
                @for (value, text) in choices { option value=(value) selected[value == chosen] { (text) } }
            }
        })
    }

    pub fn tick(&self, name: &str, value: &str, text: &str, initially: bool) -> Markup {
        self.choice("checkbox", name, value, text, initially)
    }

    pub fn radio(&self, name: &str, value: &str, text: &str, initially: bool) -> Markup {
        self.choice("radio", name, value, text, initially)
    }

    fn choice(&self, kind: &str, name: &str, value: &str, text: &str, initially: bool) -> Markup {
        let is_chosen = self
            .sent
            .map_or(initially, |sent| sent.all(name).contains(&value));
        html! { label .choice { input type=(kind) name=(name) value=(value) checked[is_chosen]; span { (text) } } }
    }

    pub fn submit(&self, button: &str) -> Markup {
        html! { button { (self.ui.t(button)) } }
    }
}
