//! The state of resolving one routine: its stack of lexical scopes, and the lookup of a name in them.

use std::collections::HashMap;

use super::{Symbols, Unresolved};
use crate::language::program::{Counts, Local, MadeBy, Role, Routine};
use crate::language::source::{Checked, Diagnostic, Diagnostics, Span};
use crate::language::tree::{Block, ExprKind, Literal, Name, NodeId, NodeMut, Slot};
use crate::text;

pub struct Resolver<'a> {
    pub symbols: &'a Symbols,
    pub routine: Unresolved,
    pub errors: &'a mut Diagnostics,
    /// How many loops surround the code that is being resolved.
    pub loop_depth: usize,
    locals: Vec<Local>,
    /// The variables that a default or a tactic reads without declaring them. They become its arguments.
    free_variables: Vec<Slot>,
    declared_arguments: usize,
    /// By name: the variables that are in scope, from the outermost, each with the depth of its scope.
    visible: HashMap<String, Vec<(Slot, usize)>>,
    /// The variables of each scope that is open, from the outermost.
    scopes: Vec<Vec<Slot>>,
    next_id: NodeId,
}

impl<'a> Resolver<'a> {
    pub fn new(symbols: &'a Symbols, routine: Unresolved, number: usize, errors: &'a mut Diagnostics) -> Self {
        let mut resolver = Self {
            symbols,
            routine,
            errors,
            loop_depth: 0,
            locals: Vec::new(),
            free_variables: Vec::new(),
            declared_arguments: symbols.arguments[number].len(),
            visible: HashMap::new(),
            scopes: vec![Vec::new()],
            next_id: 0,
        };
        for (argument, _) in &symbols.arguments[number] {
            resolver.declare(argument.clone(), MadeBy::Binding, false);
        }
        resolver
    }

    pub fn finish(mut self, mut body: Block) -> Routine {
        self.close_scope();
        self.move_free_variables_first(&mut body);
        let (Unresolved { name, role, .. }, arguments) =
            (self.routine, self.declared_arguments + self.free_variables.len());
        Routine { name, role, locals: self.locals, arguments, body, nodes: self.next_id }
    }

    /// Arguments must have the first slots. A routine with free variables is one expression, so its only other
    /// variables are those of comprehensions.
    fn move_free_variables_first(&mut self, body: &mut Block) {
        if self.free_variables.is_empty() {
            return;
        }
        let mut locals: Vec<_> = std::mem::take(&mut self.locals).into_iter().enumerate().collect();
        locals.sort_by_key(|(slot, _)| !self.free_variables.contains(slot));
        let new_slots: HashMap<Slot, Slot> = locals.iter().enumerate().map(|(new, (old, _))| (*old, new)).collect();
        body.visit_mut(|node| {
            let NodeMut::Expr(expr) = node else { return };
            if let ExprKind::Local(slot) = &mut expr.kind {
                *slot = new_slots[slot];
            } else if let ExprKind::Comprehension(each) = &mut expr.kind {
                each.variable = new_slots[&each.variable];
            }
        });
        self.locals = locals.into_iter().map(|(_, local)| local).collect();
    }

