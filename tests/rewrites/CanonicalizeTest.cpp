#include "analysis/ir/Placeholders.h"
#include "rewrites/Rule.h"
#include "rewrites/evidence/Evidence.h"
#include "tests/support/Oracle.h"
#include "tests/support/RuleChecks.h"

#include <utility>

namespace tlsp::test {
namespace {

const RuleUnderTest rule{"canonicalize"};

const std::string kZero = "%c0 = arith.constant 0 : i32\n";

std::string titleOf(const std::string &arguments, const std::string &body,
                    const std::string &type) {
  return title(rule.id, function(arguments, body, type));
}

TEST(Canonicalize, TitlesSayWhatHappensHere) {
  EXPECT_EQ(titleOf("%a: i32", kZero + "%r = ‸arith.addi %c0, %a : i32", "i32"),
            "Replace `%r` with `%a`");
  EXPECT_EQ(titleOf("%a: i32", "%r = ‸arith.subi %a, %a : i32", "i32"),
            "Fold `%r` to the constant 0");
  EXPECT_EQ(titleOf("%a: i32", kZero + "%r = ‸arith.cmpi slt, %c0, %a : i32", "i1"),
            "Move the constant operand of arith.cmpi to the right");
  EXPECT_EQ(titleOf("%a: i8", R"(%mid = arith.extsi %a : i8 to i16
%r = ‸arith.extsi %mid : i16 to i32)",
                    "i32"),
            "Merge with the arith.extsi that defines `%mid`");
  EXPECT_EQ(
      titleOf("%a: i32", "%r = ‸vector.from_elements %a, %a : vector<2xi32>", "vector<2xi32>"),
      "Rewrite vector.from_elements as vector.broadcast");
}

TEST(Canonicalize, IgnoresWhatIsCanonical) {
  EXPECT_TRUE(rule.ignores(function("%a: i32", "%r = ‸arith.addi %a, %a : i32", "i32")));
  EXPECT_TRUE(rule.ignores(function("", "%r = ‸arith.constant 1 : i32", "i32")));
}

TEST(Canonicalize, RemovesAnUnusedOpOnlyOnRequest) {
  std::string text = function("%a: i32", "%idle = ‸arith.addi %a, %a : i32");
  EXPECT_THAT(rule(text), Not(HasSubstr("%idle")));
  EXPECT_EQ(fixed(rule.id, unmarked(text)), unmarked(text));
}

TEST(Canonicalize, RemovesABufferThatIsOnlyWrittenOnlyOnRequest) {
  std::string text = function("%a: i32", R"(%cell = ‸memref.alloc() : memref<i32>
memref.store %a, %cell[] : memref<i32>
memref.dealloc %cell : memref<i32>)");
  EXPECT_THAT(rule(text), Not(HasSubstr("%cell")));
  EXPECT_EQ(fixed(rule.id, unmarked(text)), unmarked(text));
}

TEST(Canonicalize, KeepsALoopThatMayNotEnd) {
  EXPECT_TRUE(rule.ignores(function("%again: i1", R"(‸scf.while : () -> () {
  scf.condition(%again)
} do {
  scf.yield
})")));
}

TEST(Canonicalize, LeavesTheirChangesToTheNamedRules) {
  EXPECT_TRUE(rule.ignores(function("%a: f32", R"(%row = vector.broadcast %a : f32 to vector<2xf32>
%r = ‸vector.broadcast %row : vector<2xf32> to vector<3x2xf32>)",
                                    "vector<3x2xf32>")));
  EXPECT_TRUE(rule.ignores(function("", R"(%ones = arith.constant dense<1> : vector<4xi32>
%r = ‸vector.shape_cast %ones : vector<4xi32> to vector<2x2xi32>)",
                                    "vector<2x2xi32>")));
}

TEST(Canonicalize, CarriesAttributesToTheOpThatTakesOver) {
  EXPECT_THAT(rule(function("%n: index", R"(%c2 = arith.constant 2 : index
%r = ‸tensor.empty(%c2, %n) {keep} : tensor<?x?xf32>)",
                            "tensor<?x?xf32>")),
              HasSubstr("tensor.empty(%n) {keep} : tensor<2x?xf32>"));
}

TEST(Canonicalize, AClonedBodyKeepsItsNamesAndComments) {
  std::string text = generic("i", {{"tensor<4xf32>", "i"}, {"tensor<?xf32>", "i"}},
                             "// Twice the input.\n%v = arith.addf %x, %x : f32");
  EXPECT_THAT(rule.executed(text),
              testing::ContainsRegex("// Twice the input.\n *%v = arith.addf %x, %x"));
}

