//! Stepping down to a weaker mode.

use llm_extract::Mode::{Json, Native, Prompt, Tool};
use llm_extract::ModelErrorKind::{Api, SchemaRefused};
use llm_extract::providers::Scripted;
use llm_extract::{Dialect, Extractor, LlmOutput, Mode, ModelInfo};

use crate::fixtures::*;

fn scripted(modes: &[Mode], refusals: usize) -> Scripted {
    let mut info = ModelInfo::new("acme", "small");
    (info.modes, info.dialect) = (modes.to_vec(), Dialect::Anthropic);
    let model = Scripted::default().with_info(info);
    (0..refusals).fold(model, |model, _| model.then_fail(error(SchemaRefused)))
}

fn modes(model: &Scripted) -> Vec<Mode> {
    model.requests().iter().map(|request| request.mode).collect()
}

#[tokio::test]
async fn a_refused_mode_steps_down_at_no_cost_in_calls_or_allowance() {
    let all = &[Native, Tool, Json, Prompt][..];
    for (name, has, asked, sent, steps) in [
        ("past the tool", all, Native, &[Native, Json][..], 1),
        ("from the tool", all, Tool, &[Tool, Json], 1),
        ("twice", all, Native, &[Native, Json, Prompt], 2),
        ("with no JSON mode", &[Native, Prompt], Native, &[Native, Prompt], 1),
        ("from a mode that the model lacks", &[Json, Prompt], Native, &[Json], 1),
    ] {
        let model = scripted(has, sent.len() - 1).then(stop(GOOD));
        let extractor = Extractor::new(model.clone()).mode(asked).total_allowance(0);
        let ledger = extractor.extract::<Order>(TEXT).await.unwrap().ledger;
        assert_eq!(modes(&model), sent, "{name}");
        assert_eq!((ledger.calls(), ledger.requests()), (1, sent.len()), "{name}");
        assert_eq!((ledger.step_downs().len(), ledger.step_downs()[0].from), (steps, asked));
    }
}

#[tokio::test]
async fn a_step_down_is_remembered_for_that_type_by_every_clone() {
    let model = scripted(&[Native, Json], 1).then(stop(GOOD)).then(stop(GOOD)).then(stop("[]"));
    let extractor = Extractor::new(model.clone());
    extractor.clone().caller("other").extract::<Order>(TEXT).await.unwrap();
    let again = extractor.extract::<Order>(TEXT).await.unwrap();
    extractor.extract::<Vec<u8>>(TEXT).await.unwrap();
    assert_eq!(modes(&model), [Native, Json, Json, Native]);
    assert_eq!(again.ledger.step_downs().len(), 1);
}

#[tokio::test]
async fn a_step_down_that_did_not_help_is_forgotten() {
    let model = scripted(&[Native, Json], 1).then_fail(error(Api)).then(stop(GOOD));
    let extractor = Extractor::new(model.clone());
    extractor.extract::<Order>(TEXT).await.unwrap_err();
    extractor.extract::<Order>(TEXT).await.unwrap();
    assert_eq!(modes(&model), [Native, Json, Native]);
}

#[tokio::test]
async fn a_step_down_keeps_the_repair_turns() {
    let model = scripted(&[Native], 0).then(stop(MISMATCH)).then_fail(error(SchemaRefused));
    Extractor::new(model.clone().then(stop(GOOD))).extract::<Order>(TEXT).await.unwrap();
    let requests = model.requests();
    assert_eq!((requests[2].mode, &requests[2].messages), (Prompt, &requests[1].messages));
}

#[tokio::test]
async fn a_forbidden_step_down_is_an_invalid_request() {
    let model = scripted(&[Native, Json], 1);
    let extractor = Extractor::new(model.clone()).step_down(false);
    let failure = extractor.extract::<Order>(TEXT).await.unwrap_err();
    assert_eq!((failure.code(), modes(&model)), ("invalid_request", vec![Native]));
    assert!(failure.to_string().contains("the provider's words"), "{failure}");
}

#[tokio::test]
async fn a_type_that_does_not_fit_the_dialect_is_never_sent_as_a_schema() {
    #[derive(Debug, LlmOutput)]
    struct Tree {
        children: Vec<Tree>,
    }
    let model = scripted(&[Native, Prompt], 0).then(stop(r#"{"children": []}"#));
    let extractor = Extractor::new(model.clone());
    let forbidden = extractor.extract::<Tree>(TEXT).step_down(false).await;
    assert_eq!(summary(&forbidden), ("invalid_request", 0));
    assert!(extractor.extract::<Tree>(TEXT).await.unwrap().value.children.is_empty());
    assert_eq!(modes(&model), [Prompt]);
}
