#include "tests/support/LspClient.h"

#include "tests/support/Rewriting.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tlsp::test {
namespace {

/// Only there so that a broken server fails the test instead of hanging it.
constexpr int kPatienceMilliseconds = 60'000;
constexpr int kFullSync = 1;

const Json kCapableEditor = Json::parse(R"({
  "capabilities": {
    "workspace": {"workspaceEdit": {"documentChanges": true}},
    "textDocument": {
      "hover": {"contentFormat": ["markdown"]},
      "completion": {"completionItem": {"snippetSupport": true}},
      "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
      "codeAction": {"disabledSupport": true, "resolveSupport": {"properties": ["edit"]}}
    }
  },
  "initializationOptions": {"clientCommands": true}
})");

} // namespace

LspClient::LspClient(const std::vector<std::string> &command) {
  std::signal(SIGPIPE, SIG_IGN);
  int down[2], up[2];
  if (pipe2(down, O_CLOEXEC) != 0 || pipe2(up, O_CLOEXEC) != 0)
    throw std::runtime_error("no pipes");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, down[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, up[1], STDOUT_FILENO);
  std::vector<char *> arguments;
  for (const std::string &word : command)
    arguments.push_back(const_cast<char *>(word.c_str()));
  arguments.push_back(nullptr);
  if (posix_spawn(&pid, arguments[0], &actions, nullptr, arguments.data(), environ) != 0)
    throw std::runtime_error("cannot start " + command[0]);
  posix_spawn_file_actions_destroy(&actions);
  close(down[0]);
  close(up[1]);
  input = down[1];
  output = up[0];
}

LspClient::LspClient(const Json &patch, const std::vector<std::string> &command)
    : LspClient(command) {
  Json params = kCapableEditor;
  params.merge_patch(patch);
  capabilities = request("initialize", params)["capabilities"];
  encoding =
      lookup(capabilities, "/positionEncoding") == "utf-8" ? Encoding::Utf8 : Encoding::Utf16;
  notify("initialized", Json::object());
}

LspClient::~LspClient() {
  if (pid) {
    kill(pid, SIGKILL);
    finish();
  }
  close(output);
}

