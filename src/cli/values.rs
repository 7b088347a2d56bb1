//! Implements clap's `ValueEnum` (spellings and help texts) for the core's enums, so that the core need not use clap.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::engine::Backend;
use crate::params::Origin;
use crate::render::csv::Dialect;

impl ValueEnum for Backend {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Interpreted, Self::Compiled]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Interpreted => "interpreted",
            Self::Compiled => "compiled",
        }))
    }
}

impl ValueEnum for Origin {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Printed, Self::Ruling, Self::Assumed]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Printed => PossibleValue::new("printed").help("The book states it"),
            Self::Ruling => PossibleValue::new("ruling").help("The book can be read in two ways"),
            Self::Assumed => {
                PossibleValue::new("assumed").help("The book is silent, and the simulator needs something")
            }
        })
    }
}

impl ValueEnum for Dialect {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Plain, Self::Excel, Self::ExcelEu]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Plain => PossibleValue::new("plain").help("Commas and decimal points"),
            Self::Excel => {
                PossibleValue::new("excel").help("The same with a byte order mark, by which Excel knows UTF-8")
            }
            Self::ExcelEu => PossibleValue::new("excel-eu").help("A byte order mark, semicolons and decimal commas"),
        })
    }
}
