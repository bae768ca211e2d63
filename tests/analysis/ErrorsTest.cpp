// Which errors a text gets, and where.

#include "tests/support/LspClient.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::vector<std::string> errorsIn(const std::string &text) {
  LspClient client;
  client.open(text);
  return client.errors();
}

/// The errors of `body` as the lines of a function, from line 2 on.
std::vector<std::string> errorsInBody(const std::string &body) {
  return errorsIn("func.func @f(%a: i32, %x: tensor<4xf32>) {\n" + body + "\n  return\n}\n");
}

auto onLine(int line, const std::string &part) {
  return testing::AllOf(StartsWith(std::to_string(line) + ": "), HasSubstr(part));
}

TEST(Errors, EachIndependentOneIsReportedAndNoneCascades) {
  EXPECT_THAT(errorsInBody(R"(  %b = arith.adi %a, %a : i32
  %c = arith.addi %b, %b : i32
  %d = arith.extsi %c : i32 to i8
  %e = arith.addi %d, %missing : i8
  scf.execute_region {
    %f = arith.addi %e, : i8
    %g = arith.addf %f, %f : i8
    scf.yield
  })"),
              ElementsAre(onLine(2, "'arith.adi' is unknown"), onLine(4, "cast incompatible"),
                          onLine(5, "undeclared SSA value name '%missing'"),
                          onLine(7, "expected SSA operand"), onLine(8, "floating-point")));
}

TEST(Errors, AVerifierNeverMeetsAnInvalidProducer) {
  EXPECT_THAT(errorsIn(R"(func.func @f(%x: tensor<6xi32>) {
  %shape = tosa.const_shape {valu = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %x, %shape : (tensor<6xi32>, !tosa.shape<2>) -> tensor<3x2xi32>
  return
})"),
              ElementsAre(HasSubstr("requires attribute 'values'")));
}

TEST(Errors, OneInsideALabelledRegionStaysOne) {
  EXPECT_THAT(errorsInBody(R"(  %r = tensor.generate {
  ^bb0(%i: index):
    %b = arith.adi %a, %a : i32
    tensor.yield %b : i32
  } : tensor<4xi32>)"),
              ElementsAre(onLine(4, "is unknown")));
}

TEST(Errors, LieOnTheTokenWithNotesEvenIfTheOpHasALocation) {
  LspClient client;
  client.open("func.func @f(%a: i32) {\n  %b = arith.addi %a, %a : i64\n  %c = arith.extsi %a : "
              "i32 to i8 loc(\"x.py\":9:9)\n  return\n}");
  Json found = client.diagnostics();
  EXPECT_EQ(client.textOf(found[0]["range"]), "%a");
  EXPECT_EQ(found[0]["relatedInformation"][0]["location"]["range"]["start"],
            Json({{"line", 0}, {"character", 13}}));
  EXPECT_EQ(client.textOf(found[1]["range"]), "arith.extsi");
}

TEST(Errors, NamesAreScopedAsMlirScopesThem) {
  EXPECT_THAT(errorsInBody("  %a = arith.constant 1 : i32"),
              ElementsAre(onLine(2, "redefinition of SSA value '%a'")));
  EXPECT_THAT(errorsInBody("  %b = arith.addi %c, %c : i32\n  %c = arith.constant 1 : i32"),
              ElementsAre(onLine(2, "does not dominate")));
  EXPECT_THAT(errorsInBody("  %b = arith.addi %a#1, %a : i32"),
              ElementsAre(onLine(2, "invalid result number")));
  EXPECT_THAT(errorsInBody("  func.call @g() : () -> ()"),
              ElementsAre(onLine(2, "does not reference a valid function")));
  EXPECT_THAT(
      errorsIn("%c = arith.constant 1 : i32\nfunc.func @f() -> i32 {\n  return %c : i32\n}"),
      ElementsAre(onLine(3, "outside the region")));
  EXPECT_THAT(errorsIn("func.func private @f()\nfunc.func private @f()"),
              ElementsAre(onLine(2, "redefinition of symbol")));
  EXPECT_THAT(errorsIn("#a = 1\n#a = 2"),
              ElementsAre(onLine(2, "redefinition of attribute alias")));
}

