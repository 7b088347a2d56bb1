//! The CSV files of `tiers`, `tune --even`, `tournament` and `playtests`.

use std::io;

use super::writer::Rows;
use crate::results::Results;

pub fn tiers(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["choice", "option", "offered", "pick_rate", "win_when_taken", "worth", "ci_low", "ci_high", "tier"])?;
    for list in &results.tiers {
        for option in &list.options {
            rows.text(&list.choice)?.text(&option.name)?.whole(option.offered)?.decimal(option.pick_rate())?;
            rows.decimal(option.when_taken.estimate)?;
            for figure in [option.worth.estimate, option.worth.ci_low, option.worth.ci_high] {
                if list.is_exact { rows.exact(figure, 9) } else { rows.decimal(figure) }?;
            }
            rows.text(&option.standing.to_string())?.end()?;
        }
    }
    Ok(())
}

pub fn changes(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["key", "before", "after"])?;
    let mut changes = results.levelling.iter().flat_map(|it| &it.changes);
    changes.try_for_each(|it| rows.text(&it.key)?.value(&it.before)?.value(&it.after)?.end())
}

pub fn levelled(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["name", "before", "before_ci_low", "before_ci_high", "after", "after_ci_low", "after_ci_high"])?;
    let mut figures = results.levelling.iter().flat_map(|it| &it.figures);
    figures.try_for_each(|it| rows.text(&it.name)?.estimate(&it.before)?.estimate(&it.after)?.end())
}

pub fn matches(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["strategy", "opponent", "score", "ci_low", "ci_high", "trials", "verdict"])?;
    let Some(tournament) = &results.tournament else { return Ok(()) };
    for (one, name) in tournament.entrants.iter().enumerate() {
        for (other, opponent) in tournament.entrants.iter().enumerate() {
            let Some((score, played)) = tournament.score(one, other).zip(tournament.match_of(one, other)) else {
                continue;
            };
            let verdict = match (tournament.beats(one, other), tournament.beats(other, one)) {
                (true, _) => "wins",
                (_, true) => "loses",
                _ => "too close to call",
            };
            rows.text(name)?.text(opponent)?.estimate(&score)?.whole(played.trials)?.text(verdict)?.end()?;
        }
    }
    Ok(())
}

pub fn ranking(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["strategy", "score", "ci_low", "ci_high", "beats"])?;
    let Some(tournament) = &results.tournament else { return Ok(()) };
    tournament.ranking().into_iter().try_for_each(|(entrant, score)| {
        rows.text(&tournament.entrants[entrant])?.estimate(&score)?.whole(tournament.beaten_by(entrant).len())?.end()
    })
}

pub fn playtests(results: &Results, rows: &mut Rows<'_>) -> io::Result<()> {
    rows.header(["session", "row", "metric", "value", "percentile", "unusual"])?;
    let Some(playtests) = &results.playtests else { return Ok(()) };
    for (number, session) in (1..).zip(&playtests.sessions) {
        for ((metric, value), percentile) in playtests.metrics.iter().zip(&session.values).zip(&session.percentiles) {
            let (Some(value), percentile) = (value, percentile.map(|share| 100.0 * share)) else { continue };
            rows.whole(number)?.whole(session.row)?.text(metric)?.value(&value.to_string())?.exact(percentile, 6)?;
            rows.text(&session.is_unusual().to_string())?.end()?;
        }
    }
    Ok(())
}
