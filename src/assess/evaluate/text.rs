//! Formats an evaluation as the text that `onefold evaluate` prints.

use std::fmt;

use super::Evaluation;
use super::curve::Point;
use super::known::Ratios;
use super::mistakes::Mistake;
use crate::base::grid::grid;
use crate::base::numbers;

const MOST_PRINTED: usize = 5;
const PRINTED_THRESHOLDS: [f64; 6] = [0.1, 0.3, 0.5, 0.7, 0.9, 0.99];

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let records = numbers::counted(self.records, "record");
        let pairs = numbers::counted(self.true_pairs as usize, "true pair");
        write!(f, "{records} with {pairs}, at threshold {}", self.threshold)?;
        if self.threshold != self.run_threshold {
            write!(f, " in place of the run's {}", self.run_threshold)?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))?;
        writeln!(f, "\n")?;
        let per_record = Ratios::new(self.record_precision, self.record_recall);
        let pairwise = Ratios { precision: self.precision, recall: self.recall, f1: self.f1 };
        let blocking = [
            "Blocking".into(),
            String::new(),
            format!("{:.3}", self.blocking_recall),
            String::new(),
        ];
        writeln!(
            f,
            "{}",
            grid(
                &[
                    header(""),
                    line("Pairwise", pairwise),
                    line("Per record", per_record),
                    line("B-cubed", self.b_cubed),
                    blocking
                ],
                1
            )
        )?;

        let printed =
            self.curve.iter().filter(|point| PRINTED_THRESHOLDS.contains(&point.threshold));
        let lines = printed.map(|point| line(&point.threshold.to_string(), point.ratios));
        writeln!(
            f,
            "{}",
            grid(&[header("Threshold")].into_iter().chain(lines).collect::<Vec<_>>(), 1)
        )?;
        let Point { threshold, ratios } = self.best_f1;
        writeln!(f, "The best F1 is {:.3}, at threshold {threshold}.", ratios.f1)?;
        let wanted = self.wanted_precision;
        match self.lowest_for_precision {
            Some(Point { threshold, ratios }) => {
                writeln!(
                    f,
                    "The lowest threshold for precision {wanted} is {threshold}, \
                     with recall {:.3}.",
                    ratios.recall
                )?;
            }
            None => writeln!(f, "No threshold reaches precision {wanted}.")?,
        }
        write_mistakes(f, "Worst false merges", &self.false_merges)?;
        write_mistakes(f, "Worst misses", &self.misses)
    }
}

fn header(first: &str) -> [String; 4] {
    [first, "Precision", "Recall", "F1"].map(String::from)
}

fn line(name: &str, Ratios { precision, recall, f1 }: Ratios) -> [String; 4] {
    [name.into(), format!("{precision:.3}"), format!("{recall:.3}"), format!("{f1:.3}")]
}

fn write_mistakes(f: &mut fmt::Formatter<'_>, title: &str, mistakes: &[Mistake]) -> fmt::Result {
    if mistakes.is_empty() {
        return Ok(());
    }
    let line = |Mistake { pairs, records, names, match_weight }: &Mistake| {
        let [a, b] = [0, 1].map(|side| format!("{} {}", records[side], names[side]));
        [a, b, numbers::count(*pairs), numbers::weight(*match_weight)]
    };
    let header = [title, "", "Pairs", "Weight"].map(String::from);
    write!(
        f,
        "\n{}",
        grid(
            &[header]
                .into_iter()
                .chain(mistakes.iter().take(MOST_PRINTED).map(line))
                .collect::<Vec<_>>(),
            2
        )
    )
}
