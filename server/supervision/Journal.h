// What a new worker must be told to carry on where the last one died.
#pragma once

#include "server/wire/Positions.h"

#include <map>

namespace tlsp {

class Journal {
public:
  /// The id under which the life cycle's requests are replayed. Their answers are not forwarded.
  static constexpr const char *kReplayId = "tensor-lsp/replay";

  /// A message from the client.
  void record(std::string body);
  /// The worker has answered the request with this id, given as JSON text.
  void answered(const std::string &id);

  struct Replay {
    /// Frames that restore the session, and then ask the open requests again.
    std::string toWorker;
    /// Errors for the requests that cannot be asked again, since their document has changed.
    std::string toClient;
  };
  Replay replay();

  /// The client's process, if it named one.
  std::optional<int> clientProcess() const { return process; }

private:
  struct OpenDocument {
    Text text;
    Json version;
  };
  struct Request {
    std::string id, body, uri;
    bool outdated = false;
  };
  void apply(const std::string &method, const Json &params);

  Json initialize, configuration;
  std::string initializeId, shutdownId;
  bool exited = false;
  std::optional<int> process;
  Encoding encoding = Encoding::Utf16;
  std::map<std::string, OpenDocument> documents;
  std::vector<Request> open;
};

} // namespace tlsp
