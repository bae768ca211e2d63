// A headless editor: it starts the real binary and talks LSP to it.
#pragma once

#include "server/wire/Frames.h"
#include "server/wire/Positions.h"

#include <chrono>
#include <functional>
#include <map>

namespace tlsp::test {

/// Throws, failing the test, if the server dies or stays silent.
class LspClient {
public:
  /// Starts a server and does not initialize it.
  explicit LspClient(const std::vector<std::string> &command);
  /// Starts the binary under test and initializes it as a capable editor, with `patch` merged into
  /// the parameters.
  explicit LspClient(const Json &patch = Json::object(),
                     const std::vector<std::string> &command = {TENSOR_LSP_BINARY});
  ~LspClient();
  LspClient(const LspClient &) = delete;
  LspClient &operator=(const LspClient &) = delete;

  void sendBytes(const std::string &bytes);
  void notify(const std::string &method, const Json &params);
  /// Sends a request and returns its id.
  int post(const std::string &method, const Json &params);
  /// The whole response with this id.
  Json await(const Json &id);
  Json exchange(const std::string &method, const Json &params) {
    return await(post(method, params));
  }
  /// The result; an error throws.
  Json request(const std::string &method, const Json &params);
  /// Ends the server's input and returns its exit status.
  int finish();

  /// Opens a text, and makes it the current one. `‸` marks the cursor.
  void open(const std::string &marked, const std::string &uri = "untitled:test");
  void select(const std::string &other) { uri = other; }
  void edit(Range range, const std::string &with, bool asWholeText = false);
  /// Replaces the first occurrence.
  void replace(const std::string &old, const std::string &with);
  /// Applies a `WorkspaceEdit`, and returns the new text.
  std::string apply(const Json &workspaceEdit);
  /// What a `WorkspaceEdit` would make of the text.
  std::string edited(const Json &workspaceEdit) const;
  std::string text() const { return files.at(uri).text.str().str(); }
  /// The text of an LSP range.
  std::string textOf(const Json &range) const;

  /// The first list for the current version that `accept` agrees to.
  Json diagnostics(const std::function<bool(const Json &)> &accept = nullptr);
  /// The list for the current version once its suggestions are complete.
  Json settledDiagnostics();
  /// "line: message" for each error, counting from 1.
  std::vector<std::string> errors();

  /// A request at the cursor.
  Json at(const std::string &method, const Json &more = Json::object());
  Json actions(const Json &context = Json::object());
  /// The first enabled action of this kind at the cursor, or null.
  Json action(const std::string &kind);
  /// The action's `WorkspaceEdit`, resolved if need be.
  Json resolve(const Json &action);

  /// Milliseconds from the start of the last message sent to the end of the last one received.
  double latency() const {
    return std::chrono::duration<double, std::milli>(received - sent).count();
  }

  Json named() const { return {{"uri", uri}}; }
  Positions positions() const { return {files.at(uri).text, encoding}; }

  Range cursor;
  pid_t pid = 0;
  Json capabilities;

private:
  struct File {
    Text text;
    int version = 0;
    Json published, status;
  };
  void receive();
  std::vector<Edit> editsOf(const Json &workspaceEdit) const;

  int input = -1, output = -1, lastId = 0;
  std::chrono::steady_clock::time_point sent, received;
  Encoding encoding = Encoding::Utf16;
  FrameReader frames;
  std::string uri;
  std::map<std::string, File> files;
  std::multimap<Json, Json> responses;
};

} // namespace tlsp::test
