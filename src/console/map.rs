//! Places, coloured by a figure.

use maud::{Markup, html};
use sqlx::PgPool;

use super::ui::Ui;
use crate::catalogue::Catalogue;
use crate::catalogue::boundaries::{self, Outline};
use crate::error::Result;

const BANDS: usize = 5;

pub struct Region<'a> {
    pub place: &'a str,
    pub figure: f64,
    pub link: Option<String>,
}

pub struct Map<'a> {
    /// The message that says what the figure is.
    pub title: &'a str,
    pub regions: Vec<Region<'a>>,
    pub show: fn(f64) -> String,
    /// Between colours, so that a trifling difference does not look like a large one.
    pub least_step: f64,
    /// The darkest colour is for what needs attention.
    pub is_low_worse: bool,
}

impl Map<'_> {
    pub async fn draw(&self, ui: &Ui, pool: &PgPool, catalogue: &Catalogue) -> Result<Markup> {
        let outlines = boundaries::outlines_of(
            pool,
            &self
                .regions
                .iter()
                .map(|region| region.place)
                .collect::<Vec<_>>(),
        )
        .await?;
        if outlines.is_empty() {
            return Ok(ui.empty("map-empty"));
        }
        let [west, north, east, south] = Outline::bounds(outlines.values());
        let scale = 600.0 / f64::from((east - west).max(south - north).max(1));
        let at = |[x, y]: [i32; 2]| {
            [x - west, y - north].map(|units| (f64::from(units) * scale).round() as i32)
        };
        let figures = || self.regions.iter().map(|region| region.figure);
        let (lowest, highest) = (
            figures().fold(f64::MAX, f64::min),
            figures().fold(f64::MIN, f64::max),
        );
        let step = ((highest - lowest) / BANDS as f64).max(self.least_step);
        let lowest = if self.is_low_worse {
            highest - step * BANDS as f64
        } else {
            lowest
        };
        let class = |band: usize| {
            format!(
                "band{}",
                if self.is_low_worse {
                    band
                } else {
                    BANDS - 1 - band
                }
            )
        };
        let class_of = |figure: f64| class((((figure - lowest) / step) as usize).min(BANDS - 1));
        let drawn: Vec<(&Region, &Outline)> = self
            .regions
            .iter()
            .filter_map(|region| Some((region, outlines.get(region.place)?)))
            .collect();
        let [width, height] = at([east, south]);
        Ok(html! {
            figure .map {
                svg viewBox={ "-4 -4 " (width + 8) " " (height + 8) } role="group" aria-label=(ui.t(self.title)) {
                    @for (region, outline) in &drawn {
                        @let name = format!("{}: {}", ui.place(catalogue, region.place), (self.show)(region.figure));
                        @let shape = html! {
                            path class=(class_of(region.figure)) d=(path(outline, at)) { title { (name) } }
                        };
                        @match &region.link {
                            Some(link) => a href=(link) aria-label=(name) { (shape) },
                            None => (shape),
                        }
                    }
                    @for (region, outline) in drawn.iter().filter(|_| drawn.len() <= 40) {
                        @let [west, north, east, south] = Outline::bounds([*outline]);
                        @let [x, y] = at([west.midpoint(east), north.midpoint(south)]);
                        text .crowded[drawn.len() > 12] x=(x) y=(y) aria-hidden="true" {
                            (ui.place(catalogue, region.place))
                        }
                    }
                }
                figcaption {
                    (ui.t(self.title))
                    ul .legend {
                        @for band in 0..BANDS {
                            @let from = lowest + step * band as f64;
                            li { span class=(class(band)) {} ((self.show)(from)) " – " ((self.show)(from + step)) }
                        }
                    }
                }
            }
        })
    }
}

fn path(outline: &Outline, at: impl Fn([i32; 2]) -> [i32; 2]) -> String {
    let ring = |ring: &Vec<[i32; 2]>| {
        let mut points: Vec<String> = ring
            .iter()
            .map(|point| at(*point))
            .map(|[x, y]| format!("{x} {y}"))
            .collect();
        points.dedup();
        format!("M{}Z", points.join(" "))
    };
    outline.0.iter().map(ring).collect()
}
