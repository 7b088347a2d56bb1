//! The types of parameters ([`Kind`]), and the validation that converts what a user typed into a canonical value of a
//! type. For example, `"50k"` becomes 50000 and `"7%"` becomes 0.07.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Scope;
use super::{Data, Entry, Value};
use crate::error::{Error, Result};
use crate::fraction;
use crate::language::data::DiceSum;
use crate::language::table::{self, Holds};
use crate::text;

const MAX_TEXT: usize = 2000;

/// A parameter's type: the values that it accepts.
#[derive(Clone, Debug)]
pub enum Kind {
    Switch,
    Whole(RangeInclusive<i64>),
    /// A whole percentage, which may be typed with its `%`.
    Percent(RangeInclusive<i64>),
    /// A whole number, or an expression whose result is clamped to the range. The expression may roll dice.
    Formula(RangeInclusive<i64>, Arc<Scope>),
    /// Any whole number, switch or expression.
    Expression(Arc<Scope>),
    /// A chance, from 0 to 1.
    Rate,
    /// A number of up to nine decimals. The range is in billionths.
    Fraction(RangeInclusive<i64>),
    /// Any finite number.
    Number,
    Choice(Vec<String>),
    /// A choice that a leading `-` turns into its opposite.
    Signed(Vec<String>),
    /// Dice that are small enough for a built-in game, or a whole number.
    Dice,
    /// Any dice of the game files' language, or a whole number.
    Roll,
    /// The option that an agent should prefer at a game file's choice: an option's name, or an expression that the game
    /// checks later. The list holds the options that are known before play.
    Preference(Vec<String>),
    /// One face or a range of faces, such as `1-8`, of a die with this many sides.
    Faces(i32),
    Text,
    Phrase(Arc<Vocabulary>),
    List(Box<Kind>, RangeInclusive<usize>),
    Record(Vec<Field>),
    /// A table of scenario keys and their new values, which are checked when they are applied.
    Changes,
}

/// One field of a [`Kind::Record`].
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    pub required: bool,
    /// If the field is a column of a game file's table, that column's type. Text that does not fit `kind` is then
    /// parsed as a cell of the column, so that `x` can mean true.
    pub as_a_cell: Option<Holds>,
}

/// A small language of short phrases, such as the effects in a table.
#[derive(Debug)]
pub struct Vocabulary {
    game: &'static str,
    /// What one phrase is called.
    pub noun: String,
    /// An example of each form, with its meaning.
    pub forms: Vec<(String, String)>,
    /// Whether these lower-case words are a phrase.
    pub knows: fn(&[&str]) -> bool,
}

impl Field {
    /// Parses a text value as a cell of this field's column. `None` if it does not parse, or is ambiguous.
    fn read_as_a_cell(&self, value: &Value) -> Option<Value> {
        let text = value.text().filter(|text| table::ambiguous_mark(text).is_none())?;
        Some(Value { place: value.place.clone(), ..Value::from(&self.as_a_cell?.read(text.trim())?) })
    }
    pub fn required(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, required: true, as_a_cell: None }
    }

    pub fn optional(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, required: false, as_a_cell: None }
    }
}

impl Kind {
    /// The range of a number with no declared bounds.
    pub const ANY_NUMBER: RangeInclusive<i64> = i64::MIN..=i64::MAX;

    /// The value of a [`Kind::Preference`] that leaves the choice to the game's own default.
    pub const NO_PREFERENCE: &str = "default";

    pub fn whole(range: &RangeInclusive<i32>) -> Self {
        Self::Whole(i64::from(*range.start())..=i64::from(*range.end()))
    }

    pub fn choice(names: &[&str]) -> Self {
        Self::Choice(names.iter().map(|&name| name.to_owned()).collect())
    }

    pub fn signed(names: &[&str]) -> Self {
        Self::Signed(names.iter().map(|&name| name.to_owned()).collect())
    }

