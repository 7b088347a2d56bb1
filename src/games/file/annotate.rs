//! Code coverage for a game file: counts how often each block runs, each table row is used and each option is offered
//! or chosen, and attaches those counts to lines of the source.

use std::collections::BTreeMap;

use crate::engine::Control;
use crate::language::program::Program;
use crate::language::source::Span;
use crate::language::tree::Expr;
use crate::language::types::Type;
use crate::model::{Annotated, AnnotatedFile, Use};
use crate::vm::bytecode::{Code, Probe};
use crate::vm::event::Notice;
use crate::vm::interpreter::Observer;

/// An observer that counts the hits of each coverage [`Probe`]. It also ends a trial when the run is stopped.
pub struct ProbeCounts<'a> {
    /// The hit counts, by the probe's index and the value that it reported.
    times: BTreeMap<(usize, i64), u64>,
    control: &'a Control,
}

impl Observer for ProbeCounts<'_> {
    fn is_cancelled(&self) -> bool {
        self.control.is_stopped()
    }

    fn notice(&mut self, notice: Notice, probe: usize, value: i64) {
        if notice == Notice::Probe {
            *self.times.entry((probe, value)).or_default() += 1;
        }
    }
}

/// Whether the rules look a row of this table up by a word that comes from a parameter.
fn is_named_by_a_parameter(program: &Program, table: usize) -> bool {
    let types = &program.types;
    let mut names = program
        .exprs()
        .filter_map(Expr::as_index)
        .filter(|(list, name)| list.as_table() == Some(table) && name.ty == Type::Word);
    let of_parameters = || program.parameters.iter().flat_map(|parameter| types.layers(parameter.type_id));
    names.any(|(_, name)| of_parameters().any(|it| types.root(it) == types.root(name.type_id)))
}

impl<'a> ProbeCounts<'a> {
    pub fn new(control: &'a Control) -> Self {
        Self { times: BTreeMap::new(), control }
    }

    /// Returns the text of each of the game's files, with the counts for its lines.
    pub fn annotated(&self, code: &Code, trials: u64) -> Annotated {
        // Maps (span, probe's value, label) to (hit count, times offered). Only an option has the second count.
        let mut uses = BTreeMap::<(Span, i64, String), (u64, Option<u64>)>::new();
        let (program, times) =
            (&code.program, |mark: usize, value: i64| self.times.get(&(mark, value)).copied().unwrap_or(0));
        for (at, mark) in code.probes.iter().enumerate() {
            let seen = self.times.range((at, i64::MIN)..=(at, i64::MAX)).map(|(&(_, value), &times)| (value, times));
            match *mark {
                Probe::Block(span) => {
                    uses.insert(
                        (span, 0, format!("the block `{}`", program.sources.quote(span))),
                        (times(at, 0), None),
                    );
                }
                Probe::Margin(..) => {}
                Probe::Row(table) => {
                    let (written, rows) = (&program.tables[table], &code.objects[code.tables[table] as usize].items);
                    // If a scenario changed the number of rows, they no longer match the file's lines, so their counts
                    // are shown at the table's name.
                    let is_as_written = rows.len() == written.rows.len();
                    // A row that a parameter could name, and does not, is no rule that has failed to come up.
                    let is_in_play =
                        |(_, row): &(usize, &i64)| times(at, **row) > 0 || !is_named_by_a_parameter(program, table);
                    for (place, &row) in rows.iter().enumerate().filter(is_in_play) {
                        let span = if is_as_written { written.rows[place].span } else { written.name.span };
                        uses.insert(
                            (span, row, format!("“{}” in `{}`", code.show(row, Type::Row(table)), written.name.text)),
                            (times(at, row), None),
                        );
                    }
                }
                Probe::Offered(span, option) | Probe::Chosen(span, option) => {
                    for (value, times) in seen {
                        let (chosen, offered) =
                            uses.entry((span, value, code.show(value, program.types.get(option)))).or_default();
                        *if matches!(mark, Probe::Chosen(..)) { chosen } else { offered.get_or_insert(0) } += times;
                    }
                }
            }
        }
        let file = |(at, file): (u32, &crate::error::Place)| {
            let ends: Vec<usize> = file.text().match_indices('\n').map(|(end, _)| end).collect();
            let used = |((span, _, label), &(times, offered)): (&(Span, i64, String), &(u64, Option<u64>))| {
                let line = 1 + ends.partition_point(|end| *end < span.start as usize);
                (span.file == at).then(|| Use { line, label: label.clone(), times, offered })
            };
            let name = file.name().rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
            AnnotatedFile { name, text: file.text().to_owned(), uses: uses.iter().filter_map(used).collect() }
        };
        Annotated { trials, files: (0..).zip(&program.sources.files()[..program.files]).map(file).collect() }
    }
}
