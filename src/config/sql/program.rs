//! Computes a value, such as `concat(lower(a), b)`, from the cells of a record.

use std::borrow::Cow;

use super::steps::{Function, function};
use crate::config::{Argument, Derived};
use crate::{Error, Result};

/// A value may always grow to this many bytes, and beyond that to `MOST_GROWTH` times the length
/// of its cells. A few nested replacements could otherwise fill the memory.
const ALWAYS_ALLOWED: usize = 1 << 16;
const MOST_GROWTH: usize = 8;

/// A [`Derived`] value that is ready to be computed, with its patterns compiled.
pub(crate) struct Program<'a> {
    /// The position of the first cell to read, among the columns of the whole value.
    cell: usize,
    functions: Vec<Function<'a, Input<'a>>>,
}

/// A further argument of a function.
enum Input<'a> {
    Literal(&'a str),
    Value(Program<'a>),
}

/// A value's text, or `None` for SQL's NULL.
type Value<'a> = Option<Cow<'a, str>>;

impl<'a> Program<'a> {
    /// Returns an error if the value has a pattern or a date format that is not supported.
    pub fn of(value: &'a Derived) -> Result<Self> {
        Self::among(value, &value.columns())
    }

    fn among(value: &'a Derived, columns: &[&str]) -> Result<Self> {
        let input = |argument: &'a Argument| match argument {
            Argument::Literal(text) => Ok(Input::Literal(text)),
            Argument::Value(value) => Self::among(value, columns).map(Input::Value),
        };
        Ok(Self {
            cell: columns.iter().position(|column| *column == value.column).unwrap_or_default(),
            functions: value
                .steps
                .iter()
                .map(|step| function(step, input))
                .collect::<Result<_>>()?,
        })
    }

    /// Computes the value for a record, given its cells in the order of [`Derived::columns`].
    pub fn run(&self, cells: &[Option<&'a str>]) -> Result<Value<'a>> {
        let given: usize = cells.iter().flatten().map(|cell| cell.len()).sum();
        let most_bytes = ALWAYS_ALLOWED.max(MOST_GROWTH * given);
        let mut value = cells[self.cell].map(Cow::Borrowed);
        for function in &self.functions {
            value = match function {
                Function::OfText(apply) => value.and_then(|text| apply(&text)).map(Cow::from),
                Function::Replace(replacement) => {
                    value.map(|text| replacement.apply(&text, most_bytes).into())
                }
                Function::Constant => Some("".into()),
                Function::Coalesce(_) if value.is_some() => value,
                Function::Coalesce(others) => {
                    others.iter().find_map(|other| other.read(cells).transpose()).transpose()?
                }
                Function::Concat { before, after, separator } => {
                    let before = before.iter().map(|text| Ok(Some(text.into())));
                    let after = after.iter().map(|part| part.read(cells));
                    joined(
                        before.chain([Ok(value)]).chain(after).collect::<Result<_>>()?,
                        *separator,
                    )
                }
            };
            if value.as_ref().is_some_and(|text| text.len() > most_bytes) {
                return Err(Error::config(format!(
                    "the SQL makes a value of more than {most_bytes} bytes from one of {given}"
                ))
                .mend("check its replacements for a pattern that matches everywhere"));
            }
        }
        Ok(value)
    }
}

impl<'a> Input<'a> {
    fn read(&self, cells: &[Option<&'a str>]) -> Result<Value<'a>> {
        match self {
            Self::Literal(text) => Ok(Some(Cow::Borrowed(text))),
            Self::Value(program) => program.run(cells),
        }
    }
}

/// Joins texts as `concat_ws` does, which skips a NULL. Without a separator it joins them as `||`
/// does, where one NULL makes the whole NULL.
fn joined<'a>(parts: Vec<Value<'a>>, separator: Option<&str>) -> Value<'a> {
    Some(match separator {
        Some(separator) => Vec::from_iter(parts.into_iter().flatten()).join(separator).into(),
        None => parts.into_iter().collect::<Option<String>>()?.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::sql::Tree;

    /// Computes SQL for a record in which `x` is the text, `y` is `Y`, and `n` is NULL.
    fn computed(sql: &str, text: &str) -> Result<Option<String>> {
        let value = Derived::parse(sql)?;
        let cell = |column: &str| match column {
            "x" => Some(text),
            "y" => Some("Y"),
            _ => None,
        };
        let cells = Vec::from_iter(value.columns().into_iter().map(cell));
        Ok(Program::of(&value)?.run(&cells)?.map(String::from))
    }

    #[test]
    fn functions_give_what_duckdb_gives() {
        for (sql, text, expected) in [
            (r"regexp_replace(x, '\d+', '#')", "a1b22", Some("a#b22")),
            (r"regexp_replace(x, '\d+', '#', 'g')", "a1b22", Some("a#b#")),
            ("regexp_replace(x, 'a*', '-', 'g')", "baaac", Some("-b-c-")),
            ("regexp_replace(x, '', '-', 'g')", "éa", Some("-é-a-")),
            ("regexp_replace(x, '^a', 'X', 'g')", "aaa", Some("Xaa")),
            (r"regexp_replace(x, '(a)(x)?', '[\2\1\0\\$1]')", "ab", Some(r"[aa\$1]b")),
            ("regexp_replace(x, 'a', '', 'gi')", "aAb", Some("b")),
            ("regexp_replace(x, 'A', '', 'ic')", "aAb", Some("ab")),
            ("regexp_replace(x, '.', '', 'l')", "a.b", Some("ab")),
            ("regexp_replace(x, 'a.b', 'X', 's')", "a\nb", Some("X")),
            ("regexp_replace(x, '^b', 'X', 'm')", "a\nb", Some("a\nb")),
            (r"regexp_replace(x, '\s', 'X')", "a\u{b}b", Some("a\u{b}b")),
            ("regexp_replace(x, '[&&~~]', 'X', 'g')", "a&b~c-d", Some("aXbXc-d")),
            (r"regexp_replace(x, '[[\]]', 'X', 'g')", "a[b]c", Some("aXbXc")),
            ("regexp_replace(x, '[][]', 'X', 'g')", "a[b]c", Some("aXbXc")),
            ("regexp_replace(x, '[^[:alpha:]]', '', 'g')", "a[b]1é", Some("ab")),
            (r"regexp_replace(x, '\<b\>', 'X', 'g')", "a<b>c", Some("aXc")),
            (r"regexp_replace(x, '[\w-.]', 'X', 'g')", "a-b.c d", Some("XXXXX X")),
            ("regexp_replace(x, '[+--]', 'X', 'g')", "a-b,c", Some("aXbXc")),
            (r"trim(regexp_replace(x, '[\'']', '''''', 'g'))", "O'r", Some("O''r")),
            ("regexp_replace(n, 'a', 'b')", "", None),
            ("regexp_extract(x, '(a)', 2)", "ab", Some("")),
            ("regexp_extract(x, '(a)', 1, 'i')", "Ab", Some("A")),
            ("split_part(x, ',', 2)", "a,b,c", Some("b")),
            ("split_part(x, ',', 0)", "a,b,c", Some("")),
            ("split_part(x, ',', 4)", "a,b,c", Some("")),
            ("split_part(x, ',', -1)", "a,b,c", Some("c")),
            ("split_part(x, ',', -4)", "a,b,c", Some("")),
            ("split_part(x, '', 2)", "aéc", Some("é")),
            ("split_part(x, 'aa', -1)", "aaa", Some("a")),
            ("split_part(n, ',', 1)", "", None),
            ("concat(n, n)", "", Some("")),
            ("concat('<', n, x, 1, lower(y))", "a", Some("<a1y")),
            ("concat_ws('-', n, x, n, '', y)", "a", Some("a--Y")),
            ("'<' || x || y[1]", "a", Some("<aY")),
            ("x || n", "a", None),
            ("coalesce(n, x, y)", "", Some("")),
            ("upper(coalesce(nullif(x, ''), n, 'none'))", "", Some("NONE")),
            ("coalesce(n, n)", "", None),
            (r"replace(x, 'aa', '\')", "aaa", Some(r"\a")),
            ("replace(x, '', 'b')", "abc", Some("abc")),
            ("right(x, 2)", "abé", Some("bé")),
            ("right(x, 5)", "abc", Some("abc")),
            ("right(x, 0)", "abc", Some("")),
            ("strip_accents(x)", "Müllér ß ø", Some("Muller ß ø")),
            ("length(x)", "aé", Some("2")),
            ("substr(x, 0)", "abc", Some("abc")),
            ("substr(x::varchar, -2)", "abc", Some("bc")),
        ] {
            assert_eq!(computed(sql, text).unwrap().as_deref(), expected, "{sql} of {text:?}");
        }
    }

    #[test]
    fn a_value_that_grows_without_bound_is_refused() {
        let grow = |inner: String, _| format!("regexp_replace({inner}, '', 'abcdefgh', 'g')");
        let error = computed(&(0..30).fold("x".into(), grow), "a").unwrap_err();
        assert!(error.to_string().contains("makes a value of more than"), "{error}");
    }
}
