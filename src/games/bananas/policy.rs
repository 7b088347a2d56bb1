//! How the simulated players choose.

use super::event::{Event, Log};
use super::expert::Expert;
use super::party::{MAX_RANK, Party, Ranks, Seat};
use super::pool::MAX_BLUE;
use super::position::{Choice, Position, Scene};
use super::rules::{Mode, Rules};
use crate::dice::{Chance, Dice};
use crate::games::earlier::{self as agents, Agent, Tactics};
use crate::params::{Kind, Sheet, Word, cut, words};
use crate::script::variables;

words! {
    enum UseGear { Best, None }
    enum UseBanana { LastPlace, First, Never }
    enum Spend { Restore, None }
    enum LevelUp { Wide, Tall }
    pub enum Wish { Blue, Gear, Banana, Spend, LevelUp }
}

variables! {
    struct Seen in SEEN "for tactics, before each roll, and at the end of a challenge for `spend` and `level_up`", words &[&["never", "first"]], {
        pile "Stones left in the challenge pile",
        trouble "Trouble so far in this challenge",
        limit "The trouble limit",
        reinforcements "Stones that join the pile next round",
        round "The round, from 1",
        seat "The roller's seat, from 1",
        players "Players at the table",
        yellow "Yellow dice from the roller's best unmarked trait and item",
        hindered "Whether the roller is hindered",
        has_banana "Whether the roller's banana is unmarked",
        bananas "Unmarked bananas in the party",
        place "The place, from 1",
        last_place "Whether this is the last place",
        challenge "The challenge's number in the adventure, from 1",
        losses "Challenges lost before this one",
        last_life "Whether losing this challenge loses the adventure",
        blue "The blue dice that the agent would take",
    }
}

impl agents::Wish for Wish {
    fn kind(self) -> Kind {
        match self {
            Self::Blue | Self::Banana => Kind::Expression(SEEN.clone()),
            Self::Gear => Kind::choice(UseGear::names()),
            Self::Spend => Kind::choice(Spend::names()),
            Self::LevelUp => Kind::choice(LevelUp::names()),
        }
    }
}

/// Levelling raises no trait above this.
const TOP_TRAIT: i32 = 3;

pub struct Policy {
    pub agent: Agent,
    pub tactics: Tactics<Wish>,
    fixed: Fixed,
}

struct Fixed {
    blue: i32,
    gear: UseGear,
    banana: UseBanana,
    spend: Spend,
    level_up: LevelUp,
}

impl Policy {
    pub fn read(mode: Mode, sheet: &mut Sheet<'_>) -> Self {
        let agent = Agent::read(sheet);
        let fixed = agent.read_choices(sheet, |sheet| Fixed {
            blue: sheet.assumed("policy.blue", "Blue dice on every roll").whole(2, 0..=MAX_BLUE),
            gear: sheet
                .assumed("policy.gear", "Whether a roll uses the highest unmarked trait and item")
                .choice(UseGear::Best),
            banana: sheet
                .assumed(
                    "policy.banana",
                    "When each player uses their banana: on their first roll at the last place, or of all",
                )
                .choice(UseBanana::LastPlace),
            spend: sheet.used_if(mode != Mode::Challenge, |sheet| {
                sheet
                    .assumed("policy.spend", "Whether stones are spent: on healing, then unmarking, then items")
                    .choice(Spend::Restore)
            }),
            level_up: sheet.used_if(mode == Mode::Campaign, |sheet| {
                sheet
                    .assumed("policy.level_up", "Whether a level raises the lowest trait below 3, or the highest")
                    .choice(LevelUp::Wide)
            }),
        });
        Self { agent, tactics: Tactics::read(&SEEN, sheet), fixed }
    }

    /// How every turn of this challenge is played, if that is known beforehand.
    #[inline(always)]
    pub fn routine(&self, rules: &Rules, scene: &Scene) -> Option<Routine> {
        (self.agent == Agent::Fixed && self.tactics.is_empty()).then(|| self.fixed.routine(rules, scene))
    }

    /// Always a legal choice.
    #[inline(always)]
    pub fn choose(
        &self,
        expert: Option<&Expert>,
        rules: &Rules,
        position: &Position,
        seat: Seat,
        agent_dice: &mut impl Dice,
        log: &mut impl Log,
    ) -> Choice {
        let best = Routine::plain(0).choose(&position.party, seat);
        let mut choice = match self.agent {
            Agent::Fixed => self.fixed.routine(rules, &position.scene).choose(&position.party, seat),
            Agent::Novice => novice(best, agent_dice),
            Agent::Steady => steady(rules, position, seat, best),
            Agent::Expert => expert.expect("the expert has learnt").choose(rules, position, seat, best),
        };
        if !self.tactics.is_empty() {
            choice = self.overrule(rules, position, seat, best, choice, log);
        }
        Choice {
            blue: choice.blue.min(rules.max_blue),
            banana: choice.banana & position.party.has_banana(seat),
            ..choice
        }
    }

    #[inline(always)]
    fn overrule(
        &self,
        rules: &Rules,
        position: &Position,
        seat: Seat,
        best: Choice,
        mut choice: Choice,
        log: &mut impl Log,
    ) -> Choice {
        let fired = self.tactics.apply(Seen::at(rules, position, seat, best, choice.blue), |wish, value| {
            match wish {
                Wish::Blue => choice.blue = cut(value, &(0..=MAX_BLUE)),
                Wish::Banana => choice.banana = value != 0,
                Wish::Gear if value == UseGear::Best as i64 => {
                    (choice.trait_rank, choice.item_rank) = (best.trait_rank, best.item_rank)
                }
                Wish::Gear => (choice.trait_rank, choice.item_rank) = (0, 0),
                Wish::Spend | Wish::LevelUp => return false,
            }
            true
        });
        log.tell(Event::Overruled(fired));
        choice
    }

