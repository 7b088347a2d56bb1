//! The subcommands and flags, declared with clap. The doc comments on them are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::params::Origin;
use crate::render::csv::Dialect;

/// Plays tabletop games millions of times, to show how their rules behave.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 110,
    after_help = "Examples:
  tabletune run bananas/adventure
  tabletune init bananas/adventure --out tomb.toml
  tabletune help run"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

impl Cli {
    /// Parses the program's arguments. An expression for `dice` may start with a minus, as in `-d6`, so it is given a
    /// leading space to keep clap from reading it as a flag.
    pub fn read() -> Self {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        if words.get(1).is_some_and(|command| command == "dice") {
            for at in 2..words.len() {
                let Some(rest) = words[at].to_str().and_then(|word| word.strip_prefix('-')) else { continue };
                let is_a_flag = rest.starts_with('-') || rest.chars().all(char::is_alphabetic) && rest != "dF";
                if !is_a_flag && words[at - 1] != "--out" {
                    words[at] = format!(" -{rest}").into();
                }
            }
        }
        Self::parse_from(words)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// What happens? Play a scenario a million times
    #[command(after_help = "Examples:
  tabletune run bananas/adventure
  tabletune run tomb.toml --set party.players=5 --trials 50k --raw")]
    Run {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        /// Also write one row for each trial to trials.csv
        #[arg(long)]
        raw: bool,
        #[command(flatten)]
        shared: Shared,
    },

    /// What do these variants change? Play them on the same dice
    #[command(after_help = "Examples:
  tabletune compare bananas/finishing-roll
  tabletune compare bananas/adventure --variant rules.limit_per_player=5 --across party.players=2..5
  tabletune compare dymaxion/crawl --variant rules.roles.paths.perk=all
  tabletune compare draft-1.toml draft-2.toml")]
    Compare {
        /// One scenario, to compare its variants with it; or several, to compare the others with the first
        #[arg(required = true, value_name = "SCENARIO")]
        scenarios: Vec<PathBuf>,
        /// Add a variant; join several changes with `;`. KEY=all ranks every choice. May be repeated
        #[arg(long, value_name = "KEY=VALUE")]
        variant: Vec<String>,
        #[command(flatten)]
        across: Across,
        #[command(flatten)]
        shared: Shared,
    },

    /// How does it move over a grid? Play every combination of some values
    #[command(after_help = "Examples:
  tabletune sweep bananas/adventure --vary party.players=2..6 --vary setup.places=10,16,20
  tabletune sweep dymaxion/crawl --vary party.roles.2=all --metric curber_rate")]
    #[command(override_usage = "tabletune sweep [OPTIONS] <SCENARIO> --vary <KEY=VALUES>...")]
    Sweep {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        #[command(flatten)]
        vary: Vary,
        #[command(flatten)]
        shared: Shared,
    },

    /// Which values give the game that I want? Search for a target
    #[command(
        after_help = "The work is bounded in three ways. Each combination of --vary and --across gets a first look, of 200 trials or \
more, and there may be 100,000. Those that stay close get up to --trials. The winner then plays fresh trials until it is clearly on or \
off the target, up to --max-trials.

With --even, it moves many numbers at once until some figures are level, and a key may have a * for every row of a table.

Examples:
  tabletune tune bananas/challenge --vary rules.pile_extra=0..40 --target win=0.6
  tabletune tune bananas/adventure --across party.players=2..5 --vary rules.limit_extra=-8..12 --target win=0.55..0.7 --each
  tabletune tune library/market --vary \"rules.factions.*.coins=0..20\" --even win_by_faction"
    )]
    #[command(override_usage = "tabletune tune [OPTIONS] <SCENARIO> --vary <KEY=VALUES>... --target <METRIC=VALUE>...
       tabletune tune [OPTIONS] <SCENARIO> --vary <KEY=VALUES>... --even <NAME>")]
    Tune {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        #[command(flatten)]
        vary: Vary,
        /// A point, met within 0.01 for a rate and 2% otherwise; a band such as win=0.55..0.65; or an open one such as
        /// departures=1.. or win=..0.5. May be repeated
        #[arg(long, num_args = 1.., value_name = "METRIC=VALUE")]
        target: Vec<String>,
        #[command(flatten)]
        across: Across,
        /// Tune each condition of --across by itself, for a table in a rulebook
        #[arg(long)]
        each: bool,
        /// Level a figure by group, such as win_by_faction, or the worth of a choice's options
        #[arg(long, value_name = "NAME", conflicts_with_all = ["across", "each"])]
        even: Option<String>,
        /// How near to each other counts as level, such as 2% [default: 3 points for wins, and 1.5 to 3 for worth]
        #[arg(long, value_name = "X", requires = "even", allow_negative_numbers = true)]
        within: Option<String>,
        #[command(flatten)]
        shared: Shared,
    },

    /// Which cards are too strong? Rank the options of a choice by what a ban on each costs
    #[command(after_help = "The expert plays, unless `policy.name` is set.

