//! `trajc lsp`
//!
//! Each edit is compiled and answered at once. `lint` and the spec's tests may take longer, so
//! `background` runs them, and their findings follow unless the text has changed meanwhile.

mod background;
mod document;
mod problems;
mod rename;
mod requests;
mod server;
mod sources;
mod text;

use std::path::PathBuf;

use gen_lsp_types::{InitializeParams, MarkupKind, WorkspaceFolders};
use lsp_server::Connection;
use serde_json::json;

use self::server::Server;
use super::{Error, Exit};

/// Serve an editor, by the Language Server Protocol on standard input and output.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trajc lsp\n  trajc lsp --tools tools.json --traces logs/")]
pub struct Arguments {
    /// An MCP, OpenAI or Anthropic list of tools, to complete and check names and arguments
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    /// Sample traces, whose tools and arguments are completed
    #[arg(long, value_name = "TRACE", num_args = 1..)]
    traces: Vec<PathBuf>,
    /// Some clients always pass this.
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start().map_err(misunderstood)?;
    let client: InitializeParams = serde_json::from_value(client).map_err(misunderstood)?;
    let ours = json!({
        "serverInfo": {"name": "trajc", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            // A spec is small, so each change brings the whole text.
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "completionProvider": {"triggerCharacters": ["(", ".", "@", "$"]},
            "definitionProvider": true,
            "documentFormattingProvider": true,
            "hoverProvider": true,
            "renameProvider": {"prepareProvider": true},
        },
    });
    connection.initialize_finish(id, ours).map_err(misunderstood)?;
    let was_shut_down = Server::new(connection, &Client::new(client), arguments)?.serve()?;
    threads.join().map_err(misunderstood)?;
    // The protocol asks for status 1 after an exit with no `shutdown`.
    Ok(if was_shut_down { Exit::Success } else { Exit::Failed })
}

/// What matters of the editor.
#[derive(Clone)]
struct Client {
    folders: Vec<PathBuf>,
    shows_markdown: bool,
}

impl Client {
    fn new(client: InitializeParams) -> Self {
        let folders = match client.workspace_folders_initialize_params.workspace_folders {
            Some(WorkspaceFolders::WorkspaceFolderList(folders)) => folders,
            _ => Vec::new(),
        };
        let formats = client.capabilities.text_document.and_then(|it| it.hover?.content_format);
        Self {
            folders: folders.iter().filter_map(|it| it.uri.to_file_path().ok()).collect(),
            shows_markdown: formats.is_some_and(|it| it.contains(&MarkupKind::Markdown)),
        }
    }
}

fn misunderstood(error: impl std::fmt::Display) -> Error {
    let message = format!("cannot talk to the editor: {error}");
    Error::hinted(message, "`trajc lsp` is for an editor to start")
}
