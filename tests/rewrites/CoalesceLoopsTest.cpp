#include "tests/support/RuleChecks.h"

namespace tlsp::test {
namespace {

const RuleUnderTest coalesce{"coalesce-loops"};

/// Two loops that carry a value, with a place for each thing that can be in the way.
struct TwoLoops {
  std::string type = "index", constants = {}, outer = "%c0 to %c4 step %c1", between = {},
              inner = "%c0 to %c4 step %c1", start = "%sum", addend = "%j", innerAttributes = {},
              after = {}, yielded = "%row", outerAttributes = {};

  operator std::string() const {
    std::string suffix = type == "index" ? "" : " : T";
    return replaced(function("%seed: T, %n: T, %cell: memref<T>",
                             "%c0 = arith.constant 0 : T\n%c1 = arith.constant 1 : T\n"
                             "%c4 = arith.constant 4 : T\n" +
                                 constants + "\n%r = ‸scf.for %i = " + outer +
                                 " iter_args(%sum = %seed) -> (T)" + suffix + " {\n  " + between +
                                 "\n  %row = scf.for %j = " + inner +
                                 " iter_args(%part = " + start + ") -> (T)" + suffix +
                                 " {\n    %next = arith.addi %part, " + addend +
                                 " : T\n    scf.yield %next : T\n  } " + innerAttributes + "\n  " +
                                 after + "\n  scf.yield " + yielded + " : T\n} " + outerAttributes,
                             "T"),
                    "T", type);
  }
};

std::string affineNest(const std::string &outer, const std::string &inner) {
  return function("%grid: memref<?x?xf32>, %n: index, %s: f32",
                  "affine.for %t = 0 to 2 {\n  ‸affine.for %i = 0 to " + outer +
                      " {\n    affine.for %j = 0 to " + inner +
                      " {\n      affine.store %s, %grid[%i, %j] : memref<?x?xf32>\n    }\n  }\n}");
}

TEST(CoalesceLoops, KeepsNamesAndTheOuterAttributes) {
  EXPECT_THAT(coalesce(TwoLoops{.outerAttributes = "{unroll}"}),
              AllOf(HasSubstr("iter_args(%part = %seed)"), HasSubstr("} {unroll}"),
                    HasSubstr("%i, %j = affine.delinearize_index %flat into (4, 4)")));
}

TEST(CoalesceLoops, MovesPureOpsIntoTheBody) {
  EXPECT_THAT(
      coalesce.executed(TwoLoops{.between = "%base = arith.divui %i, %c4 : T", .addend = "%base"}),
      HasSubstr("index, index\n    %base = arith.divui %i, %c4 : index\n"));
}

TEST(CoalesceLoops, HoistsWhatAnInnerBoundNeeds) {
  std::string after = coalesce.executed(
      TwoLoops{.between = "%c3 = arith.constant 3 : T\n%width = arith.addi %c3, %c4 : T",
               .inner = "%c0 to %width step %c3"});
  EXPECT_LT(after.find("%width = "), after.find("scf.for"));
}

TEST(CoalesceLoops, NeverDividesByTheStepOfALoopThatIsNotReached) {
  EXPECT_THAT(coalesce.executed(TwoLoops{.constants = "%zero = arith.subi %n, %n : T",
                                         .outer = "%c0 to %zero step %c1",
                                         .inner = "%c0 to %c4 step %zero"}),
              HasSubstr("arith.maxsi %zero, %c1"));
}

TEST(CoalesceLoops, RefusesEffectsAndReadsBetweenTheLoops) {
  EXPECT_THAT(coalesce.refusal(TwoLoops{.between = "memref.store %i, %cell[] : memref<T>"}),
              HasSubstr("`memref.store` between the loops"));
  EXPECT_THAT(coalesce.refusal(TwoLoops{.between = "%old = memref.load %cell[] : memref<T>"}),
              HasSubstr("reads memory"));
  EXPECT_THAT(coalesce.refusal(TwoLoops{.between = "kernel.sync %i"}), HasSubstr("`kernel.sync`"));
}

TEST(CoalesceLoops, RefusesASecondLoopOrAnOpAfterTheInner) {
  EXPECT_THAT(coalesce.refusal(TwoLoops{.between = "scf.for %k = %c0 to %c4 step %c1 {\n}"}),
              HasSubstr("more than one loop"));
  EXPECT_THAT(coalesce.refusal(
                  TwoLoops{.after = "%twice = arith.addi %row, %row : T", .yielded = "%twice"}),
              HasSubstr("`arith.addi` comes after"));
}

TEST(CoalesceLoops, RefusesBoundsThatDependOnTheNest) {
  EXPECT_THAT(coalesce.refusal(TwoLoops{.between = "%end = arith.addi %i, %c1 : T",
                                        .inner = "%c0 to %end step %c1"}),
              HasSubstr("depends on `%i`"));
  EXPECT_THAT(coalesce.refusal(TwoLoops{.inner = "%c0 to %sum step %c1"}),
              HasSubstr("depends on `%sum`"));
}

TEST(CoalesceLoops, RefusesToHoistADivision) {
  EXPECT_THAT(coalesce.refusal(TwoLoops{.between = "%end = arith.divui %c4, %n : T",
                                        .inner = "%c0 to %end step %c1"}),
              HasSubstr("`%end`"));
  EXPECT_THAT(coalesce.refusal(affineNest("%n", "affine_map<()[n] -> (8 floordiv n)>()[%n]")),
              HasSubstr("divide by zero"));
}

TEST(CoalesceLoops, RefusesValuesThatAreNotSimplyChained) {
  EXPECT_THAT(coalesce.refusal(TwoLoops{.start = "%seed"}), HasSubstr("does not start from"));
  EXPECT_THAT(coalesce.refusal(TwoLoops{.yielded = "%i"}), HasSubstr("does not yield"));
  EXPECT_EQ(coalesce.refusal(TwoLoops{.addend = "%sum"}),
            "the inner loop reads `%sum`, which the outer loop carries");
}

TEST(CoalesceLoops, RefusesToLoseAnInnerAttribute) {
  EXPECT_THAT(coalesce.refusal(TwoLoops{.innerAttributes = "{unroll}"}), HasSubstr("`unroll`"));
}

TEST(CoalesceLoops, RefusesACountThatMayOverflow) {
  auto upTo = [](const std::string &type, const std::string &end) -> std::string {
    return TwoLoops{.type = type,
                    .constants = "%end = arith.constant " + end + " : T",
                    .inner = "%c0 to %end step %c1"};
  };
  coalesce.executed(upTo("i8", "31"));
  EXPECT_THAT(coalesce.refusal(upTo("i8", "32")), HasSubstr("overflow `i8`"));
  EXPECT_THAT(coalesce.refusal(upTo("index", "0x2000000000000000")), HasSubstr("overflow `index`"));
  EXPECT_THAT(coalesce.refusal(TwoLoops{.type = "i32", .inner = "%c0 to %n step %c1"}),
              HasSubstr("overflow `i32`"));
  coalesce.executed(replaced(upTo("i8", "63"), "scf.for", "scf.for unsigned"));
}

TEST(CoalesceLoops, RefusesAnIndexThatWrapsAround) {
  EXPECT_THAT(coalesce.refusal(TwoLoops{.type = "i8",
                                        .constants = "%end = arith.constant 126 : T",
                                        .inner = "%c0 to %end step %c4"}),
              HasSubstr("`%j` may overflow"));
}

TEST(CoalesceLoops, RefusesMixedSignedness) {
  EXPECT_THAT(coalesce.refusal(replaced(TwoLoops{.type = "i8"}, "for %j", "for unsigned %j")),
              HasSubstr("signedness"));
}

TEST(CoalesceLoops, KeepsAffineIndicesAffine) {
  EXPECT_THAT(coalesce(affineNest("%n", "%n")),
              AllOf(HasSubstr("%i = affine.apply"), HasSubstr("%j = affine.apply")));
  EXPECT_THAT(coalesce.refusal(affineNest("4", "affine_map<(t) -> (t)>(%t)")),
              HasSubstr("`%t` is not an affine symbol"));
}

/// A nest that hashes the sequence of its indices. Some bounds are hidden from the rule.
std::string randomNest(Dice &dice, bool isAffine) {
  std::string type = isAffine ? "index" : dice.among<std::string>({"index", "index", "i64", "i16"});
  std::string prelude = "%zero = arith.subi %seed, %seed : T\n%prime = arith.constant 31 : T\n";
  int values = 0;
  auto value = [&](int number) {
    std::string name = "%k" + std::to_string(values++);
    prelude += name + " = arith.constant " + std::to_string(number) + " : T\n";
    if (type == "i16" || dice.oneIn(2))
      return name;
    prelude += name + "_hidden = arith.addi " + name + ", %zero : T\n";
    return name + "_hidden";
  };
  std::string dialect = isAffine ? "affine" : "scf", heads, tails, carried = "%seed", hashing;
  int depth = dice.between(2, 3);
  for (int level = 0; level < depth; ++level) {
    std::string n = std::to_string(level);
    int lower = dice.between(-2, 2), step = dice.between(1, 3);
    std::string range = value(lower);
    range += " to " + value(lower + (dice.oneIn(8) ? -2 : dice.between(1, 7)));
    range += " step " + (isAffine ? std::to_string(step) : value(step));
    heads += (level ? "%r" + n + " = " : "%r = ‸") + dialect + ".for %i" + n + " = " + range +
             " iter_args(%h" + n + " = " + carried + ") -> (T)" + (type == "index" ? "" : " : T") +
             " {\n%square" + n + " = arith.muli %i" + n + ", %i" + n + " : T\n";
    carried = "%h" + n;
    tails = "}\n" + (level ? dialect + ".yield %r" + n + " : T\n" : "") + tails;
  }
  for (int level = 0; level < depth; ++level) {
    hashing += replaced("%a# = arith.muli " + carried + ", %prime : T\n" +
                            "%b# = arith.addi %a#, %i# : T\n%c# = arith.xori %b#, %square# : T\n",
                        "#", std::to_string(level));
    carried = "%c" + std::to_string(level);
  }
  std::string body = prelude + heads + hashing + dialect + ".yield " + carried + " : T\n" + tails;
  return replaced(function("%seed: T", body, "T"), "T", type);
}

TEST(CoalesceLoops, RandomNestsKeepTheirResults) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    Dice dice(seed);
    std::string after = coalesce.executed(randomNest(dice, seed % 3 == 0));
    EXPECT_EQ(after.find(".for "), after.rfind(".for ")) << after;
  }
}

} // namespace
} // namespace tlsp::test
