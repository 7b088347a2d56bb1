//! `--shard`, and the joining of shards by `render`.

use crate::Workspace;

#[test]
fn shards_join_in_any_order_into_the_bytes_of_a_single_run() {
    let experiments = [
        "run dungeonauts/season",
        "compare dymaxion/crawl --variant policy.flow=heal --across policy.mood=safe,careless",
        "sweep bananas/adventure --vary party.players=2..4",
    ];
    for experiment in experiments {
        let workspace = Workspace::new();
        workspace.ok(&format!("{experiment} --trials 1000 --no-plots --out whole"));
        (1..=3).for_each(|number| {
            drop(workspace.ok(&format!("{experiment} --trials 1000 --no-plots --shard {number}/3 --out {number}")))
        });
        workspace.ok("render 3/results.json 1/results.json 2 --no-plots --out joined");
        assert_eq!(workspace.list("joined"), workspace.list("whole"));
        for name in workspace.list("whole") {
            assert!(
                workspace.read(&format!("whole/{name}")) == workspace.read(&format!("joined/{name}")),
                "{experiment}: {name}"
            );
        }
    }
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_refused_by_name() {
    let workspace = Workspace::new();
    let play = |flags: &str, out: &str| {
        workspace.ok(&format!("run bananas/challenge --trials 30 --no-plots {flags} --out {out}"))
    };
    play("--shard 1/3", "one");
    play("--shard 1/3", "again");
    play("--shard 3/3", "three");
    workspace.refuses("render one three", &["shard 2 of 3 is missing", "--shard 2/3"]);
    workspace.refuses("render one", &["shards 2 and 3 of 3 are missing"]);
    workspace.refuses("render one three again", &["shard 1 of 3 is repeated: one and again"]);
    let foreign = [
        ("--shard 2/3 --seed 2", "its seed differs"),
        ("--shard 2/4", "number of trials or of shards differs"),
        ("--shard 2/3 --set rules.pile_extra=1", "its scenario differs"),
        ("", "is not a shard"),
    ];
    for (flags, cause) in foreign {
        play(flags, "other");
        workspace.refuses("render one other three", &["other is", cause]);
    }
    workspace.refuses("report bananas/challenge --shard 1/2", &["cannot be split"]);
    workspace.refuses("run bananas/challenge --shard 0/2", &["from 1 to 2"]);
}
