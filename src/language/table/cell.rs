//! Parses table cells as people and spreadsheets write them, in many locales, and infers a column's type from its
//! cells.

use super::results::results;
use crate::fraction;
use crate::language::data::{CERTAIN, Datum, DiceSum, plain_signs};
use crate::language::limits::ITEMS;
use crate::language::parser::{self, Dialect};
use crate::language::source::Span;

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Numbers,
    /// Fractions, which may be mixed with whole numbers.
    Fractions,
    /// Dice, which may be mixed with whole numbers.
    Dice,
    Chances,
    Truths,
    Words,
    /// Lists of words.
    Lists,
    ListsOfNumbers,
    ListsOfFractions,
}

/// Pairs of words for true and false: those that people type, and then each language's in Excel and LibreOffice. The
/// opposite of a mark such as `x` is an empty cell.
const TRUTHS: [(&str, &str); 36] = [
    ("true", "false"),
    ("yes", "no"),
    ("y", "n"),
    ("x", ""),
    ("✓", ""),
    ("✔", ""),
    ("ja", "nein"),
    ("ja", "nej"),
    ("ja", "nee"),
    ("oui", "non"),
    ("sí", "no"),
    ("sì", "no"),
    ("sim", "não"),
    ("wahr", "falsch"),
    ("vrai", "faux"),
    ("verdadero", "falso"),
    ("verdadeiro", "falso"),
    ("vero", "falso"),
    ("waar", "onwaar"),
    ("sant", "falskt"),
    ("sand", "falsk"),
    ("sann", "usann"),
    ("tosi", "epätosi"),
    ("prawda", "fałsz"),
    ("pravda", "nepravda"),
    ("igaz", "hamis"),
    ("adevărat", "fals"),
    ("истина", "ложь"),
    ("істина", "хибність"),
    ("doğru", "yanliş"),
    ("doğru", "yanlış"),
    ("αληθες", "ψευδες"),
    ("αληθές", "ψευδές"),
    ("真", "假"),
    ("真", "偽"),
    ("참", "거짓"),
];

/// Parses a word for true or false, in any of the languages in [`TRUTHS`].
pub fn truth(word: &str) -> Option<bool> {
    let word = word.trim().to_lowercase();
    let meaning = |(yes, no): &(&str, &str)| (word == *yes || word == *no).then_some(word == *yes);
    TRUTHS.iter().find_map(meaning).filter(|_| !word.is_empty())
}

/// Whether the cell is empty, or holds only one or two dashes.
pub fn is_nothing(cell: &str) -> bool {
    cell.chars().count() <= 2 && cell.chars().all(|letter| "-−–—".contains(letter))
}

impl Holds {
    /// Infers a column's type by majority vote, so that a typo in one cell is reported as an error and does not turn
    /// the whole column into words.
    pub fn of(cells: &[&str]) -> Self {
        let filled: Vec<&str> = cells.iter().copied().filter(|cell| !is_nothing(cell)).collect();
        let count = |fits: &dyn Fn(&str) -> bool| filled.iter().filter(|cell| fits(cell)).count();
        let [numbers, fractions, dice, chances] = [Self::Numbers, Self::Fractions, Self::Dice, Self::Chances]
            .map(|holds| count(&|it| holds.read(it).is_some()));
        let (all, is_most) = (filled.len(), |count: usize| 2 * count >= filled.len());
        let looks_like_a_number =
            |cell: &str| cell.contains(['.', ',']) && cell.chars().all(|c| c.is_ascii_digit() || ".,-+ ".contains(c));
        let keeps_to = |(yes, no): &(&str, &str)| count(&|cell| [*yes, *no].contains(&cell.to_lowercase().as_str()));
        if count(&|cell| cell.starts_with('[') && cell.ends_with(']')) > 0 {
            let has_a_digit = count(&|cell| cell.contains(|letter: char| letter.is_ascii_digit())) > 0;
            let fits_all = |holds: &Self| has_a_digit && count(&|cell| holds.read(cell).is_some()) == all;
            [Self::ListsOfNumbers, Self::ListsOfFractions].into_iter().find(fits_all).unwrap_or(Self::Lists)
        } else if is_most(dice) && dice > numbers {
            Self::Dice
        } else if is_most(fractions) && fractions > numbers && count(&is_a_pair) == 0 {
            Self::Fractions
        } else if is_most(count(&|cell| number(cell).is_some() || looks_like_a_number(cell))) {
            Self::Numbers
        } else if is_most(chances) {
            Self::Chances
        } else if is_most(keeps_to(&TRUTHS[0])) || TRUTHS.iter().any(|pair| keeps_to(pair) == all) {
            // A column of terrain may be all sand, which is also Danish for true.
            if count(&|cell| cell == "Sand" || cell == "sand") == all { Self::Words } else { Self::Truths }
        } else {
            Self::Words
        }
    }

