//! A chart shows everything, or says what it leaves out.

use crate::{Workspace, assert_says};

fn tuning_chart(across: &str) -> (String, String) {
    let workspace = Workspace::new();
    let search = "--vary rules.limit_extra=-2..2:2 --target win=0..1 --trials 20 --max-trials 20 --out o";
    assert!(workspace.run(&format!("tune bananas/challenge {across} {search}")).code <= 1);
    (workspace.read("o/plots/tuning.svg"), workspace.read("o/report.html"))
}

/// Each line of a chart is drawn two pixels wide, and nothing else is.
fn lines(svg: &str) -> usize {
    svg.lines().filter(|element| element.starts_with("<polyline") && element.contains("stroke-width=\"6\"")).count()
}

#[test]
fn more_lines_than_colours_are_shared_among_panels() {
    let (svg, page) = tuning_chart("--across party.players=2..6 --across rules.pile_extra=10,20");
    assert_eq!(lines(&svg), 10);
    assert_says(&svg, &["Lines 1 to 5 of 10", "Lines 6 to 10 of 10", "is the target"]);
    assert!(!svg.contains("Not every case"));
    let numbers = page.split("The numbers in this chart").nth(1).unwrap().split("</thead>").next().unwrap();
    assert_eq!(numbers.matches("<th class=\"n\">").count(), 10);
}

#[test]
fn more_lines_than_panels_hold_are_said_to_be_left_out() {
    let (svg, _) = tuning_chart("--across party.players=2..6 --across rules.pile_extra=1..20");
    assert_eq!(lines(&svg), 96);
    assert_says(&svg, &["Not every case is drawn; summary.csv has them all."]);
}

#[test]
fn a_tornado_says_how_many_keys_it_leaves_out() {
    let workspace = Workspace::new();
    workspace.ok("sensitivity dungeonauts/season --trials 20 --out o");
    assert_says(&workspace.read("o/plots/tornado.svg"), &["keys that were moved; the report lists every step"]);
}

/// The picture of a comparison with one variant of this name, and the warnings about it.
fn drawn(name: &str) -> (Vec<u8>, String) {
    let workspace = Workspace::new();
    workspace.write(
        "s.toml",
        format!("extends = 'bananas/challenge'\nvariant = [{{ name = '{name}', set.party.players = 3 }}]"),
    );
    let said = workspace.ok("compare s.toml --trials 20 --quiet --out o").err;
    (std::fs::read(workspace.path("o/plots/differences.png")).unwrap(), said)
}

#[test]
fn names_in_other_scripts_are_drawn_with_a_system_font_or_warned_of() {
    let ((tomb, said), (king, _)) = (drawn("墓の試練"), drawn("王の帰還"));
    assert!(if said.is_empty() { tomb != king } else { said.contains("the PNG charts cannot show") }, "{said}");
    // Unicode has not given this one to any letter.
    assert_says(&drawn("Tomb \u{50000}").1, &["the PNG charts cannot show `\u{50000}`", "install a font"]);
    assert_eq!(drawn("Rädda Δ ж").1, "");
}
