#include "tests/support/RuleChecks.h"

#include <set>
#include <utility>

namespace tlsp::test {
namespace {

const RuleUnderTest fold{"fold-broadcasts"};

const std::string kChain = function(
    "%a: tensor<?xf32>, %plane: tensor<?x3xf32>, %cube: tensor<2x?x3xf32>",
    R"(%mid = linalg.broadcast ins(%a : tensor<?xf32>) outs(%plane : tensor<?x3xf32>) dimensions = [1]
%r = ‸linalg.broadcast ins(%mid : tensor<?x3xf32>) outs(%cube : tensor<2x?x3xf32>) dimensions = [0])",
    "tensor<2x?x3xf32>");

const std::string kStableHlo = function(
    "%a: tensor<2x3xf32>",
    R"(%mid = stablehlo.broadcast_in_dim %a, dims = [2, 0] : (tensor<2x3xf32>) -> tensor<3x1x2xf32>
%r = ‸stablehlo.broadcast_in_dim %mid, dims = [1, 3, 0] : (tensor<3x1x2xf32>) -> tensor<2x3x4x5xf32>)",
    "tensor<2x3x4x5xf32>");

TEST(FoldBroadcasts, MergesDynamicSizes) {
  EXPECT_THAT(fold.executed(kChain),
              AllOf(HasSubstr("dimensions = [0, 2]"), Not(HasSubstr("%mid"))));
}

TEST(FoldBroadcasts, KeepsAMiddleValueWithAnotherUser) {
  EXPECT_THAT(fold(replaced(kChain, "  return", "  debug.trace %mid\n  return")),
              AllOf(HasSubstr("%mid = linalg.broadcast"), HasSubstr("dimensions = [0, 2]")));
}

TEST(FoldBroadcasts, KeepsTheOuterAttributesAndRefusesToLoseTheInner) {
  EXPECT_THAT(fold(replaced(kChain, "= [0]", "= [0] {tile}")), HasSubstr("{tile}"));
  EXPECT_THAT(fold.refusal(replaced(kChain, "= [1]", "= [1] {tile}")),
              HasSubstr("`tile` of `%mid`"));
}

TEST(FoldBroadcasts, RefusesBuffers) {
  EXPECT_THAT(
      fold.refusal(function(
          "%a: memref<f32>, %b: memref<2xf32>, %c: memref<2x2xf32>",
          R"(linalg.broadcast ins(%a : memref<f32>) outs(%b : memref<2xf32>) dimensions = [0]
‸linalg.broadcast ins(%b : memref<2xf32>) outs(%c : memref<2x2xf32>) dimensions = [0])")),
      HasSubstr("`%a` is a buffer"));
}

TEST(FoldBroadcasts, RefusesToReachIntoAForeignRegion) {
  EXPECT_THAT(fold.refusal(function("%a: f32", R"(%mid = vector.broadcast %a : f32 to vector<2xf32>
"device.launch"() ({
  %r = ‸vector.broadcast %mid : vector<2xf32> to vector<2x2xf32>
  "device.end"(%r) : (vector<2x2xf32>) -> ()
}) : () -> ())")),
              HasSubstr("`device.launch`"));
}

TEST(FoldBroadcasts, IgnoresABroadcastWithAnotherBody) {
  EXPECT_TRUE(
      fold.ignores(function("%a: tensor<f32>, %b: tensor<2xf32>, %c: tensor<2x2xf32>",
                            R"(%mid = "linalg.broadcast"(%a, %b) <{dimensions = array<i64: 0>}> ({
^bb0(%x: f32, %old: f32):
  linalg.yield %old : f32
}) : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
%r = ‸linalg.broadcast ins(%mid : tensor<2xf32>) outs(%c : tensor<2x2xf32>) dimensions = [0])",
                            "tensor<2x2xf32>")));
}

TEST(FoldBroadcasts, IgnoresACycle) {
  EXPECT_TRUE(fold.ignores("%a = ‸vector.broadcast %b : vector<2xf32> to vector<2xf32>\n"
                           "%b = vector.broadcast %a : vector<2xf32> to vector<2xf32>\n"));
}

TEST(FoldBroadcasts, MergesScalableVectors) {
  EXPECT_THAT(fold(function("%a: f32", R"(%mid = vector.broadcast %a : f32 to vector<[4]xf32>
%r = ‸vector.broadcast %mid : vector<[4]xf32> to vector<2x[4]xf32>)",
                            "vector<2x[4]xf32>")),
              HasSubstr("%r = vector.broadcast %a : f32 to vector<2x[4]xf32>"));
}

TEST(FoldBroadcasts, ComposesStableHloDims) {
  EXPECT_THAT(
      fold(kStableHlo),
      AllOf(HasSubstr("%r = stablehlo.broadcast_in_dim %a, dims = [0, 1] : (tensor<2x3xf32>)"),
            Not(HasSubstr("%mid"))));
}

TEST(FoldBroadcasts, MergesStableHloAcrossSyntaxes) {
  EXPECT_THAT(fold(replaced(kStableHlo, "stablehlo.broadcast_in_dim %mid, dims = [1, 3, 0]",
                            "\"stablehlo.broadcast_in_dim\"(%mid) "
                            "<{broadcast_dimensions = array<i64: 1, 3, 0>}>")),
              HasSubstr("(%a) <{broadcast_dimensions = array<i64: 0, 1>}>"));
}

TEST(FoldBroadcasts, IgnoresMalformedStableHlo) {
  EXPECT_TRUE(fold.ignores(replaced(kStableHlo, "[2, 0]", "[7, 0]")));
  EXPECT_TRUE(fold.ignores(replaced(kStableHlo, "[1, 3, 0]", "[1, 3]")));
}

TEST(FoldBroadcasts, RandomChainsKeepTheirResults) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    Numbers shape = dice.shape(dice.between(0, 2), 2, 3);
    std::string type = shaped("tensor", shape, "i32"), arguments = "%v0: " + type, body;
    int links = dice.between(2, 3);
    for (int link = 1; link <= links; ++link) {
      int count = dice.between(1, 2);
      Numbers added = dice.permutation(static_cast<int>(shape.size()) + count);
      added.resize(count);
      for (int dim : std::set(added.begin(), added.end()))
        shape.insert(shape.begin() + dim, 2);
      std::string from = std::exchange(type, shaped("tensor", shape, "i32"));
      std::string number = std::to_string(link);
      arguments += ", %out" + number + ": " + type;
      body += (link == links ? "%r = ‸" : "%v" + number + " = ") + "linalg.broadcast ins(%v" +
              std::to_string(link - 1) + " : " + from + ") outs(%out" + number + " : " + type +
              ") dimensions = [" + listed(added) + "]\n";
    }
    EXPECT_THAT(fold.executed(function(arguments, body, type)),
                HasSubstr("%r = linalg.broadcast ins(%v0"));
  }
}

} // namespace
} // namespace tlsp::test