    /// A choice that is made after the challenge that ended in `position`.
    fn afterwards<W: Word>(
        &self,
        wanted: Wish,
        mut choice: W,
        rules: &Rules,
        position: &Position,
        log: &mut impl Log,
    ) -> W {
        if !self.tactics.is_empty() {
            let nothing = Choice { trait_rank: 0, item_rank: 0, blue: 0, banana: false };
            let grant = |wish, value: i64| (wish == wanted).then(|| choice = W::all()[value as usize]).is_some();
            log.tell(Event::Overruled(self.tactics.apply(Seen::at(rules, position, 0, nothing, 0), grant)));
        }
        choice
    }

    pub fn spends(&self, rules: &Rules, position: &Position, log: &mut impl Log) -> bool {
        let own = if self.agent == Agent::Fixed { self.fixed.spend } else { Spend::Restore };
        self.afterwards(Wish::Spend, own, rules, position, log) == Spend::Restore
    }

    /// Raises one of each player's traits by a rank. Raising "rank 0" adds a new trait.
    pub fn level_up<'a>(
        &self,
        rules: &Rules,
        position: &Position,
        party: impl Iterator<Item = &'a mut Ranks>,
        log: &mut impl Log,
    ) {
        let own = match self.agent {
            Agent::Fixed => self.fixed.level_up,
            Agent::Novice => LevelUp::Wide,
            // Few challenges reach a third round, so the second trait matters more than the third.
            Agent::Steady | Agent::Expert => LevelUp::Tall,
        };
        let style = self.afterwards(Wish::LevelUp, own, rules, position, log);
        for traits in party {
            let raisable = traits.up_to(TOP_TRAIT - 1);
            let rank = if style == LevelUp::Wide { raisable.iter().last().unwrap_or(0) } else { raisable.best() };
            traits.remove(rank);
            traits.add(rank + 1);
        }
    }
}

/// The same choice on every turn, as far as each player can make it.
#[derive(Clone, Copy, PartialEq)]
pub struct Routine {
    pub blue: i32,
    /// The highest rank that is used.
    gear: i32,
    /// A bit for each seat that uses a banana.
    bananas: u16,
}

impl Fixed {
    #[inline(always)]
    fn routine(&self, rules: &Rules, scene: &Scene) -> Routine {
        let banana = self.banana == UseBanana::First || (self.banana == UseBanana::LastPlace && scene.places_left == 0);
        Routine {
            blue: self.blue.min(rules.max_blue),
            gear: if self.gear == UseGear::Best { MAX_RANK } else { 0 },
            bananas: if banana { u16::MAX } else { 0 },
        }
    }
}

impl Routine {
    /// The best gear, and no banana.
    #[inline(always)]
    pub fn plain(blue: i32) -> Self {
        Self { blue, gear: MAX_RANK, bananas: 0 }
    }

    #[inline(always)]
    pub fn choose(self, party: &Party, seat: Seat) -> Choice {
        let gear = &party.gear[seat];
        Choice {
            trait_rank: gear.traits.unmarked.up_to(self.gear).best(),
            item_rank: gear.items.unmarked.up_to(self.gear).best(),
            blue: self.blue,
            banana: (party.bananas & self.bananas) >> seat & 1 == 1,
        }
    }
}

/// Grabs a handful of dice, sometimes forgets the item, and uses the banana when the mood takes them.
fn novice(best: Choice, agent_dice: &mut impl Dice) -> Choice {
    let [forgets, banana] = agent_dice.chances([Chance::new(0.2), Chance::new(0.15)]);
    Choice { item_rank: if forgets { 0 } else { best.item_rank }, blue: agent_dice.roll(4), banana, ..best }
}

/// Keeps the banana for when a loss would be the end. Takes two blue dice, or three with it; fewer when the pile is
/// nearly gone; and all that the limit can bear when this round is the last.
fn steady(rules: &Rules, position: &Position, seat: Seat, best: Choice) -> Choice {
    let banana = position.scene.is_last_life(rules) && position.party.has_banana(seat);
    let (room, turns_left) = (position.scene.limit - position.trouble, (rules.players - seat) as i32);
    let dice_needed = (if banana { 3 } else { 4 } * position.pile + 2 * turns_left - 1) / (2 * turns_left);
    let shortfall = dice_needed - 1 - best.trait_rank - best.item_rank;
    let most = if room < position.scene.round_trouble + turns_left { (2 * room / turns_left).clamp(1, 4) } else { 2 };
    Choice { blue: shortfall.clamp(1, most + i32::from(banana)), banana, ..best }
}

impl Seen {
    #[inline(always)]
    fn at(rules: &Rules, position: &Position, seat: Seat, best: Choice, blue: i32) -> Self {
        let Position { party, scene, .. } = position;
        Self {
            pile: position.pile.into(),
            trouble: position.trouble.into(),
            limit: scene.limit.into(),
            reinforcements: position.reinforcements.into(),
            round: position.round.into(),
            seat: seat as i64 + 1,
            players: party.players as i64,
            yellow: (best.trait_rank + best.item_rank).into(),
            hindered: party.hindrances.hinder(seat).into(),
            has_banana: party.has_banana(seat).into(),
            bananas: party.bananas.count_ones().into(),
            place: scene.place.into(),
            last_place: (scene.places_left == 0).into(),
            challenge: scene.number.into(),
            losses: scene.losses.into(),
            last_life: scene.is_last_life(rules).into(),
            blue: blue.into(),
        }
    }
}
