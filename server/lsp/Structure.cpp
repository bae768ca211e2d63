// The outline, folding, selection and symbol search: views of the statement tree.

#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Scopes.h"
#include "server/lsp/Features.h"

namespace tlsp {
namespace {

enum SymbolKind {
  Module = 2,
  Namespace = 3,
  Function = 12,
  Variable = 13,
  Constant = 14,
  TypeParameter = 26
};

struct Symbol {
  std::string name;
  StringRef detail;
  SymbolKind kind;
  Range range, selection;
  std::vector<Symbol> children = {};
};

void collect(StringRef text, Statement &parent, std::vector<Symbol> &found) {
  for (auto &body : parent.bodies)
    for (Statement *statement : body->statements) {
      StringRef op = statement->name(text);
      bool isModule = op.ends_with("module") && !statement->bodies.empty();
      if (statement->kind == Statement::Kind::Alias && !statement->refs.empty()) {
        Range name = Mention{statement, 0}.range();
        if (!text.slice(name.end, statement->end()).ltrim(" =").starts_with("loc("))
          found.push_back({slice(text, name).str(), "",
                           text[name.begin] == '!' ? TypeParameter : Constant, statement->range(),
                           name});
      } else if (Mention symbol = statement->symbol(); symbol || isModule) {
        Range name = symbol ? symbol.range() : statement->nameRange();
        SymbolKind kind = isModule                                            ? Module
                          : op.contains("func") || !statement->bodies.empty() ? Function
                                                                              : Variable;
        StringRef bare = slice(text, name).ltrim('@').trim('"');
        found.push_back({(bare.empty() ? op : bare).str(), op, kind, statement->range(), name});
        if (!op.ends_with("func"))
          collect(text, *statement, found.back().children);
      } else {
        collect(text, *statement, found);
      }
    }
}

std::vector<Symbol> symbolsOf(const Request &request) {
  std::vector<Symbol> found;
  for (const Section &section : request.tree().sections()) {
    Range range = section.root->range();
    if (section.dumpTitle.empty()) {
      collect(request.text(), *section.root, found);
      continue;
    }
    Range title{lineStart(request.text(), range.begin), range.begin};
    found.push_back({section.dumpTitle, "IR dump", Namespace, {title.begin, range.end}, title});
    collect(request.text(), *section.root, found.back().children);
  }
  return found;
}

Json nested(const Request &request, ArrayRef<Symbol> symbols) {
  Json list = Json::array();
  for (const Symbol &symbol : symbols)
    list.push_back({{"name", symbol.name},
                    {"detail", symbol.detail},
                    {"kind", symbol.kind},
                    {"range", request.positions.json(symbol.range)},
                    {"selectionRange", request.positions.json(symbol.selection)},
                    {"children", nested(request, symbol.children)}});
  return list;
}

bool holdsInOrder(StringRef name, StringRef query) {
  for (char c : name)
    if (!query.empty() && llvm::toLower(c) == llvm::toLower(query[0]))
      query = query.drop_front();
  return query.empty();
}

void flatten(const Request &request, ArrayRef<Symbol> symbols, StringRef container, StringRef query,
             Json &list) {
  for (const Symbol &symbol : symbols) {
    if (holdsInOrder(symbol.name, query))
      list.push_back({{"name", symbol.name},
                      {"kind", symbol.kind},
                      {"containerName", container},
                      {"location", request.location(symbol.selection)}});
    flatten(request, symbol.children, symbol.name, query, list);
  }
}

/// The brackets around `offset` in the statement's own text, from the innermost out.
void addGroups(StringRef text, Range within, Offset offset, std::vector<Range> &ranges) {
  constexpr Offset kReach = 4096;
  text = text.take_front(std::min(within.end, offset + kReach));
  for (Offset at = offset; at-- > std::max(within.begin, offset - std::min(offset, kReach));) {
    if (!StringRef("([{<").contains(text[at]) || groupEnd(text, at) <= offset)
      continue;
    Offset end = groupEnd(text, at), begin = at;
    while (begin > within.begin && isWordChar(text[begin - 1]))
      --begin;
    ranges.push_back({at + 1, end - 1});
    ranges.push_back({begin, end});
  }
}

} // namespace

Reply outline(const Request &request) {
  if (request.client.nestsSymbols)
    return nested(request, symbolsOf(request));
  Json list = Json::array();
  findSymbols(request, "", list);
  return list;
}

void findSymbols(const Request &request, StringRef query, Json &found) {
  flatten(request, symbolsOf(request), "", query.ltrim('@'), found);
}

Reply foldingRanges(const Request &request) {
  const Text &text = request.document.text();
  std::string out = "[";
  auto add = [&](size_t first, size_t last, const char *kind = "") {
    if (last > first)
      out += (out.size() > 1 ? ",{\"startLine\":" : "{\"startLine\":") + std::to_string(first) +
             ",\"endLine\":" + std::to_string(last) + kind + "}";
  };
  if (request.tree().sections().size() > 1)
    for (const Section &section : request.tree().sections())
      if (auto &statements = section.root->bodies[0]->statements; !statements.empty())
        add(text.lineOf(section.root->begin()), text.lineOf(statements.back()->end()),
            ",\"kind\":\"region\"");
  request.tree().forEachStatement(request.document.range(), [&](Statement &statement) {
    if (statement.bodies.empty() && slice(text.str(), statement.range()).contains('\n'))
      add(text.lineOf(statement.begin()), text.lineOf(statement.end()));
    // The line of the closing brace stays in sight.
    for (auto [index, body] : llvm::enumerate(statement.bodies))
      add(text.lineOf(index ? body->range().begin : statement.begin()),
          std::max<size_t>(text.lineOf(body->range().end), 1) - !body->missingClose);
  });
  size_t first = 0, next = 0;
  auto endRun = [&] { add(first, next - (next > 0), ",\"kind\":\"comment\""); };
  forEachComment(text.str(), request.document.range(), [&](Range comment) {
    if (!startsLine(text.str(), comment.begin))
      return;
    size_t line = text.lineOf(comment.begin);
    if (line != next)
      endRun(), first = line;
    next = line + 1;
  });
  endRun();
  return Reply::raw(out + "]");
}

Reply selectionRanges(const Request &request) {
  StringRef text = request.text();
  Json list = Json::array();
  for (const Json &position : request.params.at("positions")) {
    Offset offset = request.positions.offset(position);
    Range word{offset, wordEnd(text, offset)};
    while (word.begin && isWordChar(text[word.begin - 1]))
      --word.begin;
    Mention mention = request.tree().mentionAt(offset);
    std::vector<Range> ranges{mention ? mention.range() : word};
    Statement *statement = &request.tree().statementAt(offset);
    if (statement->parent && statement->header().touches(word))
      addGroups(text, statement->header(), offset, ranges);
    for (; statement; statement = statement->owner()) {
      for (auto &body : statement->bodies)
        if (!body->statements.empty())
          ranges.push_back({body->statements.front()->begin(), body->statements.back()->end()});
      ranges.push_back(statement->range());
    }

    // JSON nested as deep as the code would exhaust a client's stack.
    constexpr size_t kMostSteps = 64;
    std::vector<Range> chain{ranges[0]};
    for (Range range : ranges)
      if (range.contains(chain.back()) && range != chain.back() && chain.size() < kMostSteps)
        chain.push_back(range);
    Json outer;
    for (Range range : llvm::reverse(chain)) {
      Json inner{{"range", request.positions.json(range)}};
      if (!outer.is_null())
        inner["parent"] = std::move(outer);
      outer = std::move(inner);
    }
    list.push_back(std::move(outer));
  }
  return list;
}

} // namespace tlsp
