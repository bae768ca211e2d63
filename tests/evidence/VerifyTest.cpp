// `tensor-lsp verify`, as a user runs it.
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string function(const std::string &name, const std::string &op) {
  return "func.func @" + name + "(%x: i8) -> i8 {\n  %r = \"" + op +
         "\"(%x, %x) : (i8, i8) -> i8\n  return %r : i8\n}\n";
}

Finished verify(const std::string &before, const std::string &after,
                const std::string &options = "") {
  Folder folder;
  folder.write("before.mlir", before);
  folder.write("after.mlir", after);
  return folder.shell("$TLSP verify " + options + " before.mlir after.mlir");
}

TEST(Verify, ReportsEachFunctionAndExitsWithTheWorstVerdict) {
  std::string foreign = function("foreign", "my.op");
  std::string before = foreign + function("same", "arith.andi") + function("other", "arith.addi");
  std::string after = foreign + function("same", "arith.ori") + function("other", "arith.subi");
  Finished all = verify(before, after);
  EXPECT_EQ(all.status, 1);
  EXPECT_THAT(all.out, StartsWith("@foreign: not run: my.op is not among the ops that may be run\n"
                                  "@same: 2048 inputs agreed\n"
                                  "@other: differs: result 0 is "));
  EXPECT_EQ(verify(before, after, "--function same").status, 0);
  EXPECT_EQ(verify(before, after, "--function foreign").status, 3);
  EXPECT_EQ(verify(before, after, "--function missing").status, 2);
}

TEST(Verify, PairsTheSectionsOfALitTest) {
  std::string first = "\xEF\xBB\xBF" + function("f", "arith.andi") + "// -----\n";
  Finished finished =
      verify(first + function("f", "arith.xori"), first + function("f", "arith.remui"));
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.out, "@f: 2048 inputs agreed\n"
                          "@f: differs: after the rewrite, arith.remui on line 7 divides by zero\n"
                          "  argument 0 = 0\n");
}

TEST(Verify, CannotRunWhatDoesNotParse) {
  Finished finished = verify(function("f", "arith.andi"), function("f", "arith.addf"));
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, HasSubstr("after.mlir:2:8: error:"));
}

TEST(Verify, NamesAFileThatItCannotRead) {
  Finished finished = Folder().shell("$TLSP verify nowhere.mlir nowhere.mlir");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("nowhere.mlir"));
}

} // namespace
} // namespace tlsp::test
