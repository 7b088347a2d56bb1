//! Reads a crawl's `setup` keys: where the party starts, how many zones it must visit, and how many days it has.

use crate::games::dymaxion::rules::globe::GLOBE;
use crate::games::dymaxion::rules::terms::{LANDS, Landscape};
use crate::params::{Kind, Sheet, Word};

pub struct Setup {
    pub zones: i32,
    pub days: i32,
    pub landscape: Landscape,
    /// The zones that the party may start in.
    pub starts: Vec<usize>,
}

impl Setup {
    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        let zones = sheet.assumed("setup.zones", "Zones to visit, the start included, to win").whole(20, 1..=420);
        let days = sheet.assumed("setup.days", "Days before time runs out").whole(60, 1..=1000);
        let land = Kind::choice(&Landscape::names()[..LANDS]);
        let landscape =
            sheet.assumed("setup.landscape", "The landscape that the party starts in").value("steppe", land);
        let latitude = sheet
            .assumed("setup.latitude", "The party starts within 10 degrees of this; south is negative")
            .whole(35, -90..=90);
        let is_near = |zone: &usize| (GLOBE[*zone].latitude - f64::from(latitude)).abs() <= 10.0;
        Self {
            zones,
            days,
            landscape: landscape.word().unwrap_or(Landscape::Steppe),
            starts: (0..GLOBE.len()).filter(is_near).collect(),
        }
    }
}
