//! The page for `tournament`: whether one entrant beats all the others, the ranking, and the matrix of matches.

use crate::report::chart::{Axis, BarStyle, Bars, Chart, HeatMap, Plot, Reference, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Results, Tournament};
use crate::text;

/// With more entrants than this, the matrix is too wide for a table. The heat map still shows it.
const WIDEST_MATRIX: usize = 8;

pub fn add(page: &mut Document, results: &Results) {
    let Some(tournament) = &results.tournament else { return };
    let writer = Writer { results, tournament };
    let verdict = writer.verdict().into_iter().map(Block::Paragraph);
    page.summary(
        "Ranking",
        verdict.chain([writer.ranking().into(), Block::Aside(writer.explanation()), writer.ranking_chart().into()]),
    );
    let matrix = (tournament.entrants.len() <= WIDEST_MATRIX).then(|| writer.matrix()).into_iter().flatten();
    page.summary("Matches", matrix.chain([writer.heat_map().into()]));
}

/// Such as "3 matches of 100,000 games each".
pub fn describe(results: &Results, tournament: &Tournament) -> String {
    let (count, each) = (tournament.matches.len(), tournament.matches.first().map_or(0, |it| it.trials));
    let games = text::count(text::thousands(each), &results.subject.noun);
    if count == 1 { format!("1 match of {games}") } else { format!("{count} matches of {games} each") }
}

struct Writer<'a> {
    results: &'a Results,
    tournament: &'a Tournament,
}