    /// The range of whole numbers that this kind accepts, if it has one.
    pub fn range(&self) -> Option<&RangeInclusive<i64>> {
        if let Self::Whole(range) | Self::Percent(range) | Self::Formula(range, _) = self { Some(range) } else { None }
    }

    pub fn list(self, length: RangeInclusive<usize>) -> Self {
        Self::List(Box::new(self), length)
    }

    /// The vocabulary of this kind's phrases, including phrases nested in lists and records.
    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        match self {
            Self::Phrase(vocabulary) => Some(vocabulary),
            Self::List(kind, _) => kind.vocabulary(),
            Self::Record(fields) => fields.iter().find_map(|field| field.kind.vocabulary()),
            Self::Switch
            | Self::Whole(_)
            | Self::Percent(_)
            | Self::Formula(..)
            | Self::Expression(_)
            | Self::Rate
            | Self::Fraction(_)
            | Self::Number
            | Self::Choice(_)
            | Self::Signed(_)
            | Self::Dice
            | Self::Roll
            | Self::Preference(_)
            | Self::Faces(_)
            | Self::Text
            | Self::Changes => None,
        }
    }

    /// The names that this kind's expressions may use, including expressions nested in lists and records.
    pub fn scope(&self) -> Option<&Scope> {
        match self {
            Self::Formula(_, scope) | Self::Expression(scope) => Some(scope),
            Self::List(kind, _) => kind.scope(),
            Self::Record(fields) => fields.iter().find_map(|field| field.kind.scope()),
            Self::Switch
            | Self::Whole(_)
            | Self::Percent(_)
            | Self::Rate
            | Self::Fraction(_)
            | Self::Number
            | Self::Choice(_)
            | Self::Signed(_)
            | Self::Dice
            | Self::Roll
            | Self::Preference(_)
            | Self::Faces(_)
            | Self::Text
            | Self::Phrase(_)
            | Self::Changes => None,
        }
    }

    /// Detects ambiguous text such as `1-6`, which a rulebook means as a range but this kind would evaluate as a
    /// subtraction, and returns its two numbers. `1 - 6`, with spaces, is an unambiguous subtraction.
    pub fn range_or_subtraction(&self, text: &str) -> Option<(i64, i64)> {
        let subtracts = if let Self::Preference(options) = self {
            !options.iter().any(|option| option == text.trim())
        } else {
            matches!(self, Self::Formula(..) | Self::Expression(_) | Self::Dice | Self::Roll)
        };
        let (low, high) = text.rsplit_once(['-', '–', '−']).filter(|_| subtracts && !text.contains(" - "))?;
        let number = |digits: &str| digits.trim().parse::<i32>().ok().map(i64::from);
        number(low).zip(number(high)).filter(|(low, high)| low < high)
    }

    /// Help text that shows how to write each meaning of an ambiguous
    /// [`range_or_subtraction`](Self::range_or_subtraction).
    pub fn how_to_write_either(&self, low: i64, high: i64) -> String {
        let plus = if low == 1 { String::new() } else { format!("{:+}", low - 1) };
        let subtraction = format!("to subtract, write `{low} - {high}` with its spaces");
        if matches!(self, Self::Formula(..) | Self::Dice | Self::Roll) {
            format!("for a roll from {low} to {high}, write `1d{}{plus}`; {subtraction}", high - low + 1)
        } else {
            format!("this key takes one answer, and no range; {subtraction}")
        }
    }

    /// Validates `value` against this kind and returns its canonical form. `key` names the parameter in errors.
    pub fn check(&self, key: &str, value: &Value) -> Result<Value> {
        let mismatch = || value.error(format!("`{key}` must be {self}, not {}", text::shorten(&value.as_typed(), 60)));
        if let Some((low, high)) = value.text().and_then(|text| self.range_or_subtraction(text)) {
            let error = value.error(format!("`{}` could be a range or a subtraction", value.bare().trim()));
            return Err(error.help(self.how_to_write_either(low, high)));
        }
        let data = match (self, &value.data) {
            (Self::Switch, Data::Switch(_)) | (Self::Changes, Data::Table(_)) => value.data.clone(),
            (Self::Switch, Data::Text(word)) => match text::fold(word).as_str() {
                "true" | "yes" | "on" => Data::Switch(true),
                "false" | "no" | "off" => Data::Switch(false),
                _ => return Err(mismatch()),
            },
            (Self::Expression(_), Data::Text(word))
                if ["yes", "no", "on", "off"].contains(&text::fold(word).as_str()) =>
            {
                return Self::Switch.check(key, value);
            }
            (Self::Percent(range), Data::Text(text)) if text.ends_with('%') => {
                let number = Value { data: Data::Text(text.trim_end_matches('%').into()), ..value.clone() };
                Data::Whole(whole(&number)?.filter(|number| range.contains(number)).ok_or_else(mismatch)?)
            }
            (Self::Formula(_, scope) | Self::Expression(scope), Data::Text(text))
                if number(value)?.is_none() && whole(value)?.is_none() =>
            {
                let compile = if matches!(self, Self::Formula(..)) { Scope::compile_with_dice } else { Scope::compile };
                let constant = compile(scope, value).map_err(|error| error.about(format!("`{key}`")))?.as_constant();
                // A constant outside the range is an error. Only a result that varies in play is clamped.
                let is_outside = |number: &i64| self.range().is_some_and(|range| !range.contains(number));
                if let Some(number) = constant.filter(is_outside) {
                    return Err(mismatch().help(format!("that comes to {number}")));
                }
                Data::Text(text.trim().to_owned())
            }
            (Self::Expression(_), Data::Switch(_)) => value.data.clone(),
            (Self::Expression(_), _) => Data::Whole(whole(value)?.ok_or_else(mismatch)?),
            (Self::Whole(_), Data::Text(text)) if table::dice(text).is_some_and(|dice| !dice.terms.is_empty()) => {
                return Err(mismatch().help("this key takes no dice"));
            }
            (Self::Whole(range) | Self::Percent(range) | Self::Formula(range, _), _) => {
                Data::Whole(whole(value)?.filter(|number| range.contains(number)).ok_or_else(mismatch)?)
            }
            (Self::Rate, _) => match number(value)?.ok_or_else(mismatch)? {
                rate if (0.0..=1.0).contains(&rate) => Data::Decimal(rate),
                _ => return Err(percent_advice(mismatch(), value)),
            },
            (Self::Fraction(range), _) => {
                // A comma is ambiguous here, as it is in any other number.
                let typed = number(value)?
                    .filter(|_| !value.text().is_some_and(|text| text.contains('%')))
                    .map(fraction::from_float);
                match typed.or_else(|| value.text().and_then(table::fraction).map(Ok)).ok_or_else(mismatch)? {
                    Ok(billionths) if range.contains(&billionths) => Data::Decimal(fraction::to_float(billionths)),
                    _ => return Err(mismatch()),
                }
            }
            (Self::Number, _) => Data::Decimal(number(value)?.ok_or_else(mismatch)?),
            (Self::Choice(names), Data::Text(word)) => match text::fold(word) {
                name if names.contains(&name) => Data::Text(name),
                _ => return Err(Error::unknown(&format!("`{key}` value"), word, names).at(&value.place)),
            },
            (Self::Signed(names), Data::Text(word)) => {
                let name =
                    Value { data: Data::Text(word.trim().trim_start_matches(['+', '-']).into()), ..value.clone() };
                let sign = if word.trim().starts_with('-') { "-" } else { "" };
                Data::Text(format!("{sign}{}", Self::Choice(names.clone()).check(key, &name)?.bare()))
            }
            (Self::Dice | Self::Roll, Data::Whole(_) | Data::Decimal(_) | Data::Text(_)) => {
                let fits = |dice: DiceSum| {
                    if matches!(self, Self::Dice) { dice.check_size().map(|()| dice) } else { Ok(dice) }
                };
                let placed = |cause: Error| cause.about(mismatch().message()).at(&value.place);
                match DiceSum::read(&value.bare()).and_then(fits).map_err(placed)? {
                    dice if dice.terms.is_empty() => Data::Whole(dice.plus),
                    dice => Data::Text(dice.to_string()),
                }
            }
            (Self::Preference(_), Data::Switch(_) | Data::Whole(_)) => value.data.clone(),
            (Self::Preference(_), Data::Text(_) | Data::Decimal(_)) => Self::Text.check(key, value)?.data,
            (Self::Faces(sides), _) => {
                let faces = super::table::faces(&value.bare(), *sides);
                match faces.ok_or_else(|| mismatch().help(table::HOW_TO_WRITE_RESULTS))?.into_inner() {
                    (first, last) if first == last => Data::Text(first.to_string()),
                    (first, last) => Data::Text(format!("{first}-{last}")),
                }
            }
            (Self::Text, Data::Text(text)) if text.chars().count() > MAX_TEXT => {
                return Err(value.error(format!("`{key}` is longer than the limit of {MAX_TEXT} characters")));
            }
            (Self::Text, Data::Text(_) | Data::Whole(_) | Data::Decimal(_)) => Data::Text(value.bare()),
            (Self::Phrase(vocabulary), Data::Text(phrase)) => {
                Data::Text(vocabulary.check(phrase).map_err(|error| error.at(&value.place))?)
            }
            (Self::List(kind, length), Data::List(items)) if length.contains(&items.len()) => {
                let item = |(index, item)| kind.check(&format!("{key}.{}", index + 1), item);
                Data::List(items.iter().enumerate().map(item).collect::<Result<_>>()?)
            }
            (Self::List(..), Data::List(items)) => {
                return Err(value.error(format!("`{key}` must be {self}, but this one has {}", items.len())));
            }
            (Self::List(..), Data::Table(_)) => return Err(mismatch().help(format!("head each row with [[{key}]]"))),
            (Self::List(..), _) => return Err(mismatch().help("write a list in square brackets, even a list of one")),
            (Self::Record(fields), Data::Table(_)) => Data::Table(record(fields, key, value)?),
            _ => return Err(mismatch()),
        };
        Ok(Value { data, place: value.place.clone() })
    }
}

