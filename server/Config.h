// `.tensor-lsp.json`: how each rule is reported.
#pragma once

#include "rewrites/Rule.h"
#include "server/wire/Json.h"

namespace tlsp {

struct Config {
  /// The file that governs `path`: the nearest one in its folder or above. Without one, or as far
  /// as it has mistakes, the defaults hold.
  static Config forFile(StringRef path);

  /// Takes the entries of a `rules` object over those that it has. `origin` names it in `mistakes`.
  void override(const Json &rules, StringRef origin);

  Severity severityOf(const Rule &rule) const;
  /// The rules whose findings are shown unasked.
  SmallVector<const Rule *> suggesting() const;
  /// The rules of a plain `fix`.
  SmallVector<const Rule *> fixing() const;

  bool operator==(const Config &) const = default;

  std::map<const Rule *, Severity> severities;
  std::vector<std::string> mistakes;
};

/// "information".
StringRef nameOf(Severity severity);

/// "unknown rule `x`; did you mean...".
std::string describeUnknownRule(StringRef id);

} // namespace tlsp
