// The real server, except that every rewrite is found to change the results. No rule does that, so
// this is the only way to see how the preview takes it.
import { spawn } from "node:child_process";
import path from "node:path";
import { StreamMessageReader, StreamMessageWriter, Message } from "vscode-jsonrpc/node";
import { root } from "./project.ts";

const server = spawn(path.join(root, "build/tensor-lsp"), { stdio: ["pipe", "pipe", "inherit"] });
server.on("exit", () => process.exit());
const toEditor = new StreamMessageWriter(process.stdout);
const toServer = new StreamMessageWriter(server.stdin);
const result = { outcome: "differs", detail: "element [0, 0] is 1 before and 2 after\n%x = 1" };

new StreamMessageReader(server.stdout).listen((message) => void toEditor.write(message));
new StreamMessageReader(process.stdin).listen((message) => {
  if (Message.isRequest(message) && message.method === "tensorLsp/evidence")
    void toEditor.write({ jsonrpc: "2.0", id: message.id, result } as Message);
  else void toServer.write(message);
});