/// Help text for a user who asks for a rule that the built-in `game` does not have.
pub fn how_to_add_a_rule(game: &str) -> String {
    format!(
        "To add one, write a game file that starts `extends \"{game}\"`; `tabletune rules {game}` prints the rules that it can replace"
    )
}

impl Vocabulary {
    pub fn new(game: &'static str, noun: &str, forms: &[(&str, &str)], knows: fn(&[&str]) -> bool) -> Arc<Self> {
        let forms = forms.iter().map(|&(example, meaning)| (example.to_owned(), meaning.to_owned())).collect();
        Arc::new(Self { game, noun: noun.to_owned(), forms, knows })
    }

    /// Returns the phrase in canonical form. For an unknown phrase, the error suggests a respelling or lists the forms.
    fn check(&self, phrase: &str) -> Result<String> {
        let lower = phrase.to_lowercase().replace('_', " ");
        let words: Vec<&str> = lower.split_whitespace().collect();
        if (self.knows)(&words) {
            return Ok(words.join(" "));
        }
        let examples: Vec<&str> = self.forms.iter().flat_map(|(example, _)| example.split(' ')).collect();
        let respell = |(at, word): (usize, &&str)| {
            let mut respelled = words.clone();
            respelled[at] = text::nearest_typo(word, &examples)?;
            (self.knows)(&respelled).then(|| respelled.join(" "))
        };
        if let Some(respelled) = words.iter().enumerate().take(8).find_map(respell) {
            return Err(
                Error::new(format!("unknown {} `{phrase}`", self.noun)).help(format!("did you mean `{respelled}`?"))
            );
        }
        let forms: Vec<_> = self.forms.iter().map(|(example, _)| example).collect();
        let help = format!(
            "the built-in game has no such rule. It has the likes of {}, and `tabletune explain {}` has the words for each. {}",
            text::or_list(&forms),
            self.game,
            how_to_add_a_rule(self.game)
        );
        Err(Error::new(format!("unknown {} `{}`", self.noun, text::shorten(phrase, 80))).help(help))
    }
}

