// Completion. It goes by the text before the cursor, so it works on what is half typed.

#include "analysis/describe/Facts.h"
#include "analysis/describe/OpDocs.h"
#include "analysis/describe/Spelling.h"
#include "analysis/ir/Mapping.h"
#include "analysis/syntax/Lookahead.h"
#include "analysis/syntax/Scopes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "server/lsp/Features.h"
#include "server/lsp/Snippets.h"

namespace tlsp {
namespace {

enum ItemKind {
  Function = 3,
  Field = 5,
  Variable = 6,
  Class = 7,
  Module = 9,
  Keyword = 14,
  Snippet = 15,
  Reference = 18,
  EnumMember = 20
};
constexpr int kSnippetFormat = 2;
/// With more names than this in sight, the list is marked incomplete and narrows as the user types.
constexpr size_t kMostNames = 200, kMostSearched = 4000;

constexpr llvm::StringLiteral kTypes[] = {"tensor", "memref", "vector", "complex", "tuple", "index",
                                          "i1",     "i8",     "i16",    "i32",     "i64",   "f16",
                                          "bf16",   "f32",    "f64",    "none"};
constexpr llvm::StringLiteral kAttributes[] = {"affine_map",     "affine_set", "array", "dense",
                                               "dense_resource", "false",      "loc",   "sparse",
                                               "strided",        "true",       "unit"};

/// An item's members after its edit's range. An op's are worked out once.
std::string itemText(StringRef label, ItemKind kind, StringRef detail, Json more = Json::object()) {
  std::string inserted = more.value("newText", label.str());
  more.erase("newText");
  more["label"] = label;
  more["kind"] = kind;
  if (!detail.empty())
    more["detail"] = detail;
  return ",\"newText\":" + dump(inserted) + "}," + dump(more).substr(1);
}

/// The statement that is being typed: blanks after it do not belong to it yet.
Statement &statementBefore(const Tree &tree, Offset cursor) {
  StringRef typed = tree.str().slice(lineStart(tree.str(), cursor), cursor),
            code = typed.rtrim(" \t");
  return tree.statementAt(code.empty() ? cursor : cursor - (typed.size() - code.size()));
}

class Completer {
public:
  explicit Completer(const Request &request)
      : request(request), text(request.text()), cursor(request.cursor()),
        statement(statementBefore(request.tree(), cursor)) {}

  std::string run() {
    Offset line = lineStart(text, cursor), begin = cursor;
    while (begin > line && isWordChar(text[begin - 1]))
      --begin;
    StringRef before = text.slice(line, begin), word = text.slice(begin, cursor);
    char sigil = before.empty() ? ' ' : before.back();
    if (isInComment(text, cursor)) {
    } else if (StringRef("%@^#!").contains(sigil)) {
      replace(begin - 1);
      addNames(sigil, word);
    } else if (before.ends_with("elementwise_kind<")) {
      replace(begin);
      for (uint32_t kind = 0; kind <= linalg::getMaxEnumValForElementwiseKind(); ++kind)
        add(itemText(linalg::stringifyElementwiseKind(linalg::ElementwiseKind(kind)), EnumMember,
                     ""));
    } else if (isOpName(line, begin - (sigil == '"'))) {
      addOpNames(begin, word);
    } else {
      // In `4x8xf3`, only the element type is a word.
      replace(cursor - (llvm::isDigit(charAt(word, 0)) || sigil == '?'
                            ? word.ltrim("0123456789x").size()
                            : word.size()));
      addKeywords();
    }
    return "{\"isIncomplete\":" + dump(incomplete) + ",\"items\":[" + items + "]}";
  }

private:
  void replace(Offset from) {
    opening = "{\"textEdit\":{\"range\":";
    request.positions.append(opening, {from, cursor});
  }
  void add(const std::string &item) { ((items += items.empty() ? "" : ",") += opening) += item; }

  bool isOpName(Offset line, Offset begin) const {
    Offset first = skipBlanks(text, line);
    if (std::optional<Offset> end = resultListEnd(text, first))
      first = skipBlanks(text, *end);
    bool continues = statement.parent && statement.nameLength &&
                     statement.nameRange().end < begin && statement.bodies.empty() &&
                     begin - line > indentationAt(text, statement.begin()).size();
    return statement.nameRange().begin == begin || (first == begin && !continues);
  }

  void addOpNames(Offset begin, StringRef word) {
    Reader &reader = request.document.reader();
    auto [dialect, op] = word.split('.');
    replace(word.contains('.') ? begin + dialect.size() + 1 : begin);
    if (!word.contains('.')) {
      for (StringRef each : reader.context().getAvailableDialects())
        if (reader.knowsDialect(each))
          add(itemText(each, Module, "dialect"));
      request.document.program();
      dialect = defaultDialectIn(text, body());
    }
    static llvm::StringMap<std::vector<std::string>> known;
    auto [entry, isNew] = known.try_emplace(dialect);
    for (StringRef name : isNew ? opsOf(reader, dialect) : SmallVector<StringRef>())
      entry->second.push_back(
          itemText(name.split('.').second, Field, docOf(name).summary, {{"data", name}}));
    llvm::for_each(entry->second, [&](const std::string &item) { add(item); });
    for (const OpSnippet &snippet : kOpSnippets)
      if (StringRef name = snippet.op;
          request.client.snippets && word.contains('.') && name.split('.').first == dialect)
        add(itemText(name.split('.').second.str() + " ...", Snippet, "the whole form",
                     {{"newText", name.split('.').second.str() + snippet.rest},
                      {"insertTextFormat", kSnippetFormat},
                      {"filterText", name.split('.').second},
                      {"data", name}}));
    if (word.contains('.') && !reader.knowsDialect(dialect))
      addOpsInUse(dialect);
  }