impl Writer<'_> {
    fn unit(&self) -> Unit {
        if self.tournament.is_a_share {
            Unit::Percent
        } else {
            Unit::of(&self.results.metrics.objective()).of_differences()
        }
    }

    fn score(&self) -> String {
        let (goal, is_percent) = (self.results.metrics.objective().name, self.unit() == Unit::Points);
        if self.tournament.is_a_share {
            "share of the wins".to_owned()
        } else {
            format!("lead in {goal}{}", if is_percent { ", in points" } else { "" })
        }
    }

    fn name(&self, entrant: usize) -> String {
        format!("“{}”", text::shorten(&self.tournament.entrants[entrant], 60))
    }

    fn verdict(&self) -> Vec<String> {
        let it = self.tournament;
        if it.matches.len() < it.pairs() {
            return vec![format!(
                "Only {} of the {} matches were played, so there is no verdict.",
                it.matches.len(),
                it.pairs()
            )];
        }
        let noun = if it.are_strategies { "strategy" } else { "agent" };
        let unbeaten = (0..it.entrants.len()).filter(|&one| (0..it.entrants.len()).all(|other| !it.beats(other, one)));
        let unbeaten = Vec::from_iter(unbeaten.map(|one| self.name(one)));
        let top = match (it.champion(), &unbeaten[..]) {
            (Some(champion), _) if it.entrants.len() == 2 => {
                format!("{} beats {}.", self.name(champion), self.name(1 - champion))
            }
            (Some(champion), _) => format!("{} beats all the others.", self.name(champion)),
            (None, []) => format!("No {noun} beats all the others: each loses to another."),
            (None, [only]) => format!(
                "No {noun} beats all the others. {only} loses to none, but some of its matches are too close to call."
            ),
            (None, all) => format!(
                "No {noun} beats all the others. {} lose to none, and these trials cannot tell them apart.",
                text::some_of(all, 8)
            ),
        };
        let cycle = it.cycle().map(|cycle| {
            let beaten = Vec::from_iter(cycle[1..].iter().chain(&cycle[..1]).map(|&next| self.name(next)));
            format!("There is a cycle: {} beats {}.", self.name(cycle[0]), beaten.join(", which beats "))
        });
        [top].into_iter().chain(cycle.or((it.entrants.len() > 2).then(|| "No cycle was found.".to_owned()))).collect()
    }

    fn ranking(&self) -> Table {
        let (it, unit, score) = (self.tournament, self.unit(), self.score());
        let title = if it.are_strategies { "strategy" } else { "agent" };
        let columns = [
            (title, Content::Prose),
            (&score, Content::Number),
            ("95% interval", Content::Number),
            ("beats", Content::Prose),
        ];
        Table::new(columns).rows(it.ranking().into_iter().map(|(entrant, score)| {
            let beaten =
                Vec::from_iter(it.beaten_by(entrant).into_iter().map(|other| text::shorten(&it.entrants[other], 30)));
            let beaten = if beaten.is_empty() { "none".to_owned() } else { text::some_of(&beaten, 3) };
            [it.entrants[entrant].clone(), unit.figure(&score), unit.interval(&score), beaten]
        }))
    }

    fn explanation(&self) -> String {
        let (seatings, even) = (self.tournament.seatings, self.unit().short(self.tournament.even()));
        let ways = if seatings == 2 {
            "from both sides".to_owned()
        } else {
            format!("in all {seatings} ways of sharing the seats between them")
        };
        format!(
            "Each pair plays {ways}, so no seat's advantage counts, and {even} is an even match. The ranking is by the average over all of one's matches."
        )
    }

    /// The entrants, from the best.
    fn order(&self) -> Vec<usize> {
        self.tournament.ranking().into_iter().map(|(entrant, _)| entrant).collect()
    }

    fn matrix(&self) -> [Block; 2] {
        let (it, order, unit) = (self.tournament, self.order(), self.unit());
        let columns = (1..=order.len()).map(|place| (format!("against {place}"), Content::Number));
        let cell = |one: usize, other: usize| {
            let Some(score) = it.score(one, other) else { return String::new() };
            let margin = score
                .reach()
                .filter(|reach| *reach > 0.0)
                .map(|reach| unit.of_differences().short(reach).replace('+', ""));
            format!("{}{}", unit.figure(&score), margin.map_or_else(String::new, |it| format!(" ± {it}")))
        };
        let row = |(place, &one): (usize, &usize)| {
            Vec::from_iter(
                [format!("{}. {}", place + 1, it.entrants[one])]
                    .into_iter()
                    .chain(order.iter().map(|&other| cell(one, other))),
            )
        };
        let table = Table::new([(String::new(), Content::Prose)].into_iter().chain(columns))
            .rows(order.iter().enumerate().map(row));
        [
            table.into(),
            Block::Aside(format!("Each cell is its row's {}, with the reach of its 95% interval.", self.score())),
        ]
    }

    fn names(&self) -> Vec<String> {
        self.order().into_iter().map(|entrant| self.tournament.entrants[entrant].clone()).collect()
    }

    fn ranking_chart(&self) -> Chart {
        let bars = Bars {
            axis: Axis::new(format!("Average {}", self.score()), self.unit()),
            category_title: String::new(),
            categories: self.names(),
            series: vec![Series::of("score", self.tournament.ranking().into_iter().map(|(_, score)| score))],
            style: BarStyle::Grouped,
            reference: Some(Reference::line(self.tournament.even())),
        };
        let chart = super::chart(self.results, "ranking", "The ranking, over all matches", Plot::Bars(bars));
        chart.note("The grey line marks an even match.").note(super::case::WHISKERS)
    }

    fn heat_map(&self) -> Chart {
        let (it, order) = (self.tournament, self.order());
        let values = Vec::from_iter(
            order.iter().flat_map(|&one| order.iter().map(move |&other| it.score(one, other)?.estimate)),
        );
        let map = HeatMap {
            axis: Axis::new(text::capitalize(&self.score()), self.unit()),
            row_title: "Played by".into(),
            rows: self.names(),
            column_title: "Against".into(),
            columns: self.names(),
            values,
            span: None,
            kinds: Vec::new(),
        };
        super::chart(self.results, "matches", "Each against each", Plot::HeatMap(map))
    }
}
