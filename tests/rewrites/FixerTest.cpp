// Many rewrites at once.

#include "rewrites/EditHistory.h"
#include "tests/support/RandomEdits.h"
#include "tests/support/Rewriting.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;

TEST(Fixer, FollowsAChainToItsEnd) {
  std::string text = "func.func @f(%v0: tensor<4xf32>) -> tensor<4xf32> {\n";
  for (int i = 0; i < 500; ++i)
    text += "  %v" + std::to_string(i + 1) + " = tensor.cast %v" + std::to_string(i) +
            " : tensor<4xf32> to tensor<4xf32>\n";
  EXPECT_EQ(fixed("", text + "  return %v500 : tensor<4xf32>\n}"),
            "func.func @f(%v0: tensor<4xf32>) -> tensor<4xf32> {\n  return %v0 : tensor<4xf32>\n}");
}

TEST(Fixer, RemovesAProducerThatSeveralStepsLetGoOfButNoUnusedOp) {
  EXPECT_EQ(fixed("", R"(func.func @f(%a: i32, %b: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %typed = arith.muli %a, %b : i32
  %x = arith.addi %a, %zero : i32
  %y = arith.addi %b, %zero : i32
  return %x, %y : i32, i32
})"),
            R"(func.func @f(%a: i32, %b: i32) -> (i32, i32) {
  %typed = arith.muli %a, %b : i32
  return %a, %b : i32, i32
})");
}

TEST(Fixer, EqualStatementsKeepTheirOwnNamesAndLocations) {
  auto line = [](const std::string &result, const std::string &op, const std::string &input,
                 const std::string &where) {
    return "  " + result + " = " + op + " ins(" + input +
           " : tensor<4xf32>) outs(%o : tensor<4xf32>) -> tensor<4xf32> loc(" + where + ")\n";
  };
  auto program = [&](const std::string &op) {
    return "func.func @f(%x: tensor<4xf32>, %o: tensor<4xf32>) {\n" + line("%1", op, "%x", "#a") +
           line("%second", op, "%1", "#bb") + "  return\n}\n#a = loc(unknown)\n#bb = loc(\"b\")\n";
  };
  EXPECT_EQ(
      fixed("lift-to-named", program("linalg.elementwise kind=#linalg.elementwise_kind<exp>")),
      program("linalg.exp"));
}

TEST(Fixer, AnIgnoreCommentSilencesAnOpOrTheFile) {
  std::string head = "func.func @f(%a: i32) -> i32 {\n  %z = arith.constant 0 : i32\n",
              tail = "  return %r : i32\n}\n";
  std::string op = "  %r = arith.addi %a, %z : i32",
              comment = "// tensor-lsp: ignore[lift-to-named, canonicalize]\n";
  for (const std::string &text : {head + comment + op + "\n" + tail, head + op + comment + tail,
                                  comment + "\n" + head + op + "\n" + tail})
    EXPECT_EQ(fixed("", text), text);
  EXPECT_THAT(fixed("", head + "// tensor-lsp: ignore[coalesce-loops]\n" + op + "\n" + tail),
              HasSubstr("return %a"));
  for (const char *other :
       {" // tensor-lsp: ignore[coalesce-loops]", " loc(\"// tensor-lsp: ignore[canonicalize]\")"})
    EXPECT_THAT(fixed("", head + op + other + "\n" + tail), HasSubstr("return %a"));
}

TEST(EditHistory, SumsUpAnyRoundsOfEdits) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomEdits random(seed);
    const std::string first = "the quick brown fox jumps over the lazy dog";
    std::string text = first;
    EditHistory history;
    for (int round = 0; round < 5; ++round) {
      std::vector<Edit> edits;
      for (Offset at = random.below(10), end; (end = at + random.below(4)) <= text.size();
           at = end + 1 + random.below(20))
        edits.push_back({{at, end}, std::string(random.below(4), 'A' + round)});
      history.record(edits);
      text = applyEdits(text, edits);
    }
    ASSERT_EQ(applyEdits(first, history.edits(text)), text) << seed;
  }
}

} // namespace
} // namespace tlsp::test
