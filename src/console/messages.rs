//! The console's words, from one Fluent file for each language.

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

use crate::values::Language;

static BUNDLES: LazyLock<[FluentBundle<FluentResource>; 2]> =
    LazyLock::new(|| Language::ALL.map(bundle));

fn bundle(language: Language) -> FluentBundle<FluentResource> {
    let source = match language {
        Language::English => include_str!("messages/en.ftl"),
        Language::Odia => include_str!("messages/or.ftl"),
    };
    let locale: unic_langid::LanguageIdentifier =
        language.code().parse().expect("the code is ISO 639-1");
    let mut bundle = FluentBundle::new_concurrent(vec![locale]);
    // Both scripts run left to right.
    bundle.set_use_isolating(false);
    bundle.add_resource_overriding(
        FluentResource::try_new(source.into()).expect("the tests show every page in each language"),
    );
    bundle
}

pub fn message(language: Language, key: &str, values: &[(&str, &str)]) -> Option<String> {
    let bundle = &BUNDLES[language as usize];
    let arguments: FluentArgs = values.iter().copied().collect();
    Some(
        bundle
            .format_pattern(
                bundle.get_message(key)?.value()?,
                Some(&arguments),
                &mut Vec::new(),
            )
            .into(),
    )
}
