// Whatever the edits, the document ends up as a fresh one would, and agrees with MLIR's own parser.

#include "analysis/Document.h"
#include "tests/support/Oracle.h"
#include "tests/support/Outline.h"
#include "tests/support/Process.h"
#include "tests/support/RandomEdits.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

std::string sample(const std::string &name) { return readFile(SOURCE_DIR "/tests/data/" + name); }

/// `TENSOR_LSP_SEEDS=1000` makes these tests a long search.
unsigned seeds(unsigned usual) {
  const char *given = std::getenv("TENSOR_LSP_SEEDS");
  return given ? std::atoi(given) : usual;
}

std::string problemsOf(Document &document) {
  std::string text;
  for (const Problem &problem : document.problems()) {
    text += std::to_string(problem.range.begin) + "-" + std::to_string(problem.range.end) + " " +
            problem.message + "\n";
    for (const Problem::Related &related : problem.related)
      text += "  " + std::to_string(related.range.begin) + " " + related.message + "\n";
  }
  return text;
}

void expectAsFresh(Document &document, const Edit &last) {
  Document fresh(sharedReader(), document.str());
  SCOPED_TRACE("after putting '" + last.text + "' at " + std::to_string(last.range.begin) + "-" +
               std::to_string(last.range.end) + ":\n" + document.str().str());
  ASSERT_EQ(document.text().lineCount(), fresh.text().lineCount());
  ASSERT_EQ(outlineOf(document.tree()), outlineOf(fresh.tree()));
  ASSERT_EQ(problemsOf(document), problemsOf(fresh));
}

bool hasErrors(Document &document) {
  return llvm::any_of(document.problems(), [](const Problem &p) { return p.isError(); });
}

/// Long enough for a loop to be read piece by piece.
std::string longLoop() {
  std::string text = "func.func @f(%n: index, %v0: i32) -> i32 {\n  %r = scf.for %i = %n to %n "
                     "step %n iter_args(%w0 = %v0) -> i32 {\n";
  for (int i = 0; i < 212; ++i)
    text +=
        "    %w" + std::to_string(i + 1) + " = arith.addi %w" + std::to_string(i) + ", %v0 : i32\n";
  return text + "    scf.yield %w212 : i32\n  }\n  return %r : i32\n}\n";
}

TEST(Incremental, AnEditMayJoinTheHalvesOfALineBreak) {
  Document document(sharedReader(), "module {\rx\n}");
  document.edit({9, 10}, "");
  EXPECT_EQ(document.tree().sections()[0].braceBalance, 0);
}

TEST(Incremental, AnOpenArgumentListIsNotClosedFurtherDown) {
  Document document(sharedReader(), "cf.cond_br %c, ^a, ^b(%x\na.one\na.two\na.three\na.four ");
  Edit edit{{document.range().end, document.range().end}, "):"};
  document.edit(edit.range, edit.text);
  expectAsFresh(document, edit);
}

TEST(Incremental, DirectivesAreTrackedThroughEdits) {
  RandomEdits random(1);
  Document document(sharedReader(), "");
  for (int step = 0; step < 2000; ++step) {
    Offset size = document.str().size(), at = random.below(size + 1);
    Range range{at, std::min<Offset>(size, at + random.below(size / 8 + 2))};
    StringRef typed = random.below(2) ? kDirective.take_back(random.below(16))
                                      : kDirective.take_front(random.below(16));
    document.edit(range, typed);
    ASSERT_EQ(document.directives(), Document(sharedReader(), document.str()).directives())
        << document.str().str();
  }
}

/// Makes edits in `range`, and takes most of them back sooner or later.
void expectEditsAsFresh(const std::string &text, Range range, unsigned seed) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  RandomEdits random(seed);
  Document document(sharedReader(), text);
  std::vector<Edit> undo;
  for (int step = 0; step < 40; ++step) {
    bool goesBack = undo.size() > random.below(4);
    Edit edit = goesBack ? undo.back() : random.anyEdit(slice(document.str(), range));
    if (!goesBack)
      edit.range = {edit.range.begin + range.begin, edit.range.end + range.begin};
    goesBack ? undo.pop_back() : undo.push_back(RandomEdits::inverse(document.str(), edit));
    document.edit(edit.range, edit.text);
    range.end += edit.text.size() - edit.range.size();
    // Several edits may arrive before anything is asked.
    if (random.below(4))
      ASSERT_NO_FATAL_FAILURE(expectAsFresh(document, edit));
  }
}

