//! A farmer's record, with what is doubtful first.

use indexmap::IndexMap;

use super::corrections::{confirm_form, plot_form};
use super::prelude::*;
use crate::catalogue::PLOT_HELD;
use crate::corrections::{self, Status};
use crate::farmers::{Assessed, Dossier, GoldenRecord, Locator};
use crate::records::Record;
use crate::truth::Confidence;
use crate::values::Per;

/// Keeps the page light for a farmer with many plots.
const MOST_DOUBTS_SHOWN: usize = 12;

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/farmers/{id}", get(profile))
        .route("/console/farmers/{id}/plots/{plot}", get(plot))
}

/// A farmer whom the visitor may see, and whose reading has been logged.
pub struct Subject {
    pub records: std::sync::Arc<[Record]>,
    pub id: String,
    pub url: String,
    pub name: String,
    pub address: String,
}

impl Subject {
    pub async fn open<P>(visit: &Visit<P>, id: &str) -> Result<Self> {
        let records = visit.records_of(id).await?;
        let record = GoldenRecord::of(Dossier::visible(&visit.snapshot, &records, &visit.area())?);
        let (name, village) = (record.text("name"), record.text("village"));
        visit.audit("read", [id]).await?;
        Ok(Self {
            id: id.into(),
            url: farmer_url(id),
            name: name.unwrap_or_else(|| id.into()),
            address: visit.ui.address(visit.catalogue(), village.as_deref()),
            records,
        })
    }

    /// One of the tabs of the farmer's record.
    pub fn page(&self, ui: &Ui, content: Markup) -> Markup {
        let tabs = [
            ("", "tab-profile", true),
            ("/consents", "tab-consents", ui.may::<may::RecordConsent>()),
            ("/history", "tab-history", true),
            (
                "/acknowledgement",
                "tab-acknowledgement",
                ui.may::<may::RecordConsent>(),
            ),
        ];
        ui.page(&self.name, html! {
            p .lead { (self.id) " · " (self.address) }
            nav .tabs aria-label=(ui.t("tab-profile")) {
                @for (path, label, _) in tabs.iter().filter(|(.., is_allowed)| *is_allowed) {
                    @let address = format!("{}{path}", self.url);
                    a href=(address) aria-current=[(ui.page.path() == address).then_some("page")] { (ui.t(label)) }
                }
            }
            (content)
        })
    }
}

/// A value as the profile shows it.
struct Line {
    field: String,
    group: String,
    at: Locator,
    label: String,
    /// Its plot and season, if it has them.
    about: Vec<String>,
    value: String,
    confidence: Confidence,
    state: Option<&'static str>,
    flagged: bool,
    matters: bool,
    correction: i64,
    /// Each as the API names it and as people read it, with its sources.
    candidates: Vec<(String, String, String)>,
}

impl Line {
    fn of<P>(visit: &Visit<P>, assessed: &Assessed) -> Self {
        let (ui, catalogue, field) = (&visit.ui, visit.catalogue(), &assessed.named.field);
        let candidates = assessed
            .point
            .filter(|_| assessed.flagged)
            .into_iter()
            .flat_map(|point| {
                (0..point.candidates.len()).map(move |candidate| {
                    let claim = assessed.model.spokesman(point, candidate);
                    let served = claim.value.serve(field, claim.written);
                    let sources: Vec<&str> = point
                        .supporters(candidate)
                        .map(|claim| visit.snapshot.source_name(claim.source))
                        .collect();
                    (
                        served.to_string(),
                        ui.value(catalogue, field, Some(&served)),
                        sources.join(", "),
                    )
                })
            });
        let plot = assessed.plot.map(|key| ui.plot(catalogue, key));
        Self {
            field: assessed.named.name.clone(),
            group: field.group.clone().unwrap_or_else(|| "other".into()),
            at: Locator::new(assessed.plot, assessed.address.term),
            label: assessed.named.label(ui.language).into(),
            about: plot
                .into_iter()
                .chain(assessed.address.term.map(|term| ui.term(term)))
                .collect(),
            value: ui.value(catalogue, field, assessed.served().as_ref()),
            confidence: assessed.confidence,
            state: match (assessed.flagged, assessed.ruled, assessed.value()) {
                (true, Some(_), _) => Some("contested"),
                (true, None, None) => Some("missing"),
                (true, None, Some(_)) => Some("doubtful"),
                (false, ruled, _) => ruled.map(|_| "corrected"),
            },
            flagged: assessed.flagged,
            matters: catalogue.notified[usize::from(assessed.address.field)],
            correction: assessed.ruled.map_or(0, |ruled| ruled.id),
            candidates: candidates.collect(),
        }
    }

