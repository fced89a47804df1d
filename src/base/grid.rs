//! Lays out rows of cells as aligned text for a terminal.

/// Returns the rows as lines of aligned cells. The columns from `numbers_from` on are aligned to
/// the right.
pub(crate) fn grid<R: AsRef<[String]>>(rows: &[R], numbers_from: usize) -> String {
    // Control characters become spaces, because one in a user's text could drive the terminal.
    let plain = |cell: &String| {
        super::directions::with_directions_shown(cell).replace(char::is_control, " ")
    };
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.as_ref().iter().map(plain).collect()).collect();
    let width =
        |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column < numbers_from { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
