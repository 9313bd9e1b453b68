//! The exchange and the extractor, against scripted and closure models.

mod batches;
mod blank_cells;
mod blocking;
mod carried_state;
mod ceilings;
mod changing_state;
mod columns;
mod contracts;
mod doubted;
mod doubts;
mod exchange;
mod fallback;
mod fixtures;
mod grounding;
mod journal;
mod lists;
mod long_items;
mod long_lists;
mod long_values;
#[cfg(target_os = "linux")]
mod memory;
mod modes;
mod options;
mod over_http;
mod prompt;
mod quotes;
mod released_journal;
mod remarks;
mod repeated_items;
mod review;
mod run_time_types;
mod skipped_rows;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod telemetry;
