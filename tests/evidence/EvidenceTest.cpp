// The verdicts: what counts as a difference, what is skipped, and what is not run.
#include "rewrites/evidence/Evidence.h"

#include "tests/support/Oracle.h"
#include "tests/support/Rewriting.h"

#include <gmock/gmock.h>
#include <poll.h>

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// Compares two bodies of a function that returns `%r`.
std::string verdict(const std::string &arguments, const std::string &type,
                    const std::string &before, const std::string &after) {
  auto function = [&](const std::string &body) {
    return "func.func @f(" + arguments + ") -> " + type + " {\n" + body + "\nreturn %r : " + type +
           "\n}";
  };
  return compared(function(before), function(after));
}

std::string againstItself(const std::string &text) { return compared(text, text); }

auto differs(const std::string &detail = "") {
  return AllOf(StartsWith("differs: "), HasSubstr(detail));
}

auto isNotRun(const std::string &why) { return AllOf(StartsWith("not run: "), HasSubstr(why)); }

TEST(Evidence, ShowsTheFirstElementThatDiffersAndTheInput) {
  EXPECT_THAT(verdict("%a: tensor<?xi32>", "tensor<?xi32>", "%r = arith.ori %a, %a : tensor<?xi32>",
                      "%r = arith.subi %a, %a : tensor<?xi32>"),
              testing::MatchesRegex("differs: result 0 at \\[0\\] is [1-9] before and 0 after\n"
                                    "  argument 0 = 2 \\[[1-9], [1-9]\\]"));
}

TEST(Evidence, TellsTheZerosApartUnlessTheOriginalSaysNsz) {
  std::string zero = "%z = arith.constant 0.0 : f32\n", same = "%r = arith.maximumf %x, %x : f32";
  EXPECT_THAT(verdict("%x: f32", "f32", zero + "%r = arith.addf %x, %z : f32", same),
              differs("is 0.0 before and -0.0 after"));
  EXPECT_EQ(verdict("%x: f32", "f32", zero + "%r = arith.addf %x, %z fastmath<nsz> : f32", same),
            "agrees");
}

TEST(Evidence, AllowsOtherRoundingOnlyUnderFastMath) {
  auto divide = [](const std::string &flags, const std::string &factor) {
    return verdict("%x: f32", "f32",
                   "%c = arith.constant 3.0 : f32\n%r = arith.divf %x, %c " + flags + " : f32",
                   "%c = arith.constant " + factor + " : f32\n%r = arith.mulf %x, %c : f32");
  };
  EXPECT_THAT(divide("", "0.33333334"), differs());
  EXPECT_EQ(divide("fastmath<arcp>", "0.33333334"), "agrees");
  EXPECT_THAT(divide("fastmath<arcp>", "0.3"), differs());
}

TEST(Evidence, IgnoresTheBitsOfANaN) {
  EXPECT_EQ(verdict("", "f32", "%r = arith.constant 0x7FC00000 : f32",
                    "%r = arith.constant 0xFFC00001 : f32"),
            "agrees");
}

TEST(Evidence, RoundsSixteenBitFloats) {
  for (std::string type : {"f16", "bf16"}) {
    // Halfway between two neighbours, so the even one wins.
    std::string tie = type == "f16" ? "2051.0" : "259.0", even = type == "f16" ? "2052.0" : "260.0";
    for (std::string wide : {"f32", "f64"})
      EXPECT_EQ(verdict("", wide,
                        "%c = arith.constant " + tie + " : " + wide + "\n%n = arith.truncf %c : " +
                            wide + " to " + type + "\n%r = arith.extf %n : " + type + " to " + wide,
                        "%r = arith.constant " + even + " : " + wide),
                "agrees")
          << type << wide;
  }
}

TEST(Evidence, DoesNotFoldTheOriginal) {
  // MLIR folds this cast to -1.0, and lowers it to 1.0.
  EXPECT_THAT(verdict("", "tensor<1xf32>", R"(
    %c = "tosa.const"() <{values = dense<true> : tensor<1xi1>}> : () -> tensor<1xi1>
    %r = tosa.cast %c : (tensor<1xi1>) -> tensor<1xf32>)",
                      "%r = arith.constant dense<-1.0> : tensor<1xf32>"),
              differs("is 1.0 before and -1.0 after"));
}

TEST(Evidence, SkipsUndefinedInputsOfTheOriginalOnly) {
  std::string divide = "%r = arith.divui %x, %x : i32", one = "%r = arith.constant 1 : i32";
  EXPECT_EQ(verdict("%x: i32", "i32", divide, one), "agrees");
  EXPECT_THAT(verdict("%x: i32", "i32", one, divide), differs("divides by zero"));
}

