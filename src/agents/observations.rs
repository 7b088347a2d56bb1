//! A helper for tests of hidden information: records the whole observation that a learning agent gets at a choice.

use super::eyes::Eyes;
use super::notice::notice;
use super::stage::{Price, Stage};
use crate::exact::Problem;

/// For each trial: its first global, and the observation at its first choice, with the options and the default.
pub fn first_observations(problem: Problem<'_>, trials: u64) -> Vec<(i64, Vec<Option<i64>>)> {
    let mut stage = Stage::new(problem);
    let vocabulary = notice(&mut stage).unwrap();
    let mut eyes = Eyes::new(problem.code, &vocabulary);
    let observe = |trial| {
        let mut first = None;
        let played = stage.play(trial, Price::LOW, &mut |machine, asked, _| {
            let scene = eyes.look(machine, asked).unwrap();
            let (topic, options) = (&vocabulary.topics[scene.topic], machine.options());
            let facts = topic.facts.iter().map(|it| it.fact.value(&scene, 0));
            let of_options = options.iter().flat_map(|&option| topic.option_facts.iter().map(move |it| (it, option)));
            let path = topic.paths.iter().position(|path| *path == scene.path);
            let rest = [Some(scene.topic), Some(scene.usual), path].map(|it| it.map(|it| it as i64));
            let all = facts.chain(of_options.map(|(it, option)| it.fact.value(&scene, option))).chain(rest);
            first.get_or_insert((machine.global(0), all.chain(options.iter().copied().map(Some)).collect()));
            0
        });
        played.ok().and(first).unwrap()
    };
    (0..trials).map(observe).collect()
}
