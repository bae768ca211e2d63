#include "tests/support/RuleChecks.h"

#include <numeric>

namespace tlsp::test {
namespace {

const RuleUnderTest fold{"fold-constant-reshape"};

/// `@f` with the constant `%k` and then `op`, in which FROM and TO stand for the types.
std::string reshaping(const std::string &value, const std::string &from, const std::string &op,
                      const std::string &to, const std::string &arguments = "") {
  std::string body = "%k = arith.constant " + value + " : FROM\n%r = ‸" + op;
  return replaced(replaced(function(arguments, body, to), "FROM", from), "TO", to);
}

/// "dense<"0x000102...">": so many different bytes.
std::string counting(int count) {
  std::string text = "dense<\"0x";
  for (int byte = 0; byte < count; ++byte)
    text += {"0123456789ABCDEF"[byte / 16 % 16], "0123456789ABCDEF"[byte % 16]};
  return text + "\">";
}

std::string flattening(const std::string &value, int count) {
  return reshaping(value, shaped("tensor", {1, count}, "i8"),
                   "tensor.collapse_shape %k [[0, 1]] : FROM into TO",
                   shaped("tensor", {count}, "i8"));
}

const std::string kTranspose = "linalg.transpose ins(%k : FROM) outs(%out : TO) permutation = ";

TEST(FoldConstantReshape, KeepsTheEncoding) {
  EXPECT_THAT(fold(reshaping("dense<[[1, 2]]>", "tensor<1x2xi8, \"tiled\">",
                             "tensor.collapse_shape %k [[0, 1]] : FROM into TO",
                             "tensor<2xi8, \"tiled\">")),
              HasSubstr("{\n  %r = arith.constant dense<[1, 2]> : tensor<2xi8, \"tiled\">"));
}

TEST(FoldConstantReshape, KeepsScalableFlags) {
  EXPECT_THAT(fold(reshaping("dense<7>", "vector<2x[4]xi8>", "vector.shape_cast %k : FROM to TO",
                             "vector<[8]xi8>")),
              HasSubstr("dense<7> : vector<[8]xi8>"));
}

TEST(FoldConstantReshape, TransposesBooleansAndComplexNumbers) {
  EXPECT_THAT(fold(reshaping("dense<[[true, true], [false, false]]>", "vector<2x2xi1>",
                             "vector.transpose %k, [1, 0] : FROM to TO", "vector<2x2xi1>")),
              HasSubstr("dense<[[true, false], [true, false]]>"));
  EXPECT_THAT(fold(reshaping("dense<[[(1, 2), (3, 4)]]>", "tensor<1x2xcomplex<i8>>",
                             kTranspose + "[1, 0]", "tensor<2x1xcomplex<i8>>", "%out: TO")),
              HasSubstr("dense<[[(1,2)], [(3,4)]]>"));
}

TEST(FoldConstantReshape, KeepsATosaConstantInItsDialect) {
  EXPECT_THAT(
      fold(function(
          "",
          R"(%k = "tosa.const"() <{values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>}> : () -> tensor<2x2xi8>
%r = ‸tosa.transpose %k {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>)",
          "tensor<2x2xi8>")),
      HasSubstr("%r = \"tosa.const\"() <{values = dense<[[1, 3], [2, 4]]>"));
}

TEST(FoldConstantReshape, NeedsAStaticResult) {
  auto reshape = [](const std::string &to) {
    return reshaping("dense<7>", "tensor<2x3xi8>",
                     "tensor.reshape %k(%shape) : (FROM, tensor<1xindex>) -> TO", to,
                     "%shape: tensor<1xindex>");
  };
  EXPECT_THAT(fold(reshape("tensor<6xi8>")), HasSubstr("dense<7> : tensor<6xi8>"));
  EXPECT_THAT(fold.refusal(reshape("tensor<?xi8>")), HasSubstr("`%r` is dynamic"));
}

TEST(FoldConstantReshape, NeverWritesOutAHugeConstant) {
  EXPECT_TRUE(fold.offers(flattening(counting(1024), 1024)));
  EXPECT_THAT(fold.refusal(flattening(counting(1025), 1025)), HasSubstr("too many"));
  EXPECT_THAT(fold(flattening("dense<3>", 1 << 30)), HasSubstr("dense<3> : tensor<1073741824xi8>"));
}

TEST(FoldConstantReshape, DuplicatesOnlyASmallConstant) {
  auto shared = [](int count) {
    return replaced(flattening(counting(count), count), "  return", "  debug.trace %k\n  return");
  };
  EXPECT_THAT(fold(shared(64)), AllOf(HasSubstr("%k = arith"), HasSubstr("%r = arith")));
  EXPECT_THAT(fold.refusal(shared(65)), HasSubstr("another user"));
}

TEST(FoldConstantReshape, RefusesAResource) {
  EXPECT_THAT(fold.refusal(flattening("dense_resource<weights>", 2)), HasSubstr("`dense<...>`"));
}

TEST(FoldConstantReshape, RefusesASparseResult) {
  EXPECT_THAT(fold.refusal(reshaping("dense<[[1, 0]]>", "tensor<1x2xi8>",
                                     "tensor.collapse_shape %k [[0, 1]] : FROM into TO",
                                     "tensor<2xi8, #sparse_tensor.encoding<{map = (i) -> (i : "
                                     "compressed)}>>")),
              HasSubstr("sparse"));
}

TEST(FoldConstantReshape, CarriesTheOpsAttributesAndRefusesToLoseTheConstants) {
  EXPECT_THAT(fold(replaced(flattening("dense<3>", 2), "]] :", "]] {tile} :")),
              HasSubstr("arith.constant {tile} dense<3>"));
  EXPECT_THAT(fold.refusal(flattening("{tile} dense<3>", 2)), HasSubstr("`tile` of `%k`"));
}

TEST(FoldConstantReshape, RandomTransposesKeepTheirResults) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    Dice dice(seed);
    int rank = dice.between(3, 4);
    Numbers shape = dice.shape(rank, 1, 3), order = dice.permutation(rank);
    int count = std::accumulate(shape.begin(), shape.end(), 1, std::multiplies());
    std::string program = reshaping(counting(count), shaped("tensor", shape, "i8"),
                                    kTranspose + "[" + listed(order) + "]",
                                    shaped("tensor", picked(shape, order), "i8"), "%out: TO");
    EXPECT_THAT(fold.executed(program), Not(HasSubstr("linalg.transpose")));
  }
}

} // namespace
} // namespace tlsp::test
