// Starts, restarts and stops the server.
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type Executable,
} from "vscode-languageclient/node";
import { resolveMenuAction } from "./apply";
import { served } from "./documents";
import { traceChannel } from "./log";
import { chooseProgram } from "./program.mts";
import { statusNotification, type Status } from "./protocol";
import { messageOf, plain } from "./text.mts";

const settings = () => vscode.workspace.getConfiguration("tensorLsp");

class Client extends LanguageClient {
  /** A failed start gets one message that says what to do, in place of the library's several. */
  override error(message: string, data?: unknown, notify?: boolean | "force"): void {
    const starting = this.state === State.Starting || this.state === State.StartFailed;
    super.error(message, data, starting ? false : notify);
  }
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("tensor-lsp", { log: true });
  private client: Client | undefined;
  /** What the latest restart runs. */
  private program: Executable | undefined;
  /** Restarts queue up here, since a client that is starting cannot be stopped. */
  private settled = Promise.resolve();
  private readonly statuses = new Map<string, Status>();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the state, or the status of a document, has changed. */
  readonly onDidChange = this.changed.event;
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration((event) => this.reconfigure(event)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.followSettings()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.statuses.delete(uri.toString())),
  );

  constructor(private readonly bundled: string) {}

  get state(): State {
    return this.client?.state ?? State.Starting;
  }

  statusOf(document: vscode.TextDocument): Status | undefined {
    return this.statuses.get(document.uri.toString());
  }

  /** The client, once it has started. */
  async connection(): Promise<LanguageClient> {
    await this.settled;
    if (this.client?.isRunning()) return this.client;
    throw new Error('The server is not running. "tensor-lsp: Show Log" tells why.');
  }

  restart(): Promise<void> {
    const program = this.configuredProgram();
    this.program = program;
    this.settled = this.stop().then(() => this.start(program));
    return this.settled;
  }

  async stop(): Promise<void> {
    await this.settled;
    if (!this.client?.isRunning()) return;
    // The client kills a server that does not answer, so a new one can start all the same.
    await this.client.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private configuredProgram(): Executable {
    const command = chooseProgram({
      configured: settings().get("server.path", ""),
      bundled: this.bundled,
      workspaceFolder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
      trusted: vscode.workspace.isTrusted,
    });
    return { command, args: [...settings().get<string[]>("server.arguments", [])] };
  }

  private async followSettings(): Promise<void> {
    if (!isDeepStrictEqual(this.program, this.configuredProgram())) await this.restart();
  }

  private async start(program: Executable): Promise<void> {
    this.log.info(`Starting ${program.command}`);
    this.client = this.createClient(program);
    this.client.onDidChangeState(() => {
      this.statuses.clear();
      this.changed.fire();
    });
    this.client.onNotification(statusNotification, (status) => {
      this.statuses.set(status.uri, status);
      this.changed.fire();
    });
    await this.client.start().catch(() => void explainFailedStart(program.command));
  }

  private createClient(program: Executable): Client {
    const client: Client = new Client("tensorLsp", "tensor-lsp", program, {
      documentSelector: served,
      initializationOptions: () => ({ clientCommands: true, rules: settings().get("rules") }),
      markdown: { isTrusted: { enabledCommands: ["tensorLsp.preview", "tensorLsp.apply"] } },
      middleware: { resolveCodeAction: (action) => resolveMenuAction(client, action) },
      initializationFailedHandler: () => false,
      outputChannel: this.log,
      traceOutputChannel: traceChannel(this.log),
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    });
    return client;
  }

  private async reconfigure(event: vscode.ConfigurationChangeEvent): Promise<void> {
    await this.followSettings();
    if (!event.affectsConfiguration("tensorLsp.rules")) return;
    const client = await this.connection();
    await client.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { tensorLsp: { rules: settings().get("rules") } },
    });
  }
}

async function explainFailedStart(command: string): Promise<void> {
  const choice = await vscode.window.showErrorMessage(
    `Could not start ${plain(command)}. Set tensorLsp.server.path to a tensor-lsp program, ` +
      "or clear it to use the one that comes with the extension.",
    "Open Setting",
    "Show Log",
  );
  if (choice === "Show Log") await vscode.commands.executeCommand("tensorLsp.showLog");
  if (choice === "Open Setting")
    await vscode.commands.executeCommand("workbench.action.openSettings", "tensorLsp.server");
}
