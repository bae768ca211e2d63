// What the server adds to LSP. docs/protocol.md is the reference.
import { NotificationType, RequestType, RequestType0 } from "vscode-languageclient/node";
import type { Position, Range, TextDocumentIdentifier, TextEdit } from "vscode-languageclient/node";

/** Names a rewrite of one version of a document. */
export interface Target {
  uri: string;
  version: number;
  rules: string[];
  position?: Position;
  range?: Range;
}

export interface Evidence {
  outcome: "agrees" | "differs" | "notRun";
  detail: string;
}

export interface Suggestion {
  rule: string;
  title: string;
  range: Range;
  function: string;
  target: Target;
}

export interface Rule {
  id: string;
  summary: string;
  byDefault: boolean;
  undoes: string[];
}

export interface Status {
  uri: string;
  version: number;
  suggestions: number;
  limited: boolean;
}

export const previewRequest = new RequestType<Target, { title: string; edits: TextEdit[] }, void>(
  "tensorLsp/preview",
);
export const evidenceRequest = new RequestType<Target, Evidence, void>("tensorLsp/evidence");
export const suggestionsRequest = new RequestType<
  { textDocument: TextDocumentIdentifier },
  { version: number; suggestions: Suggestion[] },
  void
>("tensorLsp/suggestions");
export const rulesRequest = new RequestType0<Rule[], void>("tensorLsp/rules");
export const statusNotification = new NotificationType<Status>("tensorLsp/status");

type Conversion = RequestType<{ uri: string }, { output: string }, void>;
export const fromBytecodeRequest: Conversion = new RequestType("mlir/convertFromBytecode");
export const toBytecodeRequest: Conversion = new RequestType("mlir/convertToBytecode");
