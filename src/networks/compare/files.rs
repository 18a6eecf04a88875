//! The table in Markdown and in LaTeX.

use super::Comparison;
use super::scores::{Score, ScoreRow};
use super::table::explanation;
use talweg_core::text::format_rounded;

/// How one of the two languages writes the parts of a table.
struct Markup {
    text: fn(&str) -> String,
    number: fn(f64) -> String,
    bold: fn(String) -> String,
}

const MARKDOWN: Markup =
    Markup { text: markdown_text, number: |value| format_rounded(value, 3), bold: |text| format!("**{text}**") };
const LATEX: Markup =
    Markup { text: latex_text, number: latex_number, bold: |text| format!("{{\\bfseries\\boldmath {text}}}") };

fn markdown_text(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#' | '^' => format!("\\{letter}"),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escaped).collect()
}

fn latex_text(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '<' | '>' | '|' => format!("${letter}$"),
        // After the end of a row, these would be read as its options.
        '[' | '*' => format!("{{{letter}}}"),
        '×' => "$\\times$".into(),
        '−' => "$-$".into(),
        '…' => "\\dots{}".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escaped).collect()
}

fn latex_number(value: f64) -> String {
    let plain = format_rounded(value, 3);
    match plain.split_once('e') {
        Some((mantissa, exponent)) => format!("${mantissa} \\cdot 10^{{{exponent}}}$"),
        None => format!("${plain}$"),
    }
}

impl Markup {
    fn cell(&self, row: &ScoreRow, score: &Score) -> String {
        let gap = score.gap_text(row.floor, self.number);
        let mut cell = if score.summary.mean == row.best() { (self.bold)(gap) } else { gap };
        if let Some(ends) = score.summary.interval {
            cell += &format!(" ({})", ends.map(self.number).join(" to "));
        }
        if let Some(mark) = score.mark() {
            cell += &format!(", {mark}");
        }
        cell
    }

    /// The header, and then each row that is complete.
    fn lines(&self, comparison: &Comparison, rows: &[ScoreRow]) -> Vec<Vec<String>> {
        let names = comparison.contestants.iter().map(|contestant| (self.text)(&contestant.name));
        let mut lines = vec![["Problem".into()].into_iter().chain(names).collect()];
        for row in rows.iter().filter(|row| row.is_complete) {
            let cells = row.scores.iter().map(|score| self.cell(row, score));
            lines.push([(self.text)(&row.problem.name)].into_iter().chain(cells).collect());
        }
        lines
    }
}

fn markdown(comparison: &Comparison, rows: &[ScoreRow], caption: &str) -> String {
    let mut lines = MARKDOWN.lines(comparison, rows);
    lines.insert(1, vec!["---".into(); lines[0].len()]);
    let table: String = lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("{table}\n{}\n", markdown_text(caption))
}

fn latex(comparison: &Comparison, rows: &[ScoreRow], caption: &str) -> String {
    let lines =
        Vec::from_iter(LATEX.lines(comparison, rows).iter().map(|cells| format!("    {} \\\\\n", cells.join(" & "))));
    format!(
        "% It needs the packages booktabs and graphicx.
\\begin{{table}}
  \\caption{{{}}}
  \\resizebox{{\\linewidth}}{{!}}{{\\begin{{tabular}}{{{}}}
    \\toprule
{}    \\midrule
{}    \\bottomrule
  \\end{{tabular}}}}
\\end{{table}}
",
        latex_text(caption),
        "l".repeat(1 + comparison.contestants.len()),
        lines[0],
        lines[1..].concat(),
    )
}

pub(super) fn all(comparison: &Comparison, rows: &[ScoreRow], sentences: &[String]) -> Vec<(&'static str, Vec<u8>)> {
    let caption = [sentences, &[explanation(comparison)]].concat().join(" ");
    vec![
        ("table.md", markdown(comparison, rows, &caption).into()),
        ("table.tex", latex(comparison, rows, &caption).into()),
    ]
}
