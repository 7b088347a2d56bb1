//! Resolves the names in one routine, and numbers its nodes.

use std::collections::HashMap;

use super::{Draft, Names};
use crate::language::program::{Counts, Local, Role};
use crate::language::source::{Checked, Diagnostic, Diagnostics, Span};
use crate::language::tree::{Name, Node, Op, Variable};
use crate::text;

pub struct Body<'a> {
    pub(super) names: &'a Names,
    pub(super) name: String,
    pub(super) previous: Option<usize>,
    role: Role,
    /// The fields that a default may name.
    earlier_fields: &'a [String],
    complaints: &'a mut Diagnostics,
    locals: Vec<Local>,
    /// The locals that turned out to be arguments, as they were named without being declared.
    implied: Vec<usize>,
    arguments: usize,
    /// Each name's locals that are in scope, from the outermost, with the depth of their blocks.
    visible: HashMap<String, Vec<(usize, usize)>>,
    blocks: Vec<Vec<usize>>,
    loops: usize,
    nodes: usize,
}

impl<'a> Body<'a> {
    pub(super) fn new(names: &'a Names, draft: &Draft, routine: usize, complaints: &'a mut Diagnostics) -> Self {
        let (locals, implied, visible) = Default::default();
        let mut body = Self {
            names,
            name: draft.name.text.clone(),
            previous: draft.previous,
            role: draft.role,
            earlier_fields: draft.field.map_or(&[], |(record, field)| &names.fields[record][..field]),
            complaints,
            locals,
            implied,
            arguments: names.arguments[routine].len(),
            visible,
            blocks: vec![Vec::new()],
            loops: 0,
            nodes: 0,
        };
        names.arguments[routine].iter().for_each(|name| body.declare(&mut Variable::new(name.clone()), false));
        body
    }

    /// Returns the locals, how many of them are arguments, and the number of nodes.
    pub fn finish(mut self, body: &mut Node) -> (Vec<Local>, usize, usize) {
        self.close_block();
        if !self.implied.is_empty() {
            let mut order: Vec<usize> = (0..self.locals.len()).collect();
            order.sort_by_key(|slot| !self.implied.contains(slot));
            renumber(body, &|slot| order.iter().position(|old| *old == slot).unwrap_or(slot));
            let mut locals: Vec<_> = self.locals.into_iter().enumerate().collect();
            locals.sort_by_key(|(slot, _)| !self.implied.contains(slot));
            self.locals = locals.into_iter().map(|(_, local)| local).collect();
        }
        (self.locals, self.arguments + self.implied.len(), self.nodes)
    }

    fn declare(&mut self, variable: &mut Variable, is_declared: bool) {
        let (Name { text, span }, depth) = (&variable.name, self.blocks.len());
        let hidden = match self.names.values.get(text) {
            Some(Op::Parameter(_)) => Some("parameter"),
            Some(Op::Table(_)) => Some("table"),
            Some(_) if self.names.figures.contains_key(text) => Some("metric"),
            Some(_) => Some("global"),
            None => self.names.shared.get(text).map(|_| "parameter"),
        };
        let same = self.visible.entry(text.clone()).or_default();
        if let Some(hidden) = hidden {
            let fix = if is_declared && ["metric", "global"].contains(&hidden) {
                "to change that, leave out `let`; otherwise "
            } else {
                ""
            };
            let complaint = span.error(format!("`{text}` would hide the {hidden} of that name"));
            self.complaints.add(complaint.help(format!("{fix}choose another name")));
        } else if same.last().is_some_and(|(_, block)| *block == depth) {
            let complaint = span.error(format!("`{text}` is declared twice in this block"));
            self.complaints.add(complaint.help("to change it, leave out `let`; otherwise choose another name"));
        }
        variable.slot = self.locals.len();
        same.push((variable.slot, depth));
        self.blocks[depth - 1].push(variable.slot);
        let sight = self.nodes..usize::MAX;
        self.locals.push(Local {
            name: variable.name.clone(),
            is_hidden: variable.is_hidden,
            is_declared,
            sight,
            shows: None,
        });
    }

    fn close_block(&mut self) {
        for slot in self.blocks.pop().unwrap_or_default() {
            self.locals[slot].sight.end = self.nodes;
            self.visible.get_mut(&self.locals[slot].name.text).and_then(Vec::pop);
        }
    }

    fn within_block(&mut self, variable: Option<&mut Variable>, parts: &mut [Node]) {
        self.blocks.push(Vec::new());
        variable.into_iter().for_each(|variable| self.declare(variable, false));
        parts.iter_mut().for_each(|part| self.resolve(part));
        self.close_block();
    }