TEST(Evidence, TestsEachPromise) {
  struct Case {
    std::string type, plain, promising, complaint;
  };
  for (const Case &one : std::initializer_list<Case>{
           {"i8", "addi %x, %y", "addi %x, %y overflow<nsw>", "despite nsw"},
           {"i64", "muli %x, %y", "muli %x, %y overflow<nuw>", "despite nuw"},
           {"i8", "subi %x, %y overflow<nsw>", "subi %x, %y overflow<nsw, nuw>", "despite nuw"},
           {"i8", "shli %x, %y", "shli %x, %y overflow<nsw>", "despite nsw"},
           {"i8", "divsi %x, %y", "divsi %x, %y exact", "is not exact"},
           {"i8", "shrui %x, %y", "shrui %x, %y exact", "is not exact"},
           {"f32", "mulf %x, %y", "mulf %x, %y fastmath<nnan>", "despite nnan"},
           {"vector<2xf32>", "mulf %x, %y", "mulf %x, %y fastmath<ninf>", "despite ninf"}}) {
    std::string arguments = "%x: " + one.type + ", %y: " + one.type;
    auto body = [&](const std::string &op) { return "%r = arith." + op + " : " + one.type; };
    EXPECT_EQ(verdict(arguments, one.type, body(one.promising), body(one.plain)), "agrees")
        << one.promising;
    EXPECT_THAT(verdict(arguments, one.type, body(one.plain), body(one.promising)),
                differs(one.complaint));
  }
}

TEST(Evidence, AcceptsPoisonThatIsNeverUsed) {
  std::string test = "%w = arith.constant 8 : i8\n%ok = arith.cmpi ult, %y, %w : i8\n";
  EXPECT_EQ(verdict("%x: i8, %y: i8", "i8", test + R"(
    %r = scf.if %ok -> i8 {
      %s = arith.shli %x, %y : i8
      scf.yield %s : i8
    } else {
      scf.yield %x : i8
    })",
                    test + "%s = arith.shli %x, %y : i8\n%r = arith.select %ok, %s, %x : i8"),
            "agrees");
}

TEST(Evidence, AcceptsAStrayExtractThatIsNeverUsed) {
  std::string test = "%n = arith.constant 2 : index\n%ok = arith.cmpi ult, %i, %n : index\n";
  EXPECT_EQ(
      verdict("%t: tensor<2xi8>, %i: index, %x: i8", "i8", test + R"(
    %r = scf.if %ok -> i8 {
      %e = tensor.extract %t[%i] : tensor<2xi8>
      scf.yield %e : i8
    } else {
      scf.yield %x : i8
    })",
              test +
                  "%e = tensor.extract %t[%i] : tensor<2xi8>\n%r = arith.select %ok, %e, %x : i8"),
      "agrees");
}

TEST(Evidence, KeepsAnEmptyTensorUninitializedWhateverElseWritesToIt) {
  EXPECT_THAT(verdict("%x: f32", "f32", R"(
    %i = arith.constant 0 : index
    %e = tensor.empty() : tensor<1xf32>
    %w = tensor.insert %x into %e[%i] : tensor<1xf32>
    %r = tensor.extract %e[%i] : tensor<1xf32>)",
                      "%r = arith.constant 0.5 : f32"),
              isNotRun("uninitialized"));
}

TEST(Evidence, PrintsAVectorAsItsLanes) {
  std::string head = "func.func @f(%x: i8, %y: i8) {\n", tail = "\nreturn\n}";
  std::string whole =
      head + "%v = vector.from_elements %x, %y : vector<2xi8>\nvector.print %v : vector<2xi8>" +
      tail;
  EXPECT_EQ(compared(whole, head + "vector.print %x : i8\nvector.print %y : i8" + tail), "agrees");
  EXPECT_THAT(compared(whole, head + "vector.print %x : i8\nvector.print %x : i8" + tail),
              differs("what is printed at [1]"));
}

TEST(Evidence, ComparesOnlyTheInitializedElements) {
  auto insertInto = [](const std::string &base) {
    return "%i = arith.constant 1 : index\n%b = " + base +
           " : tensor<2xf32>\n%r = tensor.insert %x into %b[%i] : tensor<2xf32>";
  };
  std::string empty = insertInto("tensor.empty()"), zeros = insertInto("arith.constant dense<0.0>");
  EXPECT_EQ(verdict("%x: f32", "tensor<2xf32>", empty, zeros), "agrees");
  EXPECT_THAT(verdict("%x: f32", "tensor<2xf32>", zeros, empty), differs("at [0] is 0.0 before"));
  EXPECT_THAT(
      verdict("%x: f32", "tensor<2xf32>", empty, "%r = arith.constant dense<0.0> : tensor<2xf32>"),
      differs("at [1]"));
}

