#include "server/supervision/Journal.h"

#include "server/wire/Frames.h"

namespace tlsp {
namespace {

void append(std::string &stream, const std::string &body) {
  (stream += frameHeader(body.size())) += body;
}

} // namespace

void Journal::record(std::string body) {
  Json message = parseMessage(body);
  const Json &method = lookup(message, "/method"), &params = lookup(message, "/params"),
             &id = lookup(message, "/id");
  if (!method.is_string())
    return;
  if (!id.is_null()) {
    const Json &uri = lookup(params, "/textDocument/uri");
    open.push_back({dump(id), std::move(body), uri.is_string() ? stringOf(uri) : ""});
    if (method == "shutdown" && !initialize.is_null())
      shutdownId = dump(id);
    if (method != "initialize" || !initialize.is_null() || !params.is_object())
      return;
    initialize = params;
    initializeId = dump(id);
    encoding = negotiateEncoding(params);
    if (const Json &pid = lookup(params, "/processId"); pid.is_number_unsigned())
      process = pid;
    return;
  }
  std::string().swap(body);
  // The worker rejects the same messages, at the same point, and tells the client.
  try {
    apply(method, params);
  } catch (const Json::exception &) {
  } catch (const RpcError &) {
  }
}

void Journal::apply(const std::string &method, const Json &params) {
  exited |= method == "exit";
  if (initialize.is_null())
    return;
  if (method == "workspace/didChangeConfiguration")
    configuration = params;
  if (!StringRef(method).starts_with("textDocument/did") || method == "textDocument/didSave")
    return;
  const Json &named = params.at("textDocument");
  const std::string &uri = stringOf(named.at("uri"));
  for (Request &request : open)
    request.outdated |= request.uri == uri;
  if (method == "textDocument/didOpen") {
    documents.insert_or_assign(
        uri, OpenDocument{Text(stringOf(named.at("text"))), lookup(named, "/version")});
  } else if (method == "textDocument/didClose") {
    documents.erase(uri);
  } else if (auto found = documents.find(uri);
             found != documents.end() && method == "textDocument/didChange") {
    auto &[text, version] = found->second;
    version = lookup(named, "/version");
    for (const Json &change : params.at("contentChanges")) {
      Edit edit = Positions{text, encoding}.edit(change);
      text.replace(edit.range, edit.text);
    }
  }
}

void Journal::answered(const std::string &id) {
  if (auto found = llvm::find_if(open, [&](const Request &request) { return request.id == id; });
      found != open.end())
    open.erase(found);
}

Journal::Replay Journal::replay() {
  Replay replay;
  auto isOpen = [&](const std::string &id) {
    return llvm::any_of(open, [&](auto &request) { return request.id == id; });
  };
  auto request = [&](StringRef method, Json params, const Json &id) {
    Json message = notification(method, std::move(params));
    message["id"] = id;
    append(replay.toWorker, dump(message));
  };
  if (!initialize.is_null())
    request("initialize", initialize,
            isOpen(initializeId) ? Json::parse(initializeId) : Json(kReplayId));
  if (!configuration.is_null())
    append(replay.toWorker, dump(notification("workspace/didChangeConfiguration", configuration)));
  for (auto &[uri, document] : documents)
    append(replay.toWorker,
           dump(notification(
               "textDocument/didOpen",
               {{"textDocument",
                 {{"uri", uri}, {"version", document.version}, {"text", document.text.str()}}}})));
  std::erase_if(open, [&](const Request &each) {
    if (each.outdated)
      append(replay.toClient,
             dump(errorResponse(Json::parse(each.id),
                                {ErrorCode::ContentModified, "the document has changed"})));
    else if (each.id != initializeId)
      append(replay.toWorker, each.body);
    return each.outdated;
  });
  if (!shutdownId.empty() && !isOpen(shutdownId))
    request("shutdown", nullptr, kReplayId);
  if (exited)
    append(replay.toWorker, dump(notification("exit", nullptr)));
  return replay;
}

} // namespace tlsp