    fn url(&self, subject: &Subject) -> String {
        let locator = [
            ("plot", self.at.plot.clone()),
            ("year", self.at.year.map(String::from)),
            ("season", self.at.season.map(|season| season.to_string())),
        ];
        let pairs: Vec<String> = locator
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", value?)))
            .collect();
        format!("{}/fields/{}?{}", subject.url, self.field, pairs.join("&"))
    }
}

async fn profile(visit: Visit<may::ReadFarmers>, Path(id): Path<String>) -> Result<Response> {
    let subject = match Subject::open(&visit, &id).await {
        Err(Error::Merged(survivor)) => {
            return Ok(
                Redirect::to(&format!("{}?done=followed", farmer_url(&survivor))).into_response(),
            );
        }
        opened => opened?,
    };
    let (ui, mut lines) = (&visit.ui, Vec::new());
    let summary = Dossier::new(&visit.snapshot, &subject.records)
        .assess(|assessed| lines.push(Line::of(&visit, assessed)));
    let mut pending = corrections::history(visit.pool(), &id, &Paging::default())
        .await?
        .items;
    pending.retain(|correction| correction.status == Status::Pending);
    let is_waiting = |line: &Line| {
        pending
            .iter()
            .any(|correction| correction.field == line.field && correction.at == line.at)
    };
    lines
        .iter_mut()
        .filter(|line| is_waiting(line))
        .for_each(|line| line.state = Some("pending"));
    let mut doubts: Vec<&Line> = lines.iter().filter(|line| line.flagged).collect();
    doubts.sort_by_key(|line| {
        (
            is_waiting(line),
            !line.matters,
            line.at.plot.is_some(),
            line.confidence,
        )
    });
    let mut groups = IndexMap::<&str, Vec<&Line>>::new();
    lines
        .iter()
        .filter(|line| line.at.plot.is_none())
        .for_each(|line| groups.entry(&line.group).or_default().push(line));
    let content = html! {
        (ui.figures(&[
            ("confidence", percent(summary.confidence.get())), ("to-check", grouped(doubts.len())),
            ("status-pending", grouped(pending.len())),
        ]))
        (ui.heading("to-check"))
        @if doubts.is_empty() { (ui.empty("nothing-to-check")) }
        .cards { @for line in doubts.iter().take(MOST_DOUBTS_SHOWN) { (doubt(ui, &subject, line)) } }
        @if doubts.len() > MOST_DOUBTS_SHOWN {
            p { (ui.t_with("more-doubts", &[("count", &grouped(doubts.len() - MOST_DOUBTS_SHOWN))])) }
        }
        @for (group, lines) in &groups { h2 { (ui.or_as_it_is("group", group)) } (table(ui, &subject, lines)) }
        (plots(ui, &subject, &lines))
        @if ui.may::<may::Correct>() { (plot_form(ui, &subject.url)) (unfilled(&visit, &subject, &lines)) }
    };
    Ok(subject.page(ui, content).into_response())
}

