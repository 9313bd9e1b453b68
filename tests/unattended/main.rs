//! Batches that are left alone: stops, limits, reruns, batch jobs, shards and recordings.

mod changes;
#[path = "../runtime/fixtures.rs"]
#[allow(dead_code)]
mod fixtures;
mod harness;
mod job_apis;
mod job_service;
mod jobs;
mod kills;
mod limits;
mod ogx;
mod recordings;
mod reruns;
mod shards;
mod simulation;
mod sources;
mod stops;
#[path = "../support/mod.rs"]
mod support;
mod work_folder;