TEST(Evidence, LetsPoisonSpreadThroughAProductWithZero) {
  EXPECT_THAT(
      verdict("", "i32",
              "%p = ub.poison : i32\n%z = arith.constant 0 : i32\n%r = arith.muli %p, %z : i32",
              "%r = ub.poison : i32"),
      isNotRun("poison"));
}

TEST(Evidence, TestsInBounds) {
  auto read = [](const std::string &attributes) {
    return "%r = vector.transfer_read %t[%i], %p " + attributes + " : tensor<?xf32>, vector<2xf32>";
  };
  std::string arguments = "%t: tensor<?xf32>, %i: index, %p: f32",
              promising = read("{in_bounds = [true]}");
  EXPECT_EQ(verdict(arguments, "vector<2xf32>", promising, read("")), "agrees");
  EXPECT_THAT(verdict(arguments, "vector<2xf32>", read(""), promising), differs("out of bounds"));
}

TEST(Evidence, TestsDisjoint) {
  std::string plain = "%r = affine.linearize_index [%i, %j] by (4, 4) : index",
              promising = "%r = affine.linearize_index disjoint [%i, %j] by (4, 4) : index";
  EXPECT_EQ(verdict("%i: index, %j: index", "index", promising, plain), "agrees");
  EXPECT_THAT(verdict("%i: index, %j: index", "index", plain, promising),
              differs("is not disjoint"));
}

TEST(Evidence, CountsANarrowLoopWithoutWrapping) {
  EXPECT_EQ(verdict("", "i8", R"(
    %zero = arith.constant 0 : i8
    %end = arith.constant 127 : i8
    %step = arith.constant 100 : i8
    %r = scf.for %i = %zero to %end step %step iter_args(%last = %zero) -> i8 : i8 {
      scf.yield %i : i8
    })",
                    "%r = arith.constant 100 : i8"),
            "agrees");
}

TEST(Evidence, FindsSizesThatFit) {
  EXPECT_EQ(againstItself(R"(
    func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?x?x?xf32>, %p: index, %q: index) -> tensor<7x?xf32> {
      %u = linalg.unpack %b inner_dims_pos = [0, 1] inner_tiles = [%p, %q] into %a : tensor<?x?x?x?xf32> -> tensor<?x?xf32>
      %r = tensor.cast %u : tensor<?x?xf32> to tensor<7x?xf32>
      return %r : tensor<7x?xf32>
    })"),
            "agrees");
}

TEST(Evidence, RunsTosaOpsWhoseResultTypeIsVague) {
  EXPECT_EQ(againstItself(R"(
    func.func @f(%a: tensor<2x3xf32>) -> tensor<?x?xf32> {
      %r = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<?x?xf32>
      return %r : tensor<?x?xf32>
    })"),
            "agrees");
}

TEST(Evidence, ComparesShapes) {
  EXPECT_THAT(verdict("%n: index, %m: index, %x: f32", "tensor<?xf32>",
                      "%r = tensor.splat %x[%n] : tensor<?xf32>",
                      "%r = tensor.splat %x[%m] : tensor<?xf32>"),
              differs("result 0 has the shape"));
}

TEST(Evidence, ComparesBuffersGlobalsAndWhatIsPrinted) {
  auto program = [](const std::string &statement) {
    return R"(
      memref.global @g : memref<2xi32> = dense<5>
      func.func @f(%m: memref<?xi32, strided<[?], offset: ?>>, %x: i32) {
        %i = arith.constant 1 : index
        %g = memref.get_global @g : memref<2xi32>
        )" +
           statement + "\nreturn\n}";
  };
  for (const auto &[statement, label] : std::initializer_list<std::pair<std::string, std::string>>{
           {"memref.store %x, %m[%i] : memref<?xi32, strided<[?], offset: ?>>",
            "argument 0 at [1]"},
           {"memref.store %x, %g[%i] : memref<2xi32>", "@g at [1]"},
           {"vector.print %x : i32", "printed"}}) {
    EXPECT_EQ(againstItself(program(statement)), "agrees");
    EXPECT_THAT(compared(program(statement), program("")), differs(label));
  }
}

