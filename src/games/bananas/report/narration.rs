//! Narrates one trial: turns each of the game's events into an English sentence.

use crate::games::bananas::parameters::{Mode, Rules, TABLES};
use crate::games::bananas::rules::event::Event;
use crate::games::bananas::rules::gear::Ranks;
use crate::games::bananas::rules::hindrance::Span;
use crate::games::bananas::rules::items::Item;
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::roll::{Pool, Roll, Stance};
use crate::games::bananas::rules::spending::Purchase;
use crate::games::bananas::rules::trouble_list::ROWS;
use crate::games::bananas::rules::turn::{Choice, Ending};
use crate::games::fired::Fired;
use crate::model::{Log, Story};
use crate::text::{self, count};

pub struct Narrator<'a> {
    pub rules: &'a Rules,
    pub story: &'a mut Story,
}

impl Log<Event<'_>> for Narrator<'_> {
    fn tell(&mut self, event: Event<'_>) {
        if self.story.is_full() {
            return;
        }
        let mode = self.rules.mode;
        match event {
            Event::AdventureBegins { number, party } if mode == Mode::Campaign => {
                self.story.scene(format!("Adventure {number} begins"));
                let traits: Vec<_> =
                    party.gear[..party.players].iter().map(|gear| ranks(gear.traits.unmarked)).collect();
                self.story.step(format!("The players' traits are {}.", text::and_list(&traits)));
            }
            Event::AdventureBegins { .. }
            | Event::ReinforcementsArrive { stones: 0 }
            | Event::Overruled(Fired::NONE) => {}
            Event::Overruled(fired) => self.story.step(fired.sentence()),
            Event::ChallengeBegins { position } => self.open(position),
            Event::Rolled { seat, choice, pool, roll } => self.story.step(rolled(seat, choice, pool, roll)),
            Event::TroubleRead { seat, roll } => self.read_list(seat, roll),
            Event::TroubleSkipped => self.story.detail("That empties the pile before any trouble is counted."),
            Event::Marked(item) => self.story.detail(format!("{} is marked.", owned(item))),
            Event::Erased(item) => self.story.detail(format!("{} is erased.", owned(item))),
            Event::TrophiesTaken { trophies, position, .. } => {
                self.story.detail(format!("Takes {}. {}", count(trophies, "stone"), piles(position)));
            }
            Event::RoundEnds { position } => self.story.step(format!(
                "Round {} ends and adds {} trouble. {}",
                position.round,
                position.challenge.round_trouble,
                piles(position)
            )),
            Event::ReinforcementsArrive { stones } => {
                self.story.detail(format!("Reinforcements add {} to the pile.", count(stones, "stone")));
            }
            Event::ChallengeEnds { ending, .. } => self.story.step(match ending {
                Ending::Won => "The challenge is won.",
                Ending::LostToTable => "The challenge is lost to the Trouble List.",
                Ending::LostToRoll => "The challenge is lost: that roll took trouble past the limit.",
                Ending::LostToClock => "The challenge is lost: the end of the round took trouble past the limit.",
                Ending::Stalled => "The challenge has stalled, and counts as lost.",
            }),
            Event::PaidOut { each } => {
                self.story.detail(format!("The trouble is shared out: {} each.", count(each, "stone")))
            }
            Event::Bought { buyer, purchase, price } => {
                self.story.detail(format!("Player {} pays {price} to {}.", buyer + 1, bought(purchase)));
            }
            Event::SpendingEnds { stones } => {
                let held: Vec<_> = stones.iter().map(i64::to_string).collect();
                self.story.detail(format!("Stones kept for later: {}.", text::and_list(&held)));
            }
            Event::AdventureEnds { outcome, .. } => self.story.scene(match (outcome.win, outcome.lost_to_losses) {
                (true, _) => "The adventure is won".to_owned(),
                (_, true) => format!("The adventure is lost, after {}", count(outcome.losses, "lost challenge")),
                _ => "The adventure is lost at the last place".to_owned(),
            }),
        }
    }
}

