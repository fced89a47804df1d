//! The cleaners, which turn a raw value into the values that are compared. There is one file for
//! each kind of value.
//!
//! A cleaner is a pure function of its text and the [`lexicon`](crate::config::lexicon). It accepts
//! any text, and returns no value for a blank or for a placeholder such as "N/A".

mod acronym;
pub(crate) mod address;
pub(crate) mod address_in_name;
pub(crate) mod alias;
pub(crate) mod area;
pub(crate) mod blemish;
pub(crate) mod date;
pub(crate) mod email;
pub(crate) mod establishment;
pub(crate) mod fold;
pub(crate) mod identifier;
pub(super) mod key;
pub(crate) mod legal_form;
mod look_alike;
pub(super) mod meaning;
mod mojibake;
pub(crate) mod name_suffix;
pub(crate) mod number;
pub(crate) mod organisation;
pub(crate) mod person;
pub(crate) mod phone;
pub(crate) mod placeholder;
pub(crate) mod postcode;
pub(crate) mod reference;
mod remark;
pub(crate) mod sibling_mark;
pub(crate) mod specification;
mod stand_in;
pub(super) mod text;
pub(crate) mod url;
pub(crate) mod vocabulary;
mod web_name;
