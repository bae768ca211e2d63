// Navigation, completion, hovers and annotations, in a file that is broken and partly foreign.

#include "server/lsp/Markup.h"
#include "server/wire/Uri.h"
#include "tests/support/LspClient.h"
#include "tests/support/Process.h"
#include "tests/support/Samples.h"
#include "llvm/Support/Base64.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kText = R"(#id = affine_map<(m, n) -> (m, n)>
module @inner {
  func.func private @helper(f32) -> f32
}
func.func @layer(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %acc: tensor<4x6xf32>, %s: f32) {
  %typo = arith.adf %a, %a : tensor<4x8xf32>
  %soft = acme.softmax %a, @inner::@helper : tensor<4x8xf32>
  %product = linalg.matmul ins(%soft, %b : tensor<4x8xf32>, tensor<8x6xf32>) outs(%acc : tensor<4x6xf32>) -> tensor<4x6xf32>
  %scaled = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]} ins(%product : tensor<4x6xf32>) outs(%acc : tensor<4x6xf32>) {
  ^bb0(%in: f32, %out: f32):
    %sum = arith.addf %in, %s : f32
    %twice = arith.mulf %sum, %sum : f32
    linalg.yield %twice : f32
  } -> tensor<4x6xf32>
  affine.for %i = 2 to 30 step 4 {
    acme.visit %i
  }
  cf.br ^exit
^exit:
  return
}
)";

struct EditorFeatures : testing::Test {
  EditorFeatures() { client.open(kText); }

  /// Puts the cursor inside the first occurrence of `needle`.
  LspClient &on(const std::string &needle, Offset shift = 1) {
    client.cursor.begin = client.cursor.end = client.text().find(needle) + shift;
    return client;
  }
  int lineOfDefinition(const std::string &needle) {
    return on(needle).at("definition").at(0)["range"]["start"]["line"].get<int>() + 1;
  }
  std::string hoverOn(const std::string &needle) {
    return on(needle).at("hover")["contents"]["value"];
  }
  Json whole(const std::string &method) {
    return client.request("textDocument/" + method, {{"textDocument", client.named()}});
  }

  /// The labels, best first, after `typed` on a new line at the end of the entry block.
  std::vector<std::string> completions(const std::string &typed) {
    client.open(kText);
    client.replace("  cf.br", "  " + typed + "\n  cf.br");
    std::multimap<std::string, std::string> sorted;
    for (Json list = on("\n  cf.br ^exit", 0).at("completion"); const Json &item : list["items"])
      sorted.emplace(item.value("sortText", ""), item["label"]);
    auto labels = llvm::make_second_range(sorted);
    return {labels.begin(), labels.end()};
  }

  LspClient client;
};

TEST_F(EditorFeatures, FindsDefinitions) {
  EXPECT_EQ(lineOfDefinition("%soft, "), 7);
  EXPECT_EQ(lineOfDefinition("%i\n"), 15);
  EXPECT_EQ(lineOfDefinition("%in, %s"), 10);
  EXPECT_EQ(lineOfDefinition("^exit\n"), 19);
  EXPECT_EQ(lineOfDefinition("@helper :"), 3);
  EXPECT_EQ(lineOfDefinition("#id, "), 1);
}

TEST_F(EditorFeatures, FindsReferences) {
  EXPECT_EQ(on("%a:").at("references", {{"context", {{"includeDeclaration", false}}}}).size(), 3u);
  EXPECT_EQ(on("#id").at("references", {{"context", {{"includeDeclaration", true}}}}).size(), 3u);
  EXPECT_EQ(on("%sum").at("documentHighlight")[0]["kind"], 3);
}

TEST_F(EditorFeatures, JumpsToARelativeSourceLocation) {
  Folder folder;
  std::string source = folder.write("model.py", "");
  client.open("#a = loc(\"mo‸del.py\":3:7)", uriOfPath((folder.path / "out/a.mlir").string()));
  Json found = client.at("definition").at(0);
  EXPECT_EQ(found["uri"], uriOfPath(source));
  EXPECT_EQ(found["range"]["start"], Json({{"line", 2}, {"character", 6}}));
}

