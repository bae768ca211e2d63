// What the editor draws over the text: colours, inlay hints and code lenses, and the list of
// suggestions that goes with the lenses.

#include "analysis/describe/Facts.h"
#include "analysis/describe/IndexNotation.h"
#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Scopes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "server/lsp/Target.h"

namespace tlsp {
namespace {

enum TokenType { OpName, Variable, Parameter, SymbolName, TypeAlias, AttributeAlias, BlockLabel };
constexpr unsigned kDeclaration = 1;
constexpr size_t kLongestHint = 80;

struct Token {
  Range range;
  TokenType type;
  unsigned modifiers;
};

Token tokenOf(const Tree &tree, Mention mention) {
  const Ref &ref = mention.ref();
  if (ref.sigil != '%') {
    TokenType type = ref.sigil == '@'   ? SymbolName
                     : ref.sigil == '!' ? TypeAlias
                     : ref.sigil == '#' ? AttributeAlias
                                        : BlockLabel;
    return {mention.range(), type, ref.role == Ref::Role::Definition ? kDeclaration : 0};
  }
  Mention definition = definitionOf(tree, mention);
  bool isArgument = definition && definition.index >= definition.statement->resultNames;
  return {mention.range(), isArgument ? Parameter : Variable,
          definition == mention ? kDeclaration : 0};
}

Range requestedRange(const Request &request) {
  return request.params.contains("range") ? request.positions.range(request.params["range"])
                                          : request.document.range();
}

/// The function around a suggestion, or null.
Statement *functionOf(const Request &request, const Suggestion &suggestion) {
  return enclosingFunction(request.text(),
                           request.tree().statementAt(suggestion.finding.range.begin));
}

} // namespace

Json semanticTokenLegend() {
  return {{"tokenTypes", {"function", "variable", "parameter", "method", "type", "macro", "label"}},
          {"tokenModifiers", {"declaration"}}};
}

Reply semanticTokens(const Request &request) {
  Range range = requestedRange(request);
  std::vector<Token> tokens;
  request.tree().forEachStatement(range, [&](Statement &statement) {
    if (statement.nameLength)
      tokens.push_back({statement.nameRange(), OpName, 0});
    for (unsigned index = 0; index < statement.refs.size(); ++index)
      if (Mention mention{&statement, index}; mention.range().touches(range))
        tokens.push_back(tokenOf(request.tree(), mention));
  });
  llvm::sort(tokens, [](const Token &a, const Token &b) { return a.range.begin < b.range.begin; });

  const Text &text = request.document.text();
  std::string out = "{\"data\":[";
  size_t line = 0;
  Offset previous = 0;
  for (const Token &token : tokens) {
    size_t from = line;
    while (line + 1 < text.lineCount() && text.line(line + 1).begin <= token.range.begin)
      previous = text.line(++line).begin;
    for (size_t number :
         {line - from, request.positions.width({previous, token.range.begin}),
          request.positions.width(token.range), size_t(token.type), size_t(token.modifiers)})
      (out += std::to_string(number)) += ',';
    previous = token.range.begin;
  }
  out.resize(out.size() - !tokens.empty());
  return Reply::raw(std::move(out += "]}"));
}

Reply inlayHints(const Request &request) {
  Range range = requestedRange(request);
  StringRef text = request.text();
  request.document.program();
  std::string out = "[";
  auto add = [&](Offset at, StringRef label) {
    if (!range.touches({at, at}))
      return;
    auto [line, character] = request.positions.at(at);
    out += (out.size() > 1 ? ",{" : "{") + ("\"position\":{\"line\":" + std::to_string(line)) +
           ",\"character\":" + std::to_string(character) + "},\"paddingLeft\":true,\"label\":" +
           dump(label.size() > kLongestHint ? label.take_front(kLongestHint).str() + "..."
                                            : label.str()) +
           "}";
  };
  request.tree().forEachStatement(range, [&](Statement &statement) {
    for (auto [index, ref] : llvm::enumerate(statement.refs)) {
      Mention use{&statement, unsigned(index)};
      Mention alias = ref.sigil == '#' && ref.role == Ref::Role::Use
                          ? definitionOf(request.tree(), use)
                          : Mention();
      StringRef value =
          alias ? text.slice(alias.range().end, alias.statement->end()).ltrim(" =") : "";
      if (value.consume_front("affine_map<") && value.consume_back(">") && !value.contains('\n'))
        add(use.range().end, value);
    }
    Operation *op = statement.kind == Statement::Kind::Op &&
                            (!statement.bodies.empty() || statement.name(text).contains(".for"))
                        ? opOf(statement)
                        : nullptr;
    if (!op || !isa<LoopLikeOpInterface, linalg::GenericOp>(op) ||
        unitOf(statement)->reading->unverified)
      return;
    Offset end =
        statement.bodies.empty()
            ? request.document.text().line(request.document.text().lineOf(statement.begin())).end
            : statement.header().end;
    if (std::optional<uint64_t> count = tripCount(op))
      add(end, withCommas(*count) + (count == 1 ? " iteration" : " iterations"));
    else if (isa<linalg::GenericOp>(op) && isSound(statement))
      add(end, llvm::join(llvm::split(computationOf(text, op)->formula, '\n'), "; "));
  });
  return Reply::raw(out + "]");
}

Reply codeLenses(const Request &request) {
  llvm::MapVector<Statement *, size_t> counts;
  for (const Suggestion &suggestion : *request.file.allSuggestions())
    if (Statement *function =
            suggestion.finding.applies() ? functionOf(request, suggestion) : nullptr)
      ++counts[function];
  Json lenses = Json::array();
  for (auto [function, count] : counts)
    lenses.push_back(
        {{"range", request.positions.json(function->symbol().range())},
         {"command",
          {{"title", withCommas(count) + (count == 1 ? " suggestion" : " suggestions")},
           {"command", request.client.commands ? "tensorLsp.showRewrites" : ""}}}});
  return lenses;
}

Reply listSuggestions(const Request &request) {
  Json list = Json::array();
  for (const Suggestion &suggestion : *request.file.allSuggestions()) {
    const Finding &finding = suggestion.finding;
    Statement *function = functionOf(request, suggestion);
    if (finding.applies())
      list.push_back(
          {{"rule", finding.rule->id},
           {"title", finding.text},
           {"range", request.positions.json(finding.range)},
           {"function", function ? slice(request.text(), function->symbol().range()) : ""},
           {"target", Target{{finding.rule}, finding.range.begin}.json(request)}});
  }
  return Json{{"version", request.file.version}, {"suggestions", std::move(list)}};
}

} // namespace tlsp
