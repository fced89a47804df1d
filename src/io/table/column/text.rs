//! A column of any type as text, which is the form that cleaning and merging read.

use std::fmt::Write;

use polars::prelude::*;
use polars_arrow::array::{Array, MutableBinaryViewArray, Utf8ViewArray};
use polars_arrow::bitmap::iterator::TrueIdxIter;

use super::calendar;
use crate::Result;
use crate::base::ITEM_SEPARATOR;

/// A column of text. It wraps the Arrow array, because Polars' own access to rows is built without
/// optimisation.
#[derive(Clone)]
pub(crate) struct Texts(Utf8ViewArray);

impl Texts {
    /// Spells each value as text. Bytes become hexadecimal, a list's items are joined by
    /// [`ITEM_SEPARATOR`], and a struct's members are joined by commas.
    pub fn of(values: &Series) -> Result<Self> {
        match values.dtype() {
            DataType::String => Ok(Self(values.str()?.rechunk().downcast_as_array().clone())),
            DataType::Array(item, _) => Self::of(&values.cast(&DataType::List(item.clone()))?),
            DataType::List(_) => Self::of_lists(values.list()?),
            DataType::Struct(_) => Self::of_structs(values.struct_()?),
            DataType::Date | DataType::Datetime(..) => Self::of(&calendar::spell(values)?),
            DataType::Time => Ok(values
                .time()?
                .physical()
                .iter()
                .map(|time| time.map(calendar::time_of_day))
                .collect()),
            DataType::Binary => Ok(values.binary()?.iter().map(|bytes| bytes.map(hex)).collect()),
            _ => match values.strict_cast(&DataType::String) {
                Ok(texts) => Self::of(&texts),
                Err(_) => {
                    let shown = |value: AnyValue| (!value.is_null()).then(|| value.to_string());
                    Ok(values.rechunk().iter().map(shown).collect())
                }
            },
        }
    }

    fn of_lists(lists: &ListChunked) -> Result<Self> {
        let lists = lists.rechunk();
        let items = Self::of(&lists.get_inner())?;
        let array = lists.downcast_as_array();
        let join = |row| {
            let (start, end) = array.offsets().start_end(row);
            let items: Vec<&str> = (start..end).map(|item| items.get(item).unwrap_or("")).collect();
            items.join(ITEM_SEPARATOR.encode_utf8(&mut [0; 4]))
        };
        Ok((0..array.len()).map(|row| array.is_valid(row).then(|| join(row))).collect())
    }

    fn of_structs(structs: &StructChunked) -> Result<Self> {
        let members: Result<Vec<Self>> = structs.fields_as_series().iter().map(Self::of).collect();
        let members = members?;
        let join = |row| {
            let filled: Vec<&str> = members.iter().filter_map(|member| member.get(row)).collect();
            (!filled.is_empty()).then(|| filled.join(", "))
        };
        Ok((0..structs.len()).map(join).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&str> {
        self.0.get(row)
    }

    /// Asks the processor to load the entry that says where a row's text is.
    pub fn prefetch_place(&self, row: usize) {
        crate::base::packed::prefetch(self.0.views(), row);
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<&str>> {
        self.0.iter()
    }

    pub fn slice(&self, start: usize, length: usize) -> Self {
        Self(self.0.clone().sliced(start, length))
    }

    /// Iterates over the values that are not null.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.0.non_null_values_iter()
    }

    /// Iterates over the positions of the rows that are not null.
    pub fn filled_rows(&self) -> impl Iterator<Item = usize> {
        TrueIdxIter::new(self.len(), self.0.validity())
    }

    pub fn into_series(self, name: PlSmallStr) -> Series {
        StringChunked::with_chunk(name, self.0).into_series()
    }
}

impl From<MutableBinaryViewArray<str>> for Texts {
    fn from(texts: MutableBinaryViewArray<str>) -> Self {
        Self(texts.freeze())
    }
}

impl<S: AsRef<str>> FromIterator<Option<S>> for Texts {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(texts: I) -> Self {
        let mut array = MutableBinaryViewArray::<str>::new();
        texts.into_iter().for_each(|text| array.push(text.as_ref().map(AsRef::as_ref)));
        array.into()
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
