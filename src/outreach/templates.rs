//! The texts of messages. Operators deliver only those that match a template registered with them (DLT).

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::values::Language;

/// What operators allow in place of one variable.
const LONGEST_VARIABLE: usize = 30;
const MOST_SEGMENTS: usize = 5;
const NOTICE_VARIABLES: [&str; 2] = ["{farmer}", "{kendra}"];
const DIGEST_VARIABLES: [&str; 1] = ["{count}"];
/// The ASCII characters that GSM 03.38 lacks, or has only in its extension table.
const BEYOND_BASIC: &str = "^{}\\[]~|`";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Template {
    /// The id under which the text is registered. Nothing is sent without it.
    pub id: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Templates {
    /// May hold `{farmer}`, the farmer's id, and `{kendra}`, their nearest Mo Seba Kendra.
    pub notice_or: Template,
    /// For farmers whose `language` is `english`.
    pub notice_en: Template,
    /// For extension workers. May hold `{count}`, the length of their worklist.
    pub digest: Template,
}

/// The Odia is model-written.
impl Default for Templates {
    fn default() -> Self {
        let unregistered = |text: &str| Template {
            id: None,
            text: text.into(),
        };
        Self {
            notice_or: unregistered("କୃଷକ ଓଡ଼ିଶା: {farmer} ର ତଥ୍ୟ ଯାଞ୍ଚ ପାଇଁ ମୋ ସେବା କେନ୍ଦ୍ରକୁ ଯାଆନ୍ତୁ। {kendra}"),
            notice_en: unregistered(
                "Krushak Odisha: some details of {farmer} need checking. Please visit a Mo Seba Kendra. {kendra}",
            ),
            digest: unregistered(
                "କୃଷକ ଓଡ଼ିଶା: ଆପଣଙ୍କ ଅଞ୍ଚଳର {count} ଜଣ ଚାଷୀଙ୍କ ତଥ୍ୟ ଯାଞ୍ଚ ଦରକାର। କାର୍ଯ୍ୟ ତାଲିକା ଦେଖନ୍ତୁ।",
            ),
        }
    }
}

impl Templates {
    pub fn notice(&self, language: Language) -> &Template {
        match language {
            Language::English => &self.notice_en,
            Language::Odia => &self.notice_or,
        }
    }

    pub fn require_registered(&self) -> Result<()> {
        match [&self.notice_or, &self.notice_en, &self.digest]
            .iter()
            .all(|template| template.id.is_some())
        {
            true => Ok(()),
            false => Err(Error::conflict(
                "operators deliver only registered texts; give each of the outreach settings' `templates` its `id`",
            )),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.notice_or.check("notice_or", &NOTICE_VARIABLES)?;
        self.notice_en.check("notice_en", &NOTICE_VARIABLES)?;
        self.digest.check("digest", &DIGEST_VARIABLES)
    }
}

impl Template {
    pub fn for_farmer(&self, farmer: &str, kendra: &str) -> String {
        self.filled(&NOTICE_VARIABLES, &[farmer, kendra])
    }

    pub fn for_worker(&self, count: i64) -> String {
        self.filled(&DIGEST_VARIABLES, &[&count.to_string()])
    }

    /// With every variable at its longest.
    pub fn most_segments(&self) -> usize {
        let longest = "x".repeat(LONGEST_VARIABLE);
        segments(&self.for_farmer(&longest, &longest))
    }

    /// A value never changes how the text is encoded, so that it cannot raise the cost past the draft's.
    fn filled(&self, variables: &[&str], values: &[&str]) -> String {
        let is_plain = variables
            .iter()
            .fold(self.text.clone(), |text, variable| {
                text.replace(variable, "")
            })
            .chars()
            .all(is_basic);
        let fits = |letter: &char| {
            if is_plain {
                is_basic(*letter)
            } else {
                letter.len_utf16() == 1 && !"{}".contains(*letter)
            }
        };
        let fill = |text: String, (variable, value): (&&str, &&str)| {
            text.replace(
                variable,
                &value
                    .chars()
                    .filter(fits)
                    .take(LONGEST_VARIABLE)
                    .collect::<String>(),
            )
        };
        variables
            .iter()
            .zip(values)
            .fold(self.text.clone(), fill)
            .trim()
            .into()
    }

    fn check(&self, name: &str, variables: &[&str]) -> Result<()> {
        let fixed = self.filled(variables, &["", ""]);
        let is_id = |id: &String| {
            (1..=30).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_digit())
        };
        let fault = if fixed.is_empty() || fixed.contains(['{', '}']) {
            format!(
                "must have some text, and no variables but {}",
                variables.join(" and ")
            )
        } else if self.most_segments() > MOST_SEGMENTS {
            format!("is over the limit of {MOST_SEGMENTS} segments")
        } else if !self.id.iter().all(is_id) {
            "must have an `id` of up to 30 digits".into()
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("the template `{name}` {fault}")))
    }
}

fn is_basic(letter: char) -> bool {
    (letter.is_ascii_graphic() || letter == ' ' || letter == '\n') && !BEYOND_BASIC.contains(letter)
}

/// Whether the text must be sent as UCS-2.
pub fn needs_unicode(text: &str) -> bool {
    !text.chars().all(is_basic)
}

/// A text of several segments gives up some of each to the header that joins them.
pub fn segments(text: &str) -> usize {
    let (alone, joined) = if needs_unicode(text) {
        (70, 67)
    } else {
        (160, 153)
    };
    match text.encode_utf16().count() {
        length if length <= alone => 1,
        length => length.div_ceil(joined),
    }
}
