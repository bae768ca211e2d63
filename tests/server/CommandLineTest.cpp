// `check`, `fix` and the rest, run as a user runs them.

#include "server/Diff.h"
#include "server/wire/Json.h"
#include "tests/support/Process.h"
#include "tests/support/RandomEdits.h"
#include "tests/support/Samples.h"

#include <gmock/gmock.h>
#include <regex>

namespace tlsp::test {
namespace {

using testing::HasSubstr;
namespace fs = std::filesystem;

struct CommandLine : testing::Test {
  CommandLine() { folder.write("a.mlir", kLiftable); }
  Finished run(const std::string &arguments, const std::string &input = "") {
    return folder.shell("\"$TLSP\" " + arguments, input);
  }
  Folder folder;
};

TEST_F(CommandLine, FindingsLookLikeACompilers) {
  Finished done =
      run("check -", "func.func @f(%a: i32) {\n\t%b = arith.extsi %a : i32 to i8\n  return\n}");
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.out, testing::StartsWith("<stdin>:2:7: error: 'arith.extsi' op"));
  EXPECT_THAT(done.out,
              testing::EndsWith("\n\t%b = arith.extsi %a : i32 to i8\n\t     ^~~~~~~~~~~\n"));
}

TEST_F(CommandLine, SuggestionsFailOnlyAStrictCheck) {
  EXPECT_THAT(run("check .").out,
              HasSubstr("a.mlir:2:8: suggestion: Lift to linalg.exp [lift-to-named]"));
  EXPECT_EQ(run("check .").status, 0);
  EXPECT_EQ(run("check --strict .").status, 1);
  EXPECT_EQ(run("check --strict --rule coalesce-loops .").status, 0);
}

TEST_F(CommandLine, ReportsManyFilesInOrderAsJsonAndSarif) {
  for (char name = 'b'; name <= 'k'; ++name)
    folder.write(std::string("sub/") + name + " \".mlir", kLiftable);
  Json list = Json::parse(run("check --format json .").out);
  ASSERT_EQ(list.size(), 11u);
  EXPECT_EQ(list[10]["file"], "./sub/k \".mlir");
  Json result = Json::parse(run("check --format=sarif sub").out)["runs"][0]["results"][0];
  EXPECT_EQ(result["ruleId"], "lift-to-named");
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "sub/b%20%22.mlir");
}

TEST_F(CommandLine, FixKeepsModeAndLinksAndLeavesOtherFilesUntouched) {
  fs::permissions(folder.path / "a.mlir", fs::perms(0750));
  fs::create_symlink("a.mlir", folder.path / "link.mlir");
  fs::path other = folder.write("other.mlir", kLifted);
  auto written = fs::last_write_time(other);
  EXPECT_EQ(run("fix --rule lift-to-named link.mlir other.mlir").status, 0);
  EXPECT_EQ(folder.read("a.mlir"), kLifted);
  EXPECT_TRUE(fs::is_symlink(folder.path / "link.mlir"));
  EXPECT_EQ(fs::status(folder.path / "a.mlir").permissions(), fs::perms(0750));
  EXPECT_EQ(fs::last_write_time(other), written);
}

TEST_F(CommandLine, FixLosesNothingIfTheWriteFails) {
  std::string text = kLiftable + "// " + std::string(20000, 'x') + "\n";
  folder.write("a.mlir", text);
  Finished done = folder.shell("ulimit -f 4; \"$TLSP\" fix --rule lift-to-named a.mlir");
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("a.mlir: not written: File too large"));
  EXPECT_EQ(folder.read("a.mlir"), text);
  EXPECT_EQ(folder.shell("ls -A").out, "a.mlir\n");
  EXPECT_EQ(run("fix - >/dev/full", kLiftable).status, 2);
}

TEST_F(CommandLine, FixStillWritesAFileThatHasErrors) {
  Finished done = run("fix --rule lift-to-named -", kLiftable + "oops\n");
  EXPECT_EQ(done.status, 1);
  EXPECT_EQ(done.out, kLifted + "oops\n");
}

