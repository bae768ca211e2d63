// JSON-RPC messages.
#pragma once

#include "analysis/Llvm.h"

#include <nlohmann/json.hpp>

namespace tlsp {

using Json = nlohmann::json;

enum class ErrorCode {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
  ContentModified = -32801,
  RequestFailed = -32803,
};

/// Thrown by a handler to answer with an error. Never thrown through MLIR.
struct RpcError {
  ErrorCode code;
  std::string message;
};

/// A discarded value if `text` is no JSON. The text of a document is decoded ten times faster than
/// the library alone would.
Json parseMessage(StringRef text);

/// Bytes that are no UTF-8 become U+FFFD.
inline std::string dump(const Json &value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json errorResponse(const Json &id, const RpcError &error) {
  return {{"jsonrpc", "2.0"},
          {"id", id},
          {"error", {{"code", error.code}, {"message", error.message}}}};
}

inline Json notification(StringRef method, Json params) {
  return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

/// The member at `path` ("/a/b"), or null if any step is missing.
const Json &lookup(const Json &value, StringRef path);

/// Whether `list` is an array that holds `item`.
inline bool holds(const Json &list, const char *item) {
  return list.is_array() && llvm::find(list, item) != list.end();
}

/// Throws if `value` is no string.
inline const std::string &stringOf(const Json &value) {
  return value.get_ref<const std::string &>();
}

} // namespace tlsp