TEST(Errors, ABrokenSignatureOrAliasCostsOneError) {
  EXPECT_THAT(errorsIn("func.func @f(%a: i32, %b: ) -> i32 {\n  return %a : i32\n}\nfunc.func "
                       "@g(%a: i32) {\n  call @f(%a) : (i32) -> ()\n  return\n}"),
              ElementsAre(StartsWith("1: ")));
  EXPECT_THAT(errorsIn("!t = tensor<4x\nfunc.func @f(%a: !t) -> !t {\n  return %a : !t\n}"),
              ElementsAre(StartsWith("1: ")));
}

TEST(Errors, WhatIsStillOpenCostsOnlyItsStatement) {
  for (std::string open :
       {"  %s = arith.constant {note = \"unfinished} 1 : i32", "  %s = tensor.extract %x[",
        "  %s = arith.constant {note", "  scf.execute_region {\n    scf.yield",
        "  scf.execute_region {", "  %s =", "  lin", "  %s arith.constant 1 : i32"}) {
    LspClient client;
    client.open("func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {\n  %e = tensor.empty() : "
                "tensor<4xf32>\n" +
                open +
                "\n  %r = ‸linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%x : "
                "tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>\n"
                "  return %r : tensor<4xf32>\n}\n");
    EXPECT_THAT(client.errors(), ElementsAre(StartsWith("3: "))) << open;
    EXPECT_THAT(client.edited(client.resolve(client.action("quickfix.lift-to-named"))),
                HasSubstr("%r = linalg.exp ins(%x"))
        << open;
  }
}

TEST(Errors, AnUntidyBodyIsNotBlamedForABraceThatIsOpenElsewhere) {
  EXPECT_THAT(errorsInBody("  scf.execute_region {\n  scf.yield\n  }\n  affine.for %i = 0 to 4 {"),
              ElementsAre(onLine(5, "expected `}`")));
}

TEST(Errors, ACycleOfValuesIsOneError) {
  auto apply = [](const std::string &result, const std::string &operand) {
    return "    " + result + " = affine.apply affine_map<(i) -> (i + 1)>(" + operand + ")\n";
  };
  for (const std::string &cycle : {apply("%p", "%p"), apply("%p", "%q") + apply("%q", "%p")})
    EXPECT_THAT(errorsInBody("  affine.for %i = 0 to 4 {\n" + cycle + apply("%user", "%p") + "  }"),
                ElementsAre(onLine(3, "does not dominate")));
}

TEST(Errors, AMissingOpeningBraceIsOneError) {
  EXPECT_THAT(errorsInBody("  affine.for %i = 0 to 4\n    %j = arith.addi %i, %i : index\n  }"),
              ElementsAre(onLine(2, "expected `{`")));
}

TEST(Errors, ValidOddLayoutsHaveNone) {
  EXPECT_THAT(errorsIn("func.func @f() -> i1 { %t = arith.constant true return %t : i1 } func.func "
                       "@g() { cf.br ^b ^b: return }"),
              IsEmpty());
  EXPECT_THAT(errorsInBody("%b,\n%c =\narith.mulsi_extended %a,\n%a :\ni32"), IsEmpty());
  EXPECT_THAT(errorsInBody("%r = linalg.map { math.exp {fastmath = #arith.fastmath<fast>} } ins(%x "
                           ": tensor<4xf32>) outs(%x : tensor<4xf32>)"),
              IsEmpty());
}

TEST(Errors, BracesInTypesAndWordsThatLookLikeOpsDoNotSplit) {
  EXPECT_THAT(errorsIn("func.func private @f() -> tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>"),
              IsEmpty());
  EXPECT_THAT(errorsIn(R"(func.func @f(%n: index) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n)
             module(@m) function(@k) {
    gpu.terminator
  }
  return
})"),
              IsEmpty());
}

TEST(Errors, TransformScriptsMayUseOthersOpsAtAnyDepth) {
  EXPECT_THAT(errorsIn(R"(transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  foreach %root : !transform.any_op {
  ^bb0(%one: !transform.any_op):
    transform.acme.fuse %one : !transform.any_op
  }
  acme_tile %root : !transform.any_op
  print %root : !transform.any_op
  %own = cast %root : !transform.any_op to !transform.acme_handle
})"),
              IsEmpty());
  EXPECT_THAT(errorsIn("transform.sequence failures(propagate) {\n^bb0(%r: !transform.any_op):\n  "
                       "%p = get_parent_op %r : !transform.any_op\n}"),
              ElementsAre(StartsWith("3: ")));
}

