//! Finds the wallets and payment processors that a file's payments pass through.
//!
//! No list of wallets is needed. A wallet is a listed organisation that is followed, always in the
//! same words, by the names of various other listed organisations. "Zentipay *Okeby Print" and
//! "Zentipay *Ashgarth Cycles" give the wording "zentipay *".
//!
//! An institute is often written beside its parent too, and then the parent is a fair match. So the
//! less a wording looks like a payment's, the more of its lines must name a listed merchant.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::ids::ValueId;
use crate::config::lexicon::LEXICON;
use crate::jobs::lookup::index::Index;
use crate::jobs::lookup::model::Wallet;
use crate::jobs::lookup::wallets::{STAR, Token, find, listed_names, merchant_of, tokens};
use crate::prepare::field::clean::area;

/// A name counts as found in a line only if its words' rarities add up to this much.
const LEAST_RARITY: f32 = 0.7;
/// At most this many tokens may stand between a wallet's name and its merchant's.
const LONGEST_LINK: usize = 8;
/// A word stands for an entry whose name it begins if at most this many names have the word.
const MOST_HOLDERS_OF_BRAND: u32 = 4;
/// Without a star, a wallet's name needs this many letters. Shorter ones are mostly codes.
const FEWEST_LETTERS_OF_WALLET: usize = 4;
/// Without a star, a wallet needs a different merchant for every so many lines of the file. In a
/// long file, two names stand side by side a few times by chance.
const MOST_LINES_PER_MERCHANT: usize = 200;
/// A merchant's name that was cut short is recognised if this many of its letters are left.
const FEWEST_LETTERS_IF_CUT: usize = 10;

/// What links a wallet's name to its merchant's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// Nothing, or only punctuation.
    Bare,
    /// Words such as "purchase at" or "via".
    Words,
    Star,
}

impl Link {
    /// Returns whether a wording is a wallet's, if it stands beside `all` different merchants in
    /// so many `lines`, and `listed` of them are in the register.
    fn is_borne_out(self, listed: f32, all: usize, lines: usize) -> bool {
        let share = listed / all.max(1) as f32;
        match self {
            Self::Star => listed >= 1.0 && share >= 0.02,
            _ if all < 2 || all * MOST_LINES_PER_MERCHANT < lines => false,
            Self::Words => listed >= 2.0 && share >= 0.05 || listed >= 1.0 && share >= 0.25,
            Self::Bare => listed >= 2.0 && share >= 0.25,
        }
    }
}

/// A wording that would make some line a payment to a listed merchant.
struct Proposal {
    wallet: Wallet,
    link: Link,
    merchant: ValueId,
}

/// The different merchants that a wording stands beside.
#[derive(Default)]
struct Merchants<'l> {
    listed: BTreeSet<ValueId>,
    /// All of them, listed or not. Each is known by its two nearest words, because a town or a
    /// reference may follow those.
    all: BTreeSet<Vec<&'l str>>,
}

struct Line {
    tokens: Vec<Token>,
    /// All the listed names in the line, each with the positions of its tokens.
    names: Vec<(Range<usize>, ValueId)>,
    /// The names that are rare enough not to be there by chance, and are not part of a longer one.
    sure_names: Vec<(Range<usize>, ValueId)>,
}

/// Returns the wordings of the wallets in some distinct `texts`.
pub(super) fn wallets(texts: &[String], index: &Index) -> Vec<Wallet> {
    let lines: Vec<Line> = texts.par_iter().map(|text| Line::of(text, index)).collect();
    let proposals: Vec<_> = lines.par_iter().map(|line| line.proposals(index)).collect();
    let merchants = merchants(proposals.iter().flatten(), &lines);
    // A name of one word may be a product's, as "Prime" may be, so it counts for half.
    let worth =
        |&name: &ValueId| index.name_field().words().of_value[name].len().min(2) as f32 / 2.0;
    let is_borne_out = |proposal: &&Proposal| {
        let Merchants { listed, all } = &merchants[&proposal.wallet];
        proposal.link.is_borne_out(listed.iter().map(worth).sum(), all.len(), lines.len())
    };
    // A merchant that is paid through two wallets looks like a wallet too. So each line supports
    // only the wording that has the most merchants.
    let support = |proposal: &&Proposal| {
        let Merchants { listed, all } = &merchants[&proposal.wallet];
        (listed.len(), all.len(), matches!(proposal.wallet, Wallet::Before(_)))
    };
    let best = proposals
        .iter()
        .filter_map(|of_line| of_line.iter().filter(is_borne_out).max_by_key(support));
    BTreeSet::from_iter(best.map(|proposal| &proposal.wallet)).into_iter().cloned().collect()
}

