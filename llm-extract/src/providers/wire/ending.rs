//! What a stop reason means. One table serves every format, since gateways pass on each other's.

use crate::protocol::{Finish, ModelErrorKind};

pub(crate) enum Ending {
    Finished(Finish),
    /// A reason that is in no table, which may or may not mean that the reply is whole.
    Unlisted(String),
    /// The provider reports the generation as invalid, and advises sending the request again.
    Malformed,
    /// There is no usable answer, for the reason given.
    Failed(ModelErrorKind, String),
}

const STOP: &str =
    "stop end_turn eos eos_token stop_sequence tool_calls tool_use function_call completed";
const CUT_OFF: &str = "length max_tokens max_output_tokens model_length \
    model_context_window_exceeded continuation";
const FILTERED: &str = "content_filter content_filtered refusal guardrail_intervened safety \
    recitation language blocklist prohibited_content spii escalation model_armor \
    pup_limited_disabled image_safety image_prohibited_content image_recitation";
const MALFORMED: &str = "schema_enforcement_failed malformed_function_call malformed_response \
    unexpected_tool_call malformed_model_output malformed_tool_use";
const GIVEN_UP: &str = "error abort aborted cancelled insufficient_system_resource";
const UNFINISHED: &str = "repetition pause_turn other too_many_tool_calls \
    missing_thought_signature no_image image_other failed incomplete queued in_progress";

impl Ending {
    /// `None` for no reason, which some servers write as an empty string.
    pub fn of(reason: Option<&str>) -> Option<Self> {
        let reason = reason.filter(|reason| !reason.is_empty())?;
        let is_in = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(reason));
        Some(if is_in(STOP) {
            Self::Finished(Finish::Stop)
        } else if is_in(CUT_OFF) {
            Self::Finished(Finish::Length)
        } else if is_in(FILTERED) {
            Self::Finished(Finish::Refused)
        } else if is_in(MALFORMED) {
            Self::Malformed
        } else if is_in(GIVEN_UP) {
            let message = format!("the server gave up on the reply, with the reason `{reason}`");
            Self::Failed(ModelErrorKind::Unavailable, message)
        } else if is_in(UNFINISHED) {
            Self::unfinished(reason)
        } else {
            Self::Unlisted(reason.to_owned())
        })
    }

    pub fn unfinished(reason: &str) -> Self {
        Self::Failed(ModelErrorKind::Api, format!("the model stopped with the reason `{reason}`"))
    }
}
