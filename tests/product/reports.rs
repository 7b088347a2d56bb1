//! `report`, `render`, `--brief`, and the pages that every command writes.

use crate::{Workspace, assert_says};

#[test]
fn a_report_has_its_parts_in_order_needs_nothing_else_and_links_only_to_itself() {
    let workspace = Workspace::new();
    workspace.write(
        "s.toml",
        "extends = 'dungeonauts/season'\n[[variant]]\nset.rules.wage = 2\n[[expect]]\nmetric = 'win'\nmin = 0.99",
    );
    assert_eq!(workspace.run("report s.toml --trials 200 --out o").code, 1, "the expectation fails");
    let page = workspace.read("o/report.html");
    let headings: Vec<_> = page.split("<h2>").skip(1).map(|rest| rest.split('<').next().unwrap()).collect();
    assert_eq!(
        headings.join(" | "),
        "Findings | Headline figures | Expectations | Habits | Distributions and breakdowns | The ladder of agents | Choices | \
         Variants | Sensitivity | Two games, replayed | What it rests on"
    );
    for link in page.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(link == "data:," || page.contains(&format!(" id=\"{}\"", link.strip_prefix('#').unwrap())), "{link}");
    }
    let findings = page.split("class=\"findings\"").nth(1).unwrap().split("</ol>").next().unwrap();
    assert_eq!(findings.matches("<li>").count(), findings.matches("#chart-").count());
    assert!(["<script", " src=", "url(", "@import"].iter().all(|request| !page.contains(request)));
    assert_eq!(page.matches("<figure").count(), page.matches("role=\"img\" aria-label").count());
    assert_says(&page, &["tabletune report s.toml --trials 200", "rules.credit_limit", "economy is assumed"]);
    for picture in workspace.read("o/report.md").split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
        assert!(workspace.path(&format!("o/{picture}")).exists(), "{picture}");
    }
}

#[test]
fn names_stay_text_in_html_svg_markdown_and_csv() {
    let workspace = Workspace::new();
    let variants = ["<script>", "=1+1", "Rädda & \"fly\""]
        .map(|name| format!("[[variant]]\nname = '{name}'\nset.policy.blue = 0\n"));
    let heading = "game = 'bananas'\nname = '<script>*a*'\nnotes = '<script>[b](c)'\nrules.pile_extra = 16\n";
    workspace.write("s.toml", heading.to_owned() + &variants.concat()).ok("report s.toml --trials 100 --brief --out o");
    for name in ["report.html", "plots/variants.svg"] {
        let text = workspace.read(&format!("o/{name}"));
        assert!(!text.contains("<script"), "{name}");
        assert_says(&text, &["&lt;script&gt;*a*", "=1+1", "Rädda &amp; &quot;fly&quot;"]);
    }
    let outside_code = |name| workspace.read(name).split("```").step_by(2).collect::<String>();
    assert!(!outside_code("o/report.md").contains("<script") && !outside_code("o/brief.md").contains("<script"));
    assert_says(
        &workspace.read("o/report.md"),
        &[r"&lt;script\>\*a\*", r"\[b\](c)", "| =1+1 |", "| Rädda & \"fly\" |"],
    );
    assert_says(&workspace.read("o/comparison.csv"), &["<script>,base", "'=1+1,base", "\"Rädda & \"\"fly\"\"\",base"]);
}

#[test]
fn a_brief_is_short_has_one_picture_and_its_toml_plays_the_same_game() {
    let workspace = Workspace::new();
    let changes = "--set party.seats.2.items=[3] --set 'rules.tables.general.1=[end round]' --set 'policy.rule=[{when=\"pile < 3\", blue=0}]'";
    for command in ["run", "report", "sweep --vary policy.blue=0..60"] {
        let (command, flags) = command.split_once(' ').unwrap_or((command, ""));
        workspace.ok(&format!(
            "{command} bananas/adventure {flags} {changes} --seed 9 --trials 200 --brief --out {command}"
        ));
        let brief = workspace.read(&format!("{command}/brief.md"));
        assert!(brief.chars().count() < 2000 && brief.matches(".png)").count() == 1, "{brief}");
        workspace.write("try.toml", brief.split("```toml").nth(1).unwrap().split("```").next().unwrap());
        assert_eq!(
            workspace.json("run try.toml --trials 200")["cases"],
            workspace.json("run run/results.json")["cases"]
        );
    }
}

#[test]
fn render_redraws_every_command_to_the_same_bytes() {
    let workspace = Workspace::new();
    let commands = [
        "run dymaxion/crawl",
        "compare bananas/challenge --variant policy.blue=3",
        "sweep bananas/challenge --vary policy.blue=1..3 rules.pile_extra=8,16",
        "tune bananas/challenge --vary rules.pile_extra=0..20 --target win=0.1..0.9",
        "sensitivity dungeonauts/moves",
        "replay dymaxion/crawl",
        "odds dungeonauts/moves",
        "solve dymaxion/attempts",
    ];
    for command in commands {
        let first = workspace.ok(&format!("{command} --trials 300 --out a")).out;
        assert_eq!(workspace.ok("render a/results.json --out b").out, first);
        assert!(workspace.list("a").contains(&"report.html".to_owned()) && workspace.list("a") == workspace.list("b"));
        for name in workspace.list("a").into_iter().filter(|name| name != "plots") {
            assert!(workspace.read(&format!("a/{name}")) == workspace.read(&format!("b/{name}")), "{command}: {name}");
        }
    }
}

#[test]
fn rendering_in_place_keeps_the_raw_trials() {
    let workspace = Workspace::new();
    workspace.ok("run bananas/challenge --trials 5 --raw --no-plots --out o");
    workspace.ok("render o --out o");
    assert_eq!(workspace.read("o/trials.csv").lines().count(), 6);
}

#[test]
fn results_that_are_newer_damaged_or_something_else_are_refused() {
    let workspace = Workspace::new();
    let json = workspace.ok("run bananas/challenge --trials 5 --no-plots --json").out;
    workspace
        .write("new.json", r#"{"cases": "quite different", "format": 2}"#)
        .refuses("render new.json", &["new.json is in results format 2"]);
    workspace
        .write("cut.json", &json[..json.len() / 2])
        .refuses("render cut.json", &["cut.json is not a results.json", "EOF"]);
    workspace
        .write("bad.json", json.replace("\"headline\":0", "\"headline\":99"))
        .refuses("render bad.json", &["its metrics"]);
    workspace
        .write("out.json", json.replace("\"final_trouble\"", "\"../x\""))
        .refuses("render out.json", &["its chart names"]);
    workspace
        .write("far.json", json.replace("\"marker\":{\"value\":16", &format!("\"marker\":{{\"value\":{}", i64::MIN)))
        .refuses("render far.json", &["its charts"]);
    workspace.refuses("render gone.json", &["cannot read gone.json"]);
    let powershell: Vec<u8> = format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    workspace.write("wide.json", powershell).ok("render wide.json --no-plots");
}