    pub fn resolve(&mut self, node: &mut Node) {
        node.id = self.nodes;
        self.nodes += 1;
        let replaced = self.replace_names(node);
        if self.complaints.note(replaced).is_none() {
            node.op = Op::Absent;
        }
        let loops = usize::from(matches!(node.op, Op::For(_) | Op::While));
        self.loops += loops;
        match (&mut node.op, &mut node.parts[..]) {
            (Op::Block, statements) => self.within_block(None, statements),
            (Op::Each(variable) | Op::For(variable), [source, rest @ ..]) => {
                self.resolve(source);
                self.within_block(Some(variable), rest);
            }
            (Op::Let(variable), [value]) => {
                self.resolve(value);
                self.declare(variable, true);
            }
            (Op::Choose(variable), [options, legal, default, opposed]) => {
                // Only `where` sees the option.
                self.resolve(options);
                let legal_id = self.nodes;
                self.declare(variable, true);
                self.resolve(legal);
                let own = self.visible.get_mut(&variable.name.text).and_then(Vec::pop);
                [default, opposed].into_iter().for_each(|clause| self.resolve(clause));
                self.visible.entry(variable.name.text.clone()).or_default().extend(own);
                self.locals[variable.slot].sight.start = legal_id;
            }
            (_, parts) => parts.iter_mut().for_each(|part| self.resolve(part)),
        }
        self.loops -= loops;
    }

