//! The optimiser. [`optimise`] runs the passes, in three stages:
//!
//! 1. Each routine is translated, has its callees inlined, and is cleaned up.
//! 2. The whole program is analysed, to choose a layout for each class of lists and to find the checks that cannot fail.
//!    [Expansion](super::expand) then makes use of both.
//! 3. Objects are replaced by variables or given fixed places, and short branches are removed.

pub mod allocation;
pub mod capacity_analysis;
pub mod dead_code;
pub mod flow_graph;
pub mod folding;
pub mod fuel;
pub mod if_conversion;
pub mod inlining;
pub mod jump_threading;
pub mod layout_selection;
pub mod live_ranges;
pub mod load_elimination;
pub mod range;
pub mod range_analysis;
pub mod register_promotion;
pub mod scalar_replacement;
pub mod ssa_construction;
pub mod type_inference;

use std::collections::BTreeMap;

use super::expand::{Facts, expand};
use super::ir::{Effects, Function, FunctionId, Module};
use super::memory::Map;
use super::translate::{self, Source};
use super::{Image, Unit};
use crate::vm::profile::Profile;
use inlining::Inliner;

/// Is shown each function after each pass, with the name of that pass.
pub type Inspector<'a> = &'a mut dyn FnMut(&str, &Function);

struct Optimiser<'a> {
    unit: Unit<'a>,
    effects: BTreeMap<FunctionId, Effects>,
    inspect: Inspector<'a>,
    is_expanded: bool,
}

/// Returns low-level functions, and a description of the memory that they expect.
pub fn optimise<'a>(unit: Unit<'a>, profile: &Profile, inspect: Inspector<'a>) -> (Module, Image) {
    let (mut optimiser, mut map) =
        (Optimiser { unit, effects: BTreeMap::new(), inspect, is_expanded: false }, Map::of(unit));
    let mut module = optimiser.translate(&Source::new(unit, &map, profile));

    let graph = flow_graph::FlowGraph::of(&module);
    let types = type_inference::infer(&module, &graph, unit.code);
    #[cfg(test)]
    for (&id, function) in &module.functions {
        function.verify_types(|value| types.of_value(id, value)).unwrap_or_else(|it| panic!("{it}\n{function}"));
    }
    let capacities = capacity_analysis::analyse(&module, &types, unit.code);
    let ranges = range_analysis::analyse(&module, &types, (&capacities, &[]), unit);
    let classes = layout_selection::select(&types, &capacities, &ranges, (unit.code, profile));
    // Guards keep each list's items within its layout, so now more is known.
    let layouts = Vec::from_iter(classes.iter().map(|class| class.layout));
    let ranges = range_analysis::analyse(&module, &types, (&capacities, &layouts), unit);
    let mut image = Image::new(unit.code, &types, classes, &mut map);
    image.outputs = ranges.of_outputs().collect();
    module = expand(&module, &Facts { code: unit.code, types: &types, ranges: &ranges }, &mut image);

    optimiser.finish(&mut module, &mut image);
    (module, image)
}

impl Optimiser<'_> {
    fn after(&mut self, pass: &str, function: &Function) {
        #[cfg(test)]
        function.verify().unwrap_or_else(|mistake| panic!("after {pass}: {mistake}\n{function}"));
        (self.inspect)(pass, function);
    }

    fn translate(&mut self, source: &Source<'_>) -> Module {
        let (code, mut module) = (self.unit.code, Module::default());
        let mut inliner = Inliner::new(code, source.profile);
        self.add(&mut module, translate::thrower(code, source.map));
        for routine in 0..=code.routines.len() {
            let mut function = source.routine(routine, &|at, callee| inliner.size_of_a_call(&module, at, callee));
            self.after("translation", &function);
            self.clean(&mut function);
            // The second round is for a callee's own calls, which may now be given a record that is made here.
            for _ in 0..2 {
                let Some(inlined) = inliner.inline_into(&function, &module) else { break };
                function = inlined;
                self.after("inlining", &function);
                self.clean(&mut function);
            }
            self.replace_scalars(&mut function);
            module.trial = self.add(&mut module, function);
        }
        module.observer = source.map.is_resumable().then(|| self.add(&mut module, translate::observer(source)));
        let entry = translate::entry(source, module.trial, module.observer);
        module.entry = self.add(&mut module, entry);
        dead_code::remove_uncalled_functions(&mut module);
        module
    }

    fn add(&mut self, module: &mut Module, mut function: Function) -> FunctionId {
        if function.variables > 0 {
            self.clean(&mut function);
        }
        self.effects.insert(module.next_id(), Effects::of(&function, &self.effects));
        module.add(function)
    }

    fn fold(&mut self, function: &mut Function) {
        *function = folding::fold(function, self.unit, self.is_expanded);
        self.after("folding", function);
    }

    fn thread_jumps(&mut self, function: &mut Function) {
        jump_threading::thread(function);
        *function = folding::fold(function, self.unit, self.is_expanded);
        self.after("jump threading", function);
    }

    /// The passes that follow any large change. Each makes work for the others.
    fn clean(&mut self, function: &mut Function) {
        const MOST_ROUNDS: usize = 4;
        if function.variables > 0 {
            ssa_construction::promote_variables(function);
            self.after("SSA construction", function);
        }
        self.fold(function);
        for _ in 0..MOST_ROUNDS {
            let size = function.size();
            load_elimination::eliminate(function, &self.effects);
            self.after("load elimination", function);
            dead_code::eliminate(function);
            self.after("dead code", function);
            self.thread_jumps(function);
            if function.size() * 50 >= size * 49 {
                break;
            }
        }
        dead_code::eliminate(function);
    }

    /// Once a record has been replaced, what its fields held may no longer escape.
    fn replace_scalars(&mut self, function: &mut Function) {
        const MOST_ROUNDS: usize = 3;
        for _ in 0..MOST_ROUNDS {
            let Some(replaced) = scalar_replacement::replace(function) else { return };
            *function = replaced;
            self.clean(function);
            self.after("scalar replacement", function);
        }
    }

    fn finish(&mut self, module: &mut Module, image: &mut Image) {
        (self.effects, self.is_expanded) = (Effects::of_all(module), true);
        for function in module.functions.values_mut() {
            self.clean(function);
            self.after("expansion", function);
            self.replace_scalars(function);
        }
        allocation::place_objects(module, &self.effects, image);
        module.functions.values().for_each(|function| self.after("allocation", function));
        fuel::meter(module);
        module.functions.values().for_each(|function| self.after("fuel", function));
        self.effects = Effects::of_all(module);
        for function in module.functions.values_mut() {
            register_promotion::promote(function, &self.effects);
            self.clean(function);
            self.after("register promotion", function);
            // Loads may not be eliminated after this: see `if_conversion`.
            while if_conversion::convert(function) {
                self.fold(function);
                dead_code::eliminate(function);
                self.thread_jumps(function);
            }
            dead_code::eliminate(function);
            self.after("if-conversion", function);
        }
    }
}
