//! Walks the demo's console. With `SCREENSHOTS=DIR`, it saves each page at both widths, in both languages.

use std::path::Path;

use serde_json::json;

use crate::support::*;

const HEAVIEST_PROFILE: f64 = 100_000.0;
const WEIGHT: &str =
    "return performance.getEntries().filter(entry => !entry.name.endsWith('woff2'))
                          .reduce((sum, entry) => sum + (entry.decodedBodySize || 0), 0)";

fn pages(browser: &Browser, farmer: &str) -> Vec<String> {
    let mut pages: Vec<String> = serde_json::from_value(
        browser.script("return [...document.querySelectorAll('.menu a')].map(a => a.pathname)"),
    )
    .unwrap();
    let linked = [
        ("overview", "?place="),
        ("surveys", "/surveys/"),
        ("surveys", "/calls"),
        ("duplicates", "/duplicates/"),
        ("sources/kalia", "load="),
        ("sources/ppas", "/mapping"),
        ("reports", "/reports/1"),
        ("reports", "/scoring"),
        ("thresholds", "/mobile"),
        ("campaigns", "/settings"),
        (&format!("farmers/{farmer}"), "/plots/"),
        (&format!("farmers/{farmer}/consents"), "/consents/"),
    ];
    pages.extend(linked.map(|(page, link)| browser.open(&format!("/console/{page}")).link(link)));
    let corrected = browser.open("/console/approvals").link("/farmers/");
    pages.extend(
        ["", "/fields/mobile", "/consents"].map(|tab| format!("/console/farmers/{farmer}{tab}")),
    );
    pages.extend(["/history", "/acknowledgement"].map(|tab| format!("{corrected}{tab}")));
    pages.extend(["password", "sign-in", "no-such-page"].map(|page| format!("/console/{page}")));
    pages
}

#[test]
fn every_page_of_the_demo_is_full_accessible_translated_and_fits_a_phone() {
    let screenshots = std::env::var("SCREENSHOTS").ok();
    let farmers = if screenshots.is_some() { "5000" } else { "800" };
    let demo = Service::from_command(
        pramana().args(["demo", "--listen", "127.0.0.1:0", "--farmers", farmers]),
        Database::new(),
    );
    let tour = eventually("the tour is printed", || {
        Some(demo.log()).filter(|log| log.contains("/fields/mobile"))
    });
    let word_after = |start: &str| {
        tour.split_once(start)
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
    };
    let (browser, farmer) = (Browser::at(&demo.url), word_after("/v1/farmers/"));
    browser.sign_in("admin", word_after(" password "));
    let pages = pages(&browser, farmer);
    assert!(
        number(
            &browser
                .open(&format!("/console/farmers/{farmer}"))
                .script(WEIGHT)
        ) < HEAVIEST_PROFILE
    );

    for (language, other) in [("en", "ଓଡ଼ିଆ"), ("or", "English")] {
        for (number, page) in pages.iter().enumerate() {
            browser.open(page).sees(other);
            let is_full = page.contains("/farmers/")
                || browser.script("return !document.querySelector('.empty')") == true;
            assert!(is_full, "{page} has an empty part: {}", browser.text());
            assert_eq!(
                browser.script("return document.documentElement.lang"),
                language
            );
            for width in [390, 1366] {
                browser.resize(width, 768);
                assert_eq!(
                    browser.script("return document.documentElement.scrollWidth <= innerWidth"),
                    true,
                    "{page} overflows {width}"
                );
                // Between them, the two languages cover both widths.
                if (language == "en") == (width == 1366) {
                    assert_eq!(browser.violations(), json!([]), "{page}");
                }
                if let Some(folder) = &screenshots {
                    browser.resize(
                        width,
                        browser
                            .script("return document.documentElement.scrollHeight")
                            .as_u64()
                            .unwrap()
                            .min(2400),
                    );
                    std::fs::create_dir_all(folder).unwrap();
                    std::fs::write(
                        Path::new(folder).join(format!("{language}-{width}-{number:02}.png")),
                        browser.screenshot(),
                    )
                    .unwrap();
                }
            }
        }
        browser.open("/console/overview").press(other);
    }
}
