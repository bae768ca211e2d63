// An action changes only the text that it must.

#include "tests/support/LspClient.h"
#include "tests/support/Rewriting.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Splicer, KeepsNameAliasesLocationAndComments) {
  EXPECT_EQ(rewritten("lift-to-named", R"(#id = affine_map<(i) -> (i)>
!row = tensor<4xf32>
func.func @f(%x: !row) -> !row {
  %12 = ‸linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%x : !row) outs(%x : !row) {
  ^bb0(%a: f32, %b: f32):  // header
    %e = math.exp %a : f32  // body
    linalg.yield %e : f32
  } -> !row loc(#where)  // stays
  return   %12 : !row
}
#where = loc("a.py":1:2))"),
            R"(#id = affine_map<(i) -> (i)>
!row = tensor<4xf32>
func.func @f(%x: !row) -> !row {
  // header
  // body
  %12 = linalg.exp ins(%x : !row) outs(%x : !row) -> !row loc(#where)  // stays
  return   %12 : !row
}
#where = loc("a.py":1:2))");
}

TEST(Splicer, WritesNewLinesInTheFilesOwnStyle) {
  EXPECT_THAT(
      rewritten("lower-to-generic",
                "func.func @f(%in: tensor<4xf32>) {\r\n\t%r = ‸linalg.exp ins(%in : tensor<4xf32>) "
                "outs(%in : tensor<4xf32>) -> tensor<4xf32>\r\n\treturn\r\n}"),
      HasSubstr("{\r\n\t^bb0(%in_1: f32, %out: f32):\r\n\t\t%exp = math.exp %in_1 : "
                "f32\r\n\t\tlinalg.yield %exp : f32\r\n\t} -> "));
}

TEST(Splicer, AMovedStatementTakesItsTextAndIsRenamedOnlyOnAClash) {
  EXPECT_EQ(rewritten("canonicalize", R"(func.func @f(%a: i32) -> i32 {
  %yes = arith.constant true
  %r = ‸scf.if %yes -> i32 {
    // Doubled.
    %t = arith.addi   %a, %a : i32  // oddly spaced
    %u = arith.muli %t, %t : i32
    scf.yield %u : i32
  } else {
    // Never.
    scf.yield %a : i32
  }
  %t = arith.subi %r, %a : i32
  return %t : i32
})"),
            R"(func.func @f(%a: i32) -> i32 {
  // Never.
  // Doubled.
  %t_1 = arith.addi   %a, %a : i32  // oddly spaced
  %u = arith.muli %t_1, %t_1 : i32
  %t = arith.subi %u, %a : i32
  return %t : i32
})");
}

TEST(Splicer, DroppingAResultRenumbersUsesInForeignOpsToo) {
  std::string after = rewritten("canonicalize", R"(func.func @f(%c: i1, %a: i32) {
  %r:3 = ‸scf.if %c -> (i32, i32, i32) {
    %b = func.call @g() : () -> i32
    scf.yield %a, %b, %b : i32, i32, i32
  } else {
    %b = func.call @g() : () -> i32
    scf.yield %b, %b, %a : i32, i32, i32
  }
  acme.use %r#1, %r#2
  return
}
func.func private @g() -> i32)");
  EXPECT_THAT(after, HasSubstr("%r:2 = scf.if %c -> (i32, i32) {"));
  EXPECT_THAT(after, HasSubstr("acme.use %r#0, %r#1"));
}

TEST(Splicer, KeepsTheCasesOfASwitchInOrder) {
  EXPECT_THAT(
      rewritten("canonicalize", R"(func.func @f(%n: index, %a: i32, %b: i32) -> i32 {
  %r:2 = ‸scf.index_switch %n -> i32, i32
  case 1 {
    scf.yield %b, %a : i32, i32
  }
  default {
    scf.yield %a, %b : i32, i32
  }
  return %r#1 : i32
})"),
      HasSubstr("case 1 {\n    scf.yield %a : i32\n  }\n  default {\n    scf.yield %b : i32"));
}

TEST(Splicer, KeepsALoopThatMayNotEnd) {
  EXPECT_THAT(rewritten("canonicalize", R"(func.func @f(%c: i1, %a: i32) -> i32 {
  %w = scf.while : () -> i32 {
    scf.condition(%c) %a : i32
  } do {
  ^bb0(%x: i32):
    scf.yield
  }
  %r = ‸arith.subi %w, %w : i32
  return %r : i32
})"),
              HasSubstr("scf.while"));
}

TEST(Splicer, RemovesOnlyTheProducersThatItLeftUnused) {
  EXPECT_EQ(rewritten("canonicalize", R"(func.func @f(%a: i32) -> i32 {
  %dead = arith.constant 7 : i32
  %zero = arith.constant 0 : i32 // Nothing.
  %r = ‸arith.addi %a, %zero : i32
  return %r : i32
})"),
            R"(func.func @f(%a: i32) -> i32 {
  %dead = arith.constant 7 : i32
  // Nothing.
  return %a : i32
})");
}

TEST(Splicer, RefusesWhereAForeignOpMayBindTheName) {
  LspClient client;
  client.open(R"(func.func @f(%a: i32) {
  %zero = arith.constant 0 : i32
  %r = ‸arith.addi %a, %zero : i32
  acme.kernel(%r) = (%r: i32) {
    acme.use %r
  }
  return
})");
  Json response = client.exchange("codeAction/resolve", client.action("quickfix.canonicalize"));
  EXPECT_THAT(dump(response["error"]), HasSubstr("another meaning"));
}

TEST(Splicer, KeepsTheNameOfAResource) {
  std::string text = R"(func.func @f(%c: i1) -> tensor<2xi32> {
  %yes = arith.constant true
  %w = arith.constant dense_resource<blob> : tensor<2xi32>
  %r = ‸scf.if %yes -> tensor<2xi32> {
    %v = arith.constant dense_resource<blob> : tensor<2xi32>
    scf.yield %v : tensor<2xi32>
  } else {
    scf.yield %w : tensor<2xi32>
  }
  return %r : tensor<2xi32>
})";
  EXPECT_THAT(rewritten("canonicalize", text),
              testing::AllOf(HasSubstr("\n  %v = arith.constant dense_resource<blob> :"),
                             Not(HasSubstr("blob_"))));
}

TEST(Splicer, LeavesAStatementAloneThatSharesItsTextWithAnotherOp) {
  EXPECT_EQ(title("canonicalize", "func.func @f() {\n  %t = ‸arith.constant true return\n}"), "");
}

TEST(Splicer, CarriesAForeignAttributeThatSpansLines) {
  EXPECT_THAT(rewritten("lift-to-named", R"(func.func @f(%x: tensor<4xf32>) {
  %r = ‸linalg.elementwise kind=#linalg.elementwise_kind<exp> {config = #acme.tiles<a =  1,
      b = 2>} ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
})"),
              HasSubstr("linalg.exp {config = #acme.tiles<a =  1, b = 2>}"));
}

} // namespace
} // namespace tlsp::test
