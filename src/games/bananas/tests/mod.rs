//! Each rule, played with scripted dice.

mod adventure;
mod pool;
mod trouble_list;
mod turn;

use super::challenge;
use super::hindrance::Span;
use super::modes::Table;
use super::party::{MAX_PLAYERS, Seat};
use super::position::{Choice, Ending, Position, Scene, Turn};
use super::rules::Mode;
use crate::dice::Scripted;
use crate::scenario::Scenario;

fn table(changes: &[&str]) -> Table {
    Scenario::with("bananas/campaign", changes).read(|sheet| Table::read(Mode::Campaign, sheet))
}

/// A challenge to play by hand. Unless changed, four players face 16 stones and a limit of 16.
struct Game {
    table: Table,
    position: Position,
}

fn game(changes: &[&str]) -> Game {
    let table = table(changes);
    Game { position: Position::new(table.rules.party, Scene::first(&table.rules, 10)), table }
}

const BARE: Choice = Choice { trait_rank: 0, item_rank: 0, blue: 0, banana: false };
const BANANA: Choice = Choice { banana: true, ..BARE };

impl Game {
    /// The faces are the red die, the blue dice and the yellow dice, in that order.
    fn turn(&mut self, seat: Seat, choice: Choice, faces: &[i32]) -> Turn {
        let pool = self.position.take_dice(seat, choice);
        let roll = self.table.rules.dice.roll(pool, &mut Scripted::new(faces));
        self.position.resolve(&self.table.rules, seat, roll, &mut ())
    }

    /// A turn with the red die and blue dice only.
    fn roll(&mut self, seat: Seat, faces: &[i32]) -> Turn {
        self.turn(seat, Choice { blue: faces.len() as i32 - 1, ..BARE }, faces)
    }

    /// A turn that lands on this cell of the Trouble List.
    fn cell(&mut self, seat: Seat, red: i32, trouble: usize) -> Turn {
        let blue = vec![1; trouble - usize::from(red <= 3)];
        self.roll(seat, &[vec![red], blue].concat())
    }

    fn end_round(&mut self) -> Option<Ending> {
        self.position.end_round(&self.table.rules, &mut ())
    }

    fn next_challenge(&mut self) {
        self.position.begin(self.position.scene);
    }

    /// Lets the policy play to the end.
    fn play(&mut self, faces: &[i32]) -> challenge::Outcome {
        challenge::play(
            &self.table,
            None,
            &mut self.position,
            &mut [0; MAX_PLAYERS],
            (&mut Scripted::new(faces), &mut Scripted::new(&[])),
            &mut (),
        )
        .outcome
    }

    fn choice(&self) -> Choice {
        self.table.policy.choose(None, &self.table.rules, &self.position, 0, &mut Scripted::new(&[]), &mut ())
    }

    fn hindered(&self) -> Vec<Seat> {
        (0..self.table.rules.players).filter(|&seat| self.position.party.hindrances.hinder(seat)).collect()
    }

    fn hinder(&mut self, seat: Seat, span: Span) {
        self.position.party.hindrances.add(seat, span);
    }

    fn mark_item(&mut self, seat: Seat, rank: i32) {
        self.position.party.gear[seat].items.mark(rank);
    }

    /// Everyone's items: `2 1*` is an unmarked rank 2 and a marked rank 1.
    fn items(&self) -> Vec<String> {
        let of = |gear: &super::party::Gear| {
            let marked = gear.items.marked.iter().map(|rank| format!("{rank}*"));
            gear.items.unmarked.iter().map(|rank| rank.to_string()).chain(marked).collect::<Vec<_>>().join(" ")
        };
        self.position.party.gear[..self.table.rules.players].iter().map(of).collect()
    }
}
