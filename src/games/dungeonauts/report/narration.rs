//! Narrates one season, or one session of moves: turns each of the game's events into an English sentence.

use crate::games::dungeonauts::rules::employee::{Advance, HACKER, Job, Move, Purpose, Seat, job};
use crate::games::dungeonauts::rules::event::{Event, Leaving};
use crate::games::dungeonauts::rules::roll::Band;
use crate::games::fired::Fired;
use crate::model::{Log, Story};
use crate::text::{self, count};

pub struct Narrator<'a> {
    pub story: &'a mut Story,
    pub is_season: bool,
}

impl Log<Event> for Narrator<'_> {
    fn tell(&mut self, event: Event) {
        let story = &mut *self.story;
        if story.is_full() {
            return;
        }
        match event {
            Event::WeekBegins { week, cash } => story.scene(format!("Week {week}: cash {cash}")),
            Event::DebtRolled { total, band, payment } => {
                story.step(format!("The debt roll is {total}, {}: {payment} to pay.", result(band)))
            }
            Event::JobsRolled { total, band, offered, pay } => {
                story.step(format!(
                    "The job roll is {total}, {}: {} on offer, at {pay} each.",
                    result(band),
                    count(offered, "gig")
                ));
            }
            Event::GigBegins(number) => story.step(format!("Gig {number}")),
            Event::Moved { seat, purpose, made } if self.is_season => story.detail(moved(seat, purpose, made)),
            Event::Moved { seat, purpose, made } => story.step(moved(seat, purpose, made)),
            Event::Advanced { seat, level, advance } => {
                let what = match advance {
                    Advance::Heal => "walks off an injury",
                    Advance::Stat => "improves a stat",
                    Advance::Raise => "gets a raise",
                    Advance::Retire => "plans a glorious death",
                    Advance::Other => "takes an advancement with no number on it",
                };
                story.detail(format!("{} reaches level {level}, and {what}.", who(seat)));
            }
            Event::Injured { seat, injuries } => {
                story.detail(format!("{} is injured, and is now at -{injuries}.", who(seat)))
            }
            Event::GigSunk => story.detail("That is one miss too many: the gig is sunk."),
            Event::HaulSeized(haul) => story.detail(format!("Customs seize the haul of {haul}.")),
            Event::Sold { haul, duty, price, cash } => {
                story.detail(format!("The haul of {haul}, less {duty} in duty, sells for {price}. Cash {cash}."))
            }
            Event::BooksDone { payment, expenses, wages, cash } => {
                story.step(format!(
                    "The books: {payment} in debt, {expenses} in expenses and {wages} in wages. Cash {cash}."
                ));
            }
            Event::Invested { level, xp } => {
                story.step(format!("The company invests, and the franchise is at level {level} with {xp} XP."))
            }
            Event::Prospects { seat, gap, total, band } => {
                let what = ["a rival makes an offer", "a rival shows interest", "nobody calls"][band as usize];
                story.step(format!(
                    "{}, {} above the franchise, rolls {total}: {what}.",
                    who(seat),
                    count(gap, "level")
                ));
            }
            Event::Countered(seat) => story.detail(format!("{} stays for a raise.", who(seat))),
            Event::GaveNotice { seat, weeks } => {
                story.detail(format!("{} gives notice of {}.", who(seat), count(weeks, "week")))
            }
            Event::Replaced(seat, leaving) => {
                let how = match leaving {
                    Leaving::Headhunted => "leaves for a rival",
                    Leaving::Fired => "is fired",
                    Leaving::Retired => "dies gloriously",
                };
                story.step(format!("{} {how}, and a replacement is hired.", who(seat)));
            }
            Event::Recovered(seat) => story.step(format!("{} recovers from an injury.", who(seat))),
            Event::WeekEnds { .. } | Event::Overruled(Fired::NONE) => {}
            Event::Overruled(fired) => story.step(fired.sentence()),
            Event::SeasonEnds { cash, is_solvent: true } => {
                story.scene(format!("The company sees out the season, with cash {cash}"))
            }
            Event::SeasonEnds { cash, .. } => story.scene(format!("The company is bankrupt, with cash {cash}")),
        }
    }
}

fn who(seat: Seat) -> String {
    if job(seat) == Job::Dungeonaut { format!("Dungeonaut {}", seat - HACKER) } else { text::title(job(seat)) }
}

fn result(band: Band) -> &'static str {
    ["a strong hit", "a weak hit", "a miss"][band as usize]
}

fn moved(seat: Seat, purpose: Purpose, made: Move) -> String {
    let verb = match purpose {
        Purpose::Customs => "smuggles",
        Purpose::Sale => "sells",
        Purpose::Gig | Purpose::Debt | Purpose::Jobs | Purpose::Headhunting => "moves",
    };
    let advice = if made.throw.followed { " as suggested" } else { "" };
    let xp = match made.band {
        _ if !made.marks_xp => "",
        Band::Miss => " on a highlighted stat, and 1 XP",
        Band::Strong | Band::Weak => ", and 1 XP",
    };
    format!(
        "{} {verb}{advice}: {} {:+} = {}, {}{xp}.",
        who(seat),
        made.throw.dice,
        made.total - made.throw.dice,
        made.total,
        result(made.band)
    )
}
