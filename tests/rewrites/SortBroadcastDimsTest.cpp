#include "tests/support/RuleChecks.h"

namespace tlsp::test {
namespace {

const RuleUnderTest sorter{"sort-broadcast-dims"};

std::string spread(const std::string &source, const std::string &result,
                   const std::string &attributes = "") {
  return generic("ijk", {{source, "k, i"}, {result, "i, j, k"}}, "linalg.yield %x : f32",
                 attributes);
}

/// `op` on `%a`, followed by its type.
std::string stableHlo(const std::string &op, const std::string &source, const std::string &result) {
  return function("%a: " + source, "%r = ‸" + op + " : (" + source + ") -> " + result, result);
}

TEST(SortBroadcastDims, TakesDynamicSizesFromTheOutput) {
  EXPECT_THAT(sorter.executed(spread("tensor<?x2xf32>", "tensor<2x?x?xf32>")),
              AllOf(HasSubstr("tensor.dim %out"), HasSubstr(": tensor<?x?x2xf32>")));
}

TEST(SortBroadcastDims, GivesAttributesToTheTranspose) {
  EXPECT_THAT(sorter(spread("tensor<4x2xf32>", "tensor<2x3x4xf32>", "tile")),
              testing::ContainsRegex("permutation = \\[2, 1, 0\\] +\\{tile\\}"));
}

TEST(SortBroadcastDims, RefusesWhatTheTwoOpsCannotHold) {
  const std::string source = "tensor<4x2xf32>", result = "tensor<2x3x4xf32>";
  EXPECT_THAT(sorter.refusal(spread("memref<4x2xf32>", "memref<2x3x4xf32>")), HasSubstr("buffer"));
  EXPECT_THAT(sorter.refusal(spread("tensor<?x2xf32>", result)), HasSubstr("static in only one"));
  EXPECT_THAT(sorter.refusal(spread(source, "tensor<2x3x4xf32, \"tiled\">")),
              HasSubstr("encoding"));
  EXPECT_THAT(sorter.refusal(spread(source, result, "permutation")), HasSubstr("`permutation`"));
  EXPECT_THAT(sorter.refusal(spread(source, result, "library_call = \"f\"")),
              HasSubstr("`library_call`"));
}

TEST(SortBroadcastDims, IgnoresSortedBroadcastsTransposesAndDiagonals) {
  auto copy = [](const Access &source) {
    return generic("ijk", {source, {"tensor<2x2x2xf32>", "i, j, k"}}, "linalg.yield %x : f32");
  };
  EXPECT_TRUE(sorter.ignores(copy({"tensor<2x2xf32>", "i, k"})));
  EXPECT_TRUE(sorter.ignores(copy({"tensor<2x2x2xf32>", "k, i, j"})));
  EXPECT_TRUE(sorter.ignores(copy({"tensor<2x2xf32>", "k, k"})));
}

TEST(SortBroadcastDims, StretchesStableHloDimensionsBeforeTheTranspose) {
  EXPECT_THAT(sorter(stableHlo("stablehlo.broadcast_in_dim %a, dims = [1, 2, 0]",
                               "tensor<1x3x4xf32>", "tensor<4x2x3xf32>")),
              AllOf(HasSubstr("dims = [0, 1, 2] : (tensor<1x3x4xf32>) -> tensor<2x3x4xf32>"),
                    HasSubstr("%r = stablehlo.transpose %sorted, dims = [2, 0, 1]")));
}

TEST(SortBroadcastDims, KeepsTheGenericSpellingOfStableHlo) {
  auto split = [](const std::string &list) {
    return sorter(stableHlo("\"stablehlo.broadcast_in_dim\"(%a) " + list, "tensor<2x3xf32>",
                            "tensor<3x2xf32>"));
  };
  EXPECT_THAT(split("<{broadcast_dimensions = array<i64: 1, 0>}> {shard}"),
              HasSubstr("\"stablehlo.transpose\"(%a) <{permutation = array<i64: 1, 0>}> {shard}"));
  EXPECT_THAT(split("{broadcast_dimensions = dense<[1, 0]> : tensor<2xi64>}"),
              HasSubstr("(%a) {permutation = dense<[1, 0]> : tensor<2xi64>}"));
}

TEST(SortBroadcastDims, IgnoresMalformedStableHlo) {
  for (const std::string dims : {"[2, 2]", "[3, 0]", "[2, -1]", "[2, 1, 0]", "[1, 0]"})
    EXPECT_TRUE(sorter.ignores(stableHlo("stablehlo.broadcast_in_dim %a, dims = " + dims,
                                         "tensor<4x2xf32>", "tensor<2x3x4xf32>")))
        << dims;
}

TEST(SortBroadcastDims, RefusesTypesThatMayNameAnAxis) {
  const std::string op = "stablehlo.broadcast_in_dim %a, dims = [1, 0]";
  const std::string quantized = "tensor<2x2x!quant.uniform<i8:f32:0, {1.0, 2.0}>>";
  EXPECT_THAT(sorter.refusal(stableHlo(op, quantized, quantized)), HasSubstr("element type"));
  EXPECT_THAT(sorter.refusal(stableHlo(op, "tensor<2x2xf32>", "tensor<2x2xf32, \"tiled\">")),
              HasSubstr("encoding"));
}

TEST(SortBroadcastDims, RandomPermutationsKeepTheirResults) {
  int split = 0;
  for (unsigned seed = 0; seed < 14; ++seed) {
    Dice dice(seed);
    Numbers sizes = dice.shape(4, 2, 3), read = dice.permutation(4), written = dice.permutation(4);
    read.resize(dice.between(2, 3));
    if (dice.oneIn(3))
      read.insert(read.begin() + 1, -1);
    std::string program =
        generic("ijkl",
                {{shaped("tensor", picked(sizes, read), "i32"), indices(read)},
                 {shaped("tensor", picked(sizes, written), "i32"), indices(written)}},
                "linalg.yield %x : i32");
    if (sorter.ignores(program))
      continue;
    sorter.executed(program);
    ++split;
  }
  EXPECT_GE(split, 6);
}

} // namespace
} // namespace tlsp::test