    /// Parses a cell as this type. Except in a column of words, an empty cell or a dash is zero, false or an empty
    /// list.
    pub fn read(self, cell: &str) -> Option<Datum> {
        let nothing = is_nothing(cell);
        match self {
            Self::Words if cell.is_empty() => Some(Datum::Blank),
            Self::Words => Some(Datum::Word(unquoted(cell).to_owned())),
            Self::Numbers | Self::Dice if nothing => Some(Datum::Number(0)),
            Self::Numbers => number(cell).map(Datum::Number),
            Self::Dice => {
                Self::Numbers.read(cell).or_else(|| dice(cell).filter(|it| !it.terms.is_empty()).map(Datum::Dice))
            }
            Self::Fractions if nothing => Some(Datum::Fraction(0)),
            Self::Fractions => fraction(cell).map(Datum::Fraction),
            Self::Chances if nothing => Some(Datum::Chance(0)),
            Self::Chances => {
                let chance = fraction::parse_percent(&cell.strip_suffix('%')?.trim_end().replace(',', ".")).ok();
                chance.filter(|chance| (0..=CERTAIN).contains(chance)).map(Datum::Chance)
            }
            Self::Truths if nothing => Some(Datum::Truth(false)),
            Self::Truths => truth(cell).map(Datum::Truth),
            Self::Lists | Self::ListsOfNumbers | Self::ListsOfFractions if nothing => Some(Datum::List(Vec::new())),
            Self::Lists => list(cell, |word| Some(Datum::Word(word.to_owned()))),
            Self::ListsOfNumbers => list(cell, |word| number(word).map(Datum::Number)),
            Self::ListsOfFractions => {
                list(cell, |word| fraction(word).filter(|_| !is_a_pair(word)).map(Datum::Fraction))
            }
        }
    }

    /// Describes a valid cell of this type, for error messages.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Numbers => "a whole number",
            Self::Fractions => "a number",
            Self::Dice => "a whole number or dice",
            Self::Chances => "a chance from 0% to 100%",
            Self::Truths => "true or false",
            Self::Words => "a word",
            Self::Lists => "a list of up to 1,000 words",
            Self::ListsOfNumbers => "a list of up to 1,000 whole numbers",
            Self::ListsOfFractions => "a list of up to 1,000 numbers",
        }
    }
}

fn list(cell: &str, item: impl Fn(&str) -> Option<Datum>) -> Option<Datum> {
    let inner = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(cell);
    let words = inner.split([',', ';']).map(|word| unquoted(word.trim())).filter(|word| !word.is_empty());
    words.map(item).collect::<Option<Vec<_>>>().filter(|items| items.len() <= ITEMS).map(Datum::List)
}

fn unquoted(word: &str) -> &str {
    word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(word)
}

/// Parses a whole number. Spreadsheets may show 7 as `7.0` or `7,00`, but `7.000` is refused, as it may mean 7000.
fn number(cell: &str) -> Option<i64> {
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell);
    whole.replace(['−', '–'], "-").parse().ok()
}