/// Adds help to the error about `rate` if the value looks like a percentage typed without its `%`.
pub fn percent_advice(error: Error, rate: &Value) -> Error {
    let typed = rate.as_typed();
    let digits = typed.trim_matches(['"', '\'']).trim();
    match parse_percent(digits).filter(|fraction| (0.0..=1.0).contains(fraction)) {
        Some(fraction) => error.help(format!("if you mean {digits} percent, write \"{digits}%\" or {fraction}")),
        None => error,
    }
}

/// Parses `digits` and divides by 100. The division is done in the text, so that `7%` is exactly the same float as
/// `0.07`.
fn parse_percent(digits: &str) -> Option<f64> {
    format!("{}e-2", digits.trim()).parse().ok()
}

/// Reads a finite number, which may be quoted or be a percentage. A comma is an error, because it is ambiguous.
fn number(value: &Value) -> Result<Option<f64>> {
    let Some(text) = value.text().map(str::trim) else { return Ok(value.number().filter(|n| n.is_finite())) };
    if text.contains(',') && text.chars().all(|c| c.is_ascii_digit() || ",.-% ".contains(c)) {
        return Err(value
            .error(format!("the comma in `{}` could mean decimals or thousands", text::shorten(text, 60)))
            .help("write decimals with a point, as in 0.5, and thousands with nothing or `_`, as in 10_000"));
    }
    let parsed =
        text.strip_suffix('%').map_or_else(|| text.replace('_', "").replace('−', "-").parse().ok(), parse_percent);
    Ok(parsed.filter(|number: &f64| number.is_finite()))
}

