//! What a trace store states of a span: its role, its input and output, and its usage.

use super::attributes::Attributes;
use super::payload::unquoted;
use crate::json::{Json, Node};
use crate::number::Number;
use crate::trace::spelling;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Tool,
    Model,
    Agent,
    /// One agent passes the conversation to another.
    Handoff,
    /// It grades the run.
    Scorer,
    /// A chain, a retriever, a guardrail or the like.
    Other,
}

impl Role {
    /// The stores share most of their words. `None` for one that says nothing, such as `span`.
    pub fn named(word: &str) -> Option<Self> {
        Some(match &*word.to_ascii_lowercase() {
            "tool" => Self::Tool,
            "llm" | "chat_model" | "generation" => Self::Model,
            "agent" => Self::Agent,
            "handoff" => Self::Handoff,
            "score" | "scorer" => Self::Scorer,
            "chain" | "retriever" | "embedding" | "prompt" | "parser" | "reranker"
            | "guardrail" | "evaluator" | "memory" => Self::Other,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub struct Stated<'a> {
    pub role: Option<Role>,
    pub input: Option<Json<'a>>,
    pub output: Option<Json<'a>>,
    pub call_id: Option<String>,
    pub agent: Option<Json<'a>>,
    pub model: Option<Json<'a>>,
    pub tokens: Option<Number>,
    pub cost: Option<Number>,
}

impl<'a> Stated<'a> {
    /// From the attributes that the SDKs of Langfuse, MLflow, LangSmith and Braintrust set.
    pub fn in_attributes(attributes: &Attributes<'_, 'a>) -> Self {
        const STORES: &[&str] = &["langfuse.", "mlflow.", "langsmith.", "braintrust."];
        if !attributes.keys().any(|key| STORES.iter().any(|store| key.starts_with(store))) {
            return Self::default();
        }
        let inside = |keys: &[&str], read: fn(Node) -> Option<Number>| {
            read(attributes.json(keys)?.parse_through_string().root())
        };
        let in_braintrust = || {
            let stated = attributes.json(&["braintrust.span_attributes"])?;
            Some(stated.parse_through_string().root().str("type")?.into_owned())
        };
        let in_mlflow =
            || langchain_agent(attributes.json(&["metadata"])?.parse_through_string().root());
        let kind = attributes.text(&[
            "langfuse.observation.type",
            "mlflow.spanType",
            "langsmith.span.kind",
            "braintrust.span_attributes.type",
        ]);
        Self {
            role: kind.or_else(in_braintrust).and_then(|kind| Role::named(&kind)),
            input: attributes.json(&[
                "langfuse.observation.input",
                "mlflow.spanInputs",
                "braintrust.input_json",
                "braintrust.input",
                "gen_ai.prompt",
            ]),
            output: attributes.json(&[
                "langfuse.observation.output",
                "mlflow.spanOutputs",
                "braintrust.output_json",
                "braintrust.output",
                "gen_ai.completion",
            ]),
            call_id: None,
            agent: attributes
                .json(&[
                    "langfuse.observation.metadata.lc_agent_name",
                    "langsmith.metadata.lc_agent_name",
                ])
                .map(unquoted)
                .or_else(in_mlflow),
            model: attributes.json(&["langfuse.observation.model.name", "mlflow.llm.model"]),
            tokens: inside(
                &["langfuse.observation.usage_details", "mlflow.chat.tokenUsage"],
                tokens_in,
            ),
            cost: inside(&["langfuse.observation.cost_details", "mlflow.llm.cost"], |costs| {
                let parts = || Number::total(costs.members().filter_map(amount));
                costs.first_of(&["total", "total_cost"]).map_or_else(parts, amount)
            }),
        }
    }

    pub fn update(&mut self, later: Self) {
        *self = Self {
            role: later.role.or(self.role),
            input: later.input.or(self.input.take()),
            output: later.output.or(self.output.take()),
            call_id: later.call_id.or(self.call_id.take()),
            agent: later.agent.or(self.agent.take()),
            model: later.model.or(self.model.take()),
            tokens: later.tokens.or(self.tokens.take()),
            cost: later.cost.or(self.cost.take()),
        };
    }

    /// Where a store has counted no tokens, the model's response may have them.
    pub fn count_tokens(&mut self) {
        let (Some(Role::Model), None, Some(output)) = (self.role, &self.tokens, &self.output)
        else {
            return;
        };
        let document = output.parse_through_string();
        let (output, first) = (document.root(), |list| Node::items(list).next());
        let message = || first(first(output.get("generations")?)?)?.get("message");
        let usage = (output.first_of(&["usage_metadata", "usage", "usageMetadata"]))
            .or_else(|| output.get("llm_output")?.first_of(&["token_usage", "usage"]))
            .or_else(|| message().map(|it| it.get("kwargs").unwrap_or(it))?.get("usage_metadata"));
        self.tokens = usage.and_then(tokens_in);
    }
}

/// The agent that LangChain names in the metadata of each of its spans.
pub fn langchain_agent(metadata: Node) -> Option<Json<'static>> {
    Some(metadata.get("lc_agent_name")?.json().into_owned())
}

/// A number, or a string that spells one. Stores write 0 for what they have not measured.
pub fn amount(node: Node) -> Option<Number> {
    spelling::float(node).filter(|&amount| amount != 0.0).and_then(|_| Number::parse(&node.text()))
}

/// The total in a `usage` object, unless it is 0.
pub fn tokens_in(usage: Node) -> Option<Number> {
    Number::parse(&spelling::tokens(usage).filter(|&count| count > 0)?.to_string())
}