TEST(Incremental, AnyEditsEndAsAFreshOpenDoes) {
  for (const std::string &text : {sample("mixed.mlir"), sample("foreign.mlir"), longLoop()})
    for (unsigned seed = 0; seed < seeds(12); ++seed)
      ASSERT_NO_FATAL_FAILURE(expectEditsAsFresh(text, {0, Offset(text.size())}, seed));
}

TEST(Incremental, EditsToASignatureEndAsAFreshOpenDoes) {
  for (const std::string &text : {sample("mixed.mlir"), sample("foreign.mlir"), longLoop()})
    for (size_t at = 0; (at = text.find(".func ", at + 1)) != std::string::npos;)
      for (unsigned seed = 0; seed < seeds(3); ++seed)
        ASSERT_NO_FATAL_FAILURE(expectEditsAsFresh(text, {Offset(at), lineEnd(text, at)}, seed));
}

TEST(Incremental, EditsWhileABraceIsOpenEndAsAFreshOpenDoes) {
  for (const char *name : {"mixed.mlir", "foreign.mlir"})
    for (unsigned seed = 0; seed < seeds(12); ++seed) {
      std::string text = sample(name);
      RandomEdits random(seed);
      Offset line = lineStart(text, random.below(text.size()));
      text.insert(line, indentationAt(text, line).str() + "scf.execute_region {\n");
      ASSERT_NO_FATAL_FAILURE(expectEditsAsFresh(text, {0, Offset(text.size())}, seed));
    }
}

TEST(Incremental, TypingAFileGivesWhatOpeningItGives) {
  std::string text = sample("mixed.mlir");
  Document document(sharedReader(), "");
  for (Offset at = 0; at < text.size(); ++at) {
    document.edit({at, at}, text.substr(at, 1));
    document.problems();
    if (at % 23 == 0)
      ASSERT_NO_FATAL_FAILURE(expectAsFresh(document, {{at, at}, text.substr(at, 1)}));
  }
  EXPECT_EQ(problemsOf(document), "");
}

TEST(Incremental, TheVerdictIsThatOfMlirsWholeFileParser) {
  for (const std::string &text : {sample("mixed.mlir"), longLoop()}) {
    Document document(sharedReader(), text);
    RandomEdits random(1);
    for (unsigned step = 0; step < seeds(12) * 40; ++step) {
      Edit edit = random.tokenEdit(text);
      document.edit(edit.range, edit.text);
      std::string complaint;
      bool valid = bool(parseWhole(document.str().str(), &complaint));
      if (!StringRef(complaint).contains("not found for custom op"))
        ASSERT_EQ(hasErrors(document), !valid)
            << complaint << problemsOf(document) << document.str().str();
      Edit back = RandomEdits::inverse(text, edit);
      document.edit(back.range, back.text);
      ASSERT_EQ(problemsOf(document), "");
    }
  }
}

TEST(Incremental, AnEditLinksOnlyTheStatementAndItsUsers) {
  std::string text = longLoop();
  Document document(sharedReader(), text);
  document.program();
  Offset at = text.find("addi %w100,");
  document.edit({at, at + 3}, "mul");
  EXPECT_EQ(document.program().lastLinked().size(), 2u);
}

TEST(Incremental, AnEditToASignatureLinksOnlyTheUsersOfItsArguments) {
  std::string text = "func.func @f(%a: i32) -> i32 {\n  %b = arith.addi %a, %a : i32\n";
  Document document(sharedReader(), text + "  %c = arith.addi %b, %b : i32\n  return %c : i32\n}");
  document.program();
  Offset at = text.find("%a");
  document.edit({at, at}, "%extra: i1, ");
  // The function, `%b`, and the `return`, which is checked against the signature.
  EXPECT_EQ(document.program().lastLinked().size(), 3u);
}

} // namespace
} // namespace tlsp::test
