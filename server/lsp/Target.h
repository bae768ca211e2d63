// A rewrite of one version of a document, in the form that travels to the client and back.
#pragma once

#include "server/lsp/Features.h"

namespace tlsp {

struct Target {
  SmallVector<const Rule *> rules;
  /// For one step, where the op's name starts. Otherwise the rules are applied all over `range`.
  std::optional<Offset> position = {};
  std::optional<Range> range = {};

  /// Throws if the document has changed since.
  static Target parse(const Request &request, const Json &json);
  Json json(const Request &request) const;

  /// For one step.
  Statement &statement(const Request &request) const {
    return request.tree().statementAt(*position);
  }
  /// Throws if the rewrite is refused.
  std::vector<Edit> edits(const Request &request, Gating gating) const;
};

} // namespace tlsp
