// Suggestions, code actions, previews and settings, as an editor meets them.

#include "server/wire/Uri.h"
#include "tests/support/LspClient.h"
#include "tests/support/Process.h"
#include "tests/support/Samples.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kAddsZero = "func.func @g(%a: i32) -> i32 {\n  %z = arith.constant 0 : i32\n  %r "
                              "= ‸arith.addi %a, %z : i32\n  return %r : i32\n}\n";

Json titled(const Json &actions, const std::string &title) {
  for (const Json &action : actions)
    if (action["title"] == title)
      return action;
  throw std::runtime_error("no action is titled " + title + " in " + dump(actions));
}

TEST(Actions, ASuggestionUnderlinesTheNameAndResolvesLazily) {
  LspClient client;
  client.open(kMarkedLiftable);
  Json suggestion = client.settledDiagnostics().at(0);
  EXPECT_EQ(client.textOf(suggestion["range"]), "linalg.elementwise");
  suggestion.erase("range");
  EXPECT_EQ(suggestion, Json({{"code", "lift-to-named"},
                              {"source", "tensor-lsp"},
                              {"severity", 3},
                              {"message", "Lift to linalg.exp"}}));
  Json action = client.action("quickfix.lift-to-named");
  EXPECT_FALSE(action.contains("edit") || action.contains("command"));
  EXPECT_EQ(client.apply(client.resolve(action)), kLifted);
}

TEST(Actions, RewritingAnUnusedOpDoesNotRemoveIt) {
  LspClient client;
  client.open(kMarkedLiftable);
  client.replace("return %r", "return %x");
  EXPECT_THAT(client.apply(client.resolve(client.action("quickfix.lift-to-named"))),
              HasSubstr("%r = linalg.exp"));
}

TEST(Actions, AreThereStraightAfterOpening) {
  LspClient client;
  client.open(readFile(SOURCE_DIR "/examples/tour.mlir"));
  client.cursor.begin = client.cursor.end = client.text().rfind("linalg.broadcast");
  EXPECT_FALSE(client.action("quickfix.fold-broadcasts").is_null());
}

TEST(Actions, AnUnusedOpIsFaded) {
  LspClient client;
  client.open("func.func @f() {\n  %t = arith.constant true\n  return\n}");
  EXPECT_EQ(client.settledDiagnostics().at(0)["tags"], Json::array({1}));
}

TEST(Actions, AnEditElsewhereKeepsASuggestionInTheVeryNextList) {
  LspClient client;
  client.open(kLiftable);
  client.settledDiagnostics();
  client.edit({0, 0}, "// above\n");
  EXPECT_EQ(client.textOf(client.diagnostics().at(0)["range"]), "linalg.elementwise");
}

TEST(Actions, AStaleOneIsRefused) {
  LspClient client;
  client.open(kMarkedLiftable);
  Json action = client.action("quickfix.lift-to-named");
  client.edit({0, 0}, "\n");
  EXPECT_EQ(client.exchange("codeAction/resolve", action)["error"]["code"],
            ErrorCode::ContentModified);
  EXPECT_EQ(client.exchange("tensorLsp/preview", action["data"])["error"]["code"],
            ErrorCode::ContentModified);
}

TEST(Actions, APlainClientGetsEditsAtOnceButCanonicalizeOnlyOnRequest) {
  LspClient client(Json{{"capabilities", nullptr}, {"initializationOptions", nullptr}});
  client.open(kMarkedLiftable);
  EXPECT_EQ(client.edited(client.action("quickfix.lift-to-named").at("edit")), kLifted);
  EXPECT_THAT(dump(client.actions()), Not(HasSubstr("command")));
  client.open(kAddsZero);
  EXPECT_THAT(dump(client.actions({{"triggerKind", 2}})), Not(HasSubstr("quickfix.canonicalize")));
  EXPECT_THAT(dump(client.actions({{"triggerKind", 1}})), HasSubstr("quickfix.canonicalize"));
}

TEST(Actions, ARuleAppliesToTheSelectionTheFunctionOrTheFile) {
  LspClient client;
  auto section = [](const std::string &text) { return text + "// -----\n"; };
  client.open(section(kMarkedLiftable) + section(kLiftable) + kLiftable);
  auto after = [&](const std::string &where) {
    return client.edited(
        client.resolve(titled(client.actions(), "Apply lift-to-named in " + where)));
  };
  EXPECT_EQ(after("@f"), section(kLifted) + section(kLiftable) + kLiftable);
  EXPECT_EQ(after("the whole file"), section(kLifted) + section(kLifted) + kLifted);
  client.cursor = {0, Offset(2 * kLiftable.size())};
  EXPECT_EQ(after("the selection"), section(kLifted) + section(kLifted) + kLiftable);
}

TEST(Actions, FixAllAppliesTheDefaultRulesOnly) {
  LspClient client;
  client.open(kLiftable + kAddsZero);
  Json offered = client.actions({{"only", {"source.fixAll"}}});
  ASSERT_EQ(offered.size(), 1u);
  EXPECT_EQ(client.apply(client.resolve(offered[0])),
            kLiftable + "func.func @g(%a: i32) -> i32 {\n  return %a : i32\n}\n");
}