/// Collects the merchants of each proposed wording from all the lines.
fn merchants<'l>(
    proposals: impl Iterator<Item = &'l Proposal>,
    lines: &'l [Line],
) -> BTreeMap<&'l Wallet, Merchants<'l>> {
    let mut merchants = BTreeMap::<_, Merchants>::new();
    for proposal in proposals {
        merchants.entry(&proposal.wallet).or_default().listed.insert(proposal.merchant);
    }
    let mut by_first_token = HashMap::<&str, Vec<_>>::default();
    for (&wallet, of_wallet) in &mut merchants {
        let first = wallet.wording().split(' ').next().unwrap_or_default();
        by_first_token.entry(first).or_default().push((wallet, of_wallet));
    }
    for Line { tokens, names, .. } in lines {
        for token in tokens {
            for (wallet, of_wallet) in by_first_token.get_mut(&*token.text).into_iter().flatten() {
                let wording = find(wallet, tokens);
                let merchant =
                    wording.and_then(|wording| merchant_of(wallet, wording, tokens, names));
                let Some(merchant) = merchant else { continue };
                let words = tokens[merchant].iter().filter(|token| token.is_word);
                let words = words.map(|token| &*token.text);
                of_wallet.all.insert(match wallet {
                    Wallet::Before(_) => words.take(2).collect(),
                    Wallet::After(_) => words.rev().take(2).collect(),
                });
            }
        }
    }
    merchants
}

impl Line {
    fn of(text: &str, index: &Index) -> Self {
        let tokens = tokens(text);
        let names = listed_names(&tokens, index);
        let is_sure = |(positions, name): &&(Range<usize>, ValueId)| {
            let words = &index.name_field().words().of_value[*name];
            let is_longer = |(other, _): &(Range<usize>, _)| {
                other != positions && other.start <= positions.start && positions.end <= other.end
            };
            words.iter().map(|word| word.rarity).sum::<f32>() >= LEAST_RARITY
                && !names.iter().any(is_longer)
        };
        let mut sure_names = Vec::from_iter(names.iter().filter(is_sure).cloned());
        sure_names.extend(cut_name(&tokens, index));
        Self { tokens, names, sure_names }
    }

    fn proposals(&self, index: &Index) -> Vec<Proposal> {
        let mut proposals = Vec::new();
        for (merchant, name) in self.sure_names.iter().filter(|(name, _)| self.is_payee(name)) {
            let listed = self.sure_names.iter().filter(|(_, other)| other != name);
            let listed = listed.map(|(positions, _)| positions.clone());
            let brands = (0..self.tokens.len()).filter(|&at| self.is_brand(at, index));
            for wallet in listed.chain(brands.map(|at| at..at + 1)) {
                let wording = self.wording(wallet, merchant, index);
                proposals.extend(wording.map(|(wallet, link)| Proposal {
                    wallet,
                    link,
                    merchant: *name,
                }));
            }
        }
        proposals
    }

    /// Returns whether a name could be a payment's merchant. A name that an address follows, in
    /// clause after clause, is more likely an author's affiliation.
    fn is_payee(&self, name: &Range<usize>) -> bool {
        self.tokens[name.end..].iter().filter(|token| is_comma(token)).count() < 2
    }