TEST(Evidence, FollowsCallsEvenIntoEndlessRecursion) {
  std::string recursive = R"(
    func.func @f(%n: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %done = arith.cmpi eq, %n, %zero : i32
      cf.cond_br %done, ^exit, ^again
    ^exit:
      return %zero : i32
    ^again:
      %less = call @abs(%n) : (i32) -> i32
      %r = call @f(%less) : (i32) -> i32
      return %r : i32
    }
    func.func @abs(%n: i32) -> i32 {
      %one = arith.constant 1 : i32
      %r = arith.subi %n, %one : i32
      return %r : i32
    })";
  EXPECT_EQ(compared(recursive, R"(func.func @f(%n: i32) -> i32 {
    %r = arith.constant 0 : i32
    return %r : i32
  })"),
            "agrees");
}

TEST(Evidence, StopsEveryStrayAccess) {
  std::string start = "%i = arith.constant 3 : index\n%m = memref.alloc() : memref<2xi32>\n%r = "
                      "arith.constant 0 : i32\n";
  auto run = [&](const std::string &rest) { return verdict("", "i32", start, start + rest); };
  EXPECT_THAT(run("memref.store %r, %m[%i] : memref<2xi32>"), differs("is out of bounds"));
  EXPECT_THAT(run(R"(
    %v = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<2xi32> to memref<4xi32>
    memref.store %r, %v[%i] : memref<4xi32>)"),
              differs("misses its buffer"));
  EXPECT_THAT(run("memref.dealloc %m : memref<2xi32>\naffine.store %r, %m[0] : memref<2xi32>"),
              differs("after it was freed"));
}

TEST(Evidence, DoesNotAgreeWithoutADefinedInput) {
  std::string body = "%z = arith.constant 0 : i32\n%r = arith.remui %x, %z : i32";
  EXPECT_THAT(verdict("%x: i32", "i32", body, body), isNotRun("divides by zero"));
}

TEST(Evidence, DoesNotAgreeWithCodeThatNeverEnds) {
  auto before = parseWhole("func.func @f() {\nreturn\n}");
  auto after = parseWhole("func.func @f() {\ncf.br ^loop\n^loop:\ncf.br ^loop\n^exit:\nreturn\n}");
  Evidence evidence = compareRuns(*before, *after, "f", kGateBudget);
  EXPECT_EQ(evidence.outcome, Evidence::Outcome::NotRun);
  EXPECT_THAT(evidence.detail, HasSubstr("does not finish"));
}

TEST(Evidence, RefusesOnSightWithoutAProcess) {
  for (const auto &[text, why] : std::initializer_list<std::pair<std::string, std::string>>{
           {"func.func @f() {\n\"my.op\"() : () -> ()\nreturn\n}", "my.op is not among"},
           {"func.func @f() {\nllvm.inline_asm \"nop\", \"\" : () -> ()\nreturn\n}",
            "llvm.inline_asm"},
           {"func.func private @abort()\nfunc.func @f() {\ncall @abort() : () -> ()\nreturn\n}",
            "@abort has no body"},
           {"func.func @f(%x: tensor<999x999xf32>) {\nreturn\n}", "more than 16384 elements"},
           {"func.func @f(%x: i128) {\nreturn\n}", "type i128"},
           {"func.func @f(%x: tensor<*xf32>) {\nreturn\n}", "tensor<*xf32>"},
           {"func.func @g() {\nreturn\n}", "no func.func @f"},
           {R"(func.func @f(%x: memref<128x128xf32>) {
              linalg.matmul ins(%x, %x : memref<128x128xf32>, memref<128x128xf32>) outs(%x : memref<128x128xf32>)
              return
            })",
            "linalg.matmul takes more than"}}) {
    auto module = parseWhole(text);
    Comparison comparison(*module, *module, "f", kGateBudget);
    EXPECT_EQ(comparison.descriptor(), -1);
    Evidence evidence = comparison.collect();
    EXPECT_EQ(evidence.outcome, Evidence::Outcome::NotRun);
    EXPECT_THAT(evidence.detail, HasSubstr(why));
  }
}

TEST(Evidence, CanBePolledAfterTheModulesAreGone) {
  auto module = parseWhole("func.func @f(%x: i32) -> i32 {\nreturn %x : i32\n}");
  Comparison comparison(*module, *module, "f", kVerifyBudget);
  module = nullptr;
  pollfd ready{comparison.descriptor(), POLLIN, 0};
  ASSERT_EQ(poll(&ready, 1, -1), 1);
  EXPECT_EQ(comparison.collect().detail, "2048 inputs agreed");
  EXPECT_EQ(comparison.descriptor(), -1);
}

} // namespace
} // namespace tlsp::test
