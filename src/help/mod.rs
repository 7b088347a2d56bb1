//! The commands that describe a game from its declarations, without playing it: `list`, `explain`, `init` and `schema`.

pub mod reference;
pub mod schema;
pub mod template;
