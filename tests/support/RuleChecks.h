// What the tests of the named rules assert again and again.
#pragma once

#include "tests/support/Programs.h"
#include "tests/support/Rewriting.h"

#include <gmock/gmock.h>

namespace tlsp::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The questions of `Rewriting.h` for one rule.
struct RuleUnderTest {
  std::string id;

  std::string operator()(const std::string &marked) const { return rewritten(id, marked); }
  std::string refusal(const std::string &marked) const { return test::refusal(id, marked); }

  /// The rewritten text, which must also compute what the old one does when both are run.
  std::string executed(const std::string &marked) const {
    std::string after = rewritten(id, marked);
    EXPECT_EQ(compared(unmarked(marked), after), "agrees") << marked << after;
    return after;
  }

  bool offers(const std::string &marked) const { return !title(id, marked).empty(); }
  bool ignores(const std::string &marked) const {
    return !offers(marked) && refusal(marked).empty();
  }
};

} // namespace tlsp::test
