// A worker's side of JSON-RPC: a queue of what has come in, and a way to answer.
#pragma once

#include "server/cli/Options.h"
#include "server/wire/Frames.h"
#include "server/wire/Json.h"

namespace tlsp {

class Connection {
public:
  Connection(int input, int output, const Options &options)
      : input(input), output(output), options(options) {}

  /// Reads what has arrived into `queue`, first waiting up to `milliseconds` for that or for one of
  /// `others` to become readable. What is no JSON-RPC message is answered here.
  void receive(int milliseconds, ArrayRef<int> others = {});
  bool isClosed() const { return closed; }

  void reply(const Json &id, StringRef resultJson);
  void fail(const Json &id, const RpcError &error);
  void notify(StringRef method, StringRef paramsJson);

  /// Requests and notifications, the oldest first.
  std::deque<Json> queue;

private:
  void accept(Frame frame);
  void send(const Json &id, ArrayRef<StringRef> parts);

  int input, output;
  const Options &options;
  FrameReader frames;
  bool closed = false;
};

/// Whether `descriptor` can be read without waiting.
bool isReadable(int descriptor);

} // namespace tlsp
