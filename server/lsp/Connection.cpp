#include "server/lsp/Connection.h"

#include "llvm/Support/Errno.h"

#include <poll.h>
#include <unistd.h>

namespace tlsp {
namespace {

constexpr size_t kLongestLogged = 4096;

} // namespace

bool isReadable(int descriptor) {
  pollfd wait{descriptor, POLLIN, 0};
  return llvm::sys::RetryAfterSignal(-1, poll, &wait, 1, 0) > 0;
}

void Connection::receive(int milliseconds, ArrayRef<int> others) {
  SmallVector<pollfd> waits{{input, POLLIN, 0}};
  for (int other : others)
    waits.push_back({other, POLLIN, 0});
  if (closed ||
      llvm::sys::RetryAfterSignal(-1, poll, waits.data(), waits.size(), milliseconds) <= 0 ||
      !waits[0].revents)
    return;
  char buffer[1 << 16];
  ssize_t size = 0;
  do {
    size = llvm::sys::RetryAfterSignal(-1, read, input, &buffer[0], sizeof buffer);
    closed = size <= 0;
    frames.feed({buffer, size_t(std::max<ssize_t>(size, 0))});
    while (std::optional<Frame> frame = frames.take())
      accept(std::move(*frame));
  } while (size == sizeof buffer && queue.empty() && isReadable(input));
}

void Connection::accept(Frame frame) {
  if (options.log == "verbose")
    llvm::errs() << "<-- " << StringRef(frame.body).take_front(kLongestLogged) << "\n";
  Json message = parseMessage(frame.body);
  const Json &id = lookup(message, "/id"), &method = lookup(message, "/method");
  if (message.is_discarded())
    return fail(nullptr, {ErrorCode::ParseError,
                          frame.error.empty() ? "the message is not valid JSON" : frame.error});
  if (method.is_null() && message.is_object() &&
      (message.contains("result") || message.contains("error")))
    return;
  if (!method.is_string() || id.is_structured() || id.is_boolean())
    return fail(id,
                {ErrorCode::InvalidRequest,
                 "expected an object with a `method`, and an `id` that is a number or a string"});
  if (options.log == "info")
    llvm::errs() << "<-- " << stringOf(method) << (id.is_null() ? "" : "(" + dump(id) + ")")
                 << "\n";

  if (method == "$/cancelRequest") {
    const Json &cancelled = lookup(message, "/params/id");
    auto waiting =
        llvm::find_if(queue, [&](const Json &other) { return lookup(other, "/id") == cancelled; });
    if (!cancelled.is_null() && waiting != queue.end()) {
      queue.erase(waiting);
      return fail(cancelled, {ErrorCode::RequestCancelled, "cancelled"});
    }
  }
  queue.push_back(std::move(message));
}

void Connection::send(const Json &id, ArrayRef<StringRef> parts) {
  std::string body = llvm::join(parts, "");
  if (options.pretty)
    body = dump(Json::parse(body), 2);
  if (options.log == "verbose")
    llvm::errs() << "--> " << StringRef(body).take_front(kLongestLogged) << "\n";
  writeAll(output, {frameHeader(body.size(), id.is_null() ? "" : dump(id)), body});
}

void Connection::reply(const Json &id, StringRef resultJson) {
  send(id, {"{\"jsonrpc\":\"2.0\",\"id\":", dump(id), ",\"result\":", resultJson, "}"});
}

void Connection::fail(const Json &id, const RpcError &error) {
  send(id, {dump(errorResponse(id, error))});
}

void Connection::notify(StringRef method, StringRef paramsJson) {
  send(nullptr, {"{\"jsonrpc\":\"2.0\",\"method\":\"", method, "\",\"params\":", paramsJson, "}"});
}

} // namespace tlsp
