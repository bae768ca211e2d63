#include "analysis/Expectations.h"

#include "analysis/syntax/Lexing.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Regex.h"

namespace tlsp {
namespace {

/// How far from its line a comment is looked for.
constexpr size_t kReach = 64;

struct Expectation {
  /// None for `@unknown`.
  std::optional<size_t> line;
  StringRef text;
  bool isRegex;
};

std::optional<Expectation> expectationOn(const Text &text, size_t line, StringRef keyword) {
  auto comment = [&](size_t index) {
    return slice(text.str(), text.line(index)).take_back(4096).split("//").second;
  };
  size_t at = comment(line).find(keyword);
  if (at == StringRef::npos)
    return std::nullopt;
  StringRef rest = comment(line).drop_front(at + keyword.size());
  Expectation found{line, {}, rest.consume_front("-re")};
  rest = rest.ltrim();
  size_t distance = 0;
  if (bool below = rest.consume_front("@below"); below || rest.consume_front("@above")) {
    do
      *found.line += below ? 1 : -1;
    while (*found.line < text.lineCount() && comment(*found.line).contains("expected-"));
  } else if (rest.consume_front("@unknown")) {
    found.line.reset();
  } else if (rest.consume_front("@+") && !rest.consumeInteger(10, distance)) {
    *found.line += distance;
  } else if (rest.consume_front("@-") && !rest.consumeInteger(10, distance)) {
    *found.line -= distance;
  }
  rest = rest.trim();
  if (!rest.consume_front("{{") || !rest.consume_back("}}"))
    return std::nullopt;
  found.text = rest;
  return found;
}

bool matches(const Expectation &expectation, StringRef message) {
  if (!expectation.isRegex)
    return message.contains(expectation.text);
  std::string pattern;
  for (StringRef rest = expectation.text; !rest.empty();) {
    auto [literal, tail] = rest.split("{{");
    auto [regex, after] = tail.split("}}");
    pattern += llvm::Regex::escape(literal) + (regex.empty() ? "" : "(" + regex.str() + ")");
    rest = after;
  }
  return llvm::Regex(pattern).match(message);
}

bool isExpected(const Tree &tree, const Problem &problem) {
  const Text &text = tree.text();
  // MLIR may notice a fault anywhere in the statement, or only at the token after it.
  Statement &statement = tree.statementAt(problem.range.begin);
  size_t line = text.lineOf(problem.range.begin);
  size_t first = std::max(text.lineOf(statement.begin()), line - std::min(line, kReach));
  size_t last = std::min(text.lineOf(skipTrivia(text.str(), statement.end())), line + kReach);
  Range section = statement.section().range();
  size_t from = std::max(text.lineOf(section.begin), first - std::min(first, kReach));
  for (size_t near = from; near <= std::min(text.lineOf(section.end), last + kReach); ++near)
    if (auto expectation =
            expectationOn(text, near, problem.isError() ? "expected-error" : "expected-warning"))
      if (size_t target = expectation->line.value_or(line);
          target >= first && target <= last &&
          (matches(*expectation, problem.message) ||
           // Where we reword an error, MLIR's own words are a note in the same place.
           llvm::any_of(problem.related, [&](auto &note) {
             return note.range == problem.range && matches(*expectation, note.message);
           })))
        return true;
  return false;
}

} // namespace

void applyExpectations(const Tree &tree, Problems &problems) {
  llvm::SmallDenseSet<const Section *> failing;
  llvm::erase_if(problems, [&](const Problem &problem) {
    if (problem.level == Problem::Level::Note || !isExpected(tree, problem))
      return false;
    if (problem.isError())
      failing.insert(&tree.sectionAt(problem.range.begin));
    return true;
  });
  for (Problem &problem : problems)
    if (problem.isError() && failing.contains(&tree.sectionAt(problem.range.begin)))
      problem.level = Problem::Level::Warning;
}

} // namespace tlsp
