#include "server/lsp/Target.h"

#include "rewrites/Fixer.h"

namespace tlsp {

Target Target::parse(const Request &request, const Json &json) {
  if (json.at("version") != request.file.version)
    throw RpcError{ErrorCode::ContentModified,
                   "the text has changed since this rewrite was offered"};
  Target target;
  for (const Json &id : json.at("rules")) {
    const Rule *rule = findRule(stringOf(id));
    if (!rule)
      throw RpcError{ErrorCode::InvalidParams, describeUnknownRule(stringOf(id))};
    for (const Rule *other : target.rules)
      if (undoEachOther(*rule, *other))
        throw RpcError{ErrorCode::RequestFailed,
                       ("`" + other->id + "` and `" + rule->id + "` undo each other").str()};
    target.rules.push_back(rule);
  }
  if (json.contains("position"))
    target.position = request.positions.offset(json["position"]);
  if (json.contains("range"))
    target.range = request.positions.range(json["range"]);
  if (target.position && target.rules.size() != 1)
    throw RpcError{ErrorCode::InvalidParams, "one step takes one rule"};
  return target;
}

Json Target::json(const Request &request) const {
  Json json{{"uri", request.file.uri}, {"version", request.file.version}, {"rules", Json::array()}};
  for (const Rule *rule : rules)
    json["rules"].push_back(rule->id);
  if (position)
    json["position"] = request.positions.json(*position);
  if (range)
    json["range"] = request.positions.json(*range);
  return json;
}

std::vector<Edit> Target::edits(const Request &request, Gating gating) const {
  if (!position) {
    Document scratch(request.document.reader(), request.text());
    return fix(request.engine, scratch, rules, range.value_or(scratch.range()), gating).edits;
  }
  if (gating != Gating::None)
    request.file.forgetStatements();
  llvm::Expected<std::vector<Edit>> edits =
      request.engine.edits(request.document, *rules[0], statement(request), gating);
  if (!edits)
    throw RpcError{ErrorCode::RequestFailed, "Not applied: " + llvm::toString(edits.takeError())};
  return std::move(*edits);
}

} // namespace tlsp
