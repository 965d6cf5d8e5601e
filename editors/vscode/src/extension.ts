// Starts `trajc lsp`, and again when its settings change.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const watcher = workspace.createFileSystemWatcher("**/*.traj");
  // One at a time, so that two quick changes leave one server.
  let restarted = Promise.resolve();
  const restart = (): Promise<void> => {
    restarted = restarted.then(async () => {
      await deactivate();
      const settings = workspace.getConfiguration("trajc");
      const [command, tools] = [settings.get("path", "trajc"), settings.get("tools", "")];
      const traces = settings.get<string[]>("traces", []).map((path) => `--traces=${path}`);
      const args = ["lsp", ...(tools ? [`--tools=${tools}`] : []), ...traces];
      client = new LanguageClient(
        "trajc",
        { command, args },
        { documentSelector: [{ language: "traj" }], synchronize: { fileEvents: watcher } },
      );
      await client.start().catch(() => {
        window.showErrorMessage(
          `\`${command} lsp\` did not start. Install trajc, or set trajc.path.`,
        );
      });
    });
    return restarted;
  };
  context.subscriptions.push(
    watcher,
    commands.registerCommand("trajc.restart", restart),
    workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("trajc") && restart(),
    ),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop().catch(() => {});
  client = undefined;
}
