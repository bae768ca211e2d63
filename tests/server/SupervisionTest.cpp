// Whatever happens to a worker, every request is answered and no text is lost.

#include "server/supervision/Heap.h"
#include "tests/support/LspClient.h"
#include "tests/support/Process.h"
#include "tests/support/RandomEdits.h"
#include "tests/support/Samples.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;

const std::string kCrashing =
    "func.func @c(%a: f32, %x: tensor<4xf32>) {\n"
    "  %r = linalg.map { math.exp } ins(%a : f32) outs(%x : tensor<4xf32>)\n  return\n}\n";

TEST(Supervision, TextThatIsFatalToMlirHarmsNothingElse) {
  for (const auto &path : dataFiles("half-typed")) {
    LspClient client;
    client.open(readFile(path) + "\n// -----\n" + kMarkedLiftable);
    EXPECT_THAT(dump(client.settledDiagnostics()), HasSubstr("Lift to linalg.exp")) << path;
    EXPECT_LE(shell("\"$TLSP\" fix --diff '" + path.string() + "'").status, 1) << path;
  }
}

TEST(Supervision, ACrashIsOneErrorOnItsStatementUntilThatChanges) {
  LspClient client;
  client.open(kMarkedLiftable);
  client.edit({0, 0}, kCrashing);
  EXPECT_FALSE(client.action("quickfix.lift-to-named").is_null());
  EXPECT_THAT(client.errors(), testing::ElementsAre("2: MLIR's parser crashes on this statement"));
  client.replace("%a : f32", "%x : tensor<4xf32>");
  EXPECT_THAT(client.errors(), testing::IsEmpty());
}

TEST(Supervision, TheCommonHalfTypedCasesNeedNoNewWorker) {
  LspClient client;
  std::vector<pid_t> worker = childrenOf(client.pid);
  client.open(
      readFile(SOURCE_DIR "/tests/data/half-typed/broadcast_dimensions_not_typed_yet.mlir"));
  EXPECT_THAT(client.errors(), testing::ElementsAre(HasSubstr("expected `[`")));
  for (std::string list : {"[1, ]", "[1 0]", "[, 0]", "[-]"}) {
    client.open(sampleWith("linalg.transpose"));
    client.replace(") -> tensor<4xf32>\n", ") permutation = " + list + "\n");
    EXPECT_THAT(client.errors(), testing::ElementsAre(HasSubstr("expected integers")));
  }
  for (std::string body : {"", "tensor.yield %x :"}) {
    client.open("func.func @f(%x: f32) {\n  %t = tensor.generate {\n  ^bb0(%i: index):\n    " +
                body + "\n  } : tensor<2xf32>\n  return\n}");
    EXPECT_THAT(client.errors(), testing::SizeIs(1));
  }
  EXPECT_EQ(childrenOf(client.pid), worker);
}

TEST(Supervision, PatternsAreKeptFromABrokenNeighbourhood) {
  Finished done = shell("\"$TLSP\" check -",
                        "func.func @f(%c: i1) {\n  cf.cond_br %c, ^a, ^b\n^a:\n  return\n^b:\n}");
  EXPECT_THAT(done.out,
              testing::AllOf(HasSubstr("empty block"), testing::Not(HasSubstr("crashes"))));
}

TEST(Supervision, AWorkerDiesWithItsSupervisor) {
  LspClient client;
  std::string worker = std::to_string(childrenOf(client.pid).at(0));
  kill(client.pid, SIGKILL);
  EXPECT_EQ(shell("for i in $(seq 200); do ps -o stat= -p " + worker +
                  " | grep -qv Z || exit 0; sleep 0.05; done; exit 1")
                .status,
            0);
}

TEST(Supervision, ADocumentPastTheLimitGetsOneErrorAndRecovers) {
  LspClient client;
  client.open(kLifted);
  client.edit({0, 0}, std::string(kMaxDocumentBytes, ' '));
  EXPECT_THAT(client.errors(), testing::ElementsAre(HasSubstr("limit of 256 MiB")));
  client.edit({0, Offset(kMaxDocumentBytes)}, "");
  EXPECT_THAT(client.errors(), testing::IsEmpty());
}

