//! The policy of each side (random, default, decision list, advantage network or optimal), and the per-thread state
//! that runs those policies to pick an action at each choice.

use std::sync::Arc;

use super::eyes::Eyes;
use super::guide::Guide;
use super::network::Network;
use super::stage::Price;
use super::training::first_best;
use super::vocabulary::Vocabulary;
use crate::dice::Dice;
use crate::exact::{Answer, BestPlay, ChoiceCallback};
use crate::vm::bytecode::Code;
use crate::vm::interpreter::{Asked, Machine, Player};

const WORK_FOR_AN_INPUT: u64 = 18;

#[derive(Clone)]
pub enum Manner {
    Careless,
    /// As the fixed agent.
    Usual,
    Guided(Arc<Guide>),
    Trained(Arc<Network>),
    /// The guide is for positions that it has never met, as under other rules than those that it solved.
    Perfect(Arc<BestPlay>, Arc<Guide>),
}

#[derive(Clone)]
pub struct Players {
    pub vocabulary: Arc<Vocabulary>,
    /// The players' and the opponent's.
    pub sides: [Manner; 2],
}

pub struct Seated<'a> {
    players: &'a Players,
    code: &'a Code,
    layout: u64,
    pub eyes: Eyes<'a>,
    position: Vec<u8>,
    inputs: Vec<f32>,
    /// How much worse than the best each option of the last choice was taken to be. Empty if they were not weighed.
    pub regrets: Vec<f32>,
}

impl Players {
    /// With another manner for one side.
    pub fn with(&self, is_opposed: bool, manner: Manner) -> Self {
        let mut players = self.clone();
        players.sides[usize::from(is_opposed)] = manner;
        players
    }

    pub fn seated<'a>(&'a self, code: &'a Code) -> Seated<'a> {
        let (position, inputs, regrets) = Default::default();
        Seated {
            players: self,
            code,
            layout: code.layout(),
            eyes: Eyes::new(code, &self.vocabulary),
            position,
            inputs,
            regrets,
        }
    }

    /// For a solver. It finds the best for the sides that are `open`, and leaves the others to these players.
    pub fn answering<'a>(&'a self, code: &'a Code, open: [bool; 2]) -> ChoiceCallback<'a> {
        let mut seated = self.seated(code);
        Box::new(move |machine, asked| match open[usize::from(code.questions[asked.question].is_opposed)] {
            true => Answer::Best,
            false => seated.answer(machine, asked).map_or(Answer::Evenly, Answer::Option),
        })
    }

    /// The variables that they look at.
    pub fn watched(&self) -> Vec<String> {
        let looks = |manner: &Manner| matches!(manner, Manner::Guided(_) | Manner::Trained(_));
        if self.sides.iter().any(looks) { self.vocabulary.watched() } else { Vec::new() }
    }

    pub fn price(&self) -> Price {
        let is_trained = |(side, manner): (bool, &Manner)| {
            matches!(manner, Manner::Trained(_)) && self.vocabulary.topics.iter().any(|topic| topic.is_opposed == side)
        };
        if [false, true].into_iter().zip(&self.sides).any(is_trained) {
            self.vocabulary.price(WORK_FOR_AN_INPUT)
        } else {
            Price::LOW
        }
    }

    pub fn bytes(&self) -> usize {
        let bytes = |manner: &Manner| if let Manner::Perfect(best, _) = manner { best.bytes() } else { 0 };
        (64 << 10) * self.vocabulary.topics.len() + self.sides.iter().map(bytes).max().unwrap_or(0)
    }
}

impl Seated<'_> {
    /// `None` leaves it to chance.
    pub fn answer(&mut self, machine: &mut Machine<'_>, asked: Asked) -> Option<usize> {
        self.regrets.clear();
        let guide = match &self.players.sides[usize::from(self.code.questions[asked.question].is_opposed)] {
            Manner::Careless => return None,
            Manner::Usual => None,
            Manner::Guided(guide) => Some(guide),
            Manner::Trained(network) => {
                return self.weigh(network, machine, asked).or(Some(machine.fixed_agent_option(asked)));
            }
            Manner::Perfect(solution, guide) => match self.look_up(solution, machine, asked) {
                Some(best) => return Some(best),
                None => Some(guide),
            },
        };
        let topics = &self.players.vocabulary.topics;
        let advised =
            guide.and_then(|guide| self.eyes.look(machine, asked).and_then(|it| guide.consult(&topics[it.topic], &it)));
        Some(advised.map_or_else(|| machine.fixed_agent_option(asked), |(_, option)| option))
    }

    fn weigh(&mut self, network: &Network, machine: &Machine<'_>, asked: Asked) -> Option<usize> {
        let scene = self.eyes.look(machine, asked)?;
        let (layer, scale) = Some(&network.0[scene.topic]).filter(|(_, scale)| *scale > 0.0)?;
        self.inputs.clear();
        self.players.vocabulary.topics[scene.topic].inputs(&scene, &mut self.inputs);
        self.regrets.extend(layer.outputs(&self.inputs));
        let best = first_best(&self.regrets);
        let most = self.regrets[best];
        self.regrets.iter_mut().for_each(|merit| *merit = scale * (most - *merit));
        Some(best)
    }

    fn look_up(&mut self, solution: &BestPlay, machine: &mut Machine<'_>, asked: Asked) -> Option<usize> {
        let (best, regrets) =
            (solution.layout == self.layout).then(|| solution.at(machine, asked, &mut self.position))??;
        self.regrets.extend_from_slice(regrets);
        Some(best)
    }

    pub fn pick(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> usize {
        self.answer(machine, asked).unwrap_or_else(|| dice.pick(machine.options().len()))
    }
}

impl Player for Seated<'_> {
    fn choose(&mut self, machine: &mut Machine<'_>, asked: Asked, dice: &mut impl Dice) -> Option<usize> {
        Some(self.pick(machine, asked, dice))
    }
}
