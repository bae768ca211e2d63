#include "tests/support/RuleChecks.h"

namespace tlsp::test {
namespace {

const RuleUnderTest lift{"lift-to-named"};

const Access kRow{"tensor<4xf32>", "i"};
const std::string kAdd = "%v = arith.addf %x, %y : f32";
const std::string kCopy = "linalg.yield %x : f32";
const std::string kSum = "%v = arith.addf %acc, %x : f32";
const std::string kMultiplyAdd = "%p = arith.mulf %x, %y : f32\n%v = arith.addf %p, %acc : f32";

std::string binary(const std::string &element, const std::string &body) {
  Access row{"tensor<4x" + element + ">", "i"};
  return generic("i", {row, row, row}, body);
}

/// Lowers the named op and lifts it again.
std::string roundTrip(const std::string &marked) {
  std::string lowered = rewritten("lower-to-generic", marked);
  return lift(replaced(lowered, "linalg.generic", "‸linalg.generic"));
}

TEST(LiftToNamed, FindsEveryElementwiseOpAgain) {
  auto check = [](const std::string &name, const std::vector<std::string> &types) {
    std::string program = named("linalg." + name, types);
    EXPECT_EQ(roundTrip(program), unmarked(program));
  };
  const std::string floats = "tensor<?xf32>", integers = "memref<4xi8>";
  for (const char *name : {"exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round",
                           "sqrt", "rsqrt", "square", "tanh", "erf", "copy"})
    check(name, {floats, floats});
  for (const char *name : {"add", "sub", "mul", "div", "max", "min", "powf"})
    check(name, {floats, floats, floats});
  for (const char *name : {"add", "sub", "mul", "div", "div_unsigned", "max", "min"})
    check(name, {integers, integers, integers});
  check("select", {"tensor<?xi1>", floats, floats, floats});
  check("add", std::vector<std::string>(3, "tensor<4xi1>"));
  check("div", std::vector<std::string>(3, "tensor<4xcomplex<f32>>"));
}

TEST(LiftToNamed, FindsEveryProductConvolutionAndPoolAgain) {
  struct Family {
    Numbers ranks;
    int windows;
    std::vector<std::string> names;
  };
  const Family families[] = {
      {{1, 1, 0}, 0, {"dot"}},
      {{2, 1, 1}, 0, {"matvec"}},
      {{1, 2, 1}, 0, {"vecmat"}},
      {{3, 2, 2}, 0, {"batch_matvec"}},
      {{2, 3, 2}, 0, {"batch_vecmat"}},
      {{3, 3, 2}, 0, {"batch_reduce_matmul"}},
      {{1, 1, 1}, 0, {"conv_1d"}},
      {{2, 2, 2}, 0, {"matmul", "quantized_matmul", "conv_2d"}},
      {{3, 3, 3}, 0, {"batch_matmul", "quantized_batch_matmul", "conv_3d"}},
      {{4, 4, 4}, 0, {"mmt4d"}},
      {{5, 5, 5}, 0, {"batch_mmt4d"}},
      {{3, 3, 3}, 1, {"conv_1d_nwc_wcf", "conv_1d_ncw_fcw"}},
      {{4, 4, 4},
       2,
       {"conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw", "conv_2d_nhwc_hwcf_q",
        "conv_2d_nhwc_fhwc_q", "conv_2d_nchw_fchw_q"}},
      {{5, 5, 5},
       2,
       {"conv_2d_ngchw_fgchw", "conv_2d_ngchw_gfchw", "conv_2d_nhwgc_gfhwc",
        "conv_2d_ngchw_gfchw_q", "conv_2d_nhwgc_gfhwc_q"}},
      {{5, 5, 5}, 3, {"conv_3d_ndhwc_dhwcf", "conv_3d_ndhwc_dhwcf_q", "conv_3d_ncdhw_fcdhw"}},
      {{3, 2, 3}, 1, {"depthwise_conv_1d_nwc_wc", "depthwise_conv_1d_ncw_cw"}},
      {{3, 3, 4}, 1, {"depthwise_conv_1d_nwc_wcm"}},
      {{4, 3, 4},
       2,
       {"depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nchw_chw",
        "depthwise_conv_2d_nhwc_hwc_q"}},
      {{4, 4, 5}, 2, {"depthwise_conv_2d_nhwc_hwcm", "depthwise_conv_2d_nhwc_hwcm_q"}},
      {{5, 4, 5}, 3, {"depthwise_conv_3d_ndhwc_dhwc", "depthwise_conv_3d_ncdhw_cdhw"}},
      {{5, 5, 6}, 3, {"depthwise_conv_3d_ndhwc_dhwcm"}},
      {{3, 1, 3},
       1,
       {"pooling_nwc_sum", "pooling_nwc_max", "pooling_nwc_min", "pooling_nwc_max_unsigned",
        "pooling_nwc_min_unsigned", "pooling_ncw_sum", "pooling_ncw_max"}},
      {{4, 2, 4},
       2,
       {"pooling_nhwc_sum", "pooling_nhwc_max", "pooling_nhwc_min", "pooling_nhwc_max_unsigned",
        "pooling_nhwc_min_unsigned", "pooling_nchw_sum", "pooling_nchw_max"}},
      {{5, 3, 5}, 3, {"pooling_ndhwc_sum", "pooling_ndhwc_max", "pooling_ndhwc_min"}},
  };
  for (const auto &[ranks, windows, names] : families) {
    auto type = [&](int operand, const char *element) {
      return shaped("tensor", Numbers(ranks[operand], -1), element);
    };
    auto steps = [&](Numbers all) {
      all.resize(windows);
      return "dense<" + (windows == 1 ? listed(all) : "[" + listed(all) + "]") +
             "> : " + shaped("tensor", {windows}, "i64");
    };
    std::string attributes =
        windows ? " {dilations = " + steps({2, 1, 3}) + ", strides = " + steps({4, 5, 1}) + "}"
                : "";
    for (const std::string &name : names) {
      std::vector<std::string> types{type(0, "i8"), type(1, "i8"), type(2, "i32")};
      if (name.starts_with("quantized") || name.ends_with("_q"))
        types.insert(types.begin() + 2, 2, "i32");
      std::string program = named("linalg." + name + attributes, types);
      EXPECT_EQ(roundTrip(program), unmarked(program));
    }
  }
}

TEST(LiftToNamed, LiftsCategoryOps) {
  EXPECT_THAT(lift(named("linalg.elementwise kind=#linalg.elementwise_kind<min_signed>",
                         std::vector<std::string>(3, "memref<4xi32>"))),
              HasSubstr("linalg.min ins(%a, %b"));
  EXPECT_THAT(lift.executed(named("linalg.contract indexing_maps = [affine_map<(k, m) -> (m, k)>, "
                                  "affine_map<(k, m) -> (k)>, affine_map<(k, m) -> (m)>]",
                                  {"tensor<2x3xf32>", "tensor<3xf32>", "tensor<2xf32>"})),
              HasSubstr("linalg.matvec"));
}

TEST(LiftToNamed, TakesTheInputsThatTheBodyReads) {
  EXPECT_THAT(lift(binary("f32", "%v = arith.subf %y, %x : f32")), HasSubstr("sub ins(%b, %a :"));
  EXPECT_THAT(lift(binary("f32", "%v = arith.mulf %y, %y : f32")), HasSubstr("square ins(%b :"));
  EXPECT_THAT(lift.executed(binary("f32", "%v = arith.addf %x, %acc : f32")),
              HasSubstr("add ins(%a, %out :"));
  EXPECT_THAT(lift(binary("f32", kAdd + "\nlinalg.yield %y : f32")), HasSubstr("copy ins(%b :"));
}

TEST(LiftToNamed, ReadsOnlyTheSecondPowerAsASquare) {
  auto power = [](const std::string &exponent, const std::string &type) {
    return binary("f32", "%n = arith.constant " + exponent + " : " + type +
                             "\n%v = math.fpowi %x, %n : f32, " + type);
  };
  EXPECT_THAT(lift.executed(power("2", "i32")), HasSubstr("linalg.square"));
  EXPECT_TRUE(lift.ignores(power("3", "i32")));
  EXPECT_TRUE(lift.ignores(power("-2", "i2")));
}

TEST(LiftToNamed, FillsWithACapturedValueOrAConstant) {
  EXPECT_THAT(lift(generic("i", {kRow}, "linalg.yield %s : f32")), HasSubstr("fill ins(%s : f32)"));
  EXPECT_THAT(lift.executed(generic("i", {kRow}, "%v = arith.constant 2.5 : f32")),
              HasSubstr("%v = arith.constant 2.5 : f32\n  %r = linalg.fill ins(%v : f32)"));
}

TEST(LiftToNamed, KeepsCasts) {
  EXPECT_THAT(lift.executed(
                  generic("i", {{"tensor<4xi8>", "i"}, kRow}, "%v = arith.uitofp %x : i8 to f32")),
              HasSubstr("linalg.copy {cast = #linalg.type_fn<cast_unsigned>}"));
  auto product = [](const std::string &secondCast) {
    return generic(
        "mnK",
        {{"tensor<2x3xi8>", "m, K"}, {"tensor<4x3xi8>", "n, K"}, {"tensor<2x4xi32>", "m, n"}},
        "%l = arith.extui %x : i8 to i32\n%h = " + secondCast +
            " %y : i8 to i32\n%p = arith.muli %l, %h : i32\n"
            "%v = arith.addi %acc, %p : i32");
  };
  EXPECT_THAT(lift.executed(product("arith.extui")),
              AllOf(HasSubstr("linalg.matmul indexing_maps"), HasSubstr("cast_unsigned")));
  EXPECT_THAT(lift.refusal(product("arith.extsi")), HasSubstr("`arith.extsi`"));
}

TEST(LiftToNamed, SeesThroughZeroInAUnitDimension) {
  auto sum = [](const std::string &input, const std::string &output) {
    return generic("ij", {{input, "0, j"}, {output, "i, j"}, {output, "i, j"}}, kAdd);
  };
  EXPECT_THAT(lift.executed(sum("tensor<1x4xf32>", "tensor<1x4xf32>")), HasSubstr("linalg.add"));
  EXPECT_THAT(lift.refusal(sum("tensor<?x4xf32>", "tensor<1x4xf32>")), HasSubstr("`%a`"));
  EXPECT_THAT(lift.refusal(sum("tensor<1x4xf32>", "tensor<?x4xf32>")), HasSubstr("`%a`"));
  EXPECT_THAT(lift.refusal(sum("tensor<1x4xf32>", "tensor<3x4xf32>")), HasSubstr("`%a`"));
}

TEST(LiftToNamed, CollapsesAStretchedDimensionOfABroadcast) {
  auto stretch = [](const std::string &input, const std::string &kind) {
    return generic("ij", {{input, "i, 0"}, {kind + "<2x3xf32>", "i, j"}}, kCopy);
  };
  EXPECT_THAT(lift.executed(stretch("memref<2x1xf32>", "memref")),
              AllOf(HasSubstr("memref.collapse_shape %a"), HasSubstr("dimensions = [1]")));
  EXPECT_THAT(lift.refusal(stretch("tensor<2x1xf32, \"tiled\">", "tensor")), HasSubstr("encoding"));
}

TEST(LiftToNamed, ReducesWithTheOldBody) {
  EXPECT_THAT(lift.executed(generic("iJ", {{"tensor<2x3xf32>", "J, i"}, {"tensor<3xf32>", "i"}},
                                    "%v = arith.subf %x, %acc : f32")),
              AllOf(HasSubstr("dimensions = [0]"), HasSubstr("%v = arith.subf %x, %acc")));
  EXPECT_THAT(lift.executed(
                  generic("iJ", {{"tensor<?x3xf32>", "i, J"}, {"tensor<?x1xf32>", "i, 0"}}, kSum)),
              AllOf(HasSubstr("linalg.reduce"), HasSubstr("%r = tensor.expand_shape")));
}

TEST(LiftToNamed, RefusesToKeepADimensionThatMayNotBeUnit) {
  EXPECT_THAT(
      lift.refusal(generic("iJ", {{"tensor<2x3xf32>", "i, J"}, {"tensor<2x?xf32>", "i, 0"}}, kSum)),
      HasSubstr("not known to be 1"));
}

TEST(LiftToNamed, ReordersOnlyExactReductions) {
  auto convolution = [](const std::string &type, const std::string &body) {
    return generic("nwfCK",
                   {{"tensor<1x4x2x" + type + ">", "n, w + K, C"},
                    {"tensor<2x2x3x" + type + ">", "K, C, f"},
                    {"tensor<1x3x3x" + type + ">", "n, w, f"}},
                   body);
  };
  EXPECT_THAT(lift.refusal(convolution("f32", kMultiplyAdd)), HasSubstr("another order"));
  EXPECT_THAT(lift.executed(convolution(
                  "i32", "%p = arith.muli %x, %y : i32\n%v = arith.addi %p, %acc : i32")),
              HasSubstr("conv_1d_nwc_wcf"));
}

TEST(LiftToNamed, RefusesToReorderAnUpdateInPlace) {
  std::string transpose =
      generic("ij", {{"memref<3x3xf32>", "i, j"}, {"memref<3x3xf32>", "j, i"}}, kCopy);
  EXPECT_THAT(lift.executed(transpose), HasSubstr("linalg.transpose"));
  EXPECT_THAT(lift.refusal(replaced(transpose, "ins(%a", "ins(%out")), HasSubstr("in place"));
}

TEST(LiftToNamed, RefusesAWindowThatTheOpCannotExpress) {
  for (const char *window : {"w * 2 + K", "w + K + 1"})
    EXPECT_THAT(
        lift.refusal(generic(
            "wK", {{"tensor<9xf32>", window}, {"tensor<2xf32>", "K"}, {"tensor<3xf32>", "w"}},
            kMultiplyAdd)),
        HasSubstr("cannot index `%a`"));
}

TEST(LiftToNamed, RefusesToFillMoreThanWasWritten) {
  for (const char *part : {"i, i", "0, i"})
    EXPECT_THAT(lift.refusal(generic("i", {{"memref<3x3xf32>", part}}, "linalg.yield %s : f32")),
                HasSubstr("`linalg.fill`"));
}

TEST(LiftToNamed, RefusesABodyThatOnlyLooksTheSame) {
  EXPECT_THAT(lift.refusal(binary("i1", "%v = arith.addi %x, %y : i1")), HasSubstr("`arith.ori`"));
  EXPECT_THAT(lift.refusal(binary("f32", "%v = arith.maxnumf %x, %y : f32")),
              HasSubstr("`arith.maximumf`"));
}

TEST(LiftToNamed, RefusesElementTypesWithoutABody) {
  EXPECT_THAT(lift.refusal(binary("i1", "%v = arith.subi %x, %y : i1")), HasSubstr("`i1`"));
  EXPECT_THAT(lift.refusal(binary("index", "%v = arith.addi %x, %y : index")),
              HasSubstr("`index`"));
  EXPECT_THAT(lift.refusal(binary("vector<2xf32>", "%v = math.exp %x : vector<2xf32>")),
              HasSubstr("`vector<2xf32>`"));
}

TEST(LiftToNamed, RefusesToLoseFlags) {
  EXPECT_THAT(lift.refusal(binary("f32", "%v = arith.addf %x, %y fastmath<nnan> : f32")),
              HasSubstr("`fastmath`"));
  EXPECT_THAT(lift.refusal(binary("i8", "%v = arith.addi %x, %y overflow<nsw> : i8")),
              HasSubstr("`overflowFlags`"));
  EXPECT_THAT(lift.refusal(binary("f32", "%v = arith.addf %x, %y {note} : f32")),
              HasSubstr("`note`"));
}

TEST(LiftToNamed, RefusesToLoseAnEffect) {
  EXPECT_THAT(lift.refusal(binary("f32", "vector.print %x : f32\n" + kAdd)),
              HasSubstr("`vector.print`"));
}

TEST(LiftToNamed, CarriesAttributesOrRefuses) {
  auto copy = [](const std::string &attributes) {
    return generic("i", {kRow, kRow}, kCopy, attributes);
  };
  EXPECT_THAT(lift(copy("doc = \"why\", tile = 4")), HasSubstr("{doc = \"why\", tile = 4 : i64}"));
  EXPECT_THAT(lift.refusal(copy("library_call = \"copy\"")), HasSubstr("`library_call`"));
  EXPECT_THAT(lift.refusal(copy("cast = 1")), HasSubstr("`cast`"));
}

TEST(LiftToNamed, RefusesSizesThatTheNamedOpWantsEqual) {
  EXPECT_THAT(lift.refusal(
                  generic("ij", {{"tensor<?x2xf32>", "j, i"}, {"tensor<2x3xf32>", "i, j"}}, kCopy)),
              HasSubstr("does not take these operands"));
}

TEST(LiftToNamed, IgnoresWhatHasNoName) {
  EXPECT_TRUE(lift.ignores(binary("f32", "%v = math.sin %x : f32")));
  EXPECT_TRUE(lift.ignores(binary("i8", "%v = arith.maxui %x, %y : i8")));
  EXPECT_TRUE(lift.ignores(binary("f32", "linalg.yield %acc : f32")));
  EXPECT_TRUE(
      lift.ignores(generic("iJ", {{"tensor<2x3xindex>", "J, i"}, {"tensor<3xindex>", "i"}},
                           "%n = linalg.index 0 : index\n%v = arith.addi %n, %acc : index")));
}

TEST(LiftToNamed, RandomCopiesKeepTheirResults) {
  int lifted = 0;
  for (unsigned seed = 0; seed < 16; ++seed) {
    Dice dice(seed);
    int rank = dice.between(2, 4);
    Numbers sizes = dice.shape(rank, 1, 3), read = dice.permutation(rank),
            written = dice.permutation(rank);
    read.resize(dice.between(rank - 1, rank));
    if (dice.oneIn(3))
      read[0] = -1;
    std::string kind = dice.among<std::string>({"tensor", "memref"});
    std::string program = generic(std::string("ijkl", rank),
                                  {{shaped(kind, picked(sizes, read), "f32"), indices(read)},
                                   {shaped(kind, picked(sizes, written), "f32"), indices(written)}},
                                  kCopy);
    if (!lift.offers(program))
      continue;
    lift.executed(program);
    ++lifted;
  }
  EXPECT_GE(lifted, 8);
}

TEST(LiftToNamed, RandomMatmulsKeepTheirResults) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    // Loops 0, 1 and 2 are m, n and k, nested in any order.
    Numbers sizes = dice.shape(3, 1, 3);
    std::string loops;
    for (int loop : dice.permutation(3))
      loops += "mnK"[loop];
    auto operand = [&](Numbers dims) {
      dims = picked(dims, dice.permutation(2));
      return Access{shaped("tensor", picked(sizes, dims), "f32"), indices(dims, "mnK")};
    };
    std::string program =
        generic(loops, {operand({0, 2}), operand({2, 1}), operand({0, 1})}, kMultiplyAdd);
    EXPECT_THAT(lift.executed(program), HasSubstr("linalg.matmul"));
  }
}

} // namespace
} // namespace tlsp::test