TEST_F(EditorFeatures, Renames) {
  EXPECT_EQ(on("%a:").at("prepareRename")["placeholder"], "a");
  EXPECT_THAT(client.edited(on("%a:").at("rename", {{"newName", "%lhs"}})),
              AllOf(HasSubstr("softmax %lhs,"), HasSubstr("adf %lhs, %lhs"), HasSubstr("%acc:")));
  EXPECT_THAT(client.edited(on("@helper").at("rename", {{"newName", "aid"}})),
              HasSubstr("@inner::@aid"));
  EXPECT_THAT(client.edited(on("%i =").at("rename", {{"newName", "sum"}})),
              HasSubstr("acme.visit %sum"));
}

TEST_F(EditorFeatures, RefusesToRenameIntoACollision) {
  for (auto [from, to] : {std::pair{"%a:", "b"},
                          {"%a:", "sum"},
                          {"%sum", "product"},
                          {"%in:", "out"},
                          {"@layer", "inner"},
                          {"%a:", "no good"}})
    EXPECT_THROW(on(from).at("rename", {{"newName", to}}), std::runtime_error)
        << from << " to " << to;
}

TEST_F(EditorFeatures, CompletesOps) {
  EXPECT_THAT(completions("%r = lin"), AllOf(Contains("linalg"), Contains("call")));
  EXPECT_THAT(completions("%r = linalg.mat"), AllOf(Contains("matmul"), Contains("generic ...")));
  EXPECT_THAT(completions("acme."), ElementsAre("softmax", "visit"));
  EXPECT_THAT(completions("linalg.elementwise kind=#linalg.elementwise_kind<"),
              Contains("max_signed"));
  EXPECT_THAT(completions("scf.for %k = %a "), AllOf(Contains("step"), Contains("tensor")));
  EXPECT_THAT(
      dump(client.request("completionItem/resolve", {{"label", "addf"}, {"data", "arith.addf"}})),
      HasSubstr("Syntax"));
}

TEST_F(EditorFeatures, CompletesTheNamesInSight) {
  EXPECT_THAT(completions("acme.use %"), AllOf(Contains("%product"), Contains("%a"),
                                               Not(Contains("%sum")), Not(Contains("%i"))));
  EXPECT_THAT(completions("acme.use %pro"), ElementsAre("%product"));
  EXPECT_THAT(completions("call @"), ElementsAre("@layer", "@inner"));
  EXPECT_THAT(completions("cf.br ^"), ElementsAre("^exit"));
  EXPECT_THAT(completions("acme.use #"), Contains("#id"));
}

TEST_F(EditorFeatures, RanksValuesOfTheRightTypeFirst) {
  client.replace("  cf.br", "  %n = arith.negf % : f32\n  cf.br");
  for (Json list = on("% : f32").at("completion"); const Json &item : list["items"])
    EXPECT_EQ(stringOf(item["sortText"])[0] == '0', item["label"] == "%s") << item;
}

TEST_F(EditorFeatures, HoversSayWhatAnOpComputes) {
  EXPECT_THAT(hoverOn("linalg.matmul"),
              AllOf(HasSubstr("C[m, n] += A[m, k] * B[k, n]"), HasSubstr("m = 4, n = 6, k = 8"),
                    HasSubstr("384 FLOPs, 416 bytes"), HasSubstr("matrix multiplication")));
  EXPECT_THAT(hoverOn("linalg.generic"), HasSubstr("B[i, j] = (A[i, j] + %s) * (A[i, j] + %s)"));
  EXPECT_THAT(hoverOn("acme.softmax"), HasSubstr("not built in"));
}