TEST(Canonicalize, GivesBothOperandsOfATransposeTheSizesOfACast) {
  EXPECT_THAT(rule.executed(function("%a: tensor<2x3xf32>, %out: tensor<?x2xf32>", R"(
%any = tensor.cast %a : tensor<2x3xf32> to tensor<2x?xf32>
%r = ‸linalg.transpose ins(%any : tensor<2x?xf32>) outs(%out : tensor<?x2xf32>) permutation = [1, 0])",
                                     "tensor<?x2xf32>")),
              HasSubstr("linalg.transpose ins(%a :"));
}

TEST(Canonicalize, DoesNotMoveACastOutOfABranch) {
  std::string text = function("%out: tensor<?xf32>, %v: f32, %isFour: i1, %b: tensor<4xf32>", R"(
%filled = linalg.fill ins(%v : f32) outs(%out : tensor<?xf32>) -> tensor<?xf32>
%r = scf.if %isFour -> (tensor<4xf32>) {
  %four = ‸tensor.cast %filled : tensor<?xf32> to tensor<4xf32>
  scf.yield %four : tensor<4xf32>
} else {
  scf.yield %b : tensor<4xf32>
})",
                              "tensor<4xf32>");
  EXPECT_FALSE(rule.offers(text));
}

TEST(Canonicalize, UsesTheBoundsOfAnAffineLoop) {
  std::string text = function("%out: memref<4xindex>", R"(affine.for %i = 0 to 4 {
  %wrapped = ‸affine.apply affine_map<(i) -> (i mod 4 + 1)>(%i)
  affine.store %wrapped, %out[%i] : memref<4xindex>
})");
  EXPECT_THAT(rule.executed(text), Not(HasSubstr("mod")));
  // MLIR would divide by this step.
  EXPECT_TRUE(rule.ignores(replaced(text, "0 to 4", "1 to 9 step 0")));
}

TEST(Canonicalize, DoesNotTakeTheIndexOfAnScfLoopForASymbol) {
  EXPECT_TRUE(
      rule.ignores(function("%n: index, %out: memref<?xindex>", R"(scf.for %i = %n to %n step %n {
  %twice = ‸affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
  memref.store %twice, %out[%i] : memref<?xindex>
})")));
}

TEST(Canonicalize, WritesAnAccessAsItWillBeRead) {
  EXPECT_THAT(rule.executed(function("%a: memref<9x9xi32>, %n: index", R"(
%small = affine.apply affine_map<()[s0] -> (s0 mod 4)>()[%n]
%r = ‸affine.load %a[%small floordiv 4, symbol(%small)] : memref<9x9xi32>)",
                                     "i32")),
              HasSubstr("%a[0, symbol(%n) mod 4]"));
}

TEST(Canonicalize, IgnoresARespellingThatTheParserUndoes) {
  EXPECT_TRUE(rule.ignores(function("%n: index", R"(
%r = ‸affine.apply affine_map<()[s0] -> ((s0 floordiv 32) mod 4 + 1)>()[%n])",
                                    "index")));
}

TEST(Canonicalize, WritesOpsThatLeaveOutTheirDefaults) {
  EXPECT_THAT(rule(function("%a: memref<4xi32>, %i: index, %b: vector<4xi32>", R"(
%all = arith.constant dense<true> : vector<4xi1>
%r = ‸vector.maskedload %a[%i], %all, %b : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>)",
                            "vector<4xi32>")),
              HasSubstr("%r = vector.load %a[%i] :"));
}

TEST(Canonicalize, FoldsTheIndexOfAUnitLoopOnly) {
  std::string text =
      replaced(generic("i", {{"tensor<1xindex>", "i"}}, "%v = linalg.index 0 : index"), "‸", "");
  text = replaced(text, "linalg.index", "‸linalg.index");
  EXPECT_THAT(rule.executed(text), HasSubstr("%v = arith.constant 0 : index"));
  EXPECT_TRUE(rule.ignores(replaced(text, "<1x", "<2x")));
}

TEST(Canonicalize, KeepsTheMaskOfAReduction) {
  EXPECT_THAT(rule.executed(function("%a: vector<1xi32>, %acc: i32, %mask: vector<1xi1>", R"(
%r = ‸vector.mask %mask {
  vector.reduction <add>, %a, %acc : vector<1xi32> into i32
} : vector<1xi1> -> i32)",
                                     "i32")),
              HasSubstr("%r = arith.select"));
}

TEST(Canonicalize, MergesAdjacentBranches) {
  std::string after =
      rule.executed(function("%a: i32, %c: i1, %p: memref<i32>, %q: memref<i32>", R"(
scf.if %c {
  memref.store %a, %p[] : memref<i32> // first
}
‸scf.if %c {
  memref.store %a, %q[] : memref<i32> // second
})"));
  EXPECT_EQ(StringRef(after).count("scf.if"), 1u);
}

TEST(Canonicalize, FollowsAConstantBranchAndDropsTheOtherBlock) {
  std::string text = R"(func.func @f(%a: i32) -> i32 {
  %yes = arith.constant true
  ‸cf.cond_br %yes, ^done(%a : i32), ^double
^double:
  %twice = arith.addi %a, %a : i32
  cf.br ^done(%twice : i32)
^done(%r: i32):
  return %r : i32
}
)";
  EXPECT_THAT(rule.executed(text),
              AllOf(HasSubstr("cf.br ^done(%a : i32)"), Not(HasSubstr("%twice"))));
  EXPECT_EQ(fixed(rule.id, unmarked(text)),
            "func.func @f(%a: i32) -> i32 {\n  return %a : i32\n}\n");
}