int LspClient::finish() {
  close(input);
  int status = 0;
  waitpid(std::exchange(pid, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void LspClient::sendBytes(const std::string &bytes) {
  sent = std::chrono::steady_clock::now();
  if (!writeAll(input, {bytes}))
    throw std::runtime_error("the server has gone");
}

void LspClient::notify(const std::string &method, const Json &params) {
  std::string body = dump(notification(method, params));
  sendBytes(frameHeader(body.size()) + body);
}

int LspClient::post(const std::string &method, const Json &params) {
  Json message = notification(method, params);
  message["id"] = ++lastId;
  std::string body = dump(message);
  sendBytes(frameHeader(body.size()) + body);
  return lastId;
}

void LspClient::receive() {
  std::optional<Frame> frame;
  while (!(frame = frames.take())) {
    pollfd wait{output, POLLIN, 0};
    char buffer[1 << 16];
    ssize_t size =
        poll(&wait, 1, kPatienceMilliseconds) > 0 ? read(output, buffer, sizeof buffer) : 0;
    if (size <= 0)
      throw std::runtime_error("the server has gone, or does not answer");
    frames.feed({buffer, size_t(size)});
  }
  received = std::chrono::steady_clock::now();
  Json message = Json::parse(frame->body);
  if (!message.contains("method")) {
    responses.emplace(message.at("id"), message);
    return;
  }
  File &file = files[message["params"].at("uri")];
  (message["method"] == "tensorLsp/status" ? file.status : file.published) = message["params"];
}

Json LspClient::await(const Json &id) {
  while (!responses.contains(id))
    receive();
  return responses.extract(responses.lower_bound(id)).mapped();
}

Json LspClient::request(const std::string &method, const Json &params) {
  Json response = exchange(method, params);
  if (response.contains("error"))
    throw std::runtime_error(method + ": " + stringOf(response["error"]["message"]));
  return response.at("result");
}

void LspClient::open(const std::string &marked, const std::string &name) {
  File &file = files[uri = name];
  std::string plain = unmarked(marked);
  Offset at = plain == marked ? 0 : marked.find("‸");
  cursor = {at, at};
  file.text.assign(plain);
  notify("textDocument/didOpen",
         {{"textDocument",
           {{"uri", uri}, {"languageId", "mlir"}, {"version", ++file.version}, {"text", plain}}}});
}

void LspClient::edit(Range range, const std::string &with, bool asWholeText) {
  File &file = files.at(uri);
  Json change{{"range", positions().json(range)}, {"text", with}};
  file.text.replace(range, with);
  if (asWholeText || lookup(capabilities, "/textDocumentSync/change") == kFullSync)
    change = {{"text", text()}};
  cursor = Shift{range, Offset(with.size())}(cursor);
  notify("textDocument/didChange", {{"textDocument", {{"uri", uri}, {"version", ++file.version}}},
                                    {"contentChanges", Json::array({change})}});
}

void LspClient::replace(const std::string &old, const std::string &with) {
  size_t at = text().find(old);
  if (at == std::string::npos)
    throw std::runtime_error("the text has no " + old);
  edit({Offset(at), Offset(at + old.size())}, with);
}

std::vector<Edit> LspClient::editsOf(const Json &workspaceEdit) const {
  std::vector<Edit> edits;
  for (const Json &each : workspaceEdit.contains("changes")
                              ? workspaceEdit["changes"].at(uri)
                              : workspaceEdit.at("documentChanges").at(0).at("edits"))
    edits.push_back({positions().range(each.at("range")), each.at("newText")});
  for (size_t sorted = 1; sorted < edits.size(); ++sorted)
    for (size_t at = sorted; at && edits[at].range < edits[at - 1].range; --at)
      std::swap(edits[at], edits[at - 1]);
  return edits;
}

std::string LspClient::edited(const Json &workspaceEdit) const {
  return applyEdits(text(), editsOf(workspaceEdit));
}

std::string LspClient::apply(const Json &workspaceEdit) {
  std::vector<Edit> edits = editsOf(workspaceEdit);
  for (const Edit &each : llvm::reverse(edits))
    edit(each.range, each.text);
  return text();
}

std::string LspClient::textOf(const Json &range) const {
  return slice(positions().text.str(), positions().range(range)).str();
}

Json LspClient::diagnostics(const std::function<bool(const Json &)> &accept) {
  const File &file = files.at(uri);
  while (lookup(file.published, "/version") != file.version ||
         (accept && !accept(file.published["diagnostics"])))
    receive();
  return file.published["diagnostics"];
}

Json LspClient::settledDiagnostics() {
  while (lookup(files.at(uri).status, "/version") != files.at(uri).version)
    receive();
  return diagnostics();
}

std::vector<std::string> LspClient::errors() {
  std::vector<std::string> found;
  for (const Json &each : diagnostics())
    if (each["severity"] == 1)
      found.push_back(std::to_string(each["range"]["start"]["line"].get<int>() + 1) + ": " +
                      stringOf(each["message"]));
  return found;
}

Json LspClient::at(const std::string &method, const Json &more) {
  Json params{{"textDocument", named()}, {"position", positions().json(cursor.begin)}};
  params.update(more);
  return request("textDocument/" + method, params);
}

Json LspClient::actions(const Json &context) {
  return at("codeAction", {{"range", positions().json(cursor)}, {"context", context}});
}

Json LspClient::action(const std::string &kind) {
  for (const Json &each : actions())
    if (each["kind"] == kind && !each.contains("disabled"))
      return each;
  return nullptr;
}

Json LspClient::resolve(const Json &action) {
  return (action.contains("edit") ? action : request("codeAction/resolve", action)).at("edit");
}

} // namespace tlsp::test
