//! The commands and flags, as typed.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::output::csv::Dialect;

/// Plays tabletop role-playing games millions of times, to show how their rules behave.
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

#[derive(Subcommand)]
pub enum Command {
    /// What happens? Play a scenario a million times
    #[command(after_help = "Examples:
  tabletune run bananas/adventure
  tabletune run tomb.toml --set party.players=5 --trials 50k --raw")]
    Run {
        /// A scenario file, or a built-in from `tabletune list`
        scenario: PathBuf,
        /// Also write one row for each trial to trials.csv
        #[arg(long)]
        raw: bool,
        #[command(flatten)]
        shared: Shared,
    },

    /// What happened in that game? Tell one trial, roll by roll
    #[command(after_help = "Examples:
  tabletune replay bananas/adventure --trial 7
  tabletune replay bananas/challenge --max trouble")]
    Replay {
        /// A scenario file, or a built-in from `tabletune list`
        scenario: PathBuf,
        #[command(flatten)]
        which: WhichTrial,
        #[command(flatten)]
        shared: Shared,
    },

    /// What is there? List the built-in scenarios
    #[command(after_help = "Examples:\n  tabletune list")]
    List,

    /// What does it mean? Show a game's keys, their origins and its metrics
    #[command(after_help = "Examples:\n  tabletune explain bananas\n  tabletune explain bananas/challenge")]
    Explain {
        #[arg(value_name = "GAME[/MODE]")]
        /// A game, or one of its modes
        game: String,
    },

    /// How do I start? Write a scenario with every key explained
    #[command(after_help = "Examples:
  tabletune init bananas/adventure --out tomb.toml
  tabletune init bananas --tables > my-list.toml")]
    Init {
        #[arg(value_name = "GAME[/MODE]")]
        /// A game, or one of its modes
        game: String,
        /// Include the game's tables, ready to edit
        #[arg(long)]
        tables: bool,
        /// Write a new file instead of printing
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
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
    /// The same seed gives the same dice [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<String>,
    /// How many cores to use, which never changes a result [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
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
