//! The rules that `stdnum` 0.2 lacks or has wrong, so that a valid number is never taken for a slip.
//!
//! Each was found by comparing the crate with python-stdnum, and can go once the crate has it.

/// Returns whether a number in capitals is valid, or `None` if the verdict of `stdnum` stands.
pub(super) fn overrule(scheme: &str, number: &str) -> Option<bool> {
    if scheme == "cn/uscc" {
        return passes_as_uscc(number);
    }
    let digits: Vec<u32> = number.chars().map(|c| c.to_digit(10)).collect::<Option<_>>()?;
    let weighted = |weights: &[u32]| digits.iter().zip(weights).map(|(a, b)| a * b).sum::<u32>();
    match (scheme, &digits[..]) {
        ("tw/ubn", [_, _, _, _, _, _, seventh, _]) => {
            // Since 2023 the sum need only be a multiple of 5. A seventh digit of 7 counts as 0 or 1.
            let products = digits.iter().zip([1, 2, 1, 2, 1, 2, 4, 1]).map(|(a, b)| a * b);
            let sum: u32 = products.map(|product| product / 10 + product % 10).sum();
            Some(sum.is_multiple_of(5) || *seventh == 7 && (sum + 1).is_multiple_of(5))
        }
        // Nine-digit numbers that start with 6 are given to people who have no Czech birth number.
        // The 6 is not counted.
        ("cz/dic", [6, _, _, _, _, _, _, _, check]) => {
            Some((8 + weighted(&[0, 8, 7, 6, 5, 4, 3, 2]) % 11) % 10 == *check)
        }
        ("sk/dph", [1..=9, _, 2..=4 | 7..=9, _, _, _, _, _, _, _]) => {
            Some(value(&digits).is_multiple_of(11) || is_birth_number(&digits))
        }
        ("cz/dic" | "cz/rc" | "sk/dph", _) => is_birth_number(&digits).then_some(true),
        // Modulo 97, the check digits 98, 99 and 00 are the same as 01, 02 and 97.
        ("be/vat", [0 | 1, _, _, _, _, _, _, _, 9, 8 | 9] | [0 | 1, _, _, _, _, _, _, _, 0, 0]) => {
            Some((value(&digits[..8]) + value(&digits[8..])).is_multiple_of(97))
        }
        ("bg/vat", [_, _, _, _, _, _, _, _, check]) => {
            let first = weighted(&[1, 2, 3, 4, 5, 6, 7, 8]) % 11;
            let second = weighted(&[3, 4, 5, 6, 7, 8, 9, 10]) % 11 % 10;
            Some(*check == if first == 10 { second } else { first })
        }
        // A Bulgarian number of ten digits may be a citizen's, a foreigner's or any other payer's,
        // and each kind has its own check.
        ("bg/vat", [_, _, month_tens, month, day_tens, day, _, _, _, check]) => Some(
            *month_tens < 6
                && is_day((10 * month_tens + month) % 20, 10 * day_tens + day)
                && weighted(&[2, 4, 8, 5, 10, 9, 7, 3, 6]) % 11 % 10 == *check
                || weighted(&[21, 19, 17, 13, 11, 9, 7, 3, 1]) % 10 == *check
                || weighted(&[4, 3, 2, 7, 6, 5, 4, 3, 2, 1]).is_multiple_of(11),
        ),
        // A Latvian person's code begins with a day of the month, or with 32.
        ("lv/pvn", [0..=3, _, _, _, _, _, _, _, _, _, check]) => {
            Some((1 + weighted(&[10, 5, 8, 4, 2, 1, 6, 3, 7, 9])) % 11 % 10 == *check)
        }
        // No number is issued whose check digit would have to be 11.
        ("si/ddv", [_, _, _, _, _, _, _, _]) => {
            weighted(&[8, 7, 6, 5, 4, 3, 2]).is_multiple_of(11).then_some(false)
        }
        _ => None,
    }
}

fn value(digits: &[u32]) -> u64 {
    digits.iter().fold(0, |so_far, &digit| 10 * so_far + u64::from(digit))
}

fn is_day(month: u32, day: u32) -> bool {
    const LEAP_YEAR: i32 = 2000;
    chrono::NaiveDate::from_ymd_opt(LEAP_YEAR, month, day).is_some()
}

/// Returns whether ten digits are a valid Czech or Slovak birth number. Women add 50 to the month,
/// and 20 more is added once a day's numbers have run out.
fn is_birth_number(digits: &[u32]) -> bool {
    let [_, _, month_tens, month, day_tens, day, _, _, _, check] = digits else { return false };
    is_day((10 * month_tens + month) % 50 % 20, 10 * day_tens + day)
        && value(&digits[..9]) % 11 % 10 == u64::from(*check)
}

/// Checks a Chinese Unified Social Credit Code. By GB 32100-2015, the last character and the
/// others, weighted by the powers of 3, add up to a multiple of 31.
fn passes_as_uscc(number: &str) -> Option<bool> {
    const ALPHABET: &str = "0123456789ABCDEFGHJKLMNPQRTUWXY";
    let values: Vec<usize> = number.chars().map(|c| ALPHABET.find(c)).collect::<Option<_>>()?;
    let (check, others) = values.split_last().filter(|_| values.len() == 18)?;
    let has_region = values[2..8].iter().all(|&value| value < 10);
    let sum = others.iter().rev().fold(0, |sum, value| (3 * sum + value) % 31);
    has_region.then_some((sum + check).is_multiple_of(31))
}
