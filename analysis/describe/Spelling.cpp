#include "analysis/describe/Spelling.h"

#include "analysis/ir/Mapping.h"
#include "analysis/syntax/Scopes.h"

namespace tlsp {
namespace {

constexpr size_t kMostGuesses = 3;

/// Keeps the candidates that are nearest to a word, and near enough to be meant.
class Nearest {
public:
  explicit Nearest(StringRef word, unsigned reach) : word(word), best(reach) {}

  void consider(StringRef candidate) {
    unsigned distance = word.edit_distance(candidate, /*AllowReplacements=*/true, best);
    if (distance == 0 || distance > best)
      return;
    if (distance < std::exchange(best, distance))
      found.clear();
    if (found.size() < kMostGuesses && !llvm::is_contained(found, candidate))
      found.push_back(candidate);
  }

  SmallVector<StringRef> found;

private:
  StringRef word;
  unsigned best;
};

unsigned reachFor(StringRef word) { return word.size() <= 4 ? 1 : word.size() <= 12 ? 2 : 3; }

SmallVector<StringRef> guessOp(Reader &reader, StringRef name) {
  auto [dialect, op] = name.split('.');
  if (op.empty() ||
      (reader.knowsDialect(dialect) && llvm::is_contained(opsOf(reader, dialect), name)))
    return {};
  Nearest dialects(dialect, 2);
  if (reader.knowsDialect(dialect))
    dialects.found = {dialect};
  else
    for (StringRef known : reader.context().getAvailableDialects())
      dialects.consider(known);
  // An unknown dialect may be meant as it stands, so then the rest must be right.
  Nearest ops(name, reachFor(op) + 1);
  for (StringRef each : dialects.found)
    for (StringRef candidate : opsOf(reader, each))
      if (each == dialect || candidate.split('.').second == op)
        ops.consider(candidate);
  return ops.found;
}

} // namespace

SmallVector<StringRef> opsOf(Reader &reader, StringRef dialect) {
  if (!reader.knowsDialect(dialect) || !reader.context().getOrLoadDialect(dialect))
    return {};
  SmallVector<StringRef> names;
  for (RegisteredOperationName op : reader.context().getRegisteredOperations())
    if (op.getDialectNamespace() == dialect)
      names.push_back(op.getStringRef());
  return names;
}

std::vector<Edit> spellingFixes(Document &document, Statement &statement) {
  StringRef text = document.str();
  std::vector<Edit> fixes;
  Range name = statement.nameRange();
  if (statement.isGeneric(text))
    name = {name.begin + 1, name.begin + 1 + Offset(statement.name(text).size())};
  for (StringRef guess : guessOp(document.reader(), statement.name(text)))
    fixes.push_back({name, guess.str()});

  for (auto [index, ref] : llvm::enumerate(statement.refs)) {
    Mention use{&statement, unsigned(index)};
    // A name in a header counts as its own definition, unless MLIR says that it has none.
    Mention definition = definitionOf(document.tree(), use);
    if (definition && !(definition == use && ref.role == Ref::Role::Header && statement.reading &&
                        statement.reading->mislinked && !valueNamed(text, use)))
      continue;
    StringRef word = slice(text, use.range());
    Nearest nearest(word, reachFor(word));
    forEachVisible(*statement.parent, statement.begin(), ref.sigil, [&](Mention candidate) {
      if (StringRef spelling = slice(text, candidate.range()); spelling[0] == ref.sigil)
        nearest.consider(spelling);
      return true;
    });
    for (StringRef guess : nearest.found)
      fixes.push_back({use.range(), guess.str()});
  }
  return fixes;
}

} // namespace tlsp
