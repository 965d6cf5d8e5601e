//! One module for each format. `registry.rs` lists their entries.

pub mod anthropic;
pub mod atif;
pub mod bedrock;
pub mod braintrust;
pub mod claude;
pub mod codex;
pub mod codex_exec;
mod conversation;
pub mod gemini;
pub mod gemini_cli;
pub mod inspect;
pub mod jaeger;
pub mod journal;
pub mod langchain;
pub mod langfuse;
pub mod langsmith;
pub mod mlflow;
pub mod native;
pub mod openai;
pub mod openai_tracing;
pub mod otel;
pub mod responses;
pub mod tau2_bench;
pub mod tau_bench;
pub mod unsupported;
pub mod vercel;
