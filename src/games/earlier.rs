//! What the agents of all games share: the ladder, designers' own tactics, and rehearsal.

use std::sync::Arc;

use super::bits::each;
use crate::dice::{Seed, Streams};
use crate::engine::{Control, Stopped};
use crate::error::{Error, Result};
use crate::model::{self, Breakdown, Cell, TACTICS, Topic, Unsolved, unsolvable};
use crate::params::{Data, Field, Kind, Section, Sheet, Value, Word, words};
use crate::script::{Expression, Registers, Scope};
use crate::text;

/// A bit for each rule.
pub type Fired = u64;
const MAX_RULES: usize = Fired::BITS as usize;

words! {
    pub enum Agent { Novice, Fixed, Steady, Expert }
}

impl Agent {
    pub fn ladder() -> Vec<model::Agent> {
        let manners = ["is careless", "always does the same", "follows a few rules of thumb", "has learnt these rules"];
        let declare = |(agent, manner): (&Self, &str)| model::Agent {
            name: agent.to_string(),
            manner: manner.to_owned(),
            follows_keys: *agent == Self::Fixed,
        };
        Self::all().iter().zip(manners).map(declare).collect()
    }

    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        sheet.under(Section::Agent, |sheet| {
            sheet.assumed("policy.name", "Who plays; the other policy keys are the fixed agent's").choice(Self::Fixed)
        })
    }

    /// Reads the keys that the fixed agent goes by.
    pub fn read_choices<'a, T>(self, sheet: &mut Sheet<'a>, read: impl FnOnce(&mut Sheet<'a>) -> T) -> T {
        sheet.under(Section::Choices, |sheet| sheet.used_if(self == Self::Fixed, read))
    }

    /// For the modes whose exact means follow the agent step by step.
    pub fn check_solvable(self, optimal: bool) -> Result<(), Unsolved> {
        match self {
            _ if optimal => Err(Unsolved::Refused(
                Error::new("--optimal is only for a Bananas challenge")
                    .help("leave it out, and try --set policy.name=expert"),
            )),
            Self::Novice => Err(unsolvable("the novice chooses at random")),
            _ => Ok(()),
        }
    }
}

/// The choices that a game lets a tactic make.
pub trait Wish: Word {
    /// What a rule may set it to. [`Kind::Expression`] stands for any number or switch.
    fn kind(self) -> Kind;

    /// A value that is neither an expression nor a single choice, as a number.
    fn encode(self, _value: &Value) -> i64 {
        0
    }
}

/// The scenario's `[[policy.rule]]`s, which overrule any agent.
pub struct Tactics<W> {
    rules: Vec<Rule<W>>,
}

struct Rule<W> {
    text: String,
    when: Expression,
    wishes: Vec<(W, u32, Expression)>,
}

