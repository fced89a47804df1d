//! Reads the payments that pass through a wallet or a processor, such as "ZENTIPAY *OKEBY PRINT".
//!
//! Such a line names two organisations, and the register may list both. The money went to the
//! merchant, so only the merchant's part of the line is looked up, and if the merchant is not
//! listed then the line has no entry. [`learn`](super::learn) finds the wallets' wordings.

use std::ops::Range;

use super::index::Index;
use super::model::Wallet;
use crate::base::ids::ValueId;
use crate::config::lexicon::LEXICON;
use crate::prepare::field::clean::fold::{fold, is_unspaced};
use crate::prepare::field::clean::legal_form::{self, ANY_LANGUAGE};
use crate::prepare::field::extend_phrase;

/// The mark that card networks put between a processor's name and its merchant's.
pub(super) const STAR: &str = "*";
/// The punctuation that a wording keeps. Any other is read as a space.
const MARKS: &str = "*:/|>~_-,;(，、：";
/// Only this many of a line's tokens are read.
const MOST_TOKENS: usize = 48;
/// A listed name is recognised only if it has at most this many tokens.
const LONGEST_NAME: usize = 12;

/// A word or a mark of a line. In a script without spaces, each character is a word.
pub(super) struct Token {
    /// The word in folded letters, or the mark.
    pub text: String,
    pub is_word: bool,
    /// Where the token lies in the line.
    bytes: Range<usize>,
}

impl Token {
    pub fn is_legal_form(&self) -> bool {
        self.is_word && legal_form::at_end(&[&self.text], 0, ANY_LANGUAGE).is_some()
    }
}

/// Splits a line into tokens. Numbers and dates are left out with their punctuation, because they
/// change from one payment to the next.
pub(super) fn tokens(line: &str) -> Vec<Token> {
    let is_in_word = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let is_digit = |c: char| c.is_ascii_digit();
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = line[start..].chars().next().filter(|_| tokens.len() < MOST_TOKENS) {
        let rest = &line[start..];
        let length = match is_in_word(first) {
            true => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            false => first.len_utf8(),
        };
        let (written, bytes) = (&rest[..length], start..start + length);
        let touches_number =
            || line[..start].ends_with(is_digit) || rest[length..].starts_with(is_digit);
        if first.is_alphanumeric() && !written.contains(is_digit) {
            tokens.push(Token { text: fold(written).replace(' ', ""), is_word: true, bytes });
        } else if written == STAR || MARKS.contains(first) && !touches_number() {
            tokens.push(Token { text: written.into(), is_word: false, bytes });
        }
        start += length;
    }
    tokens.retain(|token| !token.text.is_empty());
    tokens
}

/// Returns the register's names that a line spells, each with the positions of its tokens.
pub(super) fn listed_names(tokens: &[Token], index: &Index) -> Vec<(Range<usize>, ValueId)> {
    let is_spelt =
        |token: &Token| token.is_word && !index.vocabulary.stop_words.contains(&*token.text);
    let mut names = Vec::new();
    for start in (0..tokens.len()).filter(|&start| is_spelt(&tokens[start])) {
        let run = tokens.iter().enumerate().skip(start).take(LONGEST_NAME);
        let mut hash = 0;
        for (last, token) in run.filter(|(_, token)| is_spelt(token)) {
            hash = extend_phrase(hash, &token.text);
            names.extend(index.names.spelt(hash).map(|name| (start..last + 1, name)));
        }
    }
    names
}

/// If a line is a payment through one of the `wallets`, returns that wallet and the merchant's part
/// of the line.
pub(super) fn passing_through<'w, 'l>(
    line: &'l str,
    wallets: &'w [Wallet],
    index: &Index,
) -> Option<(&'w Wallet, &'l str)> {
    if wallets.is_empty() {
        return None;
    }
    let tokens = tokens(line);
    let found = wallets.iter().filter_map(|wallet| Some((wallet, find(wallet, &tokens)?)));
    let (wallet, wording) = found.max_by_key(|(_, wording)| wording.len())?;
    let part = match wallet {
        Wallet::Before(_) => &line[tokens[wording.end - 1].bytes.end..],
        Wallet::After(_) => &line[..tokens[wording.start].bytes.start],
    };
    merchant_of(wallet, wording, &tokens, &listed_names(&tokens, index)).map(|_| (wallet, part))
}

/// Returns the positions of the first tokens that spell a wallet's wording.
pub(super) fn find(wallet: &Wallet, tokens: &[Token]) -> Option<Range<usize>> {
    let wording = wallet.wording().split(' ');
    let length = wording.clone().count();
    let spells = |run: &[Token]| run.iter().map(|token| &*token.text).eq(wording.clone());
    tokens.windows(length).position(spells).map(|start| start..start + length)
}

/// Returns the positions of the merchant's tokens, in a line that has a wallet's `wording` and the
/// listed `names`. Returns `None` if the line has no merchant: it may be the wallet's own fee, or
/// name another entry that begins as the wallet does.
pub(super) fn merchant_of(
    wallet: &Wallet,
    wording: Range<usize>,
    tokens: &[Token],
    names: &[(Range<usize>, ValueId)],
) -> Option<Range<usize>> {
    let (merchant, border) = match wallet {
        Wallet::Before(_) => (wording.end..tokens.len(), wording.end),
        Wallet::After(_) => (0..wording.start, wording.start),
    };
    if names.iter().any(|(name, _)| name.start < border && border < name.end) {
        return None;
    }
    let lists = &LEXICON.organisations;
    let words = || tokens[merchant.clone()].iter().filter(|token| token.is_word);
    let is_listed = names.iter().any(|(name, _)| merchant.contains(&name.start));
    let is_fee = words().any(|word| lists.fee_words.contains(&word.text));
    let is_bare = words().all(|word| lists.reference_words.contains(&word.text));
    let follows_name = matches!(wallet, Wallet::Before(_)) && tokens[border - 1].is_word;
    let completes_name = follows_name && words().next().is_some_and(Token::is_legal_form);
    (is_listed || !(is_fee || is_bare || completes_name)).then_some(merchant)
}
