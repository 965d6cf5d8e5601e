//! The loop: keeps the open files, and tells the editor what is wrong with them.

use std::collections::HashMap;

use crossbeam_channel::{Receiver, Sender, select};
use gen_lsp_types::{
    self as lsp, LspNotificationMethod as Method, MessageType, PublishDiagnosticsNotification,
    PublishDiagnosticsParams, ShowMessageNotification, ShowMessageParams,
    TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as WholeText, Uri,
};
use lsp_server::{Connection, Message, Notification};
use serde_json::from_value;
use trajc::{Inventory, ToolList};

use super::background::{self, Done, Findings, Job};
use super::document::Document;
use super::problems::Problem;
use super::sources::{Open, Source, identity};
use super::text::Text;
use super::{Arguments, Client, Error, misunderstood};

/// An open file, as it was last read.
pub struct Checked {
    pub document: Document,
    pub problems: Vec<Problem>,
    revision: u64,
}

pub struct Server {
    pub client: Client,
    pub open: Open,
    /// By the address that the editor uses.
    pub checked: HashMap<Uri, Checked>,
    pub tools: Option<ToolList>,
    pub traces: Option<Inventory>,
    versions: HashMap<Uri, i32>,
    revisions: u64,
    connection: Connection,
    jobs: Sender<Job>,
    results: Receiver<Done>,
}

impl Server {
    pub fn new(connection: Connection, client: &Client, given: &Arguments) -> Result<Self, Error> {
        let tools = given.tools.as_ref().map(ToolList::from_file).transpose();
        let tools = tools.inspect_err(|error| warn(&connection, error)).unwrap_or_default();
        let (jobs, results) = background::start(tools.clone(), &given.traces)
            .map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        let (client, (open, checked, versions, revisions, traces)) =
            (client.clone(), Default::default());
        Ok(Self {
            client,
            open,
            checked,
            tools,
            traces,
            versions,
            revisions,
            connection,
            jobs,
            results,
        })
    }

    /// Returns whether the editor asked for the end.
    pub fn serve(mut self) -> Result<bool, Error> {
        loop {
            select! {
                recv(self.connection.receiver) -> message => match message {
                    Ok(Message::Request(request)) => {
                        if self.connection.handle_shutdown(&request).map_err(misunderstood)? {
                            return Ok(true);
                        }
                        send(&self.connection, self.answer(request));
                    }
                    Ok(Message::Notification(notification)) => {
                        self.hear(notification).unwrap_or_else(|error| warn(&self.connection, &error));
                    }
                    Ok(Message::Response(_)) => {}
                    Err(_) => return Ok(false),
                },
                recv(self.results) -> done => match done.map_err(|_| Error::new("`lint` has stopped"))? {
                    Done::Findings(findings) => self.add(findings),
                    Done::Traces(Ok(traces)) => self.traces = Some(*traces),
                    Done::Traces(Err(error)) => warn(&self.connection, &error),
                },
            }
        }
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match Method::from(&*method) {
            Method::TextDocumentDidOpen => {
                let file = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                self.set(file.uri, file.version, file.text);
            }
            Method::TextDocumentDidChange => {
                let mut change: lsp::DidChangeTextDocumentParams = from_value(params)?;
                let Some(WholeText(whole)) = change.content_changes.pop() else {
                    return Err(serde::de::Error::custom("a change must have the whole text"));
                };
                let file = change.text_document;
                self.set(file.text_document_identifier.uri, file.version, whole.text);
            }
            Method::TextDocumentDidClose => {
                let uri = from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.open.retain(|_, source| source.uri != uri);
                self.checked.remove(&uri);
                self.versions.remove(&uri);
                self.publish(&uri);
                self.check_all(|document| document.sources.has(&identity(&uri)));
            }
            // A file that was missing may be there now.
            Method::TextDocumentDidSave | Method::WorkspaceDidChangeWatchedFiles => {
                self.check_all(|_| true);
            }
            _ => {}
        }
        Ok(())
    }

    fn set(&mut self, uri: Uri, version: i32, text: String) {
        let (file, source) = (identity(&uri), Source { uri: uri.clone(), text: Text::new(text) });
        self.open.insert(file.clone(), source.clone());
        self.versions.insert(uri.clone(), version);
        self.check(&source);
        self.check_all(|document| document.source.uri != uri && document.sources.has(&file));
    }

    fn check_all(&mut self, is_outdated: impl Fn(&Document) -> bool) {
        let documents = self.checked.values().map(|it| &it.document).filter(|it| is_outdated(it));
        for source in Vec::from_iter(documents.map(|document| document.source.clone())) {
            self.check(&source);
        }
    }

    fn check(&mut self, source: &Source) {
        self.revisions += 1;
        let (uri, revision) = (source.uri.clone(), self.revisions);
        let document = Document::read(source, &self.open);
        let diagnostics = match document.compile(&self.open) {
            Ok(spec) => {
                let warnings = spec.warnings();
                drop(self.jobs.send(Job { file: uri.clone(), revision, spec }));
                warnings
            }
            Err(error) => [error.diagnostics(), error.warnings()].concat(),
        };
        let problems = diagnostics.iter().map(|it| Problem::of_diagnostic(it, &document)).collect();
        self.checked.insert(uri.clone(), Checked { document, problems, revision });
        self.publish(&uri);
    }

    fn add(&mut self, Findings { file, revision, diagnostics, failed_tests }: Findings) {
        let current = self.checked.get_mut(&file).filter(|it| it.revision == revision);
        let Some(Checked { document, problems, .. }) = current else { return };
        problems.extend(diagnostics.iter().map(|it| Problem::of_diagnostic(it, document)));
        problems.extend(failed_tests.iter().map(|it| Problem::of_failed_test(it, document)));
        self.publish(&file);
    }

    fn publish(&self, uri: &Uri) {
        let problems = self.checked.get(uri).into_iter().flat_map(|it| &it.problems);
        let diagnostics = problems.map(|problem| problem.diagnostic.clone()).collect();
        let (uri, version) = (uri.clone(), self.versions.get(uri).copied());
        let params = PublishDiagnosticsParams { uri, version, diagnostics };
        notify::<PublishDiagnosticsNotification>(&self.connection, params);
    }
}

/// If the editor has gone, the loop is about to find that out.
fn send(connection: &Connection, message: impl Into<Message>) {
    drop(connection.sender.send(message.into()));
}

fn notify<N: lsp::Notification>(connection: &Connection, params: N::Params) {
    send(connection, Notification::new(N::METHOD.to_string(), params));
}

fn warn(connection: &Connection, error: &dyn std::error::Error) {
    let message = format!("trajc: {}", trajc::printable(&error.to_string()));
    let params = ShowMessageParams { kind: MessageType::Warning, message };
    notify::<ShowMessageNotification>(connection, params);
}