impl<W: Wish> Tactics<W> {
    pub fn read(scope: &Arc<Scope>, sheet: &mut Sheet<'_>) -> Self {
        let fields = W::all().iter().map(|&wish| Field::optional(wish.into(), wish.kind()));
        let kind = Kind::Record(
            [Field::optional("when", Kind::Expression(Arc::clone(scope)))].into_iter().chain(fields).collect(),
        )
        .list(0..=MAX_RULES);
        let meaning =
            format!("Your own tactics, over any agent: rows with `when` and any of {}", text::or_list(W::names()));
        let rows = sheet.under(Section::Tactics, |sheet| {
            sheet.assumed("policy.rule", &meaning).value(Data::List(Vec::new()), kind)
        });
        let compile = |value: &Value| scope.compile(value).expect("expressions are checked when they are set");
        let rule = |row: &Value| {
            let wish = |(index, &wish): (usize, &W)| {
                let value = row.field(wish.into())?;
                let expression = match wish.kind() {
                    Kind::Expression(_) => compile(value),
                    Kind::Choice(names) => {
                        Expression::constant(names.iter().position(|name| value.text() == Some(name))? as i64)
                    }
                    _ => Expression::constant(wish.encode(value)),
                };
                Some((wish, 1 << index, expression))
            };
            let when = row.field("when").cloned().unwrap_or(true.into());
            Rule {
                text: when.bare(),
                when: compile(&when),
                wishes: W::all().iter().enumerate().filter_map(wish).collect(),
            }
        };
        let rules: Vec<_> = rows.items().iter().map(rule).collect();
        if let Some(idle) = rules.iter().position(|rule| rule.wishes.is_empty()) {
            let error =
                Error::new("this rule chooses nothing").help(format!("set one of {}", text::or_list(W::names())));
            sheet.refuse_key("policy.rule", Some(idle), error);
        }
        Self { rules }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn may_set(&self, wanted: W) -> bool {
        self.rules.iter().flat_map(|rule| &rule.wishes).any(|(wish, ..)| (*wish).into() == wanted.into())
    }

    /// Offers each option's value from the first matching rule that sets it. `grant` says whether that choice is being
    /// made now. Returns the rules that decided something.
    #[inline(always)]
    pub fn apply(&self, variables: impl Into<Registers>, mut grant: impl FnMut(W, i64) -> bool) -> Fired {
        let (mut registers, mut decided, mut fired) = (variables.into(), 0, 0);
        for (index, rule) in self.rules.iter().enumerate() {
            if rule.when.evaluate(&mut registers) == 0 {
                continue;
            }
            for (wish, bit, value) in &rule.wishes {
                if decided & bit == 0 && grant(*wish, value.evaluate(&mut registers)) {
                    decided |= bit;
                    fired |= 1 << index;
                }
            }
        }
        fired
    }

    pub fn breakdown(&self, firings: &Firings, trials: u64, noun: &str) -> Option<Breakdown> {
        let labels = (1..)
            .zip(&self.rules)
            .map(|(number, rule)| format!("rule {number}: when {}", text::shorten(&rule.text, 80)));
        let breakdown =
            Breakdown::new(TACTICS, "How often each of your tactics decides something", &format!("Times per {noun}"));
        (!self.is_empty()).then(|| {
            breakdown
                .topic(Topic::Rules)
                .rows("Tactic", labels)
                .column("times", |rule| Cell::Frequency(firings.0[rule], trials))
        })
    }
}

/// How often each rule has fired.
pub struct Firings([u64; MAX_RULES]);

impl Firings {
    #[inline]
    pub fn count(&mut self, fired: Fired) {
        each(fired).for_each(|rule| self.0[rule] += 1);
    }
}

impl Default for Firings {
    fn default() -> Self {
        Self([0; MAX_RULES])
    }
}

/// For a replay.
pub fn tell_fired(fired: Fired) -> String {
    let rules: Vec<_> = each(fired).map(|rule| (rule + 1).to_string()).collect();
    format!("Your tactics decide, by {} {}.", if rules.len() > 1 { "rules" } else { "rule" }, text::and_list(&rules))
}

/// Learns a scenario by playing it in private: tries each change to `style` in turn, and keeps those that clearly
/// score better. `length` is about how many rolls a trial can take, and bounds the work.
///
/// The dice come from a seed that no scenario can name, so the style is the same in every run and never fits the
/// trials that are counted.
pub fn rehearse<S: Copy + PartialEq>(
    mut style: S,
    changes: &[fn(&mut S)],
    length: u64,
    control: &Control,
    score: impl Fn(&S, Streams) -> f64,
) -> Result<S, Stopped> {
    const LOOK: usize = 200;
    const PASSES: usize = 2;
    let most = 3000.min((3_000_000 / length.max(1)) as usize);
    let play = |style: &S, trial: usize| score(style, Seed::new(u64::MAX).trial(trial as u64));
    let (mut known, mut unchanged) = (Vec::new(), 0);
    for change in changes.iter().cycle().take(PASSES * changes.len()) {
        if unchanged == changes.len() {
            break;
        }
        unchanged += 1;
        let mut rival = style;
        change(&mut rival);
        let (mut sum, mut squares) = (0.0, 0.0);
        for trial in (0..most).take_while(|_| rival != style) {
            control.go_on()?;
            if known.len() == trial {
                known.push(play(&style, trial));
            }
            let gain = play(&rival, trial) - known[trial];
            (sum, squares) = (sum + gain, squares + gain * gain);
            // In standard errors. A change must look ever more promising to be given more trials.
            let (lead, progress) = (sum / f64::sqrt(squares).max(1e-9), (trial + 1) as f64 / most as f64);
            let is_look = (trial + 1) % LOOK == 0 || trial + 1 == most;
            if is_look && lead > 3.0 - 1.5 * progress {
                (style, known, unchanged) = (rival, Vec::new(), 1);
                break;
            }
            if is_look && (lead < 2.0 * progress - 0.5 || squares == 0.0) {
                break;
            }
        }
    }
    Ok(style)
}
