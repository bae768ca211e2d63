// Small text in, text out: how a rule is tested. `‸` marks the cursor, on the op's name.
#pragma once

#include <string>

namespace tlsp::test {

/// The text after the rule's action at the cursor, or "" and a test failure if there is none. Also
/// checks what every action owes: the result verifies, comments survive, and repeating it ends.
std::string rewritten(const std::string &rule, const std::string &marked);

/// The title of the rule's action at the cursor, or "" if it offers none.
std::string title(const std::string &rule, const std::string &marked);

/// Why the rule refuses at the cursor, or "" if it does not.
std::string refusal(const std::string &rule, const std::string &marked);

/// The text after `fix --rule RULE`; with "", after a plain `fix`.
std::string fixed(const std::string &rule, const std::string &text);

/// Runs `@f` of both texts on the same inputs: "agrees", "differs: ..." or "not run: ...".
std::string compared(const std::string &before, const std::string &after);

/// Fails the test unless `after` has the comments of `before`, and verifies if that does.
void expectSoundRewrite(const std::string &before, const std::string &after);

/// The text without its cursor mark.
std::string unmarked(const std::string &marked);

} // namespace tlsp::test