    fn replace_names(&mut self, node: &mut Node) -> Checked<()> {
        let span = node.span;
        match &mut node.op {
            Op::Name(name) => node.op = self.value(&name.clone(), span)?,
            Op::Field(_) => {
                if let Some(parameter) = path(node).and_then(|path| self.names.values.get(&path)) {
                    (node.op, node.parts) = (parameter.clone(), Vec::new());
                } else if let Some(complaint) = path(node).and_then(|path| self.unknown_path(&path, span)) {
                    node.parts.clear();
                    return Err(complaint);
                }
            }
            Op::Call(_) | Op::CallOn(_) => self.call(node)?,
            Op::Named(name) => {
                return Err(span
                    .error(format!("`{name} =` has no use here"))
                    .help("to ask whether two things are equal, write `==`"));
            }
            Op::End(Name { text, span }, ending) => match self.names.figures.get(text.as_str()) {
                Some((figure, Counts::Ending)) => *ending = *figure,
                _ => {
                    let endings =
                        self.names.figures.iter().filter(|(_, it)| it.1 == Counts::Ending).map(|(name, _)| name);
                    return Err(span
                        .unknown("ending", text, endings)
                        .help(format!("declare it outside all blocks: `ending {text}`")));
                }
            },
            Op::Break | Op::Continue if self.loops == 0 => {
                return Err(span.error("this is in no loop").help("`return` leaves a function"));
            }
            Op::Return if self.role == Role::Mode && node.parts[0].given().is_some() => {
                return Err(span
                    .error("a `play` has nothing to return a value to")
                    .help("put the value in a `metric`"));
            }
            Op::Assign(_) => self.check_target(&mut node.parts[0])?,
            Op::Choose(Variable { name, .. })
                if ["name", "rule", "opponent", "when"].contains(&name.text.to_lowercase().as_str()) =>
            {
                let complaint = name
                    .span
                    .error(format!("a choice cannot be called `{}`, as the policy keys use that word", name.text));
                self.complaints.add(complaint.help("choose another name"));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_target(&mut self, target: &mut Node) -> Checked<()> {
        let span = target.span;
        let fixed = path(target)
            .filter(|name| self.local(name).is_none())
            .and_then(|name| Some((self.names.values.get(&name)?, name)));
        match (&target.op, fixed) {
            (_, Some((Op::Parameter(_), name))) => {
                let complaint = span.error(format!("`{name}` is a parameter, which cannot change in play"));
                Err(complaint.help(format!(
                    "start a variable from it, as in `let {}_left = {name}`",
                    name.rsplit('.').next().unwrap_or(&name)
                )))
            }
            (_, Some((Op::Table(_), name))) => {
                Err(span.error(format!("`{name}` is a table, which cannot change in play")))
            }
            (Op::Name(name), None) if self.local(name).is_none() => {
                let (name, unknown) = (name.clone(), span.error(format!("`{name}` has not been declared")));
                let known = if self.is_full() { Vec::new() } else { self.known() };
                let help = match text::nearest(&name, &known) {
                    Some(meant) => format!("did you mean `{meant}`? For a new variable, write `let {name} = …`"),
                    None => format!("the first time, write `let {name} = …`"),
                };
                // It is taken as declared from here on, so that each use of it is not a further mistake.
                self.declare(&mut Variable::new(Name { text: name, span }), false);
                Err(unknown.help(help))
            }
            (Op::Name(_) | Op::Field(_) | Op::Item | Op::Global(_), _) => Ok(()),
            _ => Err(span.error("only a variable, a field or an item of a list can be given a value")),
        }
    }

    /// Whether further complaints are dropped, so that no guess need be made for them.
    pub(super) fn is_full(&self) -> bool {
        self.complaints.is_full()
    }

    fn local(&self, name: &str) -> Option<usize> {
        self.visible.get(name)?.last().map(|(slot, _)| *slot)
    }

    fn value(&mut self, name: &str, span: Span) -> Checked<Op> {
        if let Some(op) = self.local(name).map(Op::Local).or_else(|| self.names.values.get(name).cloned()) {
            return Ok(op);
        }
        if self.earlier_fields.iter().any(|field| field == name)
            || (self.role == Role::Tactic && self.names.locals.contains(name))
        {
            let slot = self.locals.len();
            let name = Name { text: name.to_owned(), span };
            self.visible.entry(name.text.clone()).or_default().push((slot, 0));
            self.locals.push(Local { name, is_hidden: false, is_declared: false, sight: 0..usize::MAX, shows: None });
            self.implied.push(slot);
            return Ok(Op::Local(slot));
        }
        match self.names.words.get(&text::fold(name)) {
            Some(word) => Ok(Op::Word(word.clone())),
            None => Err(self.unknown(name, span)),
        }
    }

    fn known(&self) -> Vec<&str> {
        let locals =
            self.locals.iter().rev().take(500).map(|local| &local.name.text).filter(|name| self.local(name).is_some());
        let others = self.names.values.keys().take(2000).chain(&self.names.locals);
        let mut known: Vec<_> = locals.chain(others).map(String::as_str).filter(|name| !name.is_empty()).collect();
        known.sort_unstable();
        known
    }

    fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        let unknown = span.error(format!("unknown name `{}`", text::shorten(name, 60)));
        if self.complaints.is_full() {
            return unknown;
        }
        let help = match (name, self.names.shared.get(name), self.names.figures.get(name)) {
            ("True" | "False" | "None" | "TRUE" | "FALSE", ..) => {
                format!("write it in lower case: `{}`", name.to_lowercase())
            }
            ("null" | "nil", ..) => "write `none`".to_owned(),
            (_, Some(keys), _) => {
                return span
                    .error(format!("two parameters are called `{name}`"))
                    .help(format!("write {}", text::or_list(keys)));
            }
            (.., Some((_, Counts::Ending))) => format!("`{name}` is an ending: write `end {name}`"),
            (.., Some(_)) => format!("`{name}` is a ratio over all trials, so no single trial has one"),
            _ if self.names.callables.contains_key(name) => format!("to call it, write `{name}()`"),
            _ if self.locals.iter().any(|local| local.name.text == name) => {
                format!("the `{name}` above lasts only to the end of its block; declare it before that block")
            }
            _ => match text::nearest(name, &self.known()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                // Only a lone expression has a global with no name, and it has nowhere to declare another.
                None if self.names.values.contains_key("") => {
                    "write a number in its place; or, if it is a word, put it in quotes".to_owned()
                }
                None => "declare a variable with `let` before it is used, and put a word in quotes".to_owned(),
            },
        };
        unknown.help(help)
    }

    /// A slip in the name of a parameter that has parts.
    fn unknown_path(&self, path: &str, span: Span) -> Option<Diagnostic> {
        let mut starts = path.match_indices('.').map(|(at, _)| &path[..at]);
        let first = starts.clone().next()?;
        let is_known = |start: &str| {
            self.local(start).is_some() || self.names.values.contains_key(start) || self.names.locals.contains(start)
        };
        if starts.any(is_known) || self.complaints.is_full() {
            return None;
        }
        let keys: Vec<_> = self.names.values.keys().filter(|key| key.starts_with(&format!("{first}."))).collect();
        (!keys.is_empty()).then(|| span.unknown("parameter", path, keys))
    }
}

/// Names with dots between them.
fn path(node: &Node) -> Option<String> {
    match (&node.op, &node.parts[..]) {
        (Op::Name(name), _) => Some(name.clone()),
        (Op::Field(field), [owner]) => Some(format!("{}.{}", path(owner)?, field.text)),
        _ => None,
    }
}

fn renumber(node: &mut Node, new: &dyn Fn(usize) -> usize) {
    if let Op::Local(slot) | Op::Each(Variable { slot, .. }) = &mut node.op {
        *slot = new(*slot);
    }
    node.parts.iter_mut().for_each(|part| renumber(part, new));
}