  /// Of a foreign dialect we know the ops that the file uses nearby.
  void addOpsInUse(StringRef dialect) {
    constexpr Offset kReach = 1 << 18;
    llvm::StringSet<> seen;
    request.tree().forEachStatement(
        {cursor - std::min(cursor, kReach), cursor + kReach}, [&](Statement &other) {
          auto [prefix, op] = other.name(text).split('.');
          if (&other != &statement && prefix == dialect && seen.insert(op).second)
            add(itemText(op, Field, "used in this file"));
        });
  }

  /// The body that the cursor is in.
  Body &body() const {
    for (auto &each : statement.bodies)
      if (each->range().touches({cursor, cursor}))
        return *each;
    return statement.parent ? *statement.parent : *statement.bodies[0];
  }

  /// The type that MLIR's parser wants of the name under the cursor, if it got that far.
  Type expectedType() const {
    Mention here = request.tree().mentionAt(cursor);
    Statement *unit = here ? unitOf(*here.statement) : nullptr;
    if (!unit || !unit->reading->form)
      return {};
    const Template &form = *unit->reading->form;
    SmallVector<Mention> mentions;
    collectMentions(*unit, unit->reading->extent(), mentions);
    for (auto [free, argument] : llvm::zip(form.freeValues, form.ops().getArguments()))
      if (mentions[free.mention].ref().name == here.ref().name)
        return argument.getType();
    return {};
  }

  void addNames(char sigil, StringRef typed) {
    request.document.program();
    Type expected = sigil == '%' ? expectedType() : Type();
    StringRef header =
        statement.parent == &body() ? slice(text, statement.header()).take_front(4096) : "";
    DenseMap<Type, std::pair<std::string, bool>> types;
    llvm::DenseSet<NameId> seen;
    size_t counts[2] = {};
    forEachVisible(
        body(), statement.parent == &body() ? statement.begin() : cursor, sigil,
        [&](Mention definition) {
          StringRef name = slice(text, definition.range());
          if (definition.range().touches({cursor, cursor}) || !name.contains_insensitive(typed) ||
              !seen.insert(definition.ref().name).second)
            return true;
          Value value = sigil == '%' ? valueNamed(text, definition) : Value();
          auto &[detail, fits] = types[value ? value.getType() : Type()];
          if (value && detail.empty() && !isa<NoneType>(value.getType())) {
            detail = abridged(value.getType());
            // Until the statement parses, the types that it spells out are the best guess.
            fits = expected ? expected == value.getType()
                            : header.contains(" " + detail) || header.contains("(" + detail);
          }
          if (++counts[fits] <= kMostNames / 2 || (!counts[!fits] && counts[fits] <= kMostNames)) {
            std::string rank = (fits ? "0" : "1") + std::to_string(kMostSearched + seen.size());
            std::string label = dump(name[0] == '"' ? "@" + name.trim('"').str() : name.str());
            add(",\"newText\":" + label + "},\"label\":" + label + ",\"kind\":" +
                std::to_string(sigil == '%'   ? Variable
                               : sigil == '@' ? Function
                                              : Reference) +
                ",\"sortText\":\"" + rank + "\",\"detail\":" + dump(detail) + "}");
          } else {
            incomplete = true;
          }
          return seen.size() < kMostSearched && counts[true] < kMostNames / 2;
        });
    incomplete |= !typed.empty() || counts[true] >= kMostNames / 2;
    if (sigil == '#' || sigil == '!')
      for (StringRef dialect : request.document.reader().context().getAvailableDialects())
        if (request.document.reader().knowsDialect(dialect))
          add(itemText(sigil + dialect.str(), Module, "dialect"));
  }

  /// Types, attributes, and the words of the op's own syntax.
  void addKeywords() {
    StringRef op = statement.name(text);
    llvm::StringSet<> words;
    StringRef syntax =
        docOf(op).details.split("Syntax:").second.split("```").second.split("```").first;
    for (auto [index, part] : llvm::enumerate(llvm::to_vector(llvm::split(syntax, '`'))))
      if (index % 2 && part != op && isWordStart(charAt(part, 0)))
        words.insert(part);
    for (const OpSnippet &snippet : kOpSnippets)
      if (snippet.op == op || (op.starts_with("linalg.") && snippet.op == "linalg.matmul"))
        words.insert_range(llvm::split(snippet.keywords, ' '));
    for (StringRef word : words.keys())
      add(itemText(word, Keyword, op));
    for (StringRef type : kTypes)
      add(itemText(type, Class, "type"));
    for (StringRef attribute : kAttributes)
      add(itemText(attribute, Keyword, "attribute"));
  }

  const Request &request;
  StringRef text;
  Offset cursor;
  Statement &statement;
  std::string opening, items;
  bool incomplete = false;
};

} // namespace

Reply completion(const Request &request) { return Reply::raw(Completer(request).run()); }

Json resolveCompletion(Json item) {
  if (const Json &op = lookup(item, "/data"); op.is_string())
    item["documentation"] = {{"kind", "markdown"}, {"value", docOf(stringOf(op)).details}};
  return item;
}

} // namespace tlsp
