//! Reads the company's ship, dock and port details, and adds up the modifiers that their tags give. The rules draft
//! only names the tags, so each tag's default effect is an assumption.

use crate::params::{Field, Kind, Listing, Origin, Section, Sheet, Value, Word, words};

words! {
    enum Ship { None, Bare, Tight, Roomy, Hauler, Tanker }

    enum Dock { None, Station, Asteroid, Pontoon, Metropolis }

    /// The tags up to and including `Urban` can be a port's details.
    enum Tag {
        Amenities, Corporation, Bureaucracy, Feds, Modern, Backwoods, BlackMarket, Unregulated, Competition,
        Opportunities, GovContracts, CheapFuel, WateringHole, CheapRent, LaborPool, Unionized, University, ShippingHub,
        Corruption, TightSecurity, Crime, DensePopulation, Community, Urban, Agile, DayTrips, SipsFuel, Cramped,
        FussySystems, ExtraLoot, GasGuzzler, LongHaul, Vulnerability,
    }
}

const EFFECTS: [&str; 5] = ["jobs", "debt", "customs", "haul", "expenses"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    /// Added to the job roll.
    pub jobs: i32,
    /// Added to the debt roll.
    pub debt: i32,
    /// Added to the move to smuggle.
    pub customs: i32,
    pub haul: i32,
    pub expenses: i32,
    /// The company's tags that have no effect defined.
    pub idle_tags: Vec<String>,
}

impl Tag {
    fn assumed_effect(self) -> Option<(&'static str, i32)> {
        use Tag::*;
        Some(match self {
            Amenities | LongHaul | Corporation | Opportunities | GovContracts | ShippingHub => ("jobs", 1),
            Cramped | Competition | Backwoods => ("jobs", -1),
            Community => ("debt", 1),
            Agile | Crime | Corruption | Unregulated => ("customs", 1),
            Vulnerability | Feds | TightSecurity | Bureaucracy => ("customs", -1),
            ExtraLoot | BlackMarket => ("haul", 1),
            DayTrips => ("haul", -1),
            FussySystems | Unionized => ("expenses", 1),
            GasGuzzler => ("expenses", 2),
            SipsFuel | Modern | CheapFuel | CheapRent | LaborPool => ("expenses", -1),
            WateringHole | University | DensePopulation | Urban => return None,
        })
    }
}

/// The effects of all the company's tags, added up.
pub fn read(sheet: &mut Sheet<'_>) -> Effects {
    let ship = sheet
        .assumed("party.ship", "The company's ship. The draft requires one; `none` is our assumption")
        .choice(Ship::None);
    let dock = sheet
        .assumed("party.dock", "Where it docks. The draft requires a dock; `none` is our assumption")
        .choice(Dock::None);
    let details = Kind::choice(&Tag::names()[..=Tag::Urban as usize]).list(0..=3);
    let port = sheet
        .assumed("party.port", "The port's details. The draft requires three; having none is our assumption")
        .value(&[] as &[&str], details)
        .items()
        .to_vec();
    sheet.under(Section::Rules, |sheet| add_up(ship, dock, port, sheet))
}

/// Reads which tags each ship and dock has and what each tag does, and sums the effects of the company's tags. `held`
/// starts as the port's tags. A tag with a leading minus has the opposite effect.
fn add_up(ship: Ship, dock: Dock, mut held: Vec<Value>, sheet: &mut Sheet<'_>) -> Effects {
    sheet.listed_as(Listing::Table, |sheet| {
        let ships = [
            (Ship::Bare, ["agile", "day_trips"]),
            (Ship::Tight, ["sips_fuel", "cramped"]),
            (Ship::Roomy, ["amenities", "fussy_systems"]),
            (Ship::Hauler, ["extra_loot", "gas_guzzler"]),
            (Ship::Tanker, ["long_haul", "vulnerability"]),
        ];
        let docks = [
            (Dock::Station, ["corporation", "-modern"]),
            (Dock::Asteroid, ["crime", "-feds"]),
            (Dock::Pontoon, ["community", "-amenities"]),
            (Dock::Metropolis, ["feds", "-corruption"]),
        ];
        let ships = ships.map(|(name, tags)| {
            (Origin::Printed, format!("rules.ships.{name}"), "This ship's tags", tags, name == ship)
        });
        let meaning = "This dock's tags. One with a minus is read as doing the opposite";
        let docks =
            docks.map(|(name, tags)| (Origin::Ruling, format!("rules.docks.{name}"), meaning, tags, name == dock));
        for (origin, key, meaning, printed, is_ours) in ships.into_iter().chain(docks) {
            let tags = sheet.declare(origin, &key, meaning).value(&printed[..], Kind::signed(Tag::names()).list(0..=8));
            held.extend(tags.items().iter().filter(|_| is_ours).cloned());
        }

        let (mut totals, mut idle_tags) = ([0; EFFECTS.len()], Vec::new());
        for tag in Tag::all() {
            let kind = Kind::Record(EFFECTS.map(|effect| Field::optional(effect, Kind::Whole(-100..=100))).into());
            let assumed = Value::table(tag.assumed_effect().map(|(effect, amount)| (effect, amount.into())));
            let key = format!("rules.tags.{tag}");
            let effects =
                sheet.assumed(&key, "What the tag adds to jobs, debt, customs, haul or expenses").value(assumed, kind);
            let sign = |held: &str| {
                if held.trim_start_matches('-') != <&str>::from(tag) {
                    0
                } else if held.starts_with('-') {
                    -1
                } else {
                    1
                }
            };
            let times: i32 = held.iter().filter_map(Value::text).map(sign).sum();
            idle_tags.extend((times != 0 && effects.entries().is_empty()).then(|| tag.to_string()));
            for (total, effect) in totals.iter_mut().zip(EFFECTS) {
                *total += times * effects.field(effect).and_then(Value::whole).unwrap_or(0) as i32;
            }
        }
        let [jobs, debt, customs, haul, expenses] = totals;
        Effects { jobs, debt, customs, haul, expenses, idle_tags }
    })
}