TEST(Actions, TheHoverShowsTheDiffAndThePreviewItsEvidence) {
  LspClient client;
  client.open(kMarkedLiftable);
  EXPECT_THAT(stringOf(client.at("hover")["contents"]["value"]),
              testing::AllOf(HasSubstr("```diff\n-  %r = linalg.elementwise"),
                             HasSubstr("\n+  %r = linalg.exp"),
                             HasSubstr("(command:tensorLsp.apply?")));
  Json target = client.action("quickfix.lift-to-named.preview")["command"]["arguments"][0];
  EXPECT_EQ(client.request("tensorLsp/evidence", target)["outcome"], "agrees");
}

TEST(Actions, EvidenceIncludesTheProducersThatARuleReliesOn) {
  LspClient client;
  client.open(R"(func.func @f(%x: vector<2xi32>) -> vector<4x3x2xi32> {
  %a = vector.broadcast %x : vector<2xi32> to vector<3x2xi32>
  %b = ‸vector.broadcast %a : vector<3x2xi32> to vector<4x3x2xi32>
  return %b : vector<4x3x2xi32>
})");
  EXPECT_EQ(client.request("tensorLsp/evidence",
                           client.action("quickfix.fold-broadcasts")["data"])["outcome"],
            "agrees");
}

TEST(Actions, OneInsertsTheIgnoreComment) {
  for (std::string where : {"here", "in this file"}) {
    LspClient client;
    client.open(kMarkedLiftable);
    EXPECT_THAT(client.apply(titled(client.actions(), "Ignore lift-to-named " + where)["edit"]),
                HasSubstr("// tensor-lsp: ignore[lift-to-named]\n"));
    EXPECT_THAT(client.settledDiagnostics(), testing::IsEmpty());
  }
}

TEST(Actions, OneExpectsAnError) {
  LspClient client;
  client.open("func.func @f(%a: i32) {\n  %b = ‸arith.extsi %a : i32 to i8\n  return\n}");
  EXPECT_THAT(client.apply(client.action("quickfix.expect")["edit"]),
              HasSubstr("\n  // expected-error @below {{'arith.extsi' op"));
  EXPECT_THAT(client.errors(), testing::IsEmpty());
}

TEST(Actions, AMisspeltOpValueOrSymbolGetsAFix) {
  for (auto [line, meant] : {std::pair{"‸arith.adi %count, %count : i32", "arith.addi"},
                             {"‸arit.addi %count, %count : i32", "arith.addi"},
                             {"arith.addi ‸%cuont, %count : i32", "%count"},
                             {"call ‸@halper(%count) : (i32) -> i32", "@helper"}}) {
    LspClient client;
    client.open("func.func @helper(%count: i32) -> i32 {\n  %r = " + std::string(line) +
                "\n  return %r : i32\n}");
    client.apply(titled(client.actions(), "Did you mean " + std::string(meant) + "?")["edit"]);
    EXPECT_THAT(client.errors(), testing::IsEmpty());
  }
}

TEST(Actions, ALargeFileShowsSuggestionsNearTheWorkAndSaysSo) {
  std::string text;
  for (int copy = 0; copy < 600; ++copy)
    text += "module {\n" + kLiftable + "}\n";
  LspClient client;
  client.open(text + kMarkedLiftable);
  EXPECT_THAT(dump(client.settledDiagnostics()[0]), HasSubstr("only near your work"));
  EXPECT_FALSE(client.action("quickfix.lift-to-named").is_null());
  client.diagnostics(
      [](const Json &found) { return found.back()["range"]["start"]["line"] == 3601; });
  EXPECT_EQ(
      client.request("tensorLsp/suggestions", {{"textDocument", client.named()}})["suggestions"]
          .size(),
      601u);
}

TEST(Settings, TheFileSetsSeveritiesAndTheEditorOverridesItLive) {
  Folder folder;
  folder.write(".tensor-lsp.json", R"({"rules": {"lift-to-named": "warning"}})");
  LspClient client;
  client.open(kMarkedLiftable, uriOfPath((folder.path / "a b/model.mlir").string()));
  EXPECT_EQ(client.settledDiagnostics().at(0)["severity"], 2);
  client.notify("workspace/didChangeConfiguration",
                {{"settings", {{"tensorLsp", {{"rules", {{"lift-to-named", "off"}}}}}}}});
  client.diagnostics([](const Json &found) { return found.empty(); });
  EXPECT_TRUE(client.action("quickfix.lift-to-named").is_null());
}

TEST(Settings, AMistakeNamesItsKey) {
  Folder folder;
  folder.write(".tensor-lsp.json", R"({"rules": {"canonicalize": "loud"}, "colour": 1})");
  LspClient client;
  client.open(kLifted, uriOfPath((folder.path / "model.mlir").string()));
  EXPECT_THAT(dump(client.diagnostics()),
              testing::AllOf(HasSubstr("`rules.canonicalize`"), HasSubstr("`colour`")));
}

} // namespace
} // namespace tlsp::test