/// Parses a number such as `3`, `0.25`, `0,25`, `2.5E-01`, `1/8`, `1 1/2` or `½`, and returns it in billionths.
pub fn fraction(cell: &str) -> Option<i64> {
    const GLYPHS: [(char, &str); 6] =
        [('½', " 1/2"), ('⅓', " 1/3"), ('⅔', " 2/3"), ('¼', " 1/4"), ('¾', " 3/4"), ('⅛', " 1/8")];
    let cell =
        GLYPHS.iter().fold(cell.replace(['−', '–'], "-"), |cell, (glyph, plain)| cell.replace(*glyph, plain));
    // A spreadsheet writes the sign of an exponent. Without one, `1E3` may be the code of a card.
    if cell.split_once(['e', 'E']).is_some_and(|(_, exponent)| exponent.starts_with(['+', '-'])) {
        return fraction::from_float(cell.replace(',', ".").parse().ok()?).ok();
    }
    let Some((above, below)) = cell.split_once('/') else {
        return fraction::parse(&cell.replace(',', ".")).ok().filter(|_| !cell.ends_with(['.', ',']));
    };
    let (sign, above) = above.trim().strip_prefix('-').map_or((1, above.trim()), |rest| (-1, rest));
    let (whole, above) = above.split_once(' ').unwrap_or(("0", above));
    let [whole, above, below] = [whole, above, below]
        .map(|part| if part.is_empty() { Some(0) } else { part.trim().parse::<u32>().ok().map(i64::from) });
    fraction::multiply_divide(sign * whole?.checked_mul(below?)?.checked_add(above?)?, fraction::ONE, below?)
}

/// Whether the cell is a fraction, such as `1/3`, that nine decimals cannot hold exactly.
pub fn is_rounded(cell: &str) -> bool {
    let below = cell.split_once('/').and_then(|(_, below)| below.trim().parse::<i64>().ok());
    let is_inexact = |(value, below): (i64, i64)| value.checked_mul(below).is_some_and(|it| it % fraction::ONE != 0);
    cell.contains(['⅓', '⅔']) || fraction(cell).zip(below).is_some_and(is_inexact)
}

/// Whether the cell is two numbers, such as a creature's attack and health. Nobody writes a fraction as `2/2` or `3/1`.
fn is_a_pair(cell: &str) -> bool {
    let parts = cell.split_once('/').and_then(|(a, b)| a.trim().parse::<u32>().ok().zip(b.trim().parse::<u32>().ok()));
    parts.is_some_and(|(first, second)| first.checked_rem(second).is_none_or(|rest| rest == 0))
}

/// Returns the point or comma in a number such as `1,500` or `12.000`, where it could be either a thousands separator
/// or a decimal mark.
pub fn ambiguous_mark(cell: &str) -> Option<char> {
    let (at, mark) = cell.char_indices().find(|(_, letter)| ".,".contains(*letter))?;
    let (before, after) = (cell[..at].trim_start_matches(['-', '−', '+']), &cell[at + 1..]);
    let are_digits = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
    (are_digits && (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3).then_some(mark)
}

/// Parses dice such as `2d6+1`, from a cell or from the value of a parameter.
pub fn dice(text: &str) -> Option<DiceSum> {
    DiceSum::of(&parser::expression(&plain_signs(text), Span::default(), Dialect::Game).ok()?)
}

/// Whether the cell looks like a date, such as `08-Jan`, `1/8/2026`, `2026-01-08` or `08.01.26`. Spreadsheets turn
/// ranges and fractions into dates.
pub fn is_a_date(cell: &str) -> bool {
    let parts: Vec<&str> = cell.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).collect();
    let is_digits = |part: &&&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_a_month = |part: &&str| part.chars().all(char::is_alphabetic) && (3..=4).contains(&part.chars().count());
    match (parts.len(), parts.iter().filter(is_digits).count()) {
        (3.., 3..) => !cell.contains("..") && results(cell).is_none() && !cell.contains(','),
        (2, 2) => cell.contains('/'),
        (2, 1) | (3, 2) => parts.iter().any(is_a_month) && cell.contains(['-', '.', '/']),
        _ => false,
    }
}