TEST(Canonicalize, InlinesABranchThatHoldsAForeignOp) {
  EXPECT_THAT(rule(function("%a: i32", R"(%yes = arith.constant true
‸scf.if %yes {
  debug.trace %a, verbose
})")),
              AllOf(HasSubstr("debug.trace %a, verbose"), Not(HasSubstr("scf.if"))));
}

TEST(Canonicalize, LeavesAValueThatDependsOnItself) {
  std::string text = kZero + "%sum = arith.addi %sum, %c0 : i32\n";
  EXPECT_EQ(fixed(rule.id, text), text);
}

/// Narrow integers, constants at their limits, and overflow flags.
std::string randomArithmetic(Dice &dice) {
  std::string body, last = "%a";
  for (int link = 0; link < 4; ++link) {
    std::string constant = "%c" + std::to_string(link),
                result = link == 3 ? "%r" : "%v" + std::to_string(link);
    std::string op = dice.among<std::string>({"addi", "subi", "muli", "xori", "andi"});
    std::string flags =
        op == "xori" || op == "andi" ? "" : dice.among<std::string>({"", "", " overflow<nsw>"});
    body += constant + " = arith.constant " +
            std::to_string(dice.among<int>({0, 1, -1, 3, 100, -128})) + " : i8\n";
    body += result + " = arith." + op + " " +
            (dice.oneIn(3) ? constant + ", " + last : last + ", " + constant) + flags + " : i8\n";
    last = result;
  }
  return function("%a: i8", body, "i8");
}

/// Broadcasts, transposes and reshapes, whose patterns all reason about unit axes.
std::string randomLayouts(Dice &dice) {
  Numbers shape = dice.shape(2, 1, 2);
  std::string type = shaped("vector", shape, "i32"), arguments = "%v0: " + type, body;
  for (int link = 1; link <= 4; ++link) {
    Numbers order = dice.permutation(static_cast<int>(shape.size()));
    std::string source = "%v" + std::to_string(link - 1), head;
    if (link == 1 || dice.oneIn(4)) {
      head = "broadcast " + source;
      for (int &size : shape)
        size = size == 1 ? dice.between(1, 3) : size;
      shape.insert(shape.begin(), dice.between(1, 2));
    } else {
      head = dice.oneIn(2) ? "shape_cast " + source
                           : "transpose " + source + ", [" + listed(order) + "]";
      shape = picked(shape, order);
    }
    std::string from = std::exchange(type, shaped("vector", shape, "i32"));
    body += (link == 4 ? "%r" : "%v" + std::to_string(link)) + " = vector." + head + " : " + from +
            " to " + type + "\n";
  }
  return function(arguments, body, type);
}

/// Takes the steps straight from the rule, so that the guards get no help from the gate.
int expectEachStepToAgree(const std::string &text) {
  struct : Names {
    std::string of(Value) const override { return "a value"; }
    std::string of(Operation *) const override { return "an op"; }
  } names;
  OwningOpRef<ModuleOp> module = parseWhole(text);
  loadPlaceholders(*module->getContext());
  int steps = 0;
  module->walk([&](Operation *op) {
    Verdict verdict = tlsp::canonicalize.match(op, names);
    if (!verdict.applies())
      return;
    Draft draft(op, verdict.reach);
    verdict.rewrite(draft);
    auto [before, after] = draft.asFunctions();
    Evidence evidence = compareRuns(*before, *after, "f", kVerifyBudget);
    EXPECT_NE(evidence.outcome, Evidence::Outcome::Differs) << verdict.text << "\n"
                                                            << evidence.detail << "\n"
                                                            << text;
    steps += evidence.outcome == Evidence::Outcome::Agrees;
  });
  return steps;
}

TEST(Canonicalize, RandomProgramsKeepTheirResultsAndSettle) {
  int steps = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    std::string text = seed % 2 ? randomArithmetic(dice) : randomLayouts(dice);
    steps += expectEachStepToAgree(text);
    std::string settled = fixed(rule.id, text);
    EXPECT_THAT(compared(text, settled), Not(HasSubstr("differs"))) << text << settled;
    EXPECT_EQ(fixed(rule.id, settled), settled);
  }
  EXPECT_GE(steps, 30);
}

} // namespace
} // namespace tlsp::test