TEST_F(CommandLine, FilesAsPeopleSaveThemGetTheSameFixAndAPatchThatGitTakes) {
  auto swap = [](const char *from, const char *to) {
    return [=](const std::string &text) { return std::regex_replace(text, std::regex(from), to); };
  };
  const std::function<std::string(const std::string &)> styles[] = {
      swap("\n", "\r\n"), swap("\n  ", "\n\t"), swap("\n$", ""),
      swap("^func", "\xEF\xBB\xBF"
                    "func"),
      swap("\\{\n", "{ // größe 🚀\n")};
  for (const auto &style : styles) {
    folder.write("my model.mlir", style(kLiftable));
    Finished done = folder.shell(
        "\"$TLSP\" fix --diff --rule lift-to-named \"$PWD/my model.mlir\" | git apply");
    EXPECT_EQ(folder.read("my model.mlir"), style(kLifted)) << done.err;
  }
}

TEST_F(CommandLine, AnyEditsMakeAPatchThatGitTakes) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomEdits random(seed);
    auto some = [&](size_t most) {
      std::string text;
      for (size_t count = random.below(most); count--;)
        text += "ab\n"[random.below(3)];
      return text;
    };
    std::string text = "x" + some(200);
    std::vector<Edit> edits{{{0, 1}, "y"}};
    for (Offset at = 1 + random.below(40), end; (end = at + random.below(8)) <= text.size();
         at = end + 1 + random.below(60))
      edits.push_back({{at, end}, some(8)});
    folder.write("t", text);
    Finished done = folder.shell("git apply", "--- a/t\n+++ b/t\n" + unifiedHunks(text, edits, 3));
    ASSERT_EQ(folder.read("t"), applyEdits(text, edits)) << seed << done.err;
  }
}

TEST_F(CommandLine, BadUseNamesItsCause) {
  folder.write("binary.mlir", std::string("a\0b", 3));
  fs::resize_file(folder.write("huge.mlir", ""), 300 << 20);
  for (auto [arguments, cause] :
       {std::pair{"check missing.mlir", "missing.mlir: No such file"},
        {"check binary.mlir", "binary file"},
        {"check huge.mlir", "limit of 256 MiB"},
        {"check - </dev/zero", "limit of 256 MiB"},
        {"fix --rule nope a.mlir", "unknown rule `nope`"},
        {"fix --rule lift-to-named,lower-to-generic a.mlir", "undo each other"},
        {"check --diff a.mlir", "unknown option `--diff`"},
        {"check", "at least one file"},
        {"chek", "unknown command"},
        {"explain nope", "unknown rule"}}) {
    Finished done = run(arguments);
    EXPECT_EQ(done.status, 2) << arguments;
    EXPECT_THAT(done.err, HasSubstr(cause));
  }
}

TEST_F(CommandLine, ReadsTheNearestConfiguration) {
  folder.write(".tensor-lsp.json", R"({"rules": {"lift-to-named": "error"}})");
  folder.write("sub/.tensor-lsp.json", R"({"rules": {"lift-to-named": "off"}})");
  folder.write("sub/deeper/b.mlir", kLiftable);
  EXPECT_EQ(run("check a.mlir").status, 1);
  EXPECT_EQ(run("check sub").out, "");
  folder.write(".tensor-lsp.json", R"({"rule": {}})");
  EXPECT_THAT(run("check a.mlir").err, HasSubstr("unknown key `rule`"));
}

TEST_F(CommandLine, DescribesItself) {
  EXPECT_THAT(run("rules").out, HasSubstr("coalesce-loops"));
  EXPECT_EQ(run("explain canonicalize").out, readFile(SOURCE_DIR "/docs/rules/canonicalize.md"));
  EXPECT_THAT(run("--version").out, HasSubstr("MLIR 22"));
  EXPECT_THAT(run("fix --help").out, HasSubstr("Usage:"));
}

} // namespace
} // namespace tlsp::test