/// Reads a whole number, which may also be written as `"4"`, `4.0`, `1e6`, `50k` or `2M`.
fn whole(value: &Value) -> Result<Option<i64>> {
    const EXACT: f64 = (1u64 << 53) as f64;
    let text = value.text().map_or("", str::trim);
    if let Some(number) = value.whole().or_else(|| text.parse().ok()) {
        return Ok(Some(number));
    }
    let scaled = [(['k', 'K'], 3), (['m', 'M'], 6), (['g', 'G'], 9)]
        .into_iter()
        .find_map(|(suffix, zeros)| format!("{}e{zeros}", text.strip_suffix(suffix)?).parse().ok());
    let number = if text.ends_with('%') { None } else { scaled.or(number(value)?) };
    Ok(number.filter(|number: &f64| number.fract() == 0.0 && number.abs() <= EXACT).map(|number| number as i64))
}

/// Validates a table against `fields`, rejecting unknown, repeated and missing fields.
fn record(fields: &[Field], key: &str, record: &Value) -> Result<Vec<Entry>> {
    let mut checked: Vec<Entry> = Vec::new();
    for entry in record.entries() {
        let name = text::fold(&entry.key);
        let Some(field) = fields.iter().find(|field| field.name == name) else {
            let names = fields.iter().map(|field| &field.name);
            return Err(Error::unknown("key", &entry.key, names).about(format!("in `{key}`")).at(&entry.place));
        };
        if checked.iter().any(|earlier| earlier.key == name) {
            return Err(Error::new(format!("`{key}.{name}` is set twice")).at(&entry.place).help("remove one of them"));
        }
        let check = |value: &Value| field.kind.check(&format!("{key}.{name}"), value);
        let value = check(&entry.value)
            .or_else(|error| field.read_as_a_cell(&entry.value).ok_or(error).and_then(|it| check(&it)))?;
        checked.push(Entry { key: name, place: entry.place.clone(), value });
    }
    match fields.iter().find(|field| field.required && checked.iter().all(|entry| entry.key != field.name)) {
        Some(missing) => Err(record.error(format!("`{key}` needs a value for `{}`", missing.name))),
        None => Ok(checked),
    }
}

