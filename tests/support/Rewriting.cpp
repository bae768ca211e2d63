#include "tests/support/Rewriting.h"

#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Tree.h"
#include "rewrites/Rule.h"
#include "rewrites/evidence/Evidence.h"
#include "tests/support/LspClient.h"
#include "tests/support/Oracle.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

constexpr int kMostRepeats = 50;

LspClient &editorWith(const std::string &marked) {
  static LspClient client;
  client.open(marked);
  return client;
}

std::string kindOf(const std::string &rule) {
  return (findRule(rule)->severity == Severity::ActionOnly ? "refactor.rewrite." : "quickfix.") +
         rule;
}

std::vector<std::string> commentsOf(StringRef text) {
  std::vector<std::string> comments;
  forEachComment(text, {0, Offset(text.size())},
                 [&](Range range) { comments.push_back(slice(text, range).str()); });
  return comments;
}

} // namespace

std::string unmarked(const std::string &marked) {
  auto [before, after] = StringRef(marked).split("‸");
  return (before + after).str();
}

void expectSoundRewrite(const std::string &before, const std::string &after) {
  std::string complaint;
  if (parseWhole(before))
    EXPECT_TRUE(parseWhole(after, &complaint)) << complaint << "\n" << after;
  EXPECT_THAT(commentsOf(after), testing::UnorderedElementsAreArray(commentsOf(before))) << after;
}

std::string rewritten(const std::string &rule, const std::string &marked) {
  LspClient &client = editorWith(marked);
  std::string before = client.text();
  size_t errors = client.errors().size();
  Json action = client.action(kindOf(rule));
  if (action.is_null()) {
    ADD_FAILURE() << rule << " is not offered: " << refusal(rule, marked)
                  << testing::PrintToString(client.errors()) << "\n"
                  << marked;
    return "";
  }
  // Nothing outside the top-level statement under the cursor may change, unless it has results.
  Tree tree(before);
  Statement *top = &tree.statementAt(client.cursor.begin);
  while (top->owner()->parent)
    top = top->owner();
  std::string after = client.apply(client.resolve(action));
  if (!top->resultNames) {
    EXPECT_THAT(after, testing::StartsWith(before.substr(0, top->begin())));
    EXPECT_THAT(after, testing::EndsWith(before.substr(top->end())));
  }
  expectSoundRewrite(before, after);
  EXPECT_LE(client.errors().size(), errors) << after;

  int repeats = 0;
  while (!(action = client.action(kindOf(rule))).is_null() && ++repeats < kMostRepeats) {
    Json response = client.exchange("codeAction/resolve", action);
    if (response.contains("error"))
      break;
    client.apply(response["result"]["edit"]);
  }
  EXPECT_LT(repeats, kMostRepeats) << "repeating " << rule << " does not end";
  return after;
}

std::string title(const std::string &rule, const std::string &marked) {
  LspClient &client = editorWith(marked);
  Json action = client.action(kindOf(rule));
  return action.is_null() ? "" : action["title"];
}

std::string refusal(const std::string &rule, const std::string &marked) {
  for (const Json &action : editorWith(marked).actions())
    if (action["kind"] == kindOf(rule) && action.contains("disabled"))
      return action["disabled"]["reason"];
  return "";
}

std::string fixed(const std::string &rule, const std::string &text) {
  Finished done = shell("\"$TLSP\" fix " + (rule.empty() ? "" : "--rule " + rule) + " -", text);
  EXPECT_LE(done.status, 1) << done.err;
  expectSoundRewrite(text, done.out);
  return done.out;
}

std::string compared(const std::string &before, const std::string &after) {
  std::string complaint;
  OwningOpRef<ModuleOp> first = parseWhole(before, &complaint),
                        second = parseWhole(after, &complaint);
  if (!first || !second)
    return "not run: " + complaint;
  Evidence evidence = compareRuns(*first, *second, "f",
                                  {kVerifyBudget.time, kGateBudget.inputs, kVerifyBudget.elements});
  if (evidence.outcome == Evidence::Outcome::Agrees)
    return "agrees";
  return (evidence.outcome == Evidence::Outcome::Differs ? "differs: " : "not run: ") +
         evidence.detail;
}

} // namespace tlsp::test
