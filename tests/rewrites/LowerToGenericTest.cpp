#include "tests/support/RuleChecks.h"

namespace tlsp::test {
namespace {

const RuleUnderTest lower{"lower-to-generic"};

const std::vector<std::string> kRows(3, "tensor<4xf32>");

TEST(LowerToGeneric, KeepsMapsAndCasts) {
  EXPECT_THAT(
      lower.executed(named("linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, "
                           "affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]"
                           " {cast = #linalg.type_fn<cast_unsigned>}",
                           {"memref<2x2xi8>", "memref<2x2xi8>", "memref<2x2xi32>"})),
      AllOf(HasSubstr("arith.extui"), Not(HasSubstr("cast_unsigned"))));
}

TEST(LowerToGeneric, KeepsAWrittenBody) {
  EXPECT_THAT(lower.executed(function("%a: tensor<4xf32>, %out: tensor<f32>", R"(%r = ‸linalg.reduce
    ins(%a : tensor<4xf32>) outs(%out : tensor<f32>) dimensions = [0]
  (%x: f32, %acc: f32) {
    %gap = arith.subf %x, %acc fastmath<nnan> : f32
    linalg.yield %gap : f32
  })",
                                      "tensor<f32>")),
              AllOf(HasSubstr("linalg.generic"), HasSubstr("%gap = arith.subf %x, %acc fastmath")));
}

TEST(LowerToGeneric, SpellsOutAShortBody) {
  EXPECT_THAT(lower.executed(function("%a: tensor<4xf32>, %b: tensor<4xf32>",
                                      "%r = ‸linalg.map { arith.subf } ins(%a, %b : tensor<4xf32>, "
                                      "tensor<4xf32>) outs(%a : tensor<4xf32>)",
                                      "tensor<4xf32>")),
              HasSubstr("linalg.yield"));
}

TEST(LowerToGeneric, CarriesOnlyTheAttributesThatTheUserWrote) {
  EXPECT_THAT(lower(named("linalg.dot {doc = \"why\", tile}",
                          {"tensor<4xf32>", "tensor<4xf32>", "tensor<f32>"})),
              AllOf(HasSubstr("doc = \"why\""), HasSubstr("{tile}"), Not(HasSubstr("memoized"))));
}

TEST(LowerToGeneric, RefusesAnAttributeThatWouldGainAMeaning) {
  EXPECT_THAT(lower.refusal(named("linalg.add {library_call = \"add\"}", kRows)),
              HasSubstr("`library_call`"));
}

TEST(LowerToGeneric, IgnoresAGeneric) {
  EXPECT_TRUE(lower.ignores(generic("i", {{"tensor<4xf32>", "i"}}, "linalg.yield %s : f32")));
}

} // namespace
} // namespace tlsp::test
