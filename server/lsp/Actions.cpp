// Code actions: rewrites, one at a time or many at once, and the fixes for errors.

#include "analysis/describe/Spelling.h"
#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Scopes.h"
#include "rewrites/Silencing.h"
#include "server/lsp/Target.h"

namespace tlsp {
namespace {

/// A selection gets actions for this many of its ops, and is searched this far for rules that
/// apply.
constexpr size_t kMostSingleOps = 8, kMostSearched = 2000;
constexpr int kAutomaticTrigger = 2;

/// The statements that the user points at.
std::vector<Statement *> statementsAt(const Request &request, Range range) {
  std::vector<Statement *> found;
  if (range.size())
    request.tree().forEachStatement(range, [&](Statement &statement) {
      if (Range name = statement.nameRange();
          name.begin < range.end && range.begin < name.end && found.size() < kMostSearched)
        found.push_back(&statement);
    });
  if (!found.empty())
    return found;
  StringRef text = request.text();
  Offset first = skipBlanks(text, lineStart(text, range.begin));
  Statement &statement = request.tree().statementAt(std::max(first, range.begin));
  if (statement.parent)
    found.push_back(&statement);
  // The few lines inside a linalg op are thought of as part of it.
  if (statement.parent && statement.owner()->name(text).starts_with("linalg."))
    found.push_back(statement.owner());
  return found;
}

class Menu {
public:
  explicit Menu(const Request &request)
      : request(request), only(lookup(request.params, "/context/only")),
        invoked(lookup(request.params, "/context/triggerKind") != kAutomaticTrigger) {}

  Json build(Range range) {
    // Eager edits replace the statements, so everything is listed before any edit is made.
    request.document.program();
    std::vector<Statement *> statements = statementsAt(request, range);
    for (Statement *statement : ArrayRef(statements).take_front(kMostSingleOps))
      addSpellingFixes(*statement);
    for (const Rule *rule : allRules())
      if (request.file.config.severityOf(*rule) != Severity::Off)
        addRule(*rule, statements, range);
    addExpectations(range);
    if (only.is_array() || (invoked && fixAllHelps))
      addRewrite(actions, "Apply all default rewrites", "source.fixAll",
                 {request.file.config.fixing()});

    Json all = Json::array();
    for (Json &action : llvm::concat<Json>(actions, lesser))
      if (request.client.resolvesEdits || !action.contains("data") || addEdit(action))
        all.push_back(std::move(action));
    return all;
  }

private:
  bool isWanted(StringRef kind) const {
    return !only.is_array() || llvm::any_of(only, [&](const Json &each) {
      return kind == stringOf(each) || kind.starts_with(stringOf(each) + ".");
    });
  }

  void add(std::vector<Json> &list, const Twine &title, const Twine &kind, const char *key,
           Json value) {
    if (isWanted(kind.str()))
      list.push_back({{"title", title.str()}, {"kind", kind.str()}, {key, std::move(value)}});
  }

  void addRewrite(std::vector<Json> &list, const Twine &title, const Twine &kind,
                  const Target &target) {
    // Without lazy edits, code would be run, or the whole file rewritten, each time the cursor
    // moves.
    if (request.client.resolvesEdits || invoked ||
        (target.position && target.rules[0] != &canonicalize))
      add(list, title, kind, "data", target.json(request));
  }

  bool addEdit(Json &action) {
    try {
      std::vector<Edit> edits =
          Target::parse(request, action["data"]).edits(request, Gating::Canonicalize);
      action["edit"] = request.workspaceEdit(edits);
      return !edits.empty();
    } catch (const RpcError &) {
      return false;
    }
  }

