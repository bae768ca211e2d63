#include "tests/support/RuleChecks.h"

namespace tlsp::test {
namespace {

const RuleUnderTest convert{"convert-to-category"};

const Access kGrid{"tensor<2x3xf32>", "i, j"};
const std::string kSubtract = "%v = arith.subf %x, %y : f32";
const std::string kMultiplyAdd = "%p = arith.mulf %x, %y : f32\n%v = arith.addf %acc, %p : f32";

TEST(ConvertToCategory, ConvertsNamedOpsWithTheirAttributes) {
  EXPECT_THAT(convert(named("linalg.max {tile}", std::vector<std::string>(3, "memref<4xi8>"))),
              HasSubstr("linalg.elementwise kind=#linalg.elementwise_kind<max_signed> {tile}"));
  EXPECT_THAT(convert.executed(named("linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}",
                                     {"tensor<2x3xi8>", "tensor<3x4xi8>", "tensor<2x4xi32>"})),
              AllOf(HasSubstr("linalg.contract"), HasSubstr("cast_unsigned")));
}

TEST(ConvertToCategory, FollowsTheBodyAndNotTheName) {
  EXPECT_THAT(convert(function("%a: tensor<4xf32>", R"(%r = ‸"linalg.add"(%a, %a, %a)
    <{operandSegmentSizes = array<i32: 2, 1>}> ({
^bb0(%x: f32, %y: f32, %acc: f32):
  %v = arith.subf %x, %y : f32
  linalg.yield %v : f32
}) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>)",
                               "tensor<4xf32>")),
              HasSubstr("elementwise_kind<sub>"));
}

TEST(ConvertToCategory, PassesACapturedScalarAsAnOperand) {
  EXPECT_THAT(convert.executed(generic("ij", {kGrid, kGrid}, "%v = arith.subf %s, %x : f32")),
              HasSubstr("ins(%s, %a : f32, tensor<2x3xf32>)"));
}

TEST(ConvertToCategory, RefusesVectorElements) {
  Access row{"tensor<4xvector<2xi1>>", "i"};
  EXPECT_THAT(convert.refusal(generic("i", {row, row},
                                      "%k = arith.constant dense<true> : vector<2xi1>\n"
                                      "%v = arith.select %k, %x, %x : vector<2xi1>, vector<2xi1>")),
              HasSubstr("vector<2xi1>"));
}

TEST(ConvertToCategory, CollapsesAStretchedDimension) {
  EXPECT_THAT(
      convert.executed(generic("ij", {kGrid, {"tensor<2x1xf32>", "i, 0"}, kGrid}, kSubtract)),
      AllOf(HasSubstr("%collapsed = tensor.collapse_shape %b [[0, 1]]"),
            HasSubstr("ins(%a, %collapsed :")));
  EXPECT_THAT(convert.executed(generic("bmnK",
                                       {{"tensor<2x2x3xf32>", "b, m, K"},
                                        {"tensor<1x3x4xf32>", "0, K, n"},
                                        {"tensor<2x2x4xf32>", "b, m, n"}},
                                       kMultiplyAdd)),
              AllOf(HasSubstr("into tensor<3x4xf32>"), HasSubstr("linalg.contract")));
}

TEST(ConvertToCategory, CollapsesAnInputOnce) {
  EXPECT_THAT(
      convert(generic("ij", {{"tensor<2x1xf32>", "i, 0"}, kGrid}, "%v = arith.addf %x, %x : f32")),
      HasSubstr("ins(%collapsed, %collapsed :"));
}

TEST(ConvertToCategory, RefusesSlicesAndDiagonals) {
  for (const Access &input : {Access{"tensor<2x?xf32>", "i, 0"}, Access{"tensor<2x2xf32>", "i, i"},
                              Access{"tensor<2x4xf32>", "i, j + 1"}})
    EXPECT_THAT(convert.refusal(generic("ij", {kGrid, input, kGrid}, kSubtract)),
                HasSubstr("`%b`"));
  EXPECT_THAT(convert.refusal(generic("ij", {kGrid, kGrid, {"tensor<2xf32>", "i"}}, kSubtract)),
              HasSubstr("`%a`"));
}

TEST(ConvertToCategory, RefusesASumOverOneFactorAlone) {
  EXPECT_THAT(
      convert.refusal(generic(
          "iK", {{"tensor<2x3xf32>", "i, K"}, {"tensor<2xf32>", "i"}, {"tensor<2xf32>", "i"}},
          kMultiplyAdd)),
      HasSubstr("`linalg.contract` does not take"));
}

TEST(ConvertToCategory, RefusesAnAttributeThatWouldGainAMeaning) {
  EXPECT_THAT(convert.refusal(named("linalg.dot {cast = #linalg.type_fn<cast_unsigned>}",
                                    {"tensor<4xi8>", "tensor<4xi8>", "tensor<i32>"})),
              HasSubstr("`cast`"));
}

TEST(ConvertToCategory, IgnoresConvolutionsAndCopies) {
  EXPECT_TRUE(convert.ignores(
      named("linalg.conv_1d", {"tensor<4xf32>", "tensor<2xf32>", "tensor<3xf32>"})));
  EXPECT_TRUE(convert.ignores(named("linalg.copy", {"tensor<4xf32>", "tensor<4xf32>"})));
}

TEST(ConvertToCategory, RandomBodiesAndMapsKeepTheirResults) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    Dice dice(seed);
    int rank = dice.between(1, 3);
    Numbers sizes = dice.shape(rank, 1, 3);
    bool isFloat = dice.oneIn(2);
    std::string element = isFloat ? "f32" : "i16";
    std::string kind = dice.among<std::string>({"tensor", "memref"});
    auto operand = [&](bool isInput) {
      Numbers dims = dice.permutation(rank);
      if (isInput && dice.oneIn(3))
        dims.pop_back();
      if (isInput && dice.oneIn(3))
        dims.insert(dims.begin(), -1);
      return Access{shaped(kind, picked(sizes, dims), element), indices(dims)};
    };
    std::string body = "%v = arith.";
    body += isFloat ? dice.among<std::string>({"subf", "mulf", "divf", "minimumf"})
                    : dice.among<std::string>({"subi", "muli", "maxui", "minsi"});
    body += dice.among<std::string>({" %x, %y", " %y, %x", " %y, %y", " %acc, %x"});
    std::string program =
        generic(std::string("ijk", rank), {operand(true), operand(true), operand(false)},
                body + " : " + element);
    EXPECT_THAT(convert.executed(program), HasSubstr("linalg.elementwise"));
  }
}

} // namespace
} // namespace tlsp::test