Examples:
  tabletune tiers library/deck-builder
  tabletune tiers library/market --choice buy --set policy.name=fixed")]
    Tiers {
        /// A game file, a scenario file for one, or one from `tabletune list`
        scenario: PathBuf,
        /// The choice to rank [default: each choice among rows or words]
        #[arg(long, value_name = "NAME")]
        choice: Option<String>,
        #[command(flatten)]
        shared: Shared,
    },

    /// Does one strategy beat the rest? Play them against each other in every seating
    #[command(
        after_help = "The strategies are the variants that set only `policy` keys. If there are none, the agents play.

Examples:
  tabletune tournament library/kuhn
  tabletune tournament library/market --variant policy.bid=0 --variant \"policy.bid=min(me.coins, 4)\""
    )]
    Tournament {
        /// A game file with rivals, a scenario file for one, or one from `tabletune list`
        scenario: PathBuf,
        /// Add a strategy; join several changes with `;`. KEY=all adds one for every option. May be repeated
        #[arg(long, value_name = "KEY=VALUE")]
        variant: Vec<String>,
        #[command(flatten)]
        shared: Shared,
    },

    /// Does the model fit my table? Set a sheet of real sessions against it
    #[command(after_help = "Examples:\n  tabletune playtests tomb.toml sessions.csv")]
    Playtests {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        /// A row for each session, with columns named after metrics or keys
        #[arg(value_name = "FILE.csv")]
        sheet: PathBuf,
        #[command(flatten)]
        shared: Shared,
    },

    /// Which numbers matter, and do the assumptions? Move each by one step
    #[command(after_help = "Examples:
  tabletune sensitivity bananas/adventure
  tabletune sensitivity dungeonauts/season --origin assumed")]
    Sensitivity {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        /// Move only the parameters of this origin; may be repeated
        #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
        origin: Vec<Origin>,
        #[command(flatten)]
        shared: Shared,
    },

    /// Do the [[expect]] lines still hold? Exits 1 if any fails or stays undecided
    #[command(
        after_help = "Examples:\n  tabletune check tomb.toml\n  tabletune check tomb.toml temple.toml --across party.players=3..5"
    )]
    Check {
        /// Scenario files, game files or built-ins
        #[arg(required = true, value_name = "SCENARIO")]
        scenarios: Vec<PathBuf>,
        #[command(flatten)]
        across: Across,
        #[command(flatten)]
        shared: Shared,
    },

    /// The full balance report: findings, agents, variants, sensitivity and expectations on one page
    #[command(after_help = "Examples:
  tabletune report bananas/adventure --open
  tabletune report tomb.toml --set policy.name=expert --brief")]
    Report {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        #[command(flatten)]
        shared: Shared,
    },
    /// What happened in that game? Tell one trial, roll by roll
    #[command(after_help = "Examples:
  tabletune replay bananas/adventure --trial 7
  tabletune replay bananas/challenge --max trouble
  tabletune replay bananas/challenge --set rules.pile_extra=16 --where \"win == 0 and trouble > 18\"")]
    Replay {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        #[command(flatten)]
        which: WhichTrial,
        #[command(flatten)]
        shared: Shared,
    },

    /// The exact odds of single rolls under these rules
    #[command(
        after_help = "Examples:\n  tabletune odds bananas/challenge --set rules.explode_on=6\n  tabletune odds dungeonauts/moves"
    )]
    Odds {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        #[command(flatten)]
        shared: Shared,
    },

    /// The exact answer, with no sampling: for game files, bananas/challenge, dymaxion/attempts and dungeonauts/moves
    #[command(after_help = "Examples:
  tabletune solve library/pig --optimal
  tabletune solve bananas/challenge --set rules.pile_extra=16
  tabletune solve bananas/challenge --set party.players=2 --set rules.pile_extra=8 --optimal")]
    Solve {
        /// A scenario file, a game file, or a built-in from `tabletune list`
        scenario: PathBuf,
        /// Under perfect play by both sides, instead of the scenario's agent. For a game file or a Bananas challenge,
        /// where the best gear goes first and four players take minutes
        #[arg(long)]
        optimal: bool,
        #[command(flatten)]
        shared: Shared,
    },

    /// How is it best played? Learn a few rules of thumb for each choice in a game file
    #[command(after_help = "Examples:
  tabletune strategy library/pig
  tabletune strategy library/push-your-luck --set rules.goal=40")]
    Strategy {
        /// A game file, a scenario file for one, or one from `tabletune list`
        scenario: PathBuf,
        #[command(flatten)]
        shared: Shared,
    },

    /// What are the odds? The exact distribution of any roll or expression
    #[command(after_help = "Examples:
  tabletune dice 4d6kh3 \"3d6 + 2\" d6!
  tabletune dice \"2d20kh1 + 5 >= 15\" \"hits(6d10, 8)\"")]
    Dice {
        /// Dice, or any expression of a game file; in quotes unless it is only letters and digits
        #[arg(required = true, value_name = "EXPRESSION")]
        expressions: Vec<String>,
        #[command(flatten)]
        output: Output,
    },

    /// Redraw saved results without simulating, or join the shards of one experiment
    #[command(after_help = "Examples:
  tabletune render reports/tomb-report/results.json --brief
  tabletune render reports/tomb-run-shard-*/results.json --out reports/tomb-run")]
    Render {
        /// A results.json, or those of all the shards. Their folders will do
        #[arg(required = true, value_name = "RESULTS.json")]
        results: Vec<PathBuf>,
        #[command(flatten)]
        output: Output,
    },

    /// Move a slider, and watch the game change: open the live page
    #[command(after_help = "Examples:
  tabletune serve
  tabletune serve tomb.toml --port 8080 --no-open")]
    Serve {
        /// A scenario file or a game file in this folder, or a built-in from `tabletune list` [default: the last one]
        scenario: Option<PathBuf>,
        /// The port on this machine [default: any free one]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        /// Only print the address
        #[arg(long)]
        no_open: bool,
    },

    /// What is there? List the built-in scenarios
    #[command(after_help = "Examples:\n  tabletune list")]
    List,

    /// What does it mean? Show a game's keys, their origins and its metrics
    #[command(after_help = "Examples:\n  tabletune explain bananas\n  tabletune explain bananas/challenge")]
    Explain {
        #[arg(value_name = "GAME[/MODE]")]
        /// A game or a game file, or one of its modes
        game: String,
    },

    /// How do I start? Write a scenario with every key explained
    #[command(after_help = "Examples:
  tabletune init bananas/adventure --out tomb.toml
  tabletune init bananas/sleeping-king --tables > my-list.toml")]
    Init {
        #[arg(value_name = "GAME[/MODE]")]
        /// A game, one of its modes, or a built-in from `tabletune list`
        game: String,
        /// Include the game's tables, ready to edit
        #[arg(long)]
        tables: bool,
        /// Write a new file instead of printing, and beside it the schema that it points to
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// How do I write a game of my own? Copy the rules of a built-in game, or of one from the library
    #[command(after_help = "Examples:\n  tabletune rules pig\n  tabletune rules bananas --out my.game")]
    Rules {
        /// A game from `tabletune list`
        name: String,
        /// Write a new file instead of printing, and beside it any tables that it needs
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },

    /// Print a JSON Schema of scenario files, for completion in editors
    #[command(after_help = "Examples:\n  tabletune schema > tabletune.schema.json\n  tabletune schema dymaxion")]
    Schema {
        /// Only this game's keys [default: every game's]
        game: Option<String>,
    },
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Examples:
  tabletune completions bash > ~/.local/share/bash-completion/completions/tabletune
  tabletune completions fish > ~/.config/fish/completions/tabletune.fish")]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Vary {
    /// The values to try: 1..6, 0..1:0.25, a,b,c, [1,2],[3] or all. May be repeated
    #[arg(long, num_args = 1.., value_name = "KEY=VALUES")]
    pub vary: Vec<String>,
}