impl Narrator<'_> {
    /// Writes the heading of a challenge.
    fn open(&mut self, Position { challenge, .. }: &Position) {
        let title = match self.rules.mode {
            Mode::Challenge => "The challenge".to_owned(),
            Mode::Adventure | Mode::Campaign => format!(
                "Challenge {}, at place {} of {}",
                challenge.number,
                challenge.place,
                challenge.place + challenge.places_left
            ),
        };
        self.story.scene(format!(
            "{title}: {}, trouble limit {}",
            count(challenge.starting_pile, "stone"),
            challenge.limit
        ));
    }

    /// Describes the effects of the Trouble List's cell that a roll landed on.
    fn read_list(&mut self, seat: Seat, roll: Roll) {
        let rules = self.rules;
        if roll.trouble == 0 || !rules.trouble_list.is_played {
            return;
        }
        let (cell, trouble) = (rules.trouble_list.cell(roll.red, roll.trouble), i32::from(roll.trouble));
        let (now, later) = (cell.stones_now, cell.stones_next_round);
        let mut effects: Vec<String> = [
            (cell.loses, "the challenge is lost".to_owned()),
            (!cell.cancels.is_empty(), format!("{} cancelled", count(roll.successes - roll.kept, "success"))),
            (now > 0, format!("{} added now", count(now, "stone"))),
            (later > 0, format!("{} on the way", count(later, "stone"))),
            (!cell.items.is_empty(), "items are at risk".to_owned()),
            (cell.ends_round, "the round ends".to_owned()),
        ]
        .into_iter()
        .filter_map(|(happens, effect)| happens.then_some(effect))
        .collect();

        let spans = [
            (Span::NextRoll, "hindered for their next roll"),
            (Span::Round, "hindered for the rest of the round"),
            (Span::Challenge, "hindered for this challenge"),
            (Span::Grave, "gravely injured, for this challenge and the next"),
            (Span::Lasting, "injured for the rest of the adventure"),
        ];
        for (span, what) in spans {
            let hindered: Vec<_> = cell.hinders[seat].seats(span).iter().map(|seat| (seat + 1).to_string()).collect();
            match hindered.len() {
                0 => {}
                1 => effects.push(format!("player {} is {what}", hindered[0])),
                all if all == rules.players => effects.push(format!("everyone is {what}")),
                _ => effects.push(format!("players {} are {what}", text::and_list(&hindered))),
            }
        }

        let table = text::title(TABLES[usize::from(roll.red - 1)].0);
        let row = if usize::from(roll.trouble) < ROWS { trouble.to_string() } else { format!("{ROWS}+") };
        let effects = if effects.is_empty() { "colour only".to_owned() } else { effects.join("; ") };
        self.story.detail(format!("{table} {row}: {effects}."));
    }
}

fn rolled(seat: Seat, choice: Choice, pool: Pool, roll: Roll) -> String {
    let stance = match pool.stance {
        Stance::Normal => "",
        Stance::Hindered => ", hindered,",
        Stance::Banana => ", with the banana,",
    };
    let gear = match (choice.trait_rank, choice.item_rank) {
        (0, 0) => String::new(),
        (rank, 0) => format!(" (trait {rank})"),
        (0, rank) => format!(" (item {rank})"),
        (trait_rank, item_rank) => format!(" (trait {trait_rank}, item {item_rank})"),
    };
    let result = format!("red {}, {}, {} trouble", roll.red, count(roll.successes, "success"), roll.trouble);
    format!("Player {}{stance} rolls {} blue and {} yellow{gear}: {result}.", seat + 1, pool.blue, pool.yellow)
}

fn bought(purchase: Purchase) -> String {
    match purchase {
        Purchase::HealLasting(seat) => format!("heal player {}'s lasting injury", seat + 1),
        Purchase::HealGrave(seat) => format!("heal player {}'s grave injury", seat + 1),
        Purchase::Unmark(seat, which, rank) => format!("unmark player {}'s rank {rank} {which}", seat + 1),
        Purchase::Item(seat, rank) => format!("buy player {} a rank {rank} item", seat + 1),
    }
}

fn owned(item: Item) -> String {
    format!("Player {}'s {}rank {} item", item.owner + 1, if item.marked { "marked " } else { "" }, item.rank)
}

fn piles(position: &Position) -> String {
    format!("Pile {}, trouble {} of {}.", position.pile, position.trouble, position.challenge.limit)
}

fn ranks(ranks: Ranks) -> String {
    ranks.iter().map(|rank| rank.to_string()).collect::<Vec<_>>().join("-")
}