TEST(Supervision, EachLimitIsOneErrorUnderACapOnMemoryAndTime) {
  auto repeated = [](StringRef part, size_t count) {
    return llvm::join(std::vector<StringRef>(count, part), "");
  };
  // The verifier's complaint would spell out 2^60 types.
  std::string doubling = "!t0 = i1\n";
  for (int level = 0; level < 60; ++level)
    doubling += llvm::formatv("!t{1} = tuple<!t{0}, !t{0}>\n", level, level + 1);
  doubling += "func.func @g(%x: !t60) {\n  %y = arith.addi %x, %x : !t60\n  return\n}\n";
  std::string caps = kMayCapMemory ? "ulimit -v 2000000; ulimit -t 20; " : "";
  for (const auto &[text, message] :
       {std::pair{repeated("module {\n", 100'000) + repeated("}\n", 100'000),
                  "more than 1000 levels"},
        {"#a = " + repeated("[", 100'000) + repeated("]", 100'000), "more than 1000 levels"},
        {"!t = " + repeated("tuple<", 100'000) + repeated(">", 100'000), "more than 1000 levels"},
        {doubling, "verifier (hangs|runs out of memory) on this statement"}}) {
    Finished done = shell(caps + "\"$TLSP\" check -", kLiftable + "// -----\n" + text);
    EXPECT_EQ(done.status, 1) << done.err;
    EXPECT_EQ(StringRef(done.out).count(" error: "), 1u) << done.out;
    EXPECT_THAT(done.out,
                testing::AllOf(testing::ContainsRegex(message), HasSubstr("Lift to linalg.exp")));
  }
}

/// `TENSOR_LSP_SOAK=20000` is the full soak.
TEST(Supervision, Soak) {
  const char *given = std::getenv("TENSOR_LSP_SOAK");
  const size_t edits = given ? std::atoi(given) : 1000, fileCount = 20;
  const std::string texts[] = {readFile(SOURCE_DIR "/tests/data/mixed.mlir"),
                               readFile(SOURCE_DIR "/tests/data/foreign.mlir")};
  constexpr const char *kMethods[] = {
      "hover",      "completion",          "codeAction",     "definition",
      "references", "documentSymbol",      "foldingRange",   "inlayHint",
      "codeLens",   "semanticTokens/full", "selectionRange", "rename"};
  LspClient client, fresh;
  auto uriOf = [](size_t file) { return "untitled:" + std::to_string(file); };
  for (size_t file = 0; file < fileCount; ++file)
    client.open(texts[file % 2], uriOf(file));

  RandomEdits random(edits);
  std::vector<std::vector<Edit>> undo(fileCount);
  std::vector<int> asked;
  auto collect = [&] {
    for (int id : std::exchange(asked, {})) {
      Json response = client.await(id);
      ASSERT_NE(lookup(response, "/error/code"), ErrorCode::InternalError) << response;
    }
  };
  for (size_t step = 1; step <= edits; ++step) {
    size_t file = random.below(fileCount);
    client.select(uriOf(file));
    bool goesBack = undo[file].size() > random.below(4);
    Edit edit = goesBack ? undo[file].back() : random.anyEdit(client.text());
    goesBack ? undo[file].pop_back()
             : undo[file].push_back(RandomEdits::inverse(client.text(), edit));
    client.edit(edit.range, edit.text);

    Json at = client.positions().json(edit.range.begin);
    asked.push_back(client.post(
        std::string("textDocument/") + kMethods[random.below(std::size(kMethods))],
        {{"textDocument", client.named()},
         {"position", at},
         {"positions", {at}},
         {"newName", "n"},
         {"range", client.positions().json(Range{edit.range.begin, edit.range.begin})}}));
    if (random.below(5) == 0)
      client.notify("$/cancelRequest", {{"id", asked.back()}});
    // The second half has no kills, so that growth would show.
    if (step <= edits / 2 && random.below(150) == 0)
      for (pid_t worker : childrenOf(client.pid))
        kill(worker, SIGKILL);
    if (random.below(10) == 0)
      ASSERT_NO_FATAL_FAILURE(collect());
    if (given && step % (edits / 10) == 0)
      std::cout << step << " edits, KiB resident in the supervisor and the worker:"
                << shell("ps -o rss= -p " + std::to_string(client.pid) + " --ppid " +
                         std::to_string(client.pid) + " | paste -s")
                       .out;
  }
  ASSERT_NO_FATAL_FAILURE(collect());

  for (size_t file = 0; file < fileCount; ++file) {
    client.select(uriOf(file));
    // An empty edit makes a version that no worker has died in the middle of.
    client.edit({0, 0}, "");
    fresh.open(client.text(), uriOf(file));
    EXPECT_EQ(client.settledDiagnostics(), fresh.settledDiagnostics()) << client.text();
  }
}

} // namespace
} // namespace tlsp::test