#[derive(Args)]
pub struct Across {
    /// Do the job under each of these conditions, such as every party size or every agent. May be repeated
    #[arg(long, value_name = "KEY=VALUES")]
    pub across: Vec<String>,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct WhichTrial {
    /// The trial's number, counting from 0 [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub trial: Option<String>,
    /// The first trial with the highest value of this metric
    #[arg(long, value_name = "METRIC")]
    pub max: Option<String>,
    /// The first trial with the lowest value of this metric
    #[arg(long, value_name = "METRIC")]
    pub min: Option<String>,
    /// The first trial whose metrics fit, such as "win == 0 and turns > 20". Exits 1 if none does
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    pub condition: Option<String>,
}

/// The flags of every command that simulates.
#[derive(Args)]
#[command(next_help_heading = "Simulation")]
pub struct Shared {
    /// Change one key of the scenario; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// How many trials to play for each case, such as 20000, 50k, 2M or 1e6
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub trials: Option<String>,
    /// Instead, play until the 95% interval reaches no further than this either side, such as 0.001
    #[arg(long, value_name = "X", conflicts_with = "trials", allow_negative_numbers = true)]
    pub precision: Option<String>,
    /// A metric or an expression, such as "turns >= 30", for tables and charts to be about. May be repeated; --precision
    /// is about the first [default: the mode's first]
    #[arg(long, value_name = "METRIC", allow_hyphen_values = true)]
    pub metric: Vec<String>,
    /// Count each --metric and --target only in the trials that fit this, such as win
    #[arg(long, value_name = "EXPRESSION")]
    pub given: Option<String>,
    /// Where --precision, tune and check give up on a case [default: 1e8]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub max_trials: Option<String>,
    /// Play only share K of N of a run, compare or sweep; `render` joins them
    #[arg(long, value_name = "K/N")]
    pub shard: Option<String>,
    /// The same seed gives the same dice [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<String>,
    /// Keep each case's estimates, but no distributions or breakdowns: for many cases
    #[arg(long)]
    pub summary_only: bool,
    /// How many cores to use, which never changes a result [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// What plays a game file, which never changes a result [default: compiled, if the work is large enough]
    #[arg(long, value_name = "WHICH")]
    pub backend: Option<crate::engine::Backend>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The folder to write to [default: reports/SCENARIO-COMMAND]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Draw no charts
    #[arg(long)]
    pub no_plots: bool,
    /// Also write brief.md, a forum post of under 2,000 characters
    #[arg(long, conflicts_with = "no_plots")]
    pub brief: bool,
    /// Open report.html in the browser
    #[arg(long)]
    pub open: bool,
    /// The form of the CSV files
    #[arg(long, value_name = "FORM", value_enum, default_value_t, ignore_case = true)]
    pub csv: Dialect,
    /// Print results.json instead of the summary
    #[arg(long)]
    pub json: bool,
    /// Print no summary and no progress bar
    #[arg(long, short)]
    pub quiet: bool,
}
