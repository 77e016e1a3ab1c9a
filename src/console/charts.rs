//! Small charts, as SVG. A table with the same figures always stands beside one.

use maud::{Markup, html};

const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 230.0;
const MARGIN: f64 = 44.0;
const GRID_LINES: usize = 4;

pub struct LineChart<'a> {
    pub title: &'a str,
    /// Across from 0 to 1, and up as a share.
    pub points: Vec<(f64, f64)>,
    pub marks: Vec<(f64, String)>,
    /// Whether to draw the line on which the two shares are equal.
    pub with_diagonal: bool,
}

impl LineChart<'_> {
    pub fn draw(&self) -> Markup {
        let (lowest, highest) = self.range();
        let x = |across: f64| (MARGIN + 10.0 + across * (WIDTH - MARGIN - 50.0)).round();
        let y = |share: f64| {
            (12.0 + (highest - share) / (highest - lowest) * (HEIGHT - MARGIN)).round()
        };
        let line: Vec<String> = self
            .points
            .iter()
            .map(|(across, share)| format!("{},{}", x(*across), y(*share)))
            .collect();
        html! {
            svg .chart viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(self.title) {
                @for share in (0..=GRID_LINES).map(|step| lowest + (highest - lowest) * step as f64 / GRID_LINES as f64) {
                    line .grid x1=(MARGIN) x2=(WIDTH) y1=(y(share)) y2=(y(share)) {}
                    text x=(MARGIN - 6.0) y=(y(share) + 4.0) text-anchor="end" { (format!("{:.0}%", 100.0 * share)) }
                }
                @for (across, mark) in &self.marks {
                    text x=(x(*across)) y=(HEIGHT - 10.0) text-anchor="middle" { (mark) }
                }
                @if self.with_diagonal { line .ideal x1=(x(0.0)) y1=(y(0.0)) x2=(x(1.0)) y2=(y(1.0)) {} }
                polyline points=(line.join(" ")) {}
                @for (across, share) in &self.points { circle cx=(x(*across)) cy=(y(*share)) r="4" {} }
            }
        }
    }

    /// In whole percentage points for each grid line.
    fn range(&self) -> (f64, f64) {
        if self.with_diagonal {
            return (0.0, 1.0);
        }
        let percents = || self.points.iter().map(|(_, share)| 100.0 * share);
        let (lowest, highest) = (
            percents().fold(100.0, f64::min).floor(),
            percents().fold(0.0, f64::max).ceil(),
        );
        let span = GRID_LINES as f64 * ((highest - lowest) / GRID_LINES as f64).ceil().max(1.0);
        let lowest = lowest.min(100.0 - span);
        (lowest / 100.0, (lowest + span) / 100.0)
    }
}