  void addRule(const Rule &rule, ArrayRef<Statement *> statements, Range range) {
    std::string kind =
        (rule.severity == Severity::ActionOnly ? "refactor.rewrite." : "quickfix.") + rule.id.str();
    Statement *first = nullptr;
    for (auto [index, statement] : llvm::enumerate(statements)) {
      if (first && index >= kMostSingleOps)
        break;
      Finding finding = request.engine.find(request.document, rule, *statement);
      if (finding.applies() && !finding.removesUnused && !first)
        first = statement;
      if (index >= kMostSingleOps)
        continue;
      if (finding.kind == Verdict::Kind::Refused && request.client.showsDisabled)
        add(lesser, "Cannot apply " + rule.id + ": " + finding.text, kind, "disabled",
            {{"reason", finding.text}});
      if (finding.applies())
        addStep(finding, *statement, kind);
    }
    if (!first)
      return;
    fixAllHelps |= rule.byDefault;
    auto addMany = [&](const Twine &where, std::optional<Range> within) {
      addRewrite(lesser, "Apply " + rule.id + " in " + where, "refactor.rewrite.all",
                 {{&rule}, std::nullopt, within});
    };
    if (range.size() && statements.size() > 1 && range.touches(first->nameRange()))
      addMany("the selection", range);
    if (Statement *function = enclosingFunction(request.text(), *first))
      addMany(slice(request.text(), function->symbol().range()), function->range());
    addMany("the whole file", std::nullopt);
  }

  void addStep(const Finding &finding, Statement &statement, const std::string &kind) {
    const Rule &rule = *finding.rule;
    Target target{{&rule}, finding.range.begin};
    addRewrite(actions, finding.text, kind, target);
    if (request.client.commands)
      add(actions, "Preview: " + finding.text, kind + ".preview", "command",
          {{"title", "Preview"},
           {"command", "tensorLsp.preview"},
           {"arguments", Json::array({target.json(request)})}});
    if (request.file.config.severityOf(rule) < Severity::Hint)
      return;
    for (Statement *scope : {&statement, static_cast<Statement *>(nullptr)})
      add(lesser, "Ignore " + rule.id + (scope ? " here" : " in this file"), "quickfix.ignore",
          "edit", request.workspaceEdit(silence(request.tree(), scope, rule.id)));
  }

  void addSpellingFixes(Statement &statement) {
    for (const Edit &fix : spellingFixes(request.document, statement))
      add(actions, "Did you mean " + fix.text + "?", "quickfix.spelling", "edit",
          request.workspaceEdit(fix));
  }

  void addExpectations(Range range) {
    const Text &text = request.document.text();
    Range lines{text.line(text.lineOf(range.begin)).begin, text.line(text.lineOf(range.end)).end};
    size_t count = 0;
    for (const Problem &problem : request.document.problems()) {
      if (!problem.isError() || !lines.touches(problem.range) || ++count > kMostSingleOps)
        continue;
      std::vector<Edit> edits;
      auto expect = [&](Range where, StringRef level, StringRef message) {
        Offset at = lineStart(text.str(), where.begin);
        edits.push_back({{at, at},
                         (indentationAt(text.str(), at) + "// expected-" + level + " @below {{" +
                          message.split('\n').first + "}}" + text.lineBreak())
                             .str()});
      };
      expect(problem.range, "error", problem.message);
      for (const Problem::Related &related : problem.related)
        expect(related.range, "note", related.message);
      add(lesser, "Add an expected-error comment", "quickfix.expect", "edit",
          request.workspaceEdit(edits));
    }
  }

  const Request &request;
  const Json &only;
  bool invoked, fixAllHelps = false;
  std::vector<Json> actions, lesser;
};

} // namespace

Reply codeActions(const Request &request) {
  Range range = request.positions.range(request.params.at("range"));
  request.file.visit(range.begin);
  return Menu(request).build(range);
}

Reply resolveAction(const Request &request) {
  Json action = request.params;
  action["edit"] = request.workspaceEdit(
      Target::parse(request, action.at("data")).edits(request, Gating::Canonicalize));
  return action;
}

Reply preview(const Request &request) {
  Target target = Target::parse(request, request.params);
  std::string title =
      "Apply " +
      llvm::join(llvm::map_range(target.rules, [](const Rule *rule) { return rule->id; }), ", ");
  if (target.position)
    title = request.engine.find(request.document, *target.rules[0], target.statement(request)).text;
  return Json{{"title", title},
              {"edits", request.positions.json(target.edits(request, Gating::None))}};
}

} // namespace tlsp
