//! Reads libpq's password file, whose lines are `host:port:database:user:password`.

/// Returns the password on the first line that fits a host, port, database and user. A `*` fits
/// anything.
pub(super) fn password(text: &str, wanted: [&str; 4]) -> Option<String> {
    let fits = |line: &Vec<String>| {
        wanted.iter().zip(line).all(|(wanted, field)| field == "*" || field == wanted)
    };
    text.lines().map(fields).filter(fits).find_map(|line| line.into_iter().nth(wanted.len()))
}

fn fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.extend(characters.next()),
            _ => field.push(character),
        }
    }
    fields.into_iter().chain([field]).collect()
}
