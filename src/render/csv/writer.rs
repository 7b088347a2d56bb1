//! A CSV writer for spreadsheets. It handles Excel's dialects (byte order mark, semicolons, decimal commas), and
//! escapes text that would be run as a formula (CSV injection).

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use crate::fraction::Scale;
use crate::stats::Estimate;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    /// Commas and decimal points
    #[default]
    Plain,
    /// Commas and decimal points, after a byte order mark, by which Excel recognises UTF-8
    Excel,
    /// A byte order mark, semicolons and decimal commas
    ExcelEu,
}

/// Writes a file cell by cell. The methods chain, and [`Self::end`] finishes a row.
pub struct Rows<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    dialect: Dialect,
    scratch: String,
}

impl<'a> Rows<'a> {
    /// Begins a new file, with a byte order mark if the dialect has one.
    pub fn start(sink: &'a mut dyn Write, dialect: Dialect) -> io::Result<Self> {
        if dialect != Dialect::Plain {
            sink.write_all("\u{feff}".as_bytes())?;
        }
        Ok(Self::resume(sink, dialect))
    }

    /// Continues a file that has already been begun, so writes no byte order mark.
    pub fn resume(sink: &'a mut dyn Write, dialect: Dialect) -> Self {
        let (delimiter, other) = if dialect == Dialect::ExcelEu { (b';', b',') } else { (b',', b';') };
        // LibreOffice splits at both separators by default, so a cell with either must be quoted. Declaring the other
        // separator as the comment character makes the `csv` crate quote it.
        let writer = csv::WriterBuilder::new().delimiter(delimiter).comment(Some(other)).from_writer(sink);
        Self { writer, dialect, scratch: String::new() }
    }

    pub fn header(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        names.into_iter().try_for_each(|name| self.text(name.as_ref()).map(drop))?;
        self.end()
    }

    /// Writes text. Text that a spreadsheet would take for a formula gets a leading `'`.
    pub fn text(&mut self, text: &str) -> io::Result<&mut Self> {
        let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
        self.cell(format_args!("{}{text}", if is_formula && !is_number(text) { "'" } else { "" }), false)
    }

    /// Writes a label or a setting: as a number if it parses as one, and otherwise as text.
    pub fn value(&mut self, value: &str) -> io::Result<&mut Self> {
        if is_number(value) { self.cell(value, true) } else { self.text(value) }
    }

    pub fn whole(&mut self, number: impl itoa::Integer) -> io::Result<&mut Self> {
        self.writer.write_field(itoa::Buffer::new().format(number))?;
        Ok(self)
    }

    /// Writes a fixed-point integer, as trials and histograms store values, in decimal.
    pub fn stored(&mut self, number: i64, scale: Scale) -> io::Result<&mut Self> {
        if scale.is_whole() { self.whole(number) } else { self.cell(scale.show(number), true) }
    }

    /// Writes a solver's result to `digits` significant digits, which hides floating-point error. The integer part is
    /// never shortened, and a probability below 1 is never rounded up to 1.
    pub fn exact(&mut self, number: Option<f64>, digits: usize) -> io::Result<&mut Self> {
        let rounded = |number: f64| {
            let digits = digits.max(format!("{:.0}", number.abs()).len());
            format!("{number:.0$e}", digits - 1)
                .parse()
                .ok()
                .filter(|it: &f64| *it != 1.0 || number > 1.0)
                .unwrap_or(number)
        };
        self.decimal(number.map(rounded))
    }

    /// Writes a float at full precision, or an empty cell for `None`.
    pub fn decimal(&mut self, number: Option<f64>) -> io::Result<&mut Self> {
        match number {
            // Adding zero turns -0.0 into 0.0.
            Some(number) => self.cell(format_args!("{:?}", number + 0.0), true),
            None => self.cell("", false),
        }
    }

    /// Writes three cells: the point estimate and both ends of its confidence interval.
    pub fn estimate(&mut self, estimate: &Estimate) -> io::Result<&mut Self> {
        self.decimal(estimate.estimate)?.decimal(estimate.ci_low)?.decimal(estimate.ci_high)
    }

    pub fn end(&mut self) -> io::Result<()> {
        Ok(self.writer.write_record(None::<&[u8]>)?)
    }

    pub fn flush(mut self) -> io::Result<()> {
        self.writer.flush()
    }

    fn cell(&mut self, content: impl Display, is_number: bool) -> io::Result<&mut Self> {
        self.scratch.clear();
        write!(self.scratch, "{content}").map_err(io::Error::other)?;
        if is_number && self.dialect == Dialect::ExcelEu {
            self.scratch = self.scratch.replace('.', ",");
        }
        self.writer.write_field(&self.scratch)?;
        Ok(self)
    }
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(dialect: Dialect) -> io::Result<String> {
        let mut bytes = Vec::new();
        let mut rows = Rows::start(&mut bytes, dialect)?;
        rows.text("=1+1")?
            .text("a=0.5;b=2")?
            .value("-0.25")?
            .value("-x")?
            .whole(-3)?
            .decimal(Some(1.5))?
            .decimal(None)?
            .end()?;
        rows.flush()?;
        Ok(String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        assert_eq!(row(Dialect::Plain).unwrap(), "'=1+1,\"a=0.5;b=2\",-0.25,'-x,-3,1.5,\n");
        assert_eq!(row(Dialect::Excel).unwrap(), "\u{feff}'=1+1,\"a=0.5;b=2\",-0.25,'-x,-3,1.5,\n");
        assert_eq!(row(Dialect::ExcelEu).unwrap(), "\u{feff}'=1+1;\"a=0.5;b=2\";\"-0,25\";'-x;-3;\"1,5\";\n");
    }
}