    pub fn fresh_id(&mut self) -> NodeId {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Variables that `resolve` declares go out of scope after it.
    pub fn in_a_scope<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Vec::new());
        let resolved = resolve(self);
        self.close_scope();
        resolved
    }

    fn close_scope(&mut self) {
        for slot in self.scopes.pop().unwrap_or_default() {
            self.locals[slot].scope.end = self.next_id;
            self.visible.get_mut(&self.locals[slot].name.text).and_then(Vec::pop);
        }
    }

    /// Runs `resolve` as if the latest variable of this name had not been declared.
    pub fn without<T>(&mut self, name: &str, resolve: impl FnOnce(&mut Self) -> T) -> T {
        let latest = self.visible.get_mut(name).and_then(Vec::pop);
        let resolved = resolve(self);
        self.visible.entry(name.to_owned()).or_default().extend(latest);
        resolved
    }

    /// Adds a variable to the innermost scope. It may shadow a local of an outer scope. It may shadow a global name only
    /// if that comes from a house rule, which the file that is extended could not know of.
    pub fn declare(&mut self, name: Name, made_by: MadeBy, is_hidden: bool) -> Slot {
        let (slot, depth) = (self.locals.len(), self.scopes.len());
        let checked = self.check_shadowing(&name, made_by);
        self.errors.report(checked);
        self.visible.entry(name.text.clone()).or_default().push((slot, depth));
        self.scopes[depth - 1].push(slot);
        self.locals.push(Local { name, is_hidden, made_by, scope: self.next_id..NodeId::MAX });
        slot
    }

    fn check_shadowing(&self, Name { text, span }: &Name, made_by: MadeBy) -> Checked<()> {
        let shadowed = match self.symbols.values.get(text) {
            Some(ExprKind::Parameter { .. }) => Some("parameter"),
            Some(ExprKind::Table(_)) => Some("table"),
            Some(_) if self.symbols.figures.contains_key(text) => Some("metric"),
            Some(_) => Some("global"),
            None => self.symbols.ambiguous.get(text).map(|_| "parameter"),
        };
        let is_from_a_house_rule = self.symbols.files.get(text).is_some_and(|file| *file < span.file);
        if let Some(shadowed) = shadowed.filter(|_| !is_from_a_house_rule) {
            let may_mean_to_assign = made_by == MadeBy::Declaration && ["metric", "global"].contains(&shadowed);
            let fix = if may_mean_to_assign { "to change that, leave out `let`; otherwise " } else { "" };
            let error = span.error(format!("`{text}` would hide the {shadowed} of that name"));
            Err(error.help(format!("{fix}choose another name")))
        } else if self.visible.get(text).and_then(|it| it.last()).is_some_and(|(_, depth)| *depth == self.scopes.len())
        {
            let error = span.error(format!("`{text}` is declared twice in this block"));
            Err(error.help("to change it, leave out `let`; otherwise choose another name"))
        } else {
            Ok(())
        }
    }

    /// The innermost variable of this name that is in scope.
    pub fn local(&self, name: &str) -> Option<Slot> {
        self.visible.get(name)?.last().map(|(slot, _)| *slot)
    }

    /// What a name stands for as a value.
    pub fn look_up(&mut self, name: &str, span: Span) -> Checked<ExprKind> {
        if let Some(value) = self.local(name).map(ExprKind::Local).or_else(|| self.symbols.values.get(name).cloned()) {
            return Ok(value);
        }
        if self.may_be_free(name) {
            let (slot, name) = (self.locals.len(), Name { text: name.to_owned(), span });
            self.visible.entry(name.text.clone()).or_default().push((slot, 0));
            self.locals.push(Local { name, is_hidden: false, made_by: MadeBy::Binding, scope: 0..NodeId::MAX });
            self.free_variables.push(slot);
            return Ok(ExprKind::Local(slot));
        }
        match self.symbols.words.get(&text::fold(name)) {
            Some(word) => Ok(ExprKind::Literal(Literal::Word(word.clone()))),
            None => Err(self.unknown_name(name, span)),
        }
    }

    /// A default may name the fields before its own, and a tactic may name a variable of any function.
    fn may_be_free(&self, name: &str) -> bool {
        match self.routine.field {
            Some((record, field)) => self.symbols.fields[record][..field].iter().any(|(earlier, _)| earlier == name),
            None => self.routine.role == Role::Tactic && self.symbols.locals.contains(name),
        }
    }

    /// The name in scope that is spelt most like this one. Once errors are being dropped, no time is spent on it.
    pub fn near_match(&self, name: &str) -> Option<String> {
        if self.errors.is_full() {
            return None;
        }
        let locals = self.locals.iter().rev().take(500).map(|it| &it.name.text).filter(|it| self.local(it).is_some());
        let is_a_seats_figure = |name: &&String| name.contains('.') && self.symbols.figures.contains_key(*name);
        let others =
            self.symbols.values.keys().filter(|it| !is_a_seats_figure(it)).take(2000).chain(&self.symbols.locals);
        let mut known: Vec<_> =
            locals.chain(others).map(String::as_str).filter(|name| !name.is_empty() && !name.contains(' ')).collect();
        known.sort_unstable();
        text::nearest(name, &known).map(str::to_owned)
    }

    fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let unknown = span.error(format!("unknown name `{}`", text::shorten(name, 60)));
        let help = match (name, self.symbols.ambiguous.get(name), self.symbols.figures.get(name)) {
            _ if self.errors.is_full() => return unknown,
            ("True" | "False" | "None" | "TRUE" | "FALSE", ..) => {
                format!("write it in lower case: `{}`", name.to_lowercase())
            }
            ("null" | "nil", ..) => "write `none`".to_owned(),
            (_, Some(keys), _) => {
                let ambiguous = span.error(format!("two parameters are called `{name}`"));
                return ambiguous.help(format!("write {}", text::or_list(keys)));
            }
            (.., Some((_, Counts::Ending))) => {
                format!("`{name}` is an ending, and has no value: write `end {name}`, or test what leads to it")
            }
            (.., Some(_)) => format!("`{name}` is a ratio over all trials, so no single trial has one"),
            _ if self.symbols.callables.contains_key(name) => format!("to call it, write `{name}()`"),
            _ if self.locals.iter().any(|local| local.name.text == name) => {
                format!("the `{name}` above lasts only to the end of its block; declare it before that block")
            }
            _ if let Some(meant) = self.near_match(name) => format!("did you mean `{meant}`?"),
            // Only a lone expression has a global with no name, and it has nowhere to declare another.
            _ if self.symbols.values.contains_key("") => {
                "write a number in its place; or, if it is a word, put it in quotes".to_owned()
            }
            _ => "declare a variable with `let` before it is used, and put a word in quotes".to_owned(),
        };
        unknown.help(help)
    }
}
