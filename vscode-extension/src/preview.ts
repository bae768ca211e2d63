// One side-by-side preview: the two texts, and the verdict on the change between them.
import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { TextDocument, type TextEdit } from "vscode-languageserver-textdocument";
import { previewScheme } from "./documents";
import type { Target } from "./protocol";
import { pending } from "./verdict.mts";

/** A read-only document of the diff. */
interface Side {
  uri: vscode.Uri;
  text: string;
}

export class Preview {
  readonly before: Side;
  readonly after: Side;
  readonly fileName: string;
  /** The first line that changes. */
  readonly line: number;
  /** Stops the run for the verdict once nobody waits for it. */
  readonly cancellation = new vscode.CancellationTokenSource();
  verdict = pending;

  constructor(
    readonly title: string,
    readonly target: Target,
    readonly document: vscode.TextDocument,
    edits: TextEdit[],
  ) {
    this.fileName = path.posix.basename(document.uri.path);
    this.before = this.side(document.getText());
    this.after = this.side(this.textAfter(edits));
    this.line = edits.reduce((line, { range }) => Math.min(line, range.start.line), Infinity);
  }

  textAfter(edits: TextEdit[]): string {
    return TextDocument.applyEdits(TextDocument.create("", "mlir", 0, this.before.text), edits);
  }

  private side(text: string): Side {
    // The suffix gives an untitled file's preview its language. The query keeps VS Code from
    // reusing the text of an earlier preview.
    const name = `/${path.posix.basename(this.fileName, ".mlir")}.mlir`;
    return {
      uri: vscode.Uri.from({ scheme: previewScheme, path: name, query: randomUUID() }),
      text,
    };
  }
}