/// Describes the accepted values, as the end of the sentence "`key` must be …".
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch => f.write_str("true or false"),
            Self::Whole(range) if *range == Self::ANY_NUMBER => f.write_str("a whole number"),
            Self::Preference(options) if options.is_empty() => f.write_str("an option or an expression"),
            Self::Preference(options) => write!(f, "{}, or an expression", options.join(", ")),
            Self::Whole(range) | Self::Percent(range) => {
                write!(f, "a whole number from {} to {}", range.start(), range.end())
            }
            Self::Formula(range, _) => {
                write!(f, "a whole number from {} to {}, dice or an expression", range.start(), range.end())
            }
            Self::Expression(_) => f.write_str("a whole number, true, false or an expression"),
            Self::Rate => f.write_str("a chance from 0 to 1"),
            Self::Number => f.write_str("a number"),
            Self::Fraction(range) if *range == Self::ANY_NUMBER => f.write_str("a number of up to nine decimals"),
            Self::Fraction(range) => {
                write!(f, "a number from {} to {}", fraction::show(*range.start()), fraction::show(*range.end()))
            }
            Self::Choice(names) => f.write_str(&text::or_list(names)),
            Self::Signed(_) => f.write_str("a name, or `-` and a name for its opposite"),
            Self::Dice | Self::Roll => f.write_str("dice such as 2d6+1, or a whole number"),
            Self::Faces(sides) => write!(f, "faces of a d{sides}, such as 5 or \"1-8\""),
            Self::Text => f.write_str("text"),
            Self::Phrase(vocabulary) => write!(f, "an {} in words", vocabulary.noun),
            Self::List(kind, length) => match (length.start(), length.end()) {
                (least, most) if least == most => write!(f, "a list of {most}, each {kind}"),
                (0, most) => write!(f, "a list of up to {most}, each {kind}"),
                (least, most) => write!(f, "a list of {least} to {most}, each {kind}"),
            },
            Self::Record(fields) => {
                write!(f, "a row with {}", text::and_list(&fields.iter().map(|field| &field.name).collect::<Vec<_>>()))
            }
            Self::Changes => f.write_str("a table of keys and values"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(kind: &Kind, value: impl Into<Value>) -> std::result::Result<String, String> {
        kind.check("key", &value.into()).map(|value| value.to_string()).map_err(|error| error.to_string())
    }

    #[test]
    fn whole_numbers_come_in_many_spellings() {
        let kind = Kind::Whole(0..=10_000_000);
        for (typed, meant) in [(" 4 ", "4"), ("4.0", "4"), ("1e6", "1000000"), ("50k", "50000"), ("1.1M", "1100000")] {
            assert_eq!(check(&kind, typed).unwrap(), meant);
        }
        for typed in ["4.5", "-1", "nan", "inf", "400%", "four", ""] {
            assert!(check(&kind, typed).unwrap_err().contains("must be a whole number from 0"), "{typed}");
        }
    }

    #[test]
    fn a_percentage_is_exactly_its_fraction() {
        assert_eq!(check(&Kind::Rate, "7%"), check(&Kind::Rate, 0.07));
        assert_eq!(check(&Kind::Rate, "55 %").unwrap(), "0.55");
    }

    #[test]
    fn ambiguous_numbers_are_refused_with_the_fix() {
        assert!(check(&Kind::Rate, 55).unwrap_err().contains("write \"55%\" or 0.55"));
        assert!(check(&Kind::Rate, "0,5").unwrap_err().contains("decimals with a point"));
        assert!(check(&Kind::Rate, f64::NAN).is_err());
        assert!(!check(&Kind::Rate, "155%").unwrap_err().contains("if you mean"));
    }
}