TEST_F(EditorFeatures, HoversGiveShapesAndSizes) {
  EXPECT_THAT(hoverOn("%product :"), HasSubstr("4 × 6 = 24 elements, 96 bytes"));
  EXPECT_THAT(hoverOn("%soft ="), HasSubstr("%soft : tensor<4x8xf32>"));
  EXPECT_THAT(hoverOn("8x6xf32"), HasSubstr("192 bytes"));
  client.open("%w = arith.constant dense<\"0x" + std::string(79998, 'A') +
              "BB\"> : tensor<10000xf32>");
  EXPECT_THAT(hoverOn("%w"), AllOf(HasSubstr("39.1 KiB"), Not(HasSubstr("AAAA"))));
}

TEST(Markup, TheUsersTextStaysText) {
  Markup markup(true);
  markup.text("`a``[x](command:y)` <b>\n# z");
  markup.code("mlir", "```\n[x](y)");
  EXPECT_EQ(markup.json()["value"],
            "`a`\\`\\[x\\](command:y)\\` \\<b\\> \\# z\n\n````mlir\n```\n[x](y)\n````");
}

TEST_F(EditorFeatures, OutlinesSymbolsAndDumps) {
  Json symbols = whole("documentSymbol");
  EXPECT_EQ(symbols[1]["children"][0]["name"], "helper");
  EXPECT_EQ(symbols[2]["name"], "layer");
  client.open("// -----// IR Dump After CSE (cse) //----- //\n" + kLifted, "untitled:dump");
  EXPECT_EQ(whole("documentSymbol")[0]["name"], "After CSE (cse)");
  EXPECT_EQ(client.request("workspace/symbol", {{"query", "lyr"}}).at(0)["location"]["uri"],
            "untitled:test");
}

TEST_F(EditorFeatures, FoldsAndSelects) {
  EXPECT_THAT(whole("foldingRange"), Contains(Json{{"startLine", 8}, {"endLine", 12}}));
  Json step = on("%soft, ").at("selectionRange",
                               {{"positions", {client.positions().json(client.cursor.begin)}}})[0];
  EXPECT_EQ(client.textOf(step["range"]), "%soft");
  EXPECT_EQ(client.textOf(step["parent"]["parent"]["range"]),
            "ins(%soft, %b : tensor<4x8xf32>, tensor<8x6xf32>)");
}

TEST_F(EditorFeatures, ColoursNames) {
  client.open("acme.func @f(%a: i32) {\n  %b = x.y %a\n}");
  EXPECT_EQ(whole("semanticTokens/full")["data"],
            Json({0, 0, 9, 0, 0, 0, 10, 2, 3, 1, 0, 3, 2, 2, 1,
                  1, 2, 2, 1, 1, 0, 5,  3, 0, 0, 0, 4, 2, 2, 0}));
}

TEST_F(EditorFeatures, HintsAndLenses) {
  std::vector<std::string> labels;
  for (const Json &hint : whole("inlayHint"))
    labels.push_back(hint["label"]);
  EXPECT_THAT(labels, ElementsAre("(m, n) -> (m, n)", "(m, n) -> (m, n)",
                                  testing::StartsWith("B[i, j] = "), "7 iterations"));
  client.open(kLiftable);
  EXPECT_EQ(whole("codeLens").at(0)["command"]["title"], "1 suggestion");
}

TEST_F(EditorFeatures, ConvertsToBytecodeAndBack) {
  client.open(kLifted + "func.func private @second()\n");
  std::vector<char> bytes;
  ASSERT_FALSE(llvm::decodeBase64(
      stringOf(client.request("mlir/convertToBytecode", client.named())["output"]), bytes));
  Folder folder;
  std::string uri = uriOfPath(folder.write("a.mlirbc", {bytes.begin(), bytes.end()}));
  EXPECT_THAT(stringOf(client.request("mlir/convertFromBytecode", {{"uri", uri}})["output"]),
              HasSubstr("linalg.exp"));
  EXPECT_THROW(client.request("mlir/convertFromBytecode", {{"uri", uri + "x"}}),
               std::runtime_error);
}

} // namespace
} // namespace tlsp::test
