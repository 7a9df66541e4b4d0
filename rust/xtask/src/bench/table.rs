//! The benchmarks' results, and their Markdown table.

use serde::Deserialize;

use crate::display::Renderer;

#[derive(Deserialize)]
pub struct Row {
    pub title: String,
    pub ours: f64,
    pub target: Option<f64>,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    /// `baseline / ours` should be at least the target. A row that names its baseline is in the chart.
    Faster { baseline: f64, chart_baseline: String },
    /// `ours / baseline` should be at most the target.
    Cost { baseline: f64 },
    /// `ours` should be at most the target.
    Figure { unit: String },
}

impl Row {
    pub fn on(mut self, renderer: Option<Renderer>) -> Self {
        if let Some(renderer) = renderer {
            self.title += &format!(" ({renderer})");
        }
        self
    }

    fn cells(&self) -> [String; 6] {
        let ours = self.ours;
        let (ours_text, baseline_text, ratio, value, bound, suffix) = match &self.kind {
            &Kind::Faster { baseline, .. } => {
                let ratio = baseline / ours;
                (time(ours), time(baseline), format!("{}× faster", number(ratio)), ratio, "≥", "×")
            }
            &Kind::Cost { baseline } => {
                let ratio = ours / baseline;
                (time(ours), time(baseline), format!("{}× the time", number(ratio)), ratio, "≤", "×")
            }
            Kind::Figure { unit } => (format!("{} {unit}", number(ours)), String::new(), String::new(), ours, "≤", ""),
        };
        let (target, verdict) = self.target.map_or((String::new(), ""), |target| {
            let within = if let Kind::Faster { .. } = self.kind { value >= target } else { value <= target };
            (format!("{bound} {target}{suffix}"), if within && value.is_finite() { "met" } else { "MISSED" })
        });
        [self.title.clone(), ours_text, baseline_text, ratio, target, verdict.to_owned()]
    }
}

pub fn markdown(rows: &[Row]) -> String {
    let head = "| benchmark | Throng | baseline | ratio | target | |\n|---|--:|--:|--:|--:|---|\n".to_owned();
    rows.iter().fold(head, |table, row| format!("{table}| {} |\n", row.cells().join(" | ")))
}

/// Three significant digits, or all the whole ones.
pub fn number(value: f64) -> String {
    let decimals = if value.fract() == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) };
    format!("{value:.0$}", decimals as usize)
}

pub fn time(milliseconds: f64) -> String {
    if milliseconds < 0.1 {
        format!("{} µs", number(milliseconds * 1000.0))
    } else {
        format!("{} ms", number(milliseconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(kind: Kind, ours: f64, target: f64) -> String {
        Row { title: "t".into(), ours, target: Some(target), kind }.cells()[1..].join("|")
    }

    #[test]
    fn each_kind_of_row_is_judged_in_its_own_direction() {
        let faster = || Kind::Faster { baseline: 60.0, chart_baseline: String::new() };
        assert_eq!(cells(faster(), 0.5, 100.0), "0.500 ms|60 ms|120× faster|≥ 100×|met");
        assert!(cells(faster(), 0.7, 100.0).ends_with("85.7× faster|≥ 100×|MISSED"));
        assert!(cells(faster(), 0.0, 100.0).ends_with("MISSED"), "a time of zero measured nothing");
        assert!(cells(Kind::Cost { baseline: 2.0 }, 2.5, 1.3).ends_with("1.25× the time|≤ 1.3×|met"));
        assert!(cells(Kind::Cost { baseline: 2.0 }, 2.7, 1.3).ends_with("MISSED"));
        assert_eq!(cells(Kind::Figure { unit: "B".into() }, 201.0, 200.0), "201 B|||≤ 200|MISSED");
    }
}