TEST(Errors, ForeignDialectsGetOneQuietNoteEach) {
  LspClient client;
  client.open(readFile(SOURCE_DIR "/tests/data/foreign.mlir"));
  EXPECT_THAT(client.errors(), IsEmpty());
  std::vector<std::string> notes;
  for (const Json &each : client.settledDiagnostics())
    if (!each.contains("code"))
      notes.push_back(client.textOf(each["range"]) + " " + dump(each["severity"]));
  EXPECT_THAT(notes, ElementsAre("acme.global 4", "transform.acme.tile 4"));
}

TEST(Errors, UpstreamOpsInForeignOnesAreChecked) {
  EXPECT_THAT(errorsIn("util.func @f(%a: i32) {\n  %b = arith.addf %a, %a : f32\n  acme.use "
                       "%typo\n  util.return\n}"),
              ElementsAre(onLine(2, "different type"), onLine(3, "undeclared")));
}

TEST(Errors, ACallInsideAnUnknownOpIsNoError) {
  EXPECT_THAT(errorsIn("func.func @f() {\n  \"acme.scope\"() ({\n    func.call @f() : () -> ()\n  "
                       "}) : () -> ()\n  return\n}"),
              IsEmpty());
}

TEST(Errors, OtherVersionsSpellingsSayWhatToWrite) {
  EXPECT_THAT(errorsInBody("  %p = tensor.pack %x into %x"),
              ElementsAre(HasSubstr("write `linalg.pack`")));
  EXPECT_THAT(errorsInBody("  %p = \"vector.splat\"(%a) : (i32) -> vector<2xi32>"),
              ElementsAre(HasSubstr("write `vector.broadcast")));
  std::string operands = " ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>";
  EXPECT_THAT(errorsInBody("  %p = linalg.elementwise <exp>" + operands),
              ElementsAre(HasSubstr("kind=#linalg.elementwise_kind<exp>")));
  LspClient client;
  client.open("func.func @f(%x: tensor<4xf32>) {\n  %p = linalg.elementwise "
              "kind=#linalg.elementwise_kind<sin>" +
              operands + "\n  return\n}");
  Json found = client.settledDiagnostics();
  ASSERT_EQ(found.size(), 1u);
  EXPECT_EQ(found[0]["severity"], 2);
}

TEST(Errors, SectionsAreIndependent) {
  std::string function = "func.func private @f()\n";
  EXPECT_THAT(errorsIn(function + "// -----\n" + function), IsEmpty());
  EXPECT_THAT(errorsIn(function + "// ----------\n" + function),
              ElementsAre(HasSubstr("redefinition")));
  EXPECT_THAT(
      errorsIn("// RUN: mlir-opt --split-input-file\n" + function + "// ----------\n" + function),
      IsEmpty());
}

TEST(Errors, ADumpMayLeaveOutSymbols) {
  EXPECT_THAT(errorsIn("// -----// IR Dump After CSE (cse) //----- //\nfunc.func @f() {\n  call "
                       "@g() : () -> ()\n  return\n}"),
              IsEmpty());
}

TEST(Errors, ExpectedOnesAreNotShown) {
  std::string wrong = "  %b = arith.extsi %a : i32 to i8";
  EXPECT_THAT(errorsInBody("  // expected-error @below {{cast incompatible}}\n" + wrong),
              IsEmpty());
  EXPECT_THAT(errorsInBody(wrong + " // expected-error-re {{type '{{i[0-9]+}}' and}}"), IsEmpty());
  EXPECT_THAT(errorsInBody("  // expected-error @+1 {{something else}}\n" + wrong),
              ElementsAre(StartsWith("3: ")));
}

TEST(Errors, ANamedStructMayBeEdited) {
  LspClient client;
  client.open("llvm.func @f(!llvm.struct<\"s\", (i32)>)");
  EXPECT_THAT(client.errors(), IsEmpty());
  client.replace("i32", "i64");
  EXPECT_THAT(client.errors(), IsEmpty());
}

TEST(Errors, NestingHasALimit) {
  std::string deep;
  for (int level = 0; level < 1100; ++level)
    deep += "module {\n";
  EXPECT_THAT(errorsIn(deep + std::string(1100, '}')),
              ElementsAre(HasSubstr("more than 1000 levels")));
}

} // namespace
} // namespace tlsp::test