fn doubt(ui: &Ui, subject: &Subject, line: &Line) -> Markup {
    let may_confirm = ui.may::<may::Correct>() && line.state != Some("pending");
    let candidates = html! {
        ul .candidates {
            @for (shown, value, sources) in &line.candidates {
                li {
                    div { strong { (value) } br; small { (sources) } }
                    @if may_confirm {
                        button .secondary name="confirm" value=(shown) aria-label={ (ui.t("confirm")) " " (value) } { (ui.t("confirm")) }
                    }
                }
            }
        }
    };
    html! {
        section .card {
            h3 { (line.label) " " @if let Some(state) = line.state { (ui.status(&state)) } }
            p .hint {
                @for about in &line.about { (about) br; }
                (ui.t("served-now")) ": " (line.value) " · " (percent(line.confidence.get()))
            }
            @if may_confirm {
                (confirm_form(ui, &subject.url, &line.field, &line.at, line.correction, candidates))
            } @else { (candidates) }
            a href=(line.url(subject)) { (ui.t(if may_confirm { "open-or-correct" } else { "open-value" })) }
        }
    }
}

fn table(ui: &Ui, subject: &Subject, lines: &[&Line]) -> Markup {
    html! {
        table .values {
            @for line in lines {
                tr {
                    th scope="row" { a href=(line.url(subject)) { (line.label) } }
                    td { (line.value) " " @if let Some(state) = line.state { (ui.status(&state)) } }
                    td .number { (percent(line.confidence.get())) }
                }
            }
        }
    }
}

fn plots(ui: &Ui, subject: &Subject, lines: &[Line]) -> Markup {
    let of_plots = lines
        .chunk_by(|a, b| a.at.plot == b.at.plot)
        .filter(|lines| lines[0].field == PLOT_HELD);
    html! {
        (ui.heading("plots"))
        (ui.table("plots", &["plot", "#to-check"], html! {
            @for lines in of_plots {
                tr {
                    td {
                        a href={ (subject.url) "/plots/" (OrBlank(lines[0].at.plot.as_ref())) } { (lines[0].about[0]) }
                    }
                    td .number { (lines.iter().filter(|line| line.flagged).count()) }
                }
            }
        }))
    }
}

/// Links to the farmer's own fields, or to one plot's, that have no value.
fn unfilled<P>(visit: &Visit<P>, subject: &Subject, lines: &[Line]) -> Markup {
    let plot = lines.first().and_then(|line| line.at.plot.as_ref());
    let per = if plot.is_some() {
        Per::Plot
    } else {
        Per::Farmer
    };
    let fields = visit
        .catalogue()
        .defined_fields()
        .iter()
        .filter(|named| named.field.per == per);
    html! {
        details {
            summary { (visit.ui.t("add-value")) }
            ul .links {
                @for named in fields.filter(|named| lines.iter().all(|line| line.field != named.name)) {
                    li {
                        a href={ (subject.url) "/fields/" (named.name) @if let Some(plot) = plot { "?plot=" (plot) } } {
                            (named.label(visit.ui.language))
                        }
                    }
                }
            }
        }
    }
}

async fn plot(
    visit: Visit<may::ReadFarmers>,
    Path((id, plot)): Path<(String, String)>,
) -> Result<Markup> {
    let (ui, subject, mut lines) = (&visit.ui, Subject::open(&visit, &id).await?, Vec::new());
    Dossier::new(&visit.snapshot, &subject.records).assess(|assessed| {
        lines.extend(
            assessed
                .plot
                .filter(|key| key.id() == plot)
                .map(|_| Line::of(&visit, assessed)),
        );
    });
    let title = &lines.first().ok_or(Error::NotFound("plot"))?.about[0];
    Ok(ui.page_under(Some((&subject.url, &subject.name)), title, html! {
        @for lines in lines.chunk_by(|a, b| a.at == b.at) {
            @if let Some(term) = lines[0].about.get(1) { h2 { (term) } }
            (table(ui, &subject, &lines.iter().collect::<Vec<_>>()))
        }
        @if ui.may::<may::Correct>() {
            (unfilled(&visit, &subject, &lines))
            (ui.folded("remove-plot", &format!("{}/plots/{plot}/removal", subject.url), |form| html! {
                (form.required("evidence", "evidence", ""))
                button .danger { (ui.t("remove-plot")) }
            }))
        }
    }))
}
