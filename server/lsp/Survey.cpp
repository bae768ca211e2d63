#include "server/lsp/Survey.h"

namespace tlsp {
namespace {

constexpr size_t kMostPublished = 250;
/// How far from the focus, in bytes, suggestions are looked for.
constexpr Offset kReach = 1 << 20;
constexpr size_t kStatementsAtOnce = 4;

} // namespace

Survey::Survey(Document &document, ArrayRef<const Rule *> rules)
    : document(&document), rules(rules), seen(document.range()) {
  document.tree().forEachStatement(seen,
                                   [&](Statement &statement) { statements.push_back(&statement); });
}

Survey::Survey(Document &document, ArrayRef<const Rule *> rules, Offset focus)
    : document(&document), rules(rules), limit(kMostPublished),
      seen{focus - std::min(focus, kReach), std::min(focus + kReach, document.range().end)} {
  std::vector<Statement *> above, below;
  document.tree().forEachStatement(seen, [&](Statement &statement) {
    (statement.begin() < focus ? above : below).push_back(&statement);
  });
  auto distance = [&](Statement *statement) {
    return std::abs(int64_t(statement->begin()) - focus);
  };
  std::merge(above.rbegin(), above.rend(), below.begin(), below.end(),
             std::back_inserter(statements),
             [&](Statement *a, Statement *b) { return distance(a) < distance(b); });
}

bool Survey::advance(Engine &engine) {
  for (size_t count = 0; count < kStatementsAtOnce && !isDone(); ++count) {
    Statement &statement = *statements[next++];
    for (const Rule *rule : rules)
      if (Finding finding = engine.find(*document, *rule, statement);
          finding.applies() || finding.fatal)
        found.push_back({std::move(finding), statement.header()});
  }
  if (!isDone())
    return true;
  if (next < statements.size()) {
    auto [first, last] =
        std::minmax_element(statements.begin(), statements.begin() + next,
                            [](Statement *a, Statement *b) { return a->begin() < b->begin(); });
    seen = {(*first)->begin(), (*last)->header().end};
  }
  llvm::sort(found, [](const Suggestion &a, const Suggestion &b) {
    return std::pair(a.finding.range, a.finding.rule->id) <
           std::pair(b.finding.range, b.finding.rule->id);
  });
  return false;
}

} // namespace tlsp