    /// Returns whether a token that is not part of a listed name is the rare first word of one, as
    /// "Zentipay" is of "Zentipay Europe".
    fn is_brand(&self, position: usize, index: &Index) -> bool {
        let (field, word) = (index.name_field(), &self.tokens[position].text);
        let is_rare_first_word = |name: ValueId| {
            field.words().of_value[name].first().is_some_and(|first| {
                field.words().text(first) == word
                    && field.words().holders(first) <= MOST_HOLDERS_OF_BRAND
            })
        };
        !self.sure_names.iter().any(|(name, _)| name.contains(&position))
            && first_beginning_with(word, index).is_some_and(is_rare_first_word)
    }

    /// Returns whether a listed name is plainly an organisation's. Registers also list names that
    /// are spelt as a code, a legal form or a country is, and those stand beside any other name.
    fn is_distinctive(&self, name: Range<usize>) -> bool {
        let words =
            self.tokens[name].iter().filter(|token| token.is_word && !token.is_legal_form());
        let letters = String::from_iter(words.map(|token| &*token.text));
        letters.chars().count() >= FEWEST_LETTERS_OF_WALLET && area::country(&letters).is_none()
    }

    /// Returns the wording that runs from a wallet's name to its merchant's, or `None` if what lies
    /// between them cannot link the two.
    fn wording(
        &self,
        wallet: Range<usize>,
        merchant: &Range<usize>,
        index: &Index,
    ) -> Option<(Wallet, Link)> {
        let is_before = wallet.end <= merchant.start;
        let mut between =
            if is_before { wallet.end..merchant.start } else { merchant.end..wallet.start };
        let tokens =
            self.tokens.get(between.clone()).filter(|tokens| tokens.len() <= LONGEST_LINK)?;
        let star = tokens.iter().rposition(|token| token.text == STAR);
        match (is_before, star) {
            (true, Some(star)) => between.end = between.start + star + 1,
            (true, None) => {}
            // The name before a star is never the merchant's.
            (false, Some(_)) => return None,
            (false, None) => {
                between.start += tokens.iter().take_while(|token| token.is_legal_form()).count();
            }
        }
        let linking = &self.tokens[between.clone()];
        let is_telling = |token: &Token| {
            token.is_word
                && !token.is_legal_form()
                && !index.vocabulary.stop_words.contains(&*token.text)
        };
        let link = match star {
            Some(_) => Link::Star,
            None if linking.iter().any(is_comma) && !is_before => return None,
            None if linking.last().is_some_and(is_comma) => return None,
            None if !self.is_distinctive(wallet.clone()) => return None,
            None if linking.iter().any(is_telling) => Link::Words,
            None if is_before || !linking.is_empty() => Link::Bare,
            None => return None,
        };
        let whole = &self.tokens
            [if is_before { wallet.start..between.end } else { between.start..wallet.end }];
        // The "Friends of" a listed body are not that body.
        if whole.iter().any(|token| LEXICON.organisations.related_bodies.contains(&token.text)) {
            return None;
        }
        let wording = Vec::from_iter(whole.iter().map(|token| &*token.text)).join(" ");
        Some((if is_before { Wallet::Before(wording) } else { Wallet::After(wording) }, link))
    }
}

/// Returns the listed name that the words after a line's last star begin, with their positions.
/// Card networks leave so little room for a merchant's name that most are cut short.
fn cut_name(tokens: &[Token], index: &Index) -> Option<(Range<usize>, ValueId)> {
    let start = tokens.iter().rposition(|token| token.text == STAR)? + 1;
    let text = Vec::from_iter(tokens[start..].iter().map(|token| &*token.text)).join(" ");
    let name = first_beginning_with(&text, index)?;
    (text.len() >= FEWEST_LETTERS_IF_CUT).then_some((start..tokens.len(), name))
}

fn first_beginning_with(text: &str, index: &Index) -> Option<ValueId> {
    let names = &index.name_field().values;
    Some(names.position_of(text))
        .filter(|&name: &ValueId| name.index() < names.len() && names[name].starts_with(text))
}

fn is_comma(token: &Token) -> bool {
    matches!(&*token.text, "," | ";" | "，" | "、")
}
