//! Reads the landscapes' parameters: the d20 tables that give the next zone's landscape, and each landscape's
//! difficulty modifiers and hazard.

use super::BONUS;
use crate::error::Result;
use crate::games::dymaxion::rules::terms::{Curber, LANDS, Landscape, Task};
use crate::params::{Field, Kind, Landing, Listing, RolledTable, Sheet, Value, Word, words};

words! {
    pub enum Drift { Steps, Streak, None }

    pub enum Ocean { Continent, Zone }
}

pub struct Lands {
    pub drift: Drift,
    pub ocean: Ocean,
    /// By the landscape being left: the table for the next zone's landscape.
    pub tables: Vec<RolledTable<Landscape>>,
    pub oceans: OceanCounts,
    pub terrain: [Terrain; LANDS],
}

pub struct Terrain {
    /// Added to the difficulty of the first four tasks: navigate, drive, restock and shelter.
    pub modifiers: [i32; 4],
    pub hazard: Curber,
    pub is_difficult: bool,
}

impl Lands {
    pub fn read(sheet: &mut Sheet<'_>) -> Result<Self> {
        let drift = sheet
            .ruling(
                "rules.drift",
                "What is added to the landscape die: steps north less south, those and the streak, or nothing",
            )
            .choice(Drift::Steps);
        let ocean = sheet.printed("rules.ocean", "What an ocean fills when it is rolled").choice(Ocean::Continent);
        let (tables, terrain) = sheet.listed_as(Listing::Table, |sheet| {
            let tables: Vec<_> = Landscape::all()[..LANDS].iter().map(|&leaving| read_table(leaving, sheet)).collect();
            (tables, std::array::from_fn(|land| Terrain::read(Landscape::all()[land], sheet)))
        });
        let tables = tables.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Self { drift, ocean, oceans: OceanCounts::new(&tables), tables, terrain })
    }
}

fn read_table(leaving: Landscape, sheet: &mut Sheet<'_>) -> Result<RolledTable<Landscape>> {
    use Landscape::*;
    let printed: &[(&str, Landscape)] = match leaving {
        Polar => &[("1-14", Polar), ("15-16", Woodlands), ("17-18", Mountain), ("19-20", Ocean)],
        Woodlands => &[("1-2", Polar), ("3-4", Mountain), ("5-16", Woodlands), ("17-18", Steppe), ("19-20", Ocean)],
        Steppe => &[("1-2", Woodlands), ("3-4", Mountain), ("5-16", Steppe), ("17-18", Desert), ("19-20", Ocean)],
        Desert => &[("1-2", Steppe), ("3-4", Mountain), ("5-16", Desert), ("17-18", Tropics), ("19-20", Ocean)],
        Tropics => &[("1-2", Desert), ("3-4", Mountain), ("5-16", Tropics), ("17-18", Ocean), ("19-20", Desert)],
        Mountain | Ocean => &[
            ("1", Woodlands),
            ("2-3", Steppe),
            ("4", Desert),
            ("5-16", Mountain),
            ("17", Desert),
            ("18-19", Steppe),
            ("20", Woodlands),
        ],
    };
    let row = |&(roll, landscape): &(&str, Landscape)| {
        Value::table([("roll", roll.into()), ("landscape", landscape.to_string().into())])
    };
    let kind = Kind::rolled_table(20, [Field::required("landscape", Kind::choice(Landscape::names()))]);
    let key = format!("rules.landscapes.{leaving}");
    let meaning = format!("The next landscape on leaving {leaving} in the south; in the north it is read backwards");
    let table = sheet.printed(&key, &meaning).value(printed.iter().map(row).collect::<Value>(), kind);
    RolledTable::read(&key, 20, &table, |row| row.field("landscape").and_then(Value::word).unwrap_or(leaving))
}

impl Terrain {
    fn read(land: Landscape, sheet: &mut Sheet<'_>) -> Self {
        let (modifiers, hazard, is_difficult) = match land {
            Landscape::Polar => ([2, 2, 4, 4], Curber::Climate, true),
            Landscape::Woodlands => ([2, 0, -2, -2], Curber::Trauma, false),
            Landscape::Steppe => ([2, -2, 0, 2], Curber::Despair, false),
            Landscape::Desert => ([2, 0, 4, 2], Curber::Climate, false),
            Landscape::Tropics => ([4, 4, -2, 0], Curber::Trauma, true),
            Landscape::Mountain | Landscape::Ocean => ([2, 4, 2, 0], Curber::Fatigue, true),
        };
        let key = |part: &str| format!("rules.travel.{land}.{part}");
        Self {
            modifiers: std::array::from_fn(|index| {
                let task = Task::names()[index];
                sheet
                    .assumed(&key(task), &format!("Added to the difficulty to {task} there"))
                    .whole(modifiers[index], BONUS)
            }),
            hazard: sheet.assumed(&key("hazard"), "What a failed exploration exposes the party to").choice(hazard),
            is_difficult: sheet
                .assumed(&key("difficult"), "Whether it is difficult terrain for a vehicle")
                .switch(is_difficult),
        }
    }
}

/// Prefix sums over the landscape tables: `[landscape][n]` is how many of the faces 1 to `n` give ocean on leaving that
/// landscape.
pub struct OceanCounts([[u8; 21]; LANDS]);

impl OceanCounts {
    fn new(tables: &[RolledTable<Landscape>]) -> Self {
        let is_ocean = |land: usize, face| *tables[land].row(Landing::on(face)).1 == Landscape::Ocean;
        Self(std::array::from_fn(|land| {
            std::array::from_fn(|last| (1..=last as i32).filter(|&face| is_ocean(land, face)).count() as u8)
        }))
    }

    /// How many of the d20's faces give ocean when `shift` is added to the die. A total below 1 or above 20 counts as 1
    /// or 20.
    #[inline]
    pub fn ocean_faces(&self, leaving: Landscape, shift: i32) -> i32 {
        let (up_to, shift) = (|face: i32| i32::from(self.0[leaving as usize][face as usize]), shift.clamp(-19, 19));
        let (past_top, past_bottom) = (shift.max(0), (-shift).max(0));
        up_to(20 - past_bottom) - up_to(past_top) + past_top * (up_to(20) - up_to(19)) + past_bottom * up_to(1)
    }
}
