// The manual's examples, the worked examples, and the traps on which careless rewrites go wrong.

#include "rewrites/Rule.h"
#include "tests/support/LspClient.h"
#include "tests/support/Process.h"
#include "tests/support/Rewriting.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>
#include <regex>
#include <set>

namespace tlsp::test {
namespace {

std::string withoutComments(StringRef text) {
  std::string code;
  for (StringRef line : llvm::split(text, '\n'))
    if (!line.ltrim().starts_with("//"))
      code += line.str() + "\n";
  return code;
}

TEST(Examples, EachRulesPageShowsWhatFixDoes) {
  for (const Rule *rule : allRules()) {
    auto block = [&](StringRef heading) {
      return pageOf(*rule).split(heading).second.split("```mlir\n").second.split("```").first.str();
    };
    ASSERT_NE(block("## Before"), block("## After")) << rule->id.str();
    EXPECT_EQ(fixed(rule->id.str(), block("## Before")), block("## After"));
    EXPECT_THAT(pageOf(*rule).str(), testing::HasSubstr("## Conditions"));
  }
}

TEST(Examples, WorkedExamplesMatchTheirCheckLines) {
  for (const auto &path : dataFiles("examples")) {
    std::string text = readFile(path),
                rule = StringRef(text).split("RULE: ").second.split('\n').first.str();
    Finished checked = shell("'" LLVM_TOOLS "/FileCheck' '" + path.string() + "'",
                             withoutComments(fixed(rule, text)));
    EXPECT_EQ(checked.status, 0) << checked.err;
  }
}

TEST(Examples, AnyLineBreakGivesTheSameResult) {
  std::string text = readFile(SOURCE_DIR "/examples/tour.mlir"),
              rules = "fold-broadcasts,lift-to-named,coalesce-loops";
  for (const char *lineBreak : {"\r\n", "\r"}) {
    auto saved = [&](StringRef plain) { return llvm::join(llvm::split(plain, '\n'), lineBreak); };
    EXPECT_EQ(fixed(rules, saved(text)), saved(fixed(rules, text)));
  }
}

struct Trap {
  std::string name, mustApply, holds;
  friend void PrintTo(const Trap &trap, std::ostream *out) { *out << trap.name; }
};

std::vector<Trap> traps() {
  std::string index = readFile(SOURCE_DIR "/tests/data/traps/index.tsv");
  std::vector<Trap> all;
  for (StringRef row : llvm::drop_begin(llvm::split(StringRef(index).rtrim(), '\n'))) {
    auto columns = llvm::to_vector(llvm::split(row, '\t'));
    all.push_back({columns[0].str(), columns[3].str(), columns[4].str()});
  }
  return all;
}

/// The index has Python's patterns, in which `(?s)` lets a dot match a line break.
bool holds(std::string pattern, std::string text) {
  llvm::replace(text, '\n', ' ');
  pattern = std::regex_replace(std::regex_replace(pattern, std::regex(R"(\(\?s\))"), ""),
                               std::regex(R"(\\A)"), "^");
  return std::regex_search(text, std::regex(pattern));
}

using Traps = testing::TestWithParam<Trap>;

// Previews run no code, so this tests the guards without the gate behind them.
TEST_P(Traps, EveryRewriteOfferedKeepsTheResults) {
  const Trap &trap = GetParam();
  std::string text = readFile(SOURCE_DIR "/tests/data/traps/" + trap.name + ".mlir");
  LspClient client;
  client.open(text);
  client.cursor = {0, Offset(std::min(text.find("func.func @main"), text.size()))};
  std::set<std::string> offered, results;
  for (Offset at = 0; at < client.cursor.end; at = text.find('\n', at) + 1) {
    Json line = client.positions().json(Range{at, at});
    for (const Json &action : client.at("codeAction", {{"range", line}})) {
      if (!lookup(action, "/data/position").is_object())
        continue;
      offered.insert(action["data"]["rules"][0]);
      results.insert(client.edited(
          {{"documentChanges", {client.request("tensorLsp/preview", action["data"])}}}));
    }
  }
  if (trap.mustApply != "-")
    EXPECT_THAT(offered, testing::Contains(trap.mustApply));
  results.insert(fixed("", text));
  results.erase(text);
  for (const std::string &after : results) {
    expectSoundRewrite(text, after);
    EXPECT_THAT(compared(text, after), testing::Not(testing::StartsWith("differs"))) << after;
    if (trap.holds != "-")
      EXPECT_TRUE(
          holds(trap.holds, withoutComments(StringRef(after).split("func.func @main").first)))
          << after;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Traps, testing::ValuesIn(traps()),
                         [](const auto &each) { return each.param.name; });

} // namespace
} // namespace tlsp::test
