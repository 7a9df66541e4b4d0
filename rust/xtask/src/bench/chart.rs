//! Draws the README's chart: for each marked row, Throng's time beside its baseline's.

use super::table::{Kind, Row, number, time};

const WIDTH: usize = 760;
const MARGIN: usize = 24;
const ROW_HEIGHT: usize = 82;
const BAR_LEFT: usize = 220;
const LONGEST_BAR: f64 = 440.0;

/// The chart is a card with its own background, so it reads on any page, whichever scheme the viewer picks.
const STYLE: &str = "text{font:13px system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif;fill:#59636e}\
    .card{fill:#f6f8fa;stroke:#d1d9e0}.title{font-size:15px;font-weight:600;fill:#1f2328}\
    .ratio{font-size:17px;font-weight:700}.ours{fill:#1a7f37}.base{fill:#a5aeb8}.note{font-size:11px}\
    @media(prefers-color-scheme:dark){text{fill:#9198a1}.card{fill:#151b23;stroke:#3d444d}.title{fill:#f0f6fc}\
    .ours{fill:#3fb950}.base{fill:#59636e}}";

/// `None` if no row is marked for the chart.
pub fn draw(rows: &[Row], machine: &str) -> Option<String> {
    let mut body = String::new();
    let mut top = MARGIN;
    for row in rows {
        let Kind::Faster { baseline, chart_baseline } = &row.kind else { continue };
        if chart_baseline.is_empty() {
            continue;
        }
        body += &text(MARGIN, top + 14, "class='title'", &row.title);
        let ratio = format!("{}× faster", number(baseline / row.ours));
        body += &text(WIDTH - MARGIN, top + 14, "class='ratio ours' text-anchor='end'", &ratio);
        let longest = baseline.max(row.ours);
        body += &bar(top + 26, "base", chart_baseline, *baseline, longest);
        body += &bar(top + 46, "ours", "Throng", row.ours, longest);
        top += ROW_HEIGHT;
    }
    if body.is_empty() {
        return None;
    }
    let note =
        format!("Median CPU time; shorter is better. Each pair is from one run and has its own scale. {machine}.");
    body += &text(MARGIN, top + 6, "class='note'", &note);
    let height = top + MARGIN;
    Some(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' viewBox='0 0 {WIDTH} {height}'>\n\
         <title>Throng's speed beside the usual ways</title>\n<style>{STYLE}</style>\n\
         <rect class='card' x='0.5' y='0.5' width='{}' height='{}' rx='10'/>\n{body}</svg>\n",
        WIDTH - 1,
        height - 1
    ))
}

fn bar(top: usize, class: &str, label: &str, value: f64, longest: f64) -> String {
    let width = (value / longest * LONGEST_BAR).max(1.0);
    text(MARGIN, top + 12, "", label)
        + &format!("<rect class='{class}' x='{BAR_LEFT}' y='{top}' width='{width:.1}' height='15' rx='2'/>\n")
        + &text(BAR_LEFT + width as usize + 8, top + 12, "", &time(value))
}

fn text(x: usize, y: usize, attributes: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('`', "");
    format!("<text x='{x}' y='{y}' {attributes}>{content}</text>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(title: &str, chart_baseline: &str) -> Row {
        let kind = Kind::Faster { baseline: 40.0, chart_baseline: chart_baseline.into() };
        Row { title: title.into(), ours: 10.0, target: None, kind }
    }

    #[test]
    fn only_marked_rows_are_drawn_and_to_scale() {
        assert_eq!(draw(&[row("unmarked", "")], "cpu"), None);
        let svg = draw(&[row("unmarked", ""), row("a < b", "nodes")], "cpu").unwrap();
        assert!(svg.contains("a &lt; b") && svg.contains("4× faster") && !svg.contains("unmarked"));
        assert!(svg.contains("width='440.0'") && svg.contains("width='110.0'"));
    }
}
