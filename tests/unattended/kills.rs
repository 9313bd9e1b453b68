//! Kills a process around the creation of its jobs.

use std::env;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use llm_extract::providers::{HttpModel, Provider};
use llm_extract::{Extractor, Mode};

use crate::fixtures::PROSE;
use crate::harness::*;
use crate::job_service::{Item, Service, echo};
use crate::jobs::is_reask;
use crate::support::wire::{KEY, Said};

/// The provider, the base URL and the journal, one to a line.
const SETTINGS: &str = "LLM_EXTRACT_KILLED_JOBS";
const DOCUMENTS: usize = 30;

#[tokio::test]
#[ignore = "run by the test that kills it"]
async fn jobs_to_kill() {
    let Ok(settings) = env::var(SETTINGS) else { return };
    let [provider, url, journal] = settings.lines().collect::<Vec<_>>()[..] else { panic!() };
    let model = HttpModel::builder(provider.parse().unwrap(), "m").base_url(url).api_key(KEY);
    let batch = Extractor::new(model.build().unwrap())
        .mode(Mode::Prompt)
        .batch::<usize>(numbers(DOCUMENTS));
    let batch = batch.provider_batch().poll_interval(Duration::from_millis(40));
    assert_eq!(run(batch, journal.as_ref()).await.values(), up_to(DOCUMENTS));
}

/// The process, and the number of its request at which it dies.
type Victim = Arc<Mutex<Option<(Child, usize)>>>;

// One thread serves the requests in the order of their arrival, so a creation that was sent before a
// kill is done before the next process looks for it.
#[tokio::test]
async fn no_request_is_run_twice_whenever_the_process_is_killed() {
    let (mut random, mut kills) = (fastrand::Rng::with_seed(15), 0);
    for provider in [Provider::OpenAi, Provider::Anthropic, Provider::Gemini].repeat(3) {
        let service = Service::start(provider, |body, _| {
            match document_in(body).ends_with('3') && !is_reask(body) {
                true => Item::Says(Said::text(PROSE)),
                false => Item::Says(echo(body)),
            }
        });
        let ((_folder, path), victim) = (journal(), Victim::default());
        let (shared, mut dice) = (victim.clone(), random.fork());
        // It dies before the request arrives, or while that is worked on, or just after the response.
        service.state().before = Box::new(move |_| {
            let mut victim = shared.lock().unwrap();
            let Some((child, requests_left)) = victim.as_mut().filter(|(_, left)| *left > 0) else {
                return true;
            };
            *requests_left -= 1;
            match (*requests_left, dice.u8(..3)) {
                (1.., _) => true,
                (0, moment @ (0 | 1)) => child.kill().is_ok() && moment == 1,
                (0, _) => {
                    let (victim, id, delay) = (shared.clone(), child.id(), dice.u64(..8_000));
                    std::thread::spawn(move || {
                        std::thread::sleep(Duration::from_micros(delay));
                        let mut victim = victim.lock().unwrap();
                        victim
                            .iter_mut()
                            .filter(|(child, _)| child.id() == id)
                            .for_each(|(child, _)| _ = child.kill());
                    });
                    true
                }
            }
        });
        for life in 0.. {
            let child = Command::new(env::current_exe().unwrap())
                .args(["--exact", "kills::jobs_to_kill", "--ignored"])
                .env(SETTINGS, format!("{provider}\n{}\n{}", service.server.url, path.display()))
                .stdout(Stdio::null())
                .spawn();
            *victim.lock().unwrap() = Some((child.unwrap(), random.usize(1..4 + life)));
            let status = loop {
                tokio::time::sleep(Duration::from_millis(5)).await;
                if let Some(status) = victim.lock().unwrap().as_mut().unwrap().0.try_wait().unwrap()
                {
                    break status;
                }
            };
            if status.success() {
                break;
            }
            assert!(life < 40, "it never finishes: {status}");
            kills += 1;
        }
        assert_eq!(
            (service.sizes(), service.most_runs(), lines(&path)),
            (vec![DOCUMENTS, 3], 1, DOCUMENTS),
            "{provider}"
        );
    }
    println!("{kills} kills");
    assert!(kills >= 18, "only {kills} kills came in time");
}
